// The form that asks for a summary or a check. Each of its fields is named as in `work`.

import { byId } from "./dom.js";
import { showError } from "./errors.js";
import { acceptFiles } from "./files.js";
import { filesAreOpen } from "./opening.js";
import * as source from "./source.js";
import * as tasks from "./tasks.js";
import { hasText, overwrite, sources, update, watch, work } from "./work.js";

const form = byId("task");
const ONLY_LINKS = /^\s*(?:(?:https?:\/\/|www\.)\S+(?:\s+|$)){1,100}$/i;

watch((before) => {
  for (const field of form.querySelectorAll("[name]")) {
    const value = work[field.name];
    if (field.type === "radio") field.checked = field.value === value;
    else if (field.type === "checkbox") field.checked = value;
    else if (value !== before[field.name] && value !== field.value) field.value = value;
  }
  for (const group of form.querySelectorAll("fieldset")) {
    group.hidden = group.disabled = group.dataset.mode !== work.mode;
  }
  byId("run").textContent = work.mode === "check" ? "Check" : "Summarize";
});

form.addEventListener("input", ({ target }) =>
  update({ [target.name]: target.type === "checkbox" ? target.checked : target.value }),
);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!(await filesAreOpen())) return;
  if (!sources().length) return refuse("Paste a document or open a file first.", source);
  const link = work.documents.findIndex(({ text }) => ONLY_LINKS.test(text));
  if (link >= 0) {
    source.turnTo(link);
    const advice = "Paste the page's text, or save the page and open the file.";
    return refuse(`That is only a link, and ConSUM fetches nothing. ${advice}`, source);
  }
  if (work.mode === "summarize") return tasks.summarize();
  if (!hasText(work.summary)) return refuse("Paste the summary to check.", byId("own-summary"));
  return tasks.check();
});

function refuse(message, field) {
  showError({ title: "Nothing to work on yet", message });
  field.focus();
}

addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});

acceptFiles(byId("open-summary"), byId("own-summary"), { multiple: false }, ([file]) => {
  overwrite({ summary: file.text });
  if (file.warnings.length) showError({ title: file.name, message: file.warnings.join(" ") });
});
