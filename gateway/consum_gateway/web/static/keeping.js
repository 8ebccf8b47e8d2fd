// Keeps the work over a reload or a visit to another page. It stays in this tab, and goes with it.

import { currentAnswer, setAnswer, update, work } from "./work.js";

const STORED_AS = "consum-work/1";

export function keepWork() {
  const { answers = {}, ...given } = JSON.parse(sessionStorage.getItem(STORED_AS)) ?? {};
  update(given);
  for (const [mode, answer] of Object.entries(answers)) setAnswer(mode, answer);

  // A phone may close a hidden page without unloading it.
  document.addEventListener("visibilitychange", () => document.hidden && save());
  addEventListener("beforeunload", (event) => save() || event.preventDefault());
}

/** Returns whether the work fits into the browser's quota. */
function save() {
  // Without `about`, which would repeat the documents.
  const answers = Object.keys(work.answers)
    .filter((mode) => currentAnswer(mode))
    .map((mode) => [mode, { ...work.answers[mode], about: undefined }]);
  sessionStorage.removeItem(STORED_AS);
  try {
    sessionStorage.setItem(
      STORED_AS,
      JSON.stringify({ ...work, answers: Object.fromEntries(answers) }),
    );
    return true;
  } catch {
    return false;
  }
}
