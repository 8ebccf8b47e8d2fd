"""The rows of the table: ways to get one summary of an article."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from consum.batch.run import checked_options
from consum_core.wire.errors import InvalidRequest

References = Literal["self", "sampled"]
REFERENCE_LABELS: dict[References, str] = {"self": "=Y", "sampled": "eps"}
SWEEP_WEIGHTS = (0.0, 0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class Fixed:
    label: str


@dataclass(frozen=True)
class Reranking:
    """The paper's selection over the stored pool."""

    metric: str
    weight: float
    references: References = "self"

    @property
    def label(self) -> str:
        name = "MBR" if self.weight == 1 else self.metric.upper()
        return (
            f"{name}-{self.weight} {REFERENCE_LABELS[self.references] * bool(self.weight)}".strip()
        )

    def sweep(self) -> list["Reranking"]:
        return [replace(self, weight=weight) for weight in SWEEP_WEIGHTS]


@dataclass(frozen=True)
class Served:
    """What POST /summarize returns."""

    label: str
    options: dict[str, Any] = field(default_factory=dict)


System = Fixed | Reranking | Served
BASELINE, ORACLE = Fixed("Baseline"), Fixed("Oracle")
BEAM, LEAD = Fixed("beam-4"), Fixed("lead-3")
PAPER_ROWS = "baseline fenice-0 fizz-0 fenice-0.75 fizz-0.75 mbr-1 oracle".split()
OUR_ROWS = ["beam-4", "lead-3", "default"]
_NAMED: dict[str, System] = {
    system.label.lower(): system for system in (BASELINE, ORACLE, BEAM, LEAD, Served("default"))
}


def parse_system(name: str, references: Sequence[References]) -> list[System]:
    """`beam-4`, `fenice-0.75` or `LABEL:field=value,…`. -> a row for each kind of reference"""
    if name.lower() in _NAMED:
        return [_NAMED[name.lower()]]
    if found := re.fullmatch(r"([A-Za-z][\w-]*)-([01](?:\.\d+)?)", name):
        metric, weight = found[1].lower(), float(found[2])
        if weight == 1 or (weight < 1 and metric != "mbr"):
            return [Reranking(metric, weight, kind) for kind in references]
    if (found := re.fullmatch(r"(\w[\w.-]*):(.*)", name)) and found[1].lower() not in _NAMED:
        pairs = (pair.partition("=") for pair in re.split(r",(?=\w+=)", found[2]) if pair)
        options = checked_options("summarize", {key: _value(text) for key, _, text in pairs})
        if options.get("on_unsupported") == "withhold":
            raise InvalidRequest("would leave some articles with no summary", field=name)
        return [Served(found[1], options)]
    choices = f"{', '.join(_NAMED)}, METRIC-WEIGHT (0 to 1), mbr-1, or LABEL:field=value,…"
    raise InvalidRequest(f"{name!r} is not one of {choices}", field="rows")


def _value(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return text
