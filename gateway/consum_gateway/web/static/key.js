// The API key, which this tab keeps until it closes.

import { byId } from "./dom.js";

const [box, field] = [byId("key-box"), byId("key")];
const STORED_AS = "consum-api-key";

field.value = sessionStorage.getItem(STORED_AS) ?? "";
field.addEventListener("input", () => sessionStorage.setItem(STORED_AS, field.value));
box.addEventListener("submit", (event) => {
  event.preventDefault();
  box.hidePopover();
});

export function authorization() {
  // A header holds bytes, so any other character is sent as its UTF-8.
  const key = String.fromCharCode(...new TextEncoder().encode(field.value.trim()));
  return key ? { Authorization: `Bearer ${key}` } : {};
}

export const hasKey = () => field.value.trim() !== "";

export function askForKey() {
  box.showPopover();
  field.select();
}
