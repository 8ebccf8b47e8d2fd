// Shows the answer that belongs to the texts as they are now, with what can be done to it.

import * as candidates from "./candidates.js";
import { announce, byId } from "./dom.js";
import * as result from "./result.js";
import * as tasks from "./tasks.js";
import { currentAnswer, overwrite, setAnswer, sources, watch, work } from "./work.js";

let drawn;

watch(() => {
  const isRenewing = tasks.renewing() === work.mode;
  const answer = isRenewing ? undefined : currentAnswer();
  const isOutdated = work.mode in work.answers && sources().length > 0;
  byId("outdated").hidden = isRenewing || Boolean(answer) || !isOutdated;
  byId("welcome").hidden = isRenewing || Boolean(answer) || isOutdated;
  if (answer === drawn) return;
  drawn = answer;
  if (answer) result.show(answer.views[answer.shown], actionsOn(answer));
  else result.hide();
  if (answer?.candidates) candidates.show(answer.candidates, answer.home, answer.shown, turnTo);
  else candidates.hide();
});

/** By the ids of their buttons. */
function actionsOn({ views, home, shown }) {
  const { summary, status, claims, omitted } = views[shown];
  const isOwn = work.mode === "check";
  const repair = views.length > 1 ? () => turnTo(1) : tasks.repair;
  return {
    back: shown !== home && (() => turnTo(home)),
    repair: isOwn && status === "unsupported" && repair,
    "take-over": isOwn && shown !== home && (() => takeOver(views[shown])),
    "find-omitted": summary && claims.length > 0 && !omitted && tasks.findOmitted,
  };
}

function turnTo(shown) {
  setAnswer(work.mode, { ...currentAnswer(), shown });
  result.present("status");
}

/** The repaired text has been checked, so its verdict comes along. */
function takeOver(repaired) {
  const own = { title: "Your summary", status: "supported", edits: [], removed: [] };
  overwrite({ summary: repaired.summary });
  setAnswer("check", { views: [{ ...repaired, ...own, original: undefined }], home: 0, shown: 0 });
  byId("own-summary").focus();
  announce("The repaired summary is now in the box.");
}
