// What the page can ask of the gateway. One task runs at a time, and leaves its answer in `work`.

import * as api from "./api.js";
import { announce, byId } from "./dom.js";
import { clearError, showError } from "./errors.js";
import * as progress from "./progress.js";
import * as result from "./result.js";
import { candidateView, checkedView, chosenView } from "./views.js";
import { currentAnswer, hasText, inputs, isCurrent, setAnswer, sources } from "./work.js";
import { update, watch, work } from "./work.js";

let running;

/** The mode whose answer is about to be replaced, if there is one. */
export const renewing = () => running?.renews && running.mode;

export function summarize() {
  const focus = given(work.focus);
  const request = {
    [work.length]: Number(work.words) || undefined,
    format: work.bullets ? "bullets" : undefined,
    focus,
    weight: work.weight,
  };
  return run("summarize", request, { renews: true, writes: true }, (response) => {
    const { candidates, selected } = response;
    const views = candidates.map((candidate, index) => ({
      ...(index === selected ? chosenView("Summary", response) : candidateView(candidate, index)),
      focus,
    }));
    return { views, home: selected, shown: selected, candidates };
  });
}

export function check() {
  const [summary, question] = [work.summary, given(work.question)];
  return run("score", { summaries: [summary], question }, { renews: true }, ({ results }) => ({
    views: [{ ...checkedView(summary, results[0].support), question }],
    home: 0,
    shown: 0,
  }));
}

export function repair() {
  const [own] = currentAnswer().views;
  const { summary, question } = own;
  const request = { candidates: [summary], question, on_unsupported: "repair" };
  return run("summarize", request, {}, (response, answer) => {
    if (response.status === "unsupported") {
      const notes = ["The repair found no way to a summary that the document backs."];
      return { ...answer, views: [{ ...own, notes }] };
    }
    const repaired = { ...chosenView("Repaired summary", response), question };
    return { ...answer, views: [own, repaired], shown: 1 };
  });
}

export function findOmitted() {
  const { views, shown } = currentAnswer();
  const { summary, question, focus } = views[shown];
  const request = { summaries: [summary], question: question ?? focus, metrics: ["completeness"] };
  return run("score", request, { landing: "omissions" }, ({ results }, answer) => {
    const { points } = results[0].completeness;
    if (!points.length) throw new Error("No key points were found in the document.");
    const omitted = points.filter((point) => !point.covered);
    return { ...answer, views: views.with(shown, { ...views[shown], omitted }), shown };
  });
}

const given = (text) => (hasText(text) ? text : undefined);

/** The earlier answer stays until `toAnswer(response, earlier)` has made the next. */
async function run(path, fields, { renews, writes, landing = "status" }, toAnswer) {
  const { mode } = work;
  const texts = sources().map(({ text }) => text);
  const source = texts.length > 1 ? { documents: texts } : { document: texts[0] };
  running?.cancelling.abort();
  running = { mode, renews, about: inputs(mode), cancelling: new AbortController() };
  const { signal } = running.cancelling;
  clearError();
  update();
  progress.start(writes);
  try {
    const response = await api.stream(path, { ...source, ...fields }, progress.onEvent, signal);
    if (signal.aborted) return;
    setAnswer(mode, toAnswer(response, currentAnswer(mode)));
    stop();
    if (mode === work.mode) result.present(landing);
    else announce("The result is ready in the other tab.");
  } catch (error) {
    if (signal.aborted) return;
    stop();
    showError(error);
  }
}

function stop() {
  running.cancelling.abort();
  running = undefined;
  progress.stop();
  update();
}

watch(() => running && !isCurrent(running.mode, running.about) && stop());

byId("cancel").addEventListener("click", () => {
  stop();
  byId("run").focus();
});
