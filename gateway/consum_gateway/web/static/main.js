// Starts the page, and connects the buttons that belong to no one part of it.

import "./answer.js";
import { byId } from "./dom.js";
import example from "./example.js";
import "./form.js";
import { keepWork } from "./keeping.js";
import { legend } from "./verdicts.js";
import { BLANK, canRedo, canUndo, overwrite, redo, undo, watch } from "./work.js";

byId("example").addEventListener("click", () => {
  const story = { ...BLANK, name: "An invented news story", text: example.document };
  overwrite({ documents: [story], summary: example.summary, question: "" });
  byId("run").focus();
});

for (const [id, travel, opposite] of [
  ["undo", undo, "redo"],
  ["redo", redo, "undo"],
]) {
  byId(id).addEventListener("click", () => {
    travel();
    if (byId(id).hidden) byId(opposite).focus();
  });
}
watch(() => {
  byId("undo").hidden = !canUndo();
  byId("redo").hidden = !canRedo();
});

byId("legend").append(...legend());
keepWork();
