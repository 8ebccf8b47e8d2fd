// The candidates' consensus against their consistency, both as the z-scores that rank them.

import { byId, shape } from "./dom.js";

const FRAME = { x: 20, y: 2, width: 238, height: 196 };
const PADDING = 18;

/** Each entry is {index, candidate, look, label}. The first is the best at this `weight`. */
export function drawPlot(entries, weight, onChoose) {
  const x = scale(
    entries.map((e) => e.candidate.z_consistency),
    PADDING,
    FRAME.width - PADDING,
  );
  const y = scale(
    entries.map((e) => e.candidate.z_consensus),
    FRAME.height - PADDING,
    PADDING,
  );
  const best = entries[0].candidate;
  // A step of (weight, weight - 1) leaves the final score as it is.
  const [[x1, y1], [x2, y2]] = [-20, 20].map((step) => [
    x(best.z_consistency + step * weight),
    y(best.z_consensus + step * (weight - 1)),
  ]);
  const points = entries.toReversed().map(({ index, candidate, look, label }) =>
    shape(
      "g",
      {
        class: `point ${look}`,
        transform: `translate(${x(candidate.z_consistency)} ${y(candidate.z_consensus)})`,
        onclick: () => onChoose(index),
      },
      shape("title", {}, label),
      candidate.eligible
        ? shape("circle", { r: 9 })
        : shape("rect", { x: -8, y: -8, width: 16, height: 16 }),
      shape("text", {}, index + 1),
    ),
  );
  byId("plot").replaceChildren(
    shape("rect", { class: "frame", ...FRAME, rx: 6 }),
    shape("svg", FRAME, shape("line", { x1, y1, x2, y2 }), ...points),
    shape("text", { class: "axis", x: FRAME.x + FRAME.width / 2, y: 211 }, "Consistency →"),
    shape(
      "text",
      { class: "axis", transform: `translate(8 ${FRAME.height / 2}) rotate(-90)` },
      "Consensus →",
    ),
  );
}

/** An axis covers at least one standard deviation, so that a negligible spread looks small. */
function scale(values, from, to) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const extent = Math.max(high - low, 1);
  return (value) => from + (to - from) * (0.5 + (value - (low + high) / 2) / extent);
}
