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


_FITTED_TO_BASE = Weights(2.355, Signals(0.303, -0.831, -1.565, -2.014, -0.399))
WEIGHTS = {
    "base": _FITTED_TO_BASE,
    # They serve the large model too: docs/support.md has its figures with them.
    "large": _FITTED_TO_BASE,
    # Weights fitted to one model say nothing of another's scale, so its own probability stands.
    "none": Weights(0, Signals(1, 0, 0, 0, 0)),
}
_FITTED_TO = {checkpoints.NLI_BASE: "base", checkpoints.NLI_LARGE: "large"}


def weights_for(model_identity: str) -> str:
    return _FITTED_TO.get(model_identity.partition("@")[0], "none")
