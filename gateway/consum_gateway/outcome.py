"""The summary that a request ends with, and how it came from its candidate."""

from dataclasses import dataclass, field
from typing import Self

from consum_core.wire.api import NO_ANSWER, Claim, Edit, MetricResult, Skipped, Status
from consum_core.wire.internal import Repaired


@dataclass(frozen=True)
class Outcome:
    selected: int
    summary: str
    status: Status
    claims: list[Claim]
    skipped: list[Skipped]
    edits: list[Edit] = field(default_factory=list)
    removed: list[Claim] = field(default_factory=list)
    lost_subject: bool = False

    @classmethod
    def unchanged(cls, selected: int, text: str, check: MetricResult) -> Self:
        status: Status = check.verdict or "unsupported"
        return cls(selected, text, status, check.claims or [], check.skipped or [])

    @classmethod
    def unanswered(cls) -> Self:
        return cls(
            0, NO_ANSWER, "no_claims", [], [Skipped(text=NO_ANSWER, span=(0, len(NO_ANSWER)))]
        )

    @classmethod
    def of_repair(cls, selected: int, repaired: Repaired) -> Self:
        claims, skipped = repaired.result.claims or [], repaired.result.skipped or []
        changes = repaired.edits, repaired.removed, repaired.lost_subject
        # The source's own sentence may pass here, below a generator's threshold, with no change.
        status: Status = "repaired" if repaired.edits else "supported"
        return cls(selected, repaired.summary, status, claims, skipped, *changes)
