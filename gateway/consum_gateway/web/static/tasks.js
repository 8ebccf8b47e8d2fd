// What the page can ask of the gateway, and how each answer is shown. One task runs at a time.

import * as api from "./api.js";
import * as candidates from "./candidates.js";
import { announce, byId } from "./dom.js";
import { clearError, showError } from "./errors.js";
import * as progress from "./progress.js";
import * as result from "./result.js";
import * as source from "./source.js";

let running = new AbortController();

/** Stops any task, and clears what an earlier one left. */
export function reset() {
  running.abort();
  clearError();
  progress.stop();
  result.hide();
  candidates.hide();
  byId("welcome").hidden = false;
}

export function summarize(maxWords) {
  const request = { weight: candidates.weight(), max_words: maxWords };
  return ask("summarize", request, (response) => showCandidate(response, response.selected));
}

export function check(summary) {
  return ask("score", { summaries: [summary] }, ({ results: [{ support }] }) => {
    const onRepair = support.verdict === "unsupported" && (() => repair(summary));
    result.show({ title: "Your summary", summary, claims: support.claims, onRepair });
  });
}

export function openFile(file, onText) {
  return run(
    "Reading the file",
    (signal) => api.extract(file, signal),
    (extracted) => {
      byId("welcome").hidden = false;
      onText(extracted);
      announce(`Opened ${file.name}`);
    },
  );
}

function repair(summary) {
  return ask("summarize", { candidates: [summary], on_unsupported: "repair" }, (response) => {
    const failed = response.status === "unsupported";
    const notes = failed ? ["Taking sentences out does not leave a supported summary."] : [];
    result.show({ ...chosenView(response), title: "Your summary", notes });
  });
}

function ask(path, fields, onResult) {
  const request = { document: source.currentText(), ...fields };
  const send = (signal) => api.stream(path, request, progress.onEvent, signal);
  return run("Starting", send, onResult);
}

async function run(label, work, onResult) {
  reset();
  running = new AbortController();
  const { signal } = running;
  byId("welcome").hidden = true;
  progress.start(label);
  try {
    const answer = await work(signal);
    if (signal.aborted) return;
    progress.stop();
    onResult(answer);
  } catch (error) {
    if (signal.aborted) return;
    progress.stop();
    showError(error);
  }
}

function showCandidate(response, index) {
  const { text, claims } = response.candidates[index];
  const onBack = () => showCandidate(response, response.selected);
  const other = { title: `Candidate ${index + 1}`, summary: text, claims, onBack };
  candidates.show(response.candidates, response.selected, index, (next) =>
    showCandidate(response, next),
  );
  result.show(index === response.selected ? chosenView(response) : other);
}

function chosenView({ summary, claims, removed, candidates: all, selected, coverage }) {
  const share = `${Math.floor(100 * coverage)}%`;
  const notes =
    coverage < 1 ? [`Written from ${share} of the document, and checked against all of it.`] : [];
  return { title: "Summary", summary, claims, removed, original: all[selected].text, notes };
}
