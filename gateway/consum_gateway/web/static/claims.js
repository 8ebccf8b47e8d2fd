// A summary's claims, in its text and as a list. Choosing one shows its evidence.

import { byId, element } from "./dom.js";
import { showEvidence } from "./source.js";
import { markUp, unitSpans } from "./spans.js";
import { badge, fails, VERDICTS } from "./verdicts.js";
import { entriesOf } from "./views.js";
import { nameOf, sources } from "./work.js";

/** Chooses the first claim that fails. Returns a function that chooses it again. */
export function showClaims(view) {
  const summary = view.summary ?? "";
  const { parts, removed, omitted } = entriesOf(view);
  const items = new Map();
  for (const [id, entries, text] of [
    ["claims", parts, summary],
    ["removed", removed, view.original ?? ""],
    ["omitted", omitted, ""],
  ]) {
    for (const entry of entries) items.set(entry, listItem(entry, text, pick));
    byId(id).replaceChildren(...entries.map((entry) => items.get(entry)));
  }
  byId("claims-title").hidden = !parts.length;

  function choose(chosen, rank) {
    for (const [entry, item] of items) {
      item.firstChild.setAttribute("aria-expanded", entry === chosen);
      item.lastChild.hidden = entry !== chosen;
    }
    byId("summary").replaceChildren(...marked(summary, parts, chosen, choose));
    // Only the summary's own claims leave a mark in the document when they are not chosen.
    showEvidence(chosen ? [...new Set([...parts, chosen])] : [], chosen, rank);
  }

  function pick(entry, rank) {
    choose(entry, rank);
    items.get(entry).firstChild.scrollIntoView({ block: "nearest" });
  }

  const chooseFirst = () => choose(view.claims.find(fails) ?? view.claims[0]);
  chooseFirst();
  return chooseFirst;
}

function marked(text, parts, chosen, choose) {
  const toUnits = unitSpans(text);
  const marks = parts
    .filter((part) => part.span)
    .flatMap((part) => [
      { part, span: toUnits(part.span) },
      ...part.wrong.map((span) => ({ part, span: toUnits(span), isWrong: true })),
    ]);
  return markUp(text, marks, (piece, over) => {
    const here = over.map((mark) => mark.part);
    const part = here.find(fails) ?? here[0];
    const look = `claim ${part.verdict} ${here.includes(chosen) ? "chosen" : ""}`;
    // Selecting words to copy ends in a click too.
    const onclick = () => getSelection().isCollapsed && choose(part);
    const content = over.some((mark) => mark.isWrong) ? wrongWords(piece) : piece;
    return element("span", { class: look, title: VERDICTS[part.verdict].name, onclick }, content);
  });
}

const wrongWords = (text) => element("strong", { class: "wrong" }, text);

/** An entry's words at fault, as spans of its own text. `whole` is the text that its span is in. */
function wrongSpans({ text, span, wrong }, whole) {
  if (!span) return wrong.map(unitSpans(text));
  const isVerbatim = whole.slice(...unitSpans(whole)(span)) === text;
  const within = wrong.map((edges) => edges.map((edge) => edge - span[0]));
  return isVerbatim ? within.map(unitSpans(text)) : [];
}

function listItem(entry, whole, pick) {
  const { verdict, score, evidence } = entry;
  const marks = wrongSpans(entry, whole).map((span) => ({ span }));
  const heading = element(
    "button",
    { onclick: () => pick(entry) },
    badge(verdict),
    element("span", { class: "claim-text", dir: "auto" }, ...markUp(entry.text, marks, wrongWords)),
    element("span", { class: "score", title: "Support, from 0 to 1" }, score?.toFixed(2) ?? ""),
  );
  const passages = evidence.map(({ text, document }, rank) =>
    element(
      "button",
      { class: "passage", dir: "auto", onclick: () => pick(entry, rank) },
      sources().length > 1 ? element("cite", {}, nameOf(document)) : "",
      text,
    ),
  );
  const { passage, meaning } = VERDICTS[verdict];
  const lacking = passage ? "No related passage was found" : meaning;
  const caption = element("span", { class: "note" }, passages.length ? passage : lacking);
  return element(
    "li",
    { class: verdict },
    heading,
    element("div", { class: "evidence" }, caption, ...passages),
  );
}
