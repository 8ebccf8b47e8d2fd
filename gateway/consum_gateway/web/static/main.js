// Connects the controls to the tasks.

import { byId } from "./dom.js";
import { showError } from "./errors.js";
import { acceptFiles } from "./files.js";
import example from "./example.js";
import * as source from "./source.js";
import * as tasks from "./tasks.js";
import { legend } from "./verdicts.js";

const [form, ownSummary] = [byId("task"), byId("own-summary")];
const mode = () => form.elements.mode.value;

function showMode() {
  for (const control of form.querySelectorAll("[data-mode]")) {
    control.hidden = control.dataset.mode !== mode();
  }
  byId("max-words").disabled = mode() !== "summarize";
  byId("run").textContent = mode() === "check" ? "Check" : "Summarize";
  tasks.reset();
}

function submit(event) {
  event.preventDefault();
  if (!source.currentText().trim())
    return missing("Paste a document or open a file first.", source);
  if (mode() === "summarize") return tasks.summarize(byId("max-words").valueAsNumber || undefined);
  if (!ownSummary.value.trim()) return missing("Paste the summary to check.", ownSummary);
  return tasks.check(ownSummary.value.toWellFormed());
}

function missing(message, field) {
  showError({ title: "Nothing to work on yet", message });
  field.focus();
}

form.addEventListener("submit", submit);
form.querySelector(".switch").addEventListener("change", showMode);
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
source.events.addEventListener("change", tasks.reset);

byId("cancel").addEventListener("click", () => {
  tasks.reset();
  byId("run").focus();
});
byId("example").addEventListener("click", () => {
  source.load(example.document, { name: "An invented news story" });
  ownSummary.value = example.summary;
  byId("run").focus();
});

acceptFiles(byId("open-document"), byId("document-panel"), (file) =>
  tasks.openFile(file, ({ text, warnings }) => source.load(text, { name: file.name, warnings })),
);
acceptFiles(byId("open-summary"), ownSummary, (file) =>
  tasks.openFile(file, ({ text, warnings }) => {
    ownSummary.value = text;
    if (warnings.length) showError({ title: file.name, message: warnings.join(" ") });
  }),
);

byId("legend").append(...legend());
showMode();
