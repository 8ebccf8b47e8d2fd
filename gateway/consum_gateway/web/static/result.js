// One summary and how it held up.

import { fails, showClaims } from "./claims.js";
import { announce, byId, counted, element, showText } from "./dom.js";
import { markEvidence } from "./reader.js";
import { icon } from "./verdicts.js";

/**
 * `view` is {title, summary, claims}, and may have `original` and `removed` after a repair,
 * `notes`, and the actions `onBack` and `onRepair`. A withheld summary is null.
 */
export function show(view) {
  const [look, headline, detail] = statusOf(view);
  const words = element("div", {}, element("strong", {}, headline), element("p", {}, detail));
  byId("status").className = `banner ${look}`;
  byId("status").replaceChildren(icon(look), words);
  byId("summary-title").textContent = view.title;
  showText(byId("result-notes"), (view.notes ?? []).join(" "));
  offer("back", view.onBack);
  offer("repair", view.onRepair);
  // Browsers have a clipboard only on HTTPS and localhost.
  offer("copy", view.summary && navigator.clipboard && (() => copy(view.summary)));
  byId("copy").textContent = "Copy";
  byId("result").hidden = false;
  showClaims({ ...view, summary: view.summary ?? "" });
  byId("status").focus({ preventScroll: true });
  byId("result").scrollIntoView({ block: "nearest" });
  announce(`${headline}. ${detail}`);
}

export function hide() {
  if (!byId("result").hidden) markEvidence([]);
  byId("result").hidden = true;
}

function statusOf({ summary, claims, removed = [] }) {
  const failing = claims.filter(fails);
  if (summary === null) {
    return ["not_mentioned", "Withheld", "No summary was fully supported by the document."];
  }
  if (!claims.length) return ["not_mentioned", "Unsupported", "It makes no claim to check."];
  if (failing.length) {
    const isContradicted = failing.some((claim) => claim.verdict === "contradicted");
    const detail = `The document does not back ${failing.length} of ${counted(claims.length, "claim")}.`;
    return [isContradicted ? "contradicted" : "not_mentioned", "Unsupported", detail];
  }
  if (removed.length) {
    const detail = `${counted(removed.length, "claim")} taken out. The document backs what is left.`;
    return ["supported", "Repaired", detail];
  }
  const which =
    ["its one claim", "both claims"][claims.length - 1] ?? `all ${claims.length} claims`;
  return ["supported", "Supported", `The document backs ${which}.`];
}

function offer(id, action) {
  byId(id).hidden = !action;
  byId(id).onclick = action || null;
}

async function copy(text) {
  await navigator.clipboard.writeText(text);
  byId("copy").textContent = "Copied";
  announce("Copied");
}
