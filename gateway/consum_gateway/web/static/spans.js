// The API's spans count code points. JavaScript's strings count UTF-16 units, two for an emoji.

const TWO_UNITS = /[\u{10000}-\u{10ffff}]/gu;

export const codePointCount = (text) => text.replace(TWO_UNITS, " ").length;

/** Returns a function from a span of the API to the same span in units of `text`. */
export function unitSpans(text) {
  const wide = Array.from(text.matchAll(TWO_UNITS), (match, before) => match.index - before);
  const toUnits = (offset) => {
    let [low, high] = [0, wide.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (wide[middle] < offset) low = middle + 1;
      else high = middle;
    }
    return offset + low;
  };
  return (span) => span.map(toUnits);
}

/**
 * Cuts `text`, from `start` to `end`, wherever one of the marks' spans begins or ends.
 * Returns strings, and `wrap(string, the marks over it)` for the pieces that have any.
 */
export function markUp(text, marks, wrap, [start, end] = [0, text.length]) {
  const edges = marks.flatMap((mark) => mark.span).filter((edge) => start < edge && edge < end);
  const cuts = [...new Set([start, end, ...edges])].sort((a, b) => a - b);
  return cuts.slice(1).map((to, index) => {
    const piece = text.slice(cuts[index], to);
    const over = marks.filter(({ span }) => span[0] <= cuts[index] && to <= span[1]);
    return over.length ? wrap(piece, over) : piece;
  });
}
