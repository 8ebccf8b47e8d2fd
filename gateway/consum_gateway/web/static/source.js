// The document panel. It shows one document at a time, in the editor or in the reader.

import { byId, counted, element, showText } from "./dom.js";
import { acceptFiles } from "./files.js";
import * as reader from "./reader.js";
import { codePointCount } from "./spans.js";
import { BLANK, hasText, nameOf, overwrite, sources, update, watch, work } from "./work.js";

// A textarea lays out all of its text at once. Past this length, that stalls the page.
const MAX_EDITABLE_UNITS = 100_000;
const editor = byId("editor");
let [place, isReading] = [0, false];
let evidence = { entries: [] };
let inEditor;

const shown = () => work.documents[place];
const isEditable = () => shown().text.length <= MAX_EDITABLE_UNITS;

export function focus() {
  (editor.hidden ? byId("reader") : editor).focus();
}

export function turnTo(index) {
  place = index;
  isReading = evidence.entries.length > 0 && hasText(shown().text);
  draw();
}

/** Marks the evidence of all `entries`, and turns to the passage of `chosen` that has this rank. */
export function showEvidence(entries, chosen, rank = 0) {
  evidence = { entries, chosen, rank };
  if (document.activeElement === editor) return;
  const passage = chosen?.evidence[rank];
  turnTo(passage ? work.documents.indexOf(sources()[passage.document]) : place);
  reader.scrollToEvidence();
}

export function clearEvidence() {
  evidence = { entries: [] };
  draw();
}

function draw() {
  const { name, text } = shown();
  editor.hidden = isReading || !isEditable();
  byId("reader").hidden = !editor.hidden;
  if (editor.hidden) {
    reader.setText(text);
    reader.markEvidence(sources().indexOf(shown()), evidence);
  } else if (text !== inEditor) {
    editor.value = inEditor = text;
    editor.scrollTop = 0;
  }
  const size = counted(codePointCount(text), "character");
  byId("file-name").textContent = name;
  byId("document-size").textContent =
    text && (isEditable() ? size : `${size}, too long to edit here`);
  byId("edit").hidden = !editor.hidden || !isEditable();
  byId("add").hidden = !hasText(text);
  byId("example").hidden = work.documents.length > 1 || text !== "";
  byId("clear").hidden = !byId("example").hidden;
  showText(byId("file-warnings"), warnings().join(" "));
  drawTabs();
}

/** Those of all documents, since a summary rests on the ones out of view too. */
function warnings() {
  const isOne = work.documents.length === 1;
  return work.documents.flatMap(({ name, warnings: own }) =>
    own.map((warning) => (isOne ? warning : `${name}: ${warning}`)),
  );
}

function drawTabs() {
  const [tabs, filled] = [byId("documents"), sources()];
  const hadFocus = tabs.contains(document.activeElement);
  tabs.hidden = work.documents.length < 2;
  tabs.replaceChildren(...work.documents.map((one, index) => tab(index, filled.indexOf(one))));
  const current = tabs.children[place];
  tabs.scrollLeft = current.offsetLeft - (tabs.clientWidth - current.offsetWidth) / 2;
  if (hadFocus) current.firstChild.focus();
}

/** A summary cites a document by its number, which a blank one lacks. */
function tab(index, sourceIndex) {
  const name = sourceIndex < 0 ? "New" : `[${sourceIndex + 1}] ${nameOf(sourceIndex)}`;
  const remove = () => overwrite({ documents: work.documents.toSpliced(index, 1) });
  return element(
    "li",
    {},
    element("button", { "aria-current": index === place, onclick: () => turnTo(index) }, name),
    element("button", { "aria-label": `Remove ${name}`, onclick: remove }, "×"),
  );
}

watch((before) => {
  if (before.documents === work.documents) return;
  place = Math.min(place, work.documents.length - 1);
  isReading = false;
  draw();
});

// A text that takes the place of all of a file's is no longer that file.
const isAllSelected = () => editor.selectionEnd - editor.selectionStart === editor.value.length;
let replacesAll = false;
editor.addEventListener("beforeinput", () => (replacesAll = isAllSelected()));
editor.addEventListener("input", () => {
  inEditor = editor.value;
  setText(inEditor, replacesAll || !inEditor);
});
editor.addEventListener("paste", (event) => {
  const { value, selectionStart, selectionEnd } = editor;
  const pasted = event.clipboardData.getData("text/plain");
  const whole = value.slice(0, selectionStart) + pasted + value.slice(selectionEnd);
  if (whole.length <= MAX_EDITABLE_UNITS) return;
  event.preventDefault();
  setText(whole, isAllSelected());
  focus();
});

function setText(text, isNew) {
  const documents = work.documents.with(place, { ...(isNew ? BLANK : shown()), text });
  const losesText = hasText(shown().text) && (isNew || text.length > MAX_EDITABLE_UNITS);
  (losesText ? overwrite : update)({ documents });
}

byId("edit").addEventListener("click", () => {
  isReading = false;
  draw();
  focus();
});
byId("add").addEventListener("click", () => {
  place = work.documents.length;
  update({ documents: [...work.documents, BLANK] });
  focus();
});
byId("clear").addEventListener("click", () => {
  overwrite({ documents: [BLANK] });
  focus();
});

// Files go into a blank place if one is shown, and otherwise replace all documents.
acceptFiles(byId("open-document"), byId("document-panel"), { multiple: true }, (files) => {
  if (!hasText(shown().text)) {
    return update({ documents: work.documents.toSpliced(place, 1, ...files) });
  }
  place = 0;
  return overwrite({ documents: files });
});
