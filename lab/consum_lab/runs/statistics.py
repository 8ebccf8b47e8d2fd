"""The paired bootstrap (Koehn, 2004): every series is resampled over the same items."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 10_000
MIN_ITEMS_TO_TEST = 10
"""With fewer, the bootstrap finds far more differences than its level allows."""
_RESAMPLES_AT_ONCE = 250
Key = TypeVar("Key", bound=Hashable)


class Estimate(NamedTuple):
    """A mean, and its 95% percentile interval."""

    mean: float
    low: float
    high: float

    def __format__(self, form: str) -> str:
        return "{0:{3}} [{1:{3}}, {2:{3}}]".format(*self, form)


class Bootstrap(Generic[Key]):
    def __init__(
        self,
        series: Mapping[Key, Sequence[float]],
        seed: int = 0,
        sizes: Mapping[Key, Sequence[int]] | None = None,
    ) -> None:
        """Position i of each series must be the same item. With `sizes`, each value is the sum of
        that many observations, or of none, and means are over observations."""
        values = np.array(list(series.values()), dtype=np.float64)  # [series, items]
        items, random = values.shape[1], np.random.default_rng(seed)
        observed = np.array([sizes[key] for key in series] if sizes else [[1] * items], np.float64)

        def resample() -> NDArray[np.float64]:
            draws = random.integers(items, size=(_RESAMPLES_AT_ONCE, items))
            counts = np.array([np.bincount(draw, minlength=items) for draw in draws], np.float64)
            with np.errstate(invalid="ignore"):  # A resample with no observation is NaN.
                return np.asarray(values @ counts.T / (observed @ counts.T))  # [series, resamples]

        resampled = np.hstack([resample() for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE)])
        self._means = dict(zip(series, values.sum(axis=1) / observed.sum(axis=1), strict=True))
        self._resampled = dict(zip(series, resampled, strict=True))

    def __contains__(self, key: Key) -> bool:
        return key in self._means

    def estimate(self, key: Key) -> Estimate:
        return _estimate(self._means[key], self._resampled[key])

    def difference(self, key: Key, other: Key, times: float = 1) -> Estimate:
        """`key` less so many `times` the `other`."""
        mean = self._means[key] - times * self._means[other]
        return _estimate(mean, self._differences(key, other, times))

    def p_value(self, key: Key, other: Key) -> float:
        """Two-sided: twice the share of resamples on the rarer side of zero, ties included."""
        differences = self._differences(key, other)
        rarer = min(np.sum(differences <= 0), np.sum(differences >= 0))
        return min(1.0, 2 * (int(rarer) + 1) / (RESAMPLES + 1))

    def _differences(self, key: Key, other: Key, times: float = 1) -> NDArray[np.float64]:
        # Rounded, so that the order of a sum can't break a tie.
        return np.asarray(self._resampled[key] - times * self._resampled[other]).round(10)


def _estimate(mean: float, resampled: NDArray[np.float64]) -> Estimate:
    low, high = np.nanquantile(resampled, [0.025, 0.975])
    return Estimate(float(mean), float(low), float(high))


def normalised_average(means: Sequence[Sequence[float]]) -> list[float]:
    """[settings, metrics] -> for each setting, the mean of the metrics, each scaled from 0 at its
    worst setting to 100 at its best. A metric that never moves counts as 50."""
    values = np.array(means)
    spread = np.ptp(values, axis=0)
    above = values - values.min(axis=0)
    scaled = np.divide(above, spread, out=np.full_like(values, 0.5), where=spread > 1e-12)
    return [100 * float(mean) for mean in scaled.mean(axis=1)]
