// Says what went wrong.

import { byId, element } from "./dom.js";
import { askForKey } from "./key.js";

const TITLES = {
  401: "This server needs a valid API key",
  413: "That is too large",
  422: "That can't be used",
  429: "The server is busy",
  503: "A service is unavailable",
  504: "That took too long",
};
const box = byId("error");

export function showError({ status, message, title = TITLES[status] ?? "Something went wrong" }) {
  const detail = status === 401 ? "Enter it under “API key”, then try again." : message;
  box.replaceChildren(element("div", {}, element("strong", {}, title), element("p", {}, detail)));
  box.hidden = false;
  box.scrollIntoView({ block: "nearest" });
  if (status === 401) askForKey();
}

export function clearError() {
  box.hidden = true;
}
