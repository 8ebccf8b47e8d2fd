"""Turns a statement's signals into the probability that it is supported.

`python -m benchmarks.support_accuracy` fits these weights and prints them.
"""

import math
from typing import NamedTuple

from consum_core.settings import checkpoints
from consum_services.consistency.support.assessment import Assessment
from consum_services.consistency.support.signals import Signals

REFUTED_CEILING = 0.1
"""The most that a refuted statement can score."""


class Weights(NamedTuple):
    bias: float
    slopes: Signals

    def probability(self, assessment: Assessment) -> float:
        pairs = zip(self.slopes, assessment.signals, strict=True)
        probability = 1 / (1 + math.exp(-self.bias - sum(slope * value for slope, value in pairs)))
        return min(probability, REFUTED_CEILING) if assessment.is_refuted else probability


WEIGHTS = {
    "base": Weights(2.366, Signals(0.304, -0.777, -1.59, -2.015, -0.443)),
    "large": Weights(2.089, Signals(0.277, 0.249, -1.885, -2.188, -0.541)),
    # Weights fitted to one model say nothing of another's scale, so its own probability stands.
    "none": Weights(0, Signals(1, 0, 0, 0, 0)),
}
_FITTED_TO = {checkpoints.NLI_BASE: "base", checkpoints.NLI_LARGE: "large"}


def weights_for(model_identity: str) -> str:
    return _FITTED_TO.get(model_identity.partition("@")[0], "none")
