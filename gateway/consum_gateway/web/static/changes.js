// A repair as a before and after: the earlier text, with what went out and what came in.

import { byId, element } from "./dom.js";
import { unitSpans } from "./spans.js";

export function showChanges({ original = "", edits }, isOpen) {
  const toUnits = unitSpans(original);
  const pieces = [];
  let done = 0;
  for (const { span, after } of edits.toSorted((a, b) => a.span[0] - b.span[0])) {
    const [start, end] = toUnits(span);
    pieces.push(original.slice(done, start), ...difference(original.slice(start, end), after));
    done = end;
  }
  byId("original").replaceChildren(...pieces, original.slice(done));
  byId("changes").hidden = !edits.length;
  byId("changes").open = isOpen;
}

/** The words that both start and end with stay unmarked. */
function difference(before, after) {
  const [old, now] = [before, after].map((text) => text.match(/\S+|\s+/g) ?? []);
  const [head, tail] = [[], []];
  while (now.length && old[0] === now[0]) head.push(old.shift() && now.shift());
  while (now.length && old.at(-1) === now.at(-1)) tail.unshift(old.pop() && now.pop());
  const marked = (tag, look, words) =>
    words.length ? element(tag, { class: look }, words.join("")) : "";
  return [
    head.join(""),
    marked("del", "contradicted", old),
    marked("ins", "supported", now),
    tail.join(""),
  ];
}
