"""Which documents, conditions and metrics a study has. Only what they need is done."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from consum.batch.run import checked_options
from consum_core.wire.errors import InvalidRequest
from consum_lab.runs.choices import choose
from consum_lab.study.conditions import ALL, CHOICES, GROUPS, UPPER_BOUND

# Those that share a model stand together, so that it is loaded once.
METRICS = (
    *("support", "anli-deberta", "summac-zs", "arc-nli", "fenice", "fizz"),
    *("qa-nli", "qa-f1", "flan-judge", "cloze-mlm", "mnli-doc"),
)
MIN_POOL = 10


@dataclass(frozen=True)
class Plan:
    documents: int = 50
    """The study takes the first so many that it can use and that pass the filter."""
    conditions: Sequence[str] = ("all",)
    """The upper bound is always among them, since drops are taken from it."""
    metrics: Sequence[str] = METRICS
    group_metrics: Sequence[str] = ("anli-deberta",)
    """Those that score the 24 groups of fixed templates."""
    group_documents: int | None = None
    """The groups are run on the first so many documents. Unset, on all."""
    probe_documents: int | None = None
    """The probes take the first so many rows, unfiltered. Unset, it is `documents`."""
    filter: str | None = "anli-deberta"
    threshold: float = 0.5
    """The least score that the `filter` metric must give a document's reference."""
    pool: int = 1000
    """Replacements and fixed templates come from the references of the first so many rows."""
    seed: int = 0

    def __post_init__(self) -> None:
        least = {"documents": 1, "group_documents": 1, "probe_documents": 0, "pool": MIN_POOL}
        for name, bound in least.items():
            if (given := getattr(self, name)) is not None and given < bound:
                raise InvalidRequest(f"must be {bound} or more", field=name)
        if not math.isfinite(self.threshold):
            raise InvalidRequest("must be a number", field="threshold")
        checked_options("score", {"metrics": self.needed_metrics})

    @cached_property
    def chosen_conditions(self) -> list[str]:
        chosen = {UPPER_BOUND, *choose(self.conditions, CHOICES, "conditions")}
        return [name for name in ALL if name in chosen]

    @cached_property
    def chosen_metrics(self) -> list[str]:
        has_groups = any(name in GROUPS for name in self.chosen_conditions)
        return list(dict.fromkeys([*self.metrics, *(self.group_metrics if has_groups else ())]))

    @property
    def needed_metrics(self) -> list[str]:
        return list(dict.fromkeys([*self.chosen_metrics, *([self.filter] if self.filter else [])]))

    @property
    def probed_rows(self) -> int:
        return self.documents if self.probe_documents is None else self.probe_documents

    def conditions_at(self, position: int) -> list[str]:
        """Those of the study's document at `position`, from 0."""
        with_groups = position < (self.group_documents or self.documents)
        return [name for name in self.chosen_conditions if with_groups or name not in GROUPS]

    def scores(self, metric: str, condition: str) -> bool:
        if condition == UPPER_BOUND:
            return True
        return metric in (self.group_metrics if condition in GROUPS else self.metrics)
