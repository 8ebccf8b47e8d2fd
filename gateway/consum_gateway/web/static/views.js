// One shape for every summary that the page shows or exports. Its names are the API's, with
// `original`, the text before a repair, and `notes` for the reader.

import { counted } from "./dom.js";
import { fails } from "./verdicts.js";

const PLAIN = { skipped: [], edits: [], removed: [], omitted: null, notes: [] };

export function checkedView(summary, { verdict, claims, skipped, signature }) {
  const judged = { status: verdict, claims: claims ?? [], skipped: skipped ?? [] };
  return { ...PLAIN, title: "Your summary", summary, ...judged, signature };
}

export function candidateView({ text, claims, eligible }, index) {
  const status = eligible ? "supported" : claims.length ? "unsupported" : "no_claims";
  return { ...PLAIN, title: `Candidate ${index + 1}`, summary: text, status, claims };
}

export function chosenView(title, response) {
  const { summary, status, claims, skipped, edits, removed, omitted, answered } = response;
  const { candidates, selected, coverage, signature } = response;
  const notes = [
    coverage < 1 &&
      `Written from ${Math.floor(100 * coverage)}% of the document, and checked against all of it.`,
    response.lost_subject &&
      "The repair took out the opening claim, so the rest may no longer say what it is about.",
  ].filter(Boolean);
  const repair = { edits, removed, original: edits.length ? candidates[selected].text : undefined };
  return { title, summary, status, claims, skipped, ...repair, omitted, answered, notes, signature };
}

/** Returns [a verdict's look, a headline, a sentence]. */
export function statusOf({ summary, status, claims, skipped, edits, answered }) {
  if (summary === null) {
    return ["not_mentioned", "Withheld", "No summary was fully supported by the document."];
  }
  if (answered === false) {
    return ["skipped", "Nothing on that", "Nothing on this focus was found in the document."];
  }
  if (status === "no_claims") {
    return ["skipped", "Nothing to check", "It makes no claim, so nothing in it was checked."];
  }
  const unchecked = skipped.length ? ` ${counted(skipped.length, "part")} went unchecked.` : "";
  if (status === "unsupported") {
    const failing = claims.filter(fails);
    const isContradicted = failing.some((claim) => claim.verdict === "contradicted");
    const detail = `The document does not back ${failing.length} of ${counted(claims.length, "claim")}.`;
    return [isContradicted ? "contradicted" : "not_mentioned", "Unsupported", detail + unchecked];
  }
  const all = ["its one claim", "both claims"][claims.length - 1] ?? `all ${claims.length} claims`;
  const detail = `backs ${all}.${unchecked}`;
  return status === "repaired"
    ? ["supported", "Repaired", `After ${counted(edits.length, "change")}, the document ${detail}`]
    : ["supported", "Supported", `The document ${detail}`];
}

/** The claims and the unchecked parts in reading order, then the removed claims and left-out points. */
export function entriesOf({ claims, skipped, removed, omitted }) {
  const as = (verdict) => (part) => ({ evidence: [], wrong: [], ...part, verdict });
  const start = ({ span }) => span?.[0] ?? Number.MAX_SAFE_INTEGER;
  return {
    parts: [...claims, ...skipped.map(as("skipped"))].sort((a, b) => start(a) - start(b)),
    removed,
    omitted: (omitted ?? []).map(as("omitted")),
  };
}
