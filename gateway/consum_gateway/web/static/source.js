// The document panel. It holds the text, and shows it in the editor or in the reader.

import { byId, counted, showText } from "./dom.js";
import * as reader from "./reader.js";
import { codePointCount } from "./spans.js";

// A textarea lays out all of its text at once. Past this length, that stalls the page.
const MAX_EDITABLE_UNITS = 100_000;
const editor = byId("editor");
let text = "";

/** Sends `change` when the text is no longer the one that a result was about. */
export const events = new EventTarget();
export const currentText = () => text;

export function load(newText, { name = "", warnings = [] } = {}) {
  byId("file-name").textContent = name;
  showText(byId("file-warnings"), warnings.join(" "));
  update(newText);
  editor.value = isEditable() ? text : "";
  editor.scrollTop = 0;
  show(isEditable() ? "editor" : "reader");
}

export function show(view) {
  if (view === "reader") reader.setText(text);
  editor.hidden = view !== "editor";
  byId("reader").hidden = view !== "reader";
  byId("edit").hidden = view === "editor" || !isEditable();
}

export function focus() {
  (editor.hidden ? byId("reader") : editor).focus();
}

const isEditable = () => text.length <= MAX_EDITABLE_UNITS;

function update(newText) {
  text = newText.toWellFormed();
  const size = counted(codePointCount(text), "character");
  byId("document-size").textContent =
    text && (isEditable() ? size : `${size}, too long to edit here`);
  byId("clear").hidden = !text;
  byId("example").hidden = Boolean(text);
  events.dispatchEvent(new Event("change"));
}

editor.addEventListener("input", () => update(editor.value));
editor.addEventListener("paste", (event) => {
  const { value, selectionStart, selectionEnd } = editor;
  const pasted = event.clipboardData.getData("text/plain");
  const whole = value.slice(0, selectionStart) + pasted + value.slice(selectionEnd);
  if (whole.length <= MAX_EDITABLE_UNITS) return;
  event.preventDefault();
  load(whole);
  focus();
});
byId("edit").addEventListener("click", () => {
  show("editor");
  focus();
});
byId("clear").addEventListener("click", () => {
  load("");
  focus();
});
load(editor.value); // A browser may restore the text after a reload.
