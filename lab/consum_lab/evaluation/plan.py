"""Which rows and columns an evaluation has. Only what they need is generated and scored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from consum.batch.run import checked_options
from consum_core.wire.errors import InvalidRequest
from consum_lab.evaluation.columns import COLUMNS, PAPER_COLUMNS, Column
from consum_lab.evaluation.systems import (
    BASELINE,
    BEAM,
    ORACLE,
    OUR_ROWS,
    PAPER_ROWS,
    REFERENCE_LABELS,
    References,
    Reranking,
    System,
    parse_system,
)
from consum_lab.runs.choices import choose

_ROW_GROUPS = {"all": PAPER_ROWS + OUR_ROWS, "paper": PAPER_ROWS, "ours": OUR_ROWS}
_COLUMN_CHOICES: dict[str, Sequence[Column]] = {
    **{column.name.lower(): [column] for column in COLUMNS},
    "all": COLUMNS,
    "paper": PAPER_COLUMNS,
    "rouge": PAPER_COLUMNS[:3],
}


@dataclass(frozen=True)
class Plan:
    rows: Sequence[str] = ("all",)
    columns: Sequence[str] = ("all",)
    """Any other name than those of the table is a metric's."""
    references: Sequence[str] = ("self", "sampled")
    """The kinds of pseudo-reference: the candidates themselves, and samples of their own."""
    generator: str | None = None
    num_candidates: int = 16
    num_references: int = 64
    seed: int = 0
    against: str | None = None
    """The label of the row that the others are subtracted from. Unset, beam-4 or Baseline."""
    against_gold: Sequence[str] = ()
    """The further metrics that read references. The evaluation finds them out."""

    def __post_init__(self) -> None:
        sizes = {"num_candidates": self.num_candidates, "num_references": self.num_references}
        checked_options("summarize", {"generator": self.generator, "seed": self.seed, **sizes})
        checked_options("summarize", {"metrics": self.further_metrics})
        if not self.num_references:
            raise InvalidRequest("must be 1 or more: see --references", field="num_references")
        _ = self.chosen_columns, self.reference_row  # Refuses bad names before any work.
        if self.systems == [ORACLE] and not any(c.direction for c in self.chosen_columns):
            raise InvalidRequest(
                "must hold a score, since the Oracle has only those", field="columns"
            )

    @cached_property
    def systems(self) -> list[System]:
        by_name: dict[str, list[References]] = {kind: [kind] for kind in REFERENCE_LABELS}
        kinds = choose(self.references, by_name, "references")
        names = (name for row in self.rows for name in _ROW_GROUPS.get(row.lower(), [row]))
        return _distinct(system for name in names for system in parse_system(name, kinds))

    @cached_property
    def chosen_columns(self) -> list[Column]:
        def named(name: str) -> Sequence[Column]:
            if name not in self.further_metrics:
                return _COLUMN_CHOICES[name.lower()]
            return [Column(name, name, "gold" if name in self.against_gold else "document")]

        return list(dict.fromkeys(column for name in self.columns for column in named(name)))

    @property
    def further_metrics(self) -> list[str]:
        return [name for name in self.columns if name.lower() not in _COLUMN_CHOICES]

    @cached_property
    def reference_row(self) -> str | None:
        labels = {system.label.lower(): [system.label] for system in self.systems}
        if self.against:
            return choose([self.against], labels, "against")[0]
        return next((row.label for row in (BEAM, BASELINE) if row in self.systems), None)

    @cached_property
    def sweeps(self) -> dict[str, list[Reranking]]:
        """A row that mixes both scores has all that the other weights need."""
        mixing = (s for s in self.systems if isinstance(s, Reranking) and 0 < s.weight < 1)
        return {f"{s.metric.upper()} {REFERENCE_LABELS[s.references]}": s.sweep() for s in mixing}

    @cached_property
    def measured_systems(self) -> list[System]:
        return _distinct([*self.systems, *(s for sweep in self.sweeps.values() for s in sweep)])

    @property
    def needs_pool(self) -> bool:
        return any(isinstance(s, Reranking) or s in (BASELINE, ORACLE) for s in self.systems)


def _distinct(systems: Iterable[System]) -> list[System]:
    return list({system.label: system for system in systems}.values())
