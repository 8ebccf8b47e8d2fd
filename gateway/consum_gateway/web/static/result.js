// One summary and how it held up.

import { showChanges } from "./changes.js";
import { showClaims } from "./claims.js";
import { announce, byId, element, showText } from "./dom.js";
import { asJson, asMarkdown } from "./export.js";
import { copy, download } from "./saving.js";
import { clearEvidence } from "./source.js";
import { icon } from "./verdicts.js";
import { statusOf } from "./views.js";

let showFirstEvidence;

/** `actions` has, by a button's id, what it does, or something falsy to hide it. */
export function show(view, actions) {
  const [look, headline, detail] = statusOf(view);
  const words = element("div", {}, element("strong", {}, headline), element("p", {}, detail));
  byId("status").className = `banner ${look}`;
  byId("status").replaceChildren(icon(look), words);
  byId("summary-title").textContent = view.title;
  showText(byId("summary-focus"), view.focus ? `Focus: ${view.focus}` : "");
  showText(byId("result-notes"), view.notes.join(" "));
  byId("omissions").hidden = !view.omitted?.length && !(view.omitted && view.claims.length);
  byId("nothing-omitted").hidden = view.omitted?.length !== 0;
  byId("copy").textContent = "Copy";
  const exports = {
    copy: view.summary && (() => copy(view.summary, byId("copy"))),
    markdown: () => download("summary.md", "text/markdown", asMarkdown(view)),
    json: () => download("summary.json", "application/json", asJson(view)),
  };
  for (const [id, action] of Object.entries({ ...actions, ...exports })) {
    byId(id).hidden = !action;
    byId(id).onclick = action || null;
  }
  showChanges(view, Boolean(actions["take-over"]));
  byId("result").hidden = false;
  showFirstEvidence = showClaims(view);
}

/** Takes the user to a part of a result that they asked for. */
export function present(id) {
  byId(id).focus({ preventScroll: true });
  showFirstEvidence();
  byId(id === "status" ? "result" : id).scrollIntoView({ block: "nearest" });
  announce(byId(id).innerText);
}

export function hide() {
  byId("result").hidden = true;
  clearEvidence();
}
