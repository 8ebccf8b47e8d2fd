// The document with its evidence marked. It is set in blocks, and the browser lays out only those
// in view, so a million characters cost little more than a page.

import { byId, element } from "./dom.js";
import { markUp, unitSpans } from "./spans.js";

const BLOCK_UNITS = 4000;
const pane = byId("reader");
let text = "";
let toUnits = unitSpans(text);
let blocks = [];

export function setText(newText) {
  if (newText === text) return;
  text = newText;
  toUnits = unitSpans(text);
  blocks = Array.from(blockSpans(), (span) => ({
    span,
    node: element("div", { dir: "auto" }, text.slice(...span)),
  }));
  pane.replaceChildren(...blocks.map((block) => block.node));
  pane.scrollTop = 0;
}

/** Marks the passages in document `index`: lightly, but for the one of `chosen` with this rank. */
export function markEvidence(index, { entries, chosen, rank }) {
  const marks = entries.flatMap((entry) =>
    entry.evidence
      .filter((passage) => passage.document === index)
      .map((passage) => ({ entry, passage, span: toUnits(passage.span) })),
  );
  const wrap = (piece, over) => {
    if (!over.some((mark) => mark.entry === chosen)) return element("mark", {}, piece);
    const isChosen = over.some((mark) => mark.passage === chosen.evidence[rank]);
    const look = `${isChosen ? "chosen" : "further"} ${chosen.verdict}`;
    return element("mark", { class: look }, piece);
  };
  for (const { span, node } of blocks) {
    const inside = marks.filter((mark) => mark.span[0] < span[1] && span[0] < mark.span[1]);
    if (inside.length || node.childElementCount) {
      node.replaceChildren(...markUp(text, inside, wrap, span));
    }
  }
}

/** Scrolls the pane, and not the page, to the chosen passage. */
export function scrollToEvidence() {
  const mark = pane.querySelector(".chosen");
  if (!mark) return;
  const centre = () => {
    const [view, passage] = [pane.getBoundingClientRect(), mark.getBoundingClientRect()];
    pane.scrollTop += passage.top - view.top - Math.max(12, (view.height - passage.height) / 2);
  };
  centre();
  // The blocks that have come into view get their true height in the next frame.
  requestAnimationFrame(() => requestAnimationFrame(() => mark.isConnected && centre()));
}

function* blockSpans() {
  for (let start = 0; start < text.length;) {
    const rest = text.slice(start, start + BLOCK_UNITS);
    const isLast = start + rest.length === text.length;
    const breakAt = isLast ? 0 : rest.lastIndexOf("\n") + 1 || rest.lastIndexOf(" ") + 1;
    const end = start + (breakAt || rest.replace(/[\ud800-\udbff]$/, "").length);
    yield [start, end];
    start = end;
  }
}
