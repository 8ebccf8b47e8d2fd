"""How well each metric's scores agree with the labels."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from consum._calibration import Labelled
from consum_core.selection import numeric
from consum_core.wire.calibration import Accuracy, folds_by_document, held_out_verdicts
from consum_core.wire.signature import Signature
from consum_lab.runs.statistics import Estimate
from consum_lab.runs.store import Score

RESAMPLES = 2000


class Scored(NamedTuple):
    position: int
    """In the file, from 1."""
    example: Labelled
    scores: dict[str, Score]


class Results:
    def __init__(
        self, rows: Sequence[Scored], signatures: Mapping[str, Signature], left_out: int
    ) -> None:
        self.rows = rows
        self.signatures = signatures
        self.metrics = list(signatures)
        self.left_out = left_out
        self.consistent = np.array([row.example.consistent for row in rows])
        self._documents = [row.example.document for row in rows]
        self.document_count = len(set(self._documents))
        self._scores = {
            metric: np.array(numeric([row.scores[metric].score for row in rows]))
            for metric in self.metrics
        }

    def auc(self, metric: str, less: str | None = None) -> Estimate:
        """The chance that a consistent summary scores above an inconsistent one, or its paired
        difference from that of the metric `less`."""
        values = self._aucs[metric] - (self._aucs[less] if less else 0)
        low, high = np.nanquantile(values[1:], [0.025, 0.975])
        return Estimate(float(values[0]), float(low), float(high))

    def fitted(self, metric: str) -> Accuracy | None:
        """With each row's threshold fitted to other documents. None with too few of them."""
        folds = folds_by_document(self._documents)
        passed = held_out_verdicts(self._scores[metric], self.consistent, folds)
        return None if passed is None else Accuracy.of(passed, self.consistent)

    def own(self, metric: str) -> Accuracy | None:
        """Of the metric's own verdicts, if it gives any."""
        verdicts = [row.scores[metric].verdict for row in self.rows]
        passed = [verdict == "supported" for verdict in verdicts]
        return Accuracy.of(passed, self.consistent) if any(verdicts) else None

    @cached_property
    def _aucs(self) -> dict[str, NDArray[np.float64]]:
        """The observed one, then one for each resample. Whole documents are drawn, since their
        summaries err alike, and all metrics share the draws."""
        index_of = {text: index for index, text in enumerate(dict.fromkeys(self._documents))}
        document_of = np.array([index_of[text] for text in self._documents])
        ranks = {m: np.unique(s, return_inverse=True)[1] for m, s in self._scores.items()}
        count, random = self.document_count, np.random.default_rng(0)
        aucs: dict[str, list[float]] = {metric: [] for metric in self.metrics}
        for resample in range(1 + RESAMPLES):
            drawn = random.integers(count, size=count) if resample else np.arange(count)
            weights = np.bincount(drawn, minlength=count)[document_of]
            for metric in self.metrics:
                aucs[metric].append(_auc(ranks[metric], self.consistent, weights))
        return {metric: np.array(values) for metric, values in aucs.items()}


def _auc(
    ranks: NDArray[np.intp], consistent: NDArray[np.bool_], weights: NDArray[np.intp]
) -> float:
    """A tie counts half. NaN where a resample has only one label."""
    good, bad = (np.bincount(ranks, weights * side) for side in (consistent, ~consistent))
    pairs = good.sum() * bad.sum()
    return float(good @ (bad.cumsum() - bad / 2) / pairs) if pairs else np.nan
