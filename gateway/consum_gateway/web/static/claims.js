// A summary's claims, in its text and as a list. Choosing one shows its evidence.

import { byId, element } from "./dom.js";
import { markEvidence, scrollToEvidence } from "./reader.js";
import * as source from "./source.js";
import { markUp, unitSpans } from "./spans.js";
import { badge, VERDICTS } from "./verdicts.js";

/** `claims` have spans in `summary`; `removed` have theirs in `original`, the text before repair. */
export function showClaims({ summary, claims, original = "", removed = [] }) {
  const all = [...claims, ...removed];
  const items = new Map(all.map((claim) => [claim, listItem(claim, choose)]));

  function choose(chosen, rank = 0) {
    for (const [claim, item] of items) {
      item.firstChild.setAttribute("aria-expanded", claim === chosen);
      item.lastChild.hidden = claim !== chosen;
    }
    byId("summary").replaceChildren(...marked(summary, claims, "span", chosen, choose));
    byId("original").replaceChildren(...marked(original, removed, "del", chosen, choose));
    source.show("reader");
    markEvidence(all, chosen);
    scrollToEvidence(rank);
  }

  byId("claims").replaceChildren(...claims.map((claim) => items.get(claim)));
  byId("removed").replaceChildren(...removed.map((claim) => items.get(claim)));
  byId("claims-title").hidden = !claims.length;
  byId("removal").hidden = !removed.length;
  choose(claims.find(fails) ?? all[0]);
}

export const fails = (claim) => claim.verdict !== "supported";

function marked(text, claims, tag, chosen, choose) {
  const toUnits = unitSpans(text);
  const marks = claims
    .filter((claim) => claim.span)
    .map((claim) => ({ claim, span: toUnits(claim.span) }));
  return markUp(text, marks, (piece, over) => {
    const here = over.map((mark) => mark.claim);
    const claim = here.find(fails) ?? here[0];
    const look = `claim ${claim.verdict} ${here.includes(chosen) ? "chosen" : ""}`;
    // Selecting words to copy ends in a click too.
    const onclick = () => getSelection().isCollapsed && choose(claim);
    return element(tag, { class: look, title: VERDICTS[claim.verdict].name, onclick }, piece);
  });
}

function listItem(claim, choose) {
  const score = element(
    "span",
    { class: "score", title: "Support, from 0 to 1" },
    claim.score.toFixed(2),
  );
  const text = element("span", { class: "claim-text", dir: "auto" }, claim.text);
  const passages = claim.evidence.map((evidence, rank) =>
    element(
      "button",
      { class: "passage", dir: "auto", onclick: () => choose(claim, rank) },
      evidence.text,
    ),
  );
  const caption = passages.length
    ? VERDICTS[claim.verdict].passage
    : "No related passage was found";
  return element(
    "li",
    { class: claim.verdict },
    element("button", { onclick: () => choose(claim) }, badge(claim.verdict), text, score),
    element("div", { class: "evidence" }, element("span", { class: "note" }, caption), ...passages),
  );
}
