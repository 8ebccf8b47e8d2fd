// All that the user has given and got. It is never changed in place, so an earlier state can return.

export const BLANK = { name: "", text: "", warnings: [] };
const [past, future, listeners] = [[], [], []];

/**
 * `answers` has one for each mode: {about, views, home, shown}. `about` is what it was asked about,
 * and the other two index `views`. A summary's answer also has the `candidates`.
 */
export let work = {
  documents: [BLANK],
  mode: "summarize",
  length: "words",
  words: "",
  bullets: false,
  focus: "",
  weight: 0.75,
  summary: "",
  question: "",
  answers: {},
};

export const hasText = (text) => /\S/.test(text);
/** The documents that a request holds. Evidence counts in these. */
export const sources = () => work.documents.filter(({ text }) => hasText(text));
export const nameOf = (index) => sources()[index].name || `Document ${index + 1}`;

/** The texts that a verdict in this mode depends on. */
export function inputs(mode) {
  const texts = sources().map(({ text }) => text);
  return mode === "check" ? [work.summary, work.question, ...texts] : texts;
}

export function isCurrent(mode, about) {
  const now = inputs(mode);
  return now.length === about.length && now.every((text, index) => text === about[index]);
}

/** An answer counts only while the texts are those that it was about. */
export function currentAnswer(mode = work.mode) {
  const answer = work.answers[mode];
  return answer && isCurrent(mode, answer.about) ? answer : undefined;
}

export function setAnswer(mode, answer) {
  update({ answers: { ...work.answers, [mode]: { ...answer, about: inputs(mode) } } });
}

/** Calls `listener(the work before)` now, and after each change. */
export function watch(listener) {
  listeners.push(listener);
  listener({});
}

export function update(changes = {}) {
  const before = work;
  work = { ...work, ...changes };
  for (const listener of listeners) listener(before);
}

/** An update that overwrites text, and so can be undone. */
export function overwrite(changes) {
  if (sources().length || hasText(work.summary)) past.push(work);
  future.length = 0;
  update(changes);
}

export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;
export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

function travel(from, to) {
  to.push(work);
  update(from.pop());
}
