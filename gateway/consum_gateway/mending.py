"""Finds a candidate that removing its failing claims makes fully supported."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from consum_core import selection
from consum_core.text.repair import is_removable, repairs
from consum_core.wire.api import Candidate, Claim, MetricResult, Status


class Outcome(NamedTuple):
    selected: int
    summary: str
    status: Status
    claims: list[Claim]
    removed: list[Claim]

    @classmethod
    def unchanged(cls, candidates: Sequence[Candidate], selected: int) -> "Outcome":
        best = candidates[selected]
        status: Status = "supported" if best.eligible else "unsupported"
        return cls(selected, best.text, status, best.claims, [])


async def mend(
    candidates: Sequence[Candidate],
    threshold: float,
    check: Callable[[str], Awaitable[MetricResult]],
) -> Outcome:
    """Tries the candidates from best to worst. If none can be mended whole, the best one comes back
    `unsupported`, less its clear errors unless they are all of it."""
    order = selection.ranking([candidate.final for candidate in candidates])
    partly: list[Outcome] = []
    for index in order:
        candidate = candidates[index]
        keeps_a_doubt = any(
            claim.verdict != "supported" and not is_removable(claim, threshold)
            for claim in candidate.claims
        )
        if keeps_a_doubt and index != order[0]:
            continue
        for text, removed in repairs(candidate.text, candidate.claims, threshold):
            if not text:
                continue
            result = await check(text)
            if result.verdict == "supported":
                return Outcome(index, text, "repaired", result.claims or [], removed)
            if index == order[0]:
                partly.append(Outcome(index, text, "unsupported", result.claims or [], removed))
    return min(partly, key=_failing_claims, default=Outcome.unchanged(candidates, order[0]))


def _failing_claims(outcome: Outcome) -> int:
    return sum(claim.verdict != "supported" for claim in outcome.claims)
