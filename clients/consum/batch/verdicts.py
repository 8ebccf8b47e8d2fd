"""What a row's outcome counts as, and whether a run passes a gate."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any, Literal

from consum.batch.journal import Line
from consum_core.wire.api import Status

RowVerdict = Status | Literal["error", "unchecked"]
LABELS: dict[RowVerdict, str] = {
    "unsupported": "unsupported",
    "error": "error",
    "repaired": "repaired",
    "no_claims": "no claims",
    "unchecked": "unchecked",
    "supported": "supported",
}
"""The worst first. A row is `unchecked` if none of its metrics gives a verdict."""
_OF_SEVERAL: tuple[RowVerdict, ...] = ("unsupported", "supported", "no_claims")


def verdict_of(row: Line) -> RowVerdict:
    """One unsupported summary fails its row."""
    if "results" not in row:
        verdict: RowVerdict = "error" if "error" in row else row["status"]
        return verdict
    found = {deciding(results).get("verdict") for results in row["results"]}
    return next((verdict for verdict in _OF_SEVERAL if verdict in found), "unchecked")


def deciding(results: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """Of one summary's results: `support`'s, or else the first with a verdict, or the first."""
    in_order = [results["support"]] if "support" in results else [*results.values()]
    return next((result for result in in_order if result.get("verdict")), in_order[0])


class Verdicts(Counter[RowVerdict]):
    @property
    def supported(self) -> int:
        return self["supported"] + self["repaired"]

    @property
    def judged(self) -> int:
        """An error row is among them, so that no fault can lift the share."""
        return self.supported + self["unsupported"] + self["error"]

    def reach(self, share: float) -> bool:
        return not self.judged or self.supported / self.judged >= share

    def __str__(self) -> str:
        shown = [v for v in reversed(LABELS) if self[v] or v in ("supported", "unsupported")]
        counts = ", ".join(f"{LABELS[verdict]}: {self[verdict]:,}" for verdict in shown)
        if not self.judged:
            return f"{counts.capitalize()}. No row was judged."
        percent = math.floor(1000 * self.supported / self.judged) / 10  # 89.96 is not 90.
        return f"{counts.capitalize()}. {self.supported:,} of {self.judged:,} pass ({percent:g}%)."
