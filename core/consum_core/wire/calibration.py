"""Thresholds fitted to labelled summaries, and the file that holds one."""

import re
import zlib
from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, Field

from consum_core.wire.signature import Signature

FOLDS = 5
_MAX_CUTS = 1000
_SMOOTHING = 0.12  # As a share of the rows.


class Accuracy(BaseModel):
    balanced_accuracy: float
    false_alarms: float
    """The share of consistent summaries that were flagged."""
    misses: float
    """The share of inconsistent summaries that passed."""

    @classmethod
    def of(cls, passed: ArrayLike, consistent: ArrayLike) -> Self:
        passed, consistent = np.asarray(passed, bool), np.asarray(consistent, bool)
        false_alarms, misses = 1 - passed[consistent].mean(), passed[~consistent].mean()
        balanced = 1 - (false_alarms + misses) / 2
        return cls(balanced_accuracy=balanced, false_alarms=false_alarms, misses=misses)


class Calibration(BaseModel):
    version: Literal[1] = 1
    signature: Signature
    """Of the scores that the threshold was fitted to: `support`'s, less its threshold."""
    threshold: float = Field(gt=0, le=1)
    consistent: int
    inconsistent: int
    before: Accuracy
    """Of the verdicts that the checker gave."""
    after: Accuracy
    """At `threshold`, on the rows that it was fitted to."""
    held_out: Accuracy | None
    """Cross-validated by document: what to expect on new text. Null with too few documents."""


def fit_threshold(scores: ArrayLike, consistent: ArrayLike) -> float:
    """The cut with the best balanced accuracy, midway between two scores. `score >= cut` passes.

    Among cuts within a standard error of the best, it takes the one whose neighbours do well too,
    or a few lucky rows would decide.
    """
    scores, consistent = np.asarray(scores, float), np.asarray(consistent, bool)
    # No cut is 0, which would pass a summary that has no claims.
    levels = np.unique(np.concatenate([scores, [0, 1]]))
    cuts = ((levels[:-1] + levels[1:]) / 2)[:: 1 + len(levels) // _MAX_CUTS]
    ordered = np.sort(scores)
    ranks = (np.searchsorted(ordered, scores) + np.searchsorted(ordered, scores, "right")) / 2
    distances = np.searchsorted(ordered, cuts)[:, None] - ranks  # [cuts, rows]
    errors = [(distances[:, consistent] > 0), (distances[:, ~consistent] < 0)]
    total = errors[0].mean(axis=1) + errors[1].mean(axis=1)
    noise = np.sqrt(sum(side[total.argmin()].var() / side.shape[1] for side in errors))
    flagged = np.tanh(distances / (_SMOOTHING * len(scores)))
    smoothed = flagged[:, consistent].mean(axis=1) - flagged[:, ~consistent].mean(axis=1)
    return float(cuts[np.where(total <= total.min() + noise, smoothed, np.inf).argmin()])


def folds_by_document(documents: Sequence[str]) -> NDArray[np.int_]:
    """A fold for each row. Summaries of one document share it, whatever its case or spacing."""
    keys = [zlib.crc32(re.sub(r"\W+", "", text.lower()).encode()) for text in documents]
    return np.unique(keys, return_inverse=True)[1] % FOLDS


def held_out_verdicts(
    scores: ArrayLike, consistent: ArrayLike, folds: NDArray[np.int_]
) -> NDArray[np.bool_] | None:
    """Whether each row passes a threshold fitted to the other folds, if those have both labels."""
    scores, consistent = np.asarray(scores, float), np.asarray(consistent, bool)
    passed = np.zeros(len(scores), bool)
    for fold in np.unique(folds):
        held = folds == fold
        if len(set(consistent[~held])) < 2:
            return None
        passed[held] = scores[held] >= fit_threshold(scores[~held], consistent[~held])
    return passed
