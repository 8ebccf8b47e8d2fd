"""One document's part of the study, step by step, over a measurer that stores each step."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from consum.batch.records import Record
from consum_core.wire.errors import InvalidRequest
from consum_lab.runs.measuring import Measurer, NotStored
from consum_lab.runs.store import Score
from consum_lab.study import conditions
from consum_lab.study.cases import Case, Pool
from consum_lab.study.plan import Plan
from consum_lab.study.references import Reference, parser_signature, read_reference

FILTERED = "reference below the filter's threshold"


class Trial(NamedTuple):
    """One summary of one document."""

    case: Case | None
    """None for the reference itself."""
    text: str
    scores: dict[str, Score]
    """By metric."""


def measurement_name(metric: str) -> str:
    """The server hands each metric whichever of the two it reads."""
    return f"{metric}/document or gold"


class Document:
    def __init__(self, record: Record, plan: Plan, measurer: Measurer) -> None:
        fields, _ = record.load()
        self._text: str = fields["document"]
        self._gold: str = fields["gold"]
        self._plan = plan
        self._measurer = measurer

    def why_not_studied(self) -> str | None:
        if not all(any(map(str.isalnum, text)) for text in (self._text, self._gold)):
            raise InvalidRequest("has a document or summary with no letter or digit")
        if unusable := self._reference().unusable:
            return f"reference {unusable}"
        if not self._plan.filter:
            return None
        score = self.scores(self._plan.filter, [self._gold])[self._gold].score
        return FILTERED if score is None or score < self._plan.threshold else None

    def cases(self, position: int, pool: Callable[[], Pool]) -> dict[str, Case | None]:
        """Those of the plan. All are drawn at once and stored, so that no later change of the
        input or the plan can alter them."""

        def draw() -> tuple[object, str]:
            cases = pool().cases(self._reference(), self._text, self._gold, position)
            drawn = {name: case.model_dump(mode="json") for name, case in cases.items()}
            return drawn, parser_signature()

        stored = self._measurer.computed("cases", draw, seed=self._plan.seed)
        return {
            name: Case(**stored[name]) if name in stored else None
            for name in self._plan.conditions_at(position)
            if name in stored or name == conditions.REFERENCE
        }

    def summary(self, case: Case | None) -> str:
        if not case:
            return self._gold
        request: dict[str, Any] = {"generator": "controllable", "num_candidates": 1}
        made = self._measurer.generated("controlled", {"controls": case.controls}, **request)
        return made.texts[0]

    def scores(self, metric: str, texts: Iterable[str]) -> dict[str, Score]:
        context: dict[str, Any] = {"document": self._text, "references": [self._gold]}
        return self._measurer.scored(measurement_name(metric), metric, list(texts), **context)

    def stored_trials(self, cases: dict[str, Case | None]) -> dict[str, Trial]:
        """As far as they have come. The measurer must be one that only reads."""
        trials = {}
        for name, case in cases.items():
            with suppress(NotStored):
                trials[name] = Trial(case, self.summary(case), {})
        for metric in self._plan.chosen_metrics:
            for name, trial in trials.items():
                with suppress(NotStored):
                    if self._plan.scores(metric, name):
                        trial.scores[metric] = self.scores(metric, [trial.text])[trial.text]
        return trials

    def _reference(self) -> Reference:
        def read() -> tuple[object, str]:
            return read_reference(self._gold).model_dump(), parser_signature()

        return Reference(**self._measurer.computed("reference", read))
