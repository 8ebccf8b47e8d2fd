// How a verdict looks: a word and a shape, with colour only as a third sign.

import { element, shape } from "./dom.js";

export const VERDICTS = {
  supported: {
    name: "Supported",
    meaning: "The document says so.",
    passage: "Evidence",
    icon: "M10 2a8 8 0 1 0 0 16a8 8 0 0 0 0-16M6.5 10.2l2.4 2.4l4.6-5",
  },
  contradicted: {
    name: "Contradicted",
    meaning: "The document says otherwise.",
    passage: "The document says",
    icon: "M3 3h14v14h-14zM7.2 7.2l5.6 5.6M12.8 7.2l-5.6 5.6",
  },
  not_mentioned: {
    name: "Not mentioned",
    meaning: "No passage was found that backs it.",
    passage: "Closest passage",
    icon: "M10 2.5l8.3 14.5h-16.6zM10 8v4M10 14.4v.1",
  },
  skipped: {
    name: "Not checked",
    meaning: "It asserts nothing, like a greeting or a heading.",
    icon: "M10 2a8 8 0 1 0 0 16a8 8 0 0 0 0-16M6.5 10h7",
  },
  omitted: {
    name: "Left out",
    meaning: "A key point of the document that the summary lacks.",
    passage: "The document says",
    icon: "M10 2l8 8l-8 8l-8-8zM7.2 10h5.6M10 7.2v5.6",
  },
};

export const fails = (claim) => claim.verdict !== "supported";

export const icon = (verdict) =>
  shape(
    "svg",
    { class: "icon", viewBox: "0 0 20 20", "aria-hidden": true },
    shape("path", { d: VERDICTS[verdict].icon }),
  );

export const badge = (verdict) =>
  element("span", { class: `badge ${verdict}` }, icon(verdict), VERDICTS[verdict].name);

export const legend = () =>
  Object.entries(VERDICTS).flatMap(([verdict, { meaning }]) => [
    element("dt", {}, badge(verdict)),
    element("dd", {}, meaning),
  ]);
