"""Means, intervals and comparisons over the articles that have every cell."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from consum_core.wire.signature import Signature
from consum_lab.evaluation import columns
from consum_lab.evaluation.assessment import Assessment, measurement_name
from consum_lab.evaluation.columns import Column
from consum_lab.evaluation.plan import Plan
from consum_lab.evaluation.systems import ORACLE, Reranking, Served, System
from consum_lab.runs.measuring import Clients
from consum_lab.runs.statistics import (
    MIN_ITEMS_TO_TEST,
    Bootstrap,
    Estimate,
    normalised_average,
)

BASELINES = ("Baseline", "FENICE-0.0", "FIZZ-0.0")
LEVEL = 0.05 / len(BASELINES)


@dataclass
class Results:
    plan: Plan
    clients: Clients
    articles: dict[str | int, Assessment] = field(default_factory=dict)
    signatures: dict[str, Signature] = field(default_factory=dict)
    """By measurement."""
    was_cut: Counter[str] = field(default_factory=Counter)
    """For each measurement, the articles in which a model did not read all of a text."""
    with_own: int = 0
    left_out: int = 0

    @cached_property
    def bootstrap(self) -> Bootstrap[tuple[str, str]]:
        cells = [article.cells for article in self.articles.values()]
        return Bootstrap({key: [each[key] for each in cells] for key in cells[0]})

    def estimate(self, row: str, column: Column) -> Estimate | None:
        key = row, column.name
        return self.bootstrap.estimate(key) if key in self.bootstrap else None

    def compare(self, row: str, other: str, column: Column) -> tuple[Estimate, float] | None:
        """-> `row` less `other`, and its p-value"""
        keys = (row, column.name), (other, column.name)
        if row == other or not all(key in self.bootstrap for key in keys):
            return None
        return self.bootstrap.difference(*keys), self.bootstrap.p_value(*keys)

    def beaten_baselines(self, system: System, column: Column) -> Iterator[str]:
        if len(self.articles) < MIN_ITEMS_TO_TEST or system == ORACLE:
            return
        for baseline in self.baselines:
            found = self.compare(system.label, baseline, column)
            if found and column.direction * found[0].mean > 0 and found[1] < LEVEL:
                yield baseline

    @cached_property
    def baselines(self) -> list[str]:
        return [system.label for system in self.plan.systems if system.label in BASELINES]

    def optimises(self, system: System, column: Column) -> bool:
        signature = self.signatures.get(measurement_name(column, self.clients))
        if not signature:
            return False
        if isinstance(system, Reranking) and system.weight == 1:
            return column.name == "SM"
        names = [f"{system.metric}/document"] if isinstance(system, Reranking) else []
        if isinstance(system, Served):
            names = [n for n in self.signatures if n.partition("/")[0] == f"row {system.label}"]
        selecting = (part for name in names for part in self.signatures[name].parts)
        return column.against == "document" and signature in selecting

    def sweeps(self) -> dict[str, list[float]]:
        """The normalised average of the paper's columns, for each weight."""
        names = [c.name for c in self.plan.chosen_columns if c in columns.PAPER_COLUMNS]
        return {
            label: normalised_average(
                [[self.bootstrap.estimate((s.label, name)).mean for name in names] for s in sweep]
            )
            for label, sweep in self.plan.sweeps.items()
            if names
        }
