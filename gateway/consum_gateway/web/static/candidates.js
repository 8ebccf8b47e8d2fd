// All candidates, ranked under the slider's weight as the gateway would rank them.

import { byId, counted, element } from "./dom.js";
import { drawPlot } from "./plot.js";
import { fails } from "./verdicts.js";
import { update, work } from "./work.js";

const slider = byId("weight");
let current;

/** `selected` is the gateway's choice, and `shown` the one whose claims are on the page. */
export function show(candidates, selected, shown, onChoose) {
  current = { candidates, selected, shown, onChoose };
  byId("candidates").hidden = candidates.length < 2;
  draw();
}

export function hide() {
  byId("candidates").hidden = true;
}

function draw() {
  const { candidates, shown, onChoose } = current;
  const final = (candidate) =>
    work.weight * candidate.z_consensus + (1 - work.weight) * candidate.z_consistency;
  const entries = candidates
    .map((candidate, index) => ({
      index,
      candidate,
      look: `${candidate.eligible ? "supported" : "not_mentioned"} ${index === shown ? "shown" : ""}`,
      label: `Consensus ${candidate.estimated ? "about " : ""}${candidate.consensus.toFixed(2)}, consistency ${candidate.consistency.toFixed(2)}`,
    }))
    .sort(
      (a, b) =>
        b.candidate.eligible - a.candidate.eligible || final(b.candidate) - final(a.candidate),
    );
  slider.value = work.weight;
  byId("weight-value").value = work.weight.toFixed(2);
  byId("ranking").replaceChildren(...entries.map(listItem));
  drawPlot(entries, work.weight, onChoose);
}

function listItem({ index, candidate, look, label }, place) {
  const failing = candidate.claims.filter(fails).length;
  const tag = index === current.selected ? "Chosen" : place === 0 ? "Best at this weight" : "";
  const fault = failing ? `${counted(failing, "claim")} unsupported` : "No claims";
  const verdict = candidate.eligible ? "Supported" : fault;
  return element(
    "li",
    { class: look },
    element(
      "button",
      { "aria-current": index === current.shown, onclick: () => current.onChoose(index) },
      element("span", { class: "number" }, index + 1),
      element("span", { class: "badge" }, verdict, element("span", { class: "tag" }, tag)),
      element("span", { class: "excerpt", dir: "auto" }, candidate.text),
      element("span", { class: "note" }, label),
    ),
  );
}

slider.addEventListener("input", () => {
  update({ weight: slider.valueAsNumber });
  draw();
});
