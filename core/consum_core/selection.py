"""Choosing among candidates, after Soetedjo et al., "Toward Factual Summarization through
Consensus and Consistency"."""

from collections.abc import Sequence
from statistics import fmean, stdev

PUBLISHED_EPSILON = 2e-8


def numeric(scores: Sequence[float | None]) -> list[float]:
    """A text in which a metric found nothing to score ranks with the worst of the others."""
    worst = min((score for score in scores if score is not None), default=0.0)
    return [worst if score is None else score for score in scores]


def z_scores(scores: Sequence[float], sd_floor: float) -> list[float]:
    """The floor keeps a negligible spread, like 0.991 against 0.993, from being a full vote."""
    if min(scores) == max(scores):
        return [0.0] * len(scores)
    mean = fmean(scores)
    spread = max(stdev(scores) + PUBLISHED_EPSILON, sd_floor)
    return [(score - mean) / spread for score in scores]


def final_score(z_consensus: float, z_consistency: float, weight: float) -> float:
    return weight * z_consensus + (1 - weight) * z_consistency


def ranking(finals: Sequence[float]) -> list[int]:
    """Indices from best to worst. Ties go to the lowest index."""
    return sorted(range(len(finals)), key=lambda index: -finals[index])


def select(finals: Sequence[float], eligible: Sequence[bool]) -> int:
    """The best eligible candidate, or the best of all if none is eligible."""
    order = ranking(finals)
    return next((index for index in order if eligible[index]), order[0])
