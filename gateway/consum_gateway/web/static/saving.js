// Takes text out of the page, by means that also work on plain HTTP.

import { announce, element } from "./dom.js";

/** `navigator.clipboard` exists only on HTTPS and localhost, so this copies from a selection. */
export function copy(text, button) {
  const field = element("textarea", { class: "unseen", readonly: "" }, text);
  document.body.append(field);
  field.select();
  button.textContent = document.execCommand("copy") ? "Copied" : "Not copied";
  field.remove();
  button.focus();
  announce(button.textContent);
}

export function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
