"""Means, paired drops and detection rates, with intervals over the documents."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any, Literal, NamedTuple

from consum_core.wire.signature import Signature
from consum_lab.runs.statistics import Bootstrap, Estimate
from consum_lab.study import conditions
from consum_lab.study.cases import Case
from consum_lab.study.document import Trial
from consum_lab.study.plan import Plan

Statistic = Literal["mean", "drop", "detected", "variance", "unsupported"]
Key = tuple[str, str, Statistic]
"""A metric, a condition or a pooled row, and what is averaged."""

ALL_MASK, ALL_REPLACE, IN_OUTPUT = "mask, all", "replace, all", "replace, in output"
LEADING_CLAUSES, OTHER_CLAUSES = "clauses SVO, PS and ES", "other clauses"
_LEADING = ["clause-svo", "clause-ps", "clause-es"]
_POOLED = {
    ALL_MASK: conditions.MASK,
    ALL_REPLACE: conditions.REPLACE,
    LEADING_CLAUSES: _LEADING,
    OTHER_CLAUSES: [name for name in conditions.CLAUSES if name not in _LEADING],
}
MAIN_ROWS = [*conditions.MAIN, conditions.NO_CONTROLS, ALL_MASK, ALL_REPLACE, IN_OUTPUT]
GROUP_ROWS = [*conditions.GROUPS, LEADING_CLAUSES, OTHER_CLAUSES]


class Pair(NamedTuple):
    """A metric's scores of one summary, and of the same document's upper bound."""

    id: str | int
    condition: str
    trial: Trial
    upper: Trial
    score: float
    upper_score: float

    @property
    def detected(self) -> float:
        return 0.5 if self.score == self.upper_score else float(self.score < self.upper_score)


@dataclass
class Results:
    plan: Plan
    documents: dict[str | int, dict[str, Trial]] = field(default_factory=dict)
    """By id, then condition."""
    left_out: list[tuple[str | int, str]] = field(default_factory=list)
    """The rows that were passed over, each with the reason."""
    probes: dict[str, dict[str | int, dict[str, Any]]] = field(default_factory=dict)
    """By probe, then id."""
    signatures: dict[str, Signature] = field(default_factory=dict)
    was_cut: Counter[str] = field(default_factory=Counter)
    """For each measurement, the documents in which a model did not read all of a text."""
    unfinished: Counter[str] = field(default_factory=Counter)
    """For each metric, the documents that still lack some of its scores."""
    without_case: Counter[str] = field(default_factory=Counter)
    """For each condition, the documents for which the pool had no word or template."""

    def add(
        self, id: str | int, cases: Mapping[str, Case | None], trials: dict[str, Trial]
    ) -> None:
        planned = self.plan.conditions_at(len(self.documents))
        self.without_case.update(name for name in planned if name not in cases)
        self.documents[id] = trials
        for metric in self.plan.chosen_metrics:
            due = (name for name in cases if self.plan.scores(metric, name))
            if any(name not in trials or metric not in trials[name].scores for name in due):
                self.unfinished[metric] += 1

    @cached_property
    def metrics(self) -> list[str]:
        """Those that have scored anything."""
        return list(dict.fromkeys(metric for metric, _, _ in self._observations))

    @cached_property
    def bootstrap(self) -> Bootstrap[Key]:
        """A document's summaries are drawn together, since they are not independent."""
        listed = {
            k: [by_id.get(id, []) for id in self.documents]
            for k, by_id in self._observations.items()
        }
        sums = {key: list(map(sum, values)) for key, values in listed.items()}
        return Bootstrap(
            sums, sizes={key: list(map(len, values)) for key, values in listed.items()}
        )

    def estimate(self, key: Key) -> Estimate | None:
        return self.bootstrap.estimate(key) if key in self.bootstrap else None

    def count(self, key: Key) -> tuple[int, int]:
        """-> the summaries behind a figure, and their documents"""
        by_id = self._observations.get(key, {})
        return sum(map(len, by_id.values())), len(by_id)

    def pairs(self, metric: str) -> Iterator[Pair]:
        """Without those in which either score is null."""
        for id, name, trial, score in self._scored(metric):
            upper = self.documents[id].get(conditions.UPPER_BOUND)
            found = upper.scores.get(metric) if upper else None
            if upper and found and found.score is not None and name != conditions.UPPER_BOUND:
                yield Pair(id, name, trial, upper, score, found.score)

    def _scored(self, metric: str) -> Iterator[tuple[str | int, str, Trial, float]]:
        for id, trials in self.documents.items():
            for name, trial in trials.items():
                if (found := trial.scores.get(metric)) and found.score is not None:
                    yield id, name, trial, found.score

    @cached_property
    def _observations(self) -> dict[Key, dict[str | int, list[float]]]:
        observed: dict[Key, dict[str | int, list[float]]] = defaultdict(dict)
        for metric in self.plan.chosen_metrics:
            for id, name, trial, statistic, value in self._observe(metric):
                for row in _rows(name, trial):
                    observed[metric, row, statistic].setdefault(id, []).append(value)
        return dict(observed)

    def _observe(self, metric: str) -> Iterator[tuple[str | int, str, Trial, Statistic, float]]:
        scored = list(self._scored(metric))
        means = {
            name: fmean(score for _, other, _, score in scored if other == name)
            for name in {name for _, name, _, _ in scored}
        }
        for id, name, trial, score in scored:
            yield id, name, trial, "mean", score
            yield id, name, trial, "variance", (score - means[name]) ** 2
            if verdict := trial.scores[metric].verdict:
                yield id, name, trial, "unsupported", float(verdict == "unsupported")
        for pair in self.pairs(metric):
            yield pair.id, pair.condition, pair.trial, "drop", pair.upper_score - pair.score
            yield pair.id, pair.condition, pair.trial, "detected", pair.detected


def _rows(condition: str, trial: Trial) -> Iterator[str]:
    yield condition
    yield from (row for row, members in _POOLED.items() if condition in members)
    if trial.case and trial.case.swaps_in(trial.text):
        yield IN_OUTPUT
