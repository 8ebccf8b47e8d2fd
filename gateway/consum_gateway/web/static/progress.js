// What the server is doing: a bar for each stage, and the summary's draft as it is written.

import { announce, byId, counted, element } from "./dom.js";

const STAGES = {
  read: "Reading the document",
  "read parts": "Reading it part by part",
  decode: "Writing",
  generate: "Writing",
};
const SCORING = {
  support: "Checking claims",
  completeness: "Looking for key points",
  menli: "Comparing candidates",
};
const rows = new Map();
let isWriting;

/** `writes` says whether the task writes a summary. Only then is there a draft to show. */
export function start(writes) {
  isWriting = writes;
  rows.clear();
  byId("stages").replaceChildren();
  byId("draft").hidden = true;
  byId("progress").hidden = false;
  advance("", "Starting");
  byId("progress").scrollIntoView({ block: "nearest" });
}

export function stop() {
  byId("progress").hidden = true;
}

export function onEvent(name, data) {
  if (name === "stage") {
    advance(data.source, labelOf(data), data);
    showDraft(data.draft);
  }
  if (name === "candidates") {
    rows.forEach(finish);
    advance("support", SCORING.support);
    showDraft(data.candidates[0]);
  }
}

function showDraft(text) {
  if (!isWriting || !text) return;
  const isFirst = byId("draft").hidden;
  byId("draft-text").textContent = text;
  byId("draft").hidden = false;
  if (isFirst) byId("draft").scrollIntoView({ block: "nearest" });
}

function labelOf({ source, stage }) {
  if (stage === "score") return SCORING[source] ?? `Scoring with ${source}`;
  if (stage.startsWith("load")) return "Loading a model";
  if (stage.startsWith("download")) return "Downloading a model";
  return STAGES[stage] ?? stage[0].toUpperCase() + stage.slice(1);
}

/** Each source goes through its stages in turn, but sources work side by side. */
function advance(source, label, { stage, done = 0, total } = {}) {
  const key = `${source} ${label}`;
  if (!rows.has(key)) {
    for (const row of rows.values()) {
      if (row.source === source) finish(row);
      if (row.source === "") row.bar.parentNode.remove();
    }
    const [bar, count] = [element("progress", { "aria-label": label }), element("span", {})];
    byId("stages").append(element("li", {}, element("span", {}, label), bar, count));
    rows.set(key, { source, bar, count });
    announce(label);
  }
  const { bar, count } = rows.get(key);
  if (total) bar.value = done / total;
  if (total) count.textContent = `${Math.round((100 * done) / total)}%`;
  else if (stage === "decode") count.textContent = counted(done, "token");
}

function finish({ bar, count }) {
  bar.value = 1;
  count.textContent = "done";
}
