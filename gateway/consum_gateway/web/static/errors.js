// Says what went wrong, in the page's words. The API's own are for programs and operators.

import { byId, counted, element } from "./dom.js";
import { askForKey, hasKey } from "./key.js";
import { nameOf, watch, work } from "./work.js";

const TITLES = {
  403: "This server refuses the page's address",
  413: "That is too large",
  422: "That can't be used",
  429: "Too many requests",
  503: "The server can't do that now",
  504: "That took too long",
};
const FIELDS = {
  document: "The document",
  documents: "The documents",
  body: "The text",
  summaries: "Your summary",
  candidates: "Your summary",
  question: "The question",
  words: "The length",
  max_words: "The length",
  format: "A list of bullets",
  focus: "The focus",
};
const ASK_THE_OPERATOR = "Whoever runs it will find the cause under “Details”.";
const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });
const box = byId("error");

/** An error has a `message`, and may have a `title`, a problem's fields, and the name of a `file`. */
export function showError(...errors) {
  const [{ status, title = titleOf(status) }] = errors;
  const sentences = new Set(errors.map(explain));
  const forOperators = errors.filter((error) => isForOperators(error));
  const details = forOperators.map(({ message }) => element("p", {}, message));
  box.replaceChildren(
    element(
      "div",
      {},
      element("strong", {}, title),
      ...Array.from(sentences, (sentence) => element("p", { class: "cause" }, sentence)),
      details.length ? element("details", {}, element("summary", {}, "Details"), ...details) : "",
    ),
  );
  box.hidden = false;
  box.scrollIntoView({ block: "nearest" });
  if (status === 401) askForKey();
}

export function clearError() {
  box.hidden = true;
}

watch((before) => {
  if (["documents", "summary", "mode"].some((name) => before[name] !== work[name])) clearError();
});

function titleOf(status) {
  if (status !== 401) return TITLES[status] ?? "Something went wrong";
  return hasKey() ? "This server does not accept that key" : "This server needs an API key";
}

const isForOperators = ({ status, message }) =>
  status === 403 || status >= 500 || message.includes("CONSUM_");

function explain(error) {
  const { status, retryAfterS, file } = error;
  const wait = retryAfterS ? `Try again in ${duration(retryAfterS)}.` : "";
  if (status === 401) return `${hasKey() ? "Correct" : "Enter"} it under “API key”, and try again.`;
  if (status === 413 || status === 422) return refusal(error);
  const lost = file ? `${file} was not opened. ` : "";
  if (status === 429) return lost + (wait || "Try again later.");
  return lost + (isForOperators(error) ? `${wait} ${ASK_THE_OPERATOR}`.trim() : error.message);
}

/** The API writes "field: what is wrong with it", and may go on to name a setting. */
function refusal({ message, field, file }) {
  const cause = message
    .slice(field ? field.length + 2 : 0)
    .replace(/ \(CONSUM_\w+\)| [^.]*CONSUM_\w+[^.]*\./g, "")
    .replace(/the language '(\w+)', and the models read ([a-z, ]+)/, (_, found, known) => {
      const names = known.split(", ").map((code) => LANGUAGES.of(code));
      return `${LANGUAGES.of(found)}, and this server reads ${names.join(", ")}`;
    })
    .replace(/\.?$/, ".");
  const [name, index] = field?.split(".") ?? [];
  const subject = file ?? (name === "documents" && index ? nameOf(Number(index)) : FIELDS[name]);
  if (!subject) return cause[0].toUpperCase() + cause.slice(1);
  const startsWithVerb = /^(?!their )[a-z]/.test(cause);
  return `${subject}${startsWithVerb ? "" : ":"} ${cause}`;
}

const duration = (seconds) =>
  seconds <= 120 ? counted(seconds, "second") : counted(Math.ceil(seconds / 60), "minute");
