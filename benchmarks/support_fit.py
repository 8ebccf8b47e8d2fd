"""Fits the weights of `support`: a logistic model of statements, learnt from labelled groups.

A group is a summary, or a claim where the data marks errors, and is as good as its weakest
statement.
"""

from collections import Counter
from typing import NamedTuple

import torch

from consum_services.consistency.support.signals import Signals
from consum_services.consistency.support.weights import Weights

# CNN/DM has few inconsistent rows, and RAGTruth says exactly where its errors are.
SHARES = {"cnndm": 0.1, "xsum": 1 / 6, "news": 0.7 / 3}
L2 = 2e-3
SOFT_MINIMUM = 4


class Group(NamedTuple):
    origin: str
    label: int
    assessments: list


def fit_weights(ranking: list[Group], calibration: list[Group]) -> Weights:
    """`ranking` sets the ratios of the slopes, and `calibration` their scale and the bias."""
    slopes = _fit_slopes(ranking)
    signals, present = _padded(calibration)
    weakest = (signals @ slopes).masked_fill(~present, torch.inf).amin(dim=1)
    labels = _tensor([group.label for group in calibration])
    scale, bias = _minimize(lambda line: _loss(line[0] * weakest + line[1], labels).mean(), size=2)
    return Weights(
        round(bias.item(), 3), Signals(*(round(s, 3) for s in (scale * slopes).tolist()))
    )


def _fit_slopes(groups):
    """Each origin gets an offset that is then dropped, so no slope gains by telling sets apart."""
    signals, present = _padded(groups)
    spread = signals[present].std(dim=0)
    standard = (signals - signals[present].mean(dim=0)) / spread
    labels = _tensor([group.label for group in groups])
    sizes = Counter((group.origin, group.label) for group in groups)
    shares = _tensor([SHARES[g.origin] / sizes[g.origin, g.label] for g in groups])
    origins = torch.tensor([list(SHARES).index(group.origin) for group in groups])
    count = len(Signals._fields)

    def loss(parameters):
        slopes, offsets = parameters[:count], parameters[count:]
        logits = (standard @ slopes).masked_fill(~present, torch.inf)
        weakest = -torch.logsumexp(-SOFT_MINIMUM * logits, dim=1) / SOFT_MINIMUM
        return shares @ _loss(weakest + offsets[origins], labels) + L2 * slopes.square().sum()

    return _minimize(loss, size=count + len(SHARES))[:count] / spread


def _padded(groups):
    """-> signals [groups, statements, signals], and which statements exist [groups, statements]"""
    rows = [_tensor([assessment.signals for assessment in group.assessments]) for group in groups]
    signals = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=torch.nan)
    return signals.nan_to_num(), ~signals[:, :, 0].isnan()


def _tensor(values):
    return torch.tensor(values, dtype=torch.float64)


def _loss(logits, labels):
    return torch.nn.functional.binary_cross_entropy_with_logits(logits, labels, reduction="none")


def _minimize(loss, size):
    parameters = torch.zeros(size, dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([parameters], max_iter=200, line_search_fn="strong_wolfe")

    def step():
        optimizer.zero_grad()
        value = loss(parameters)
        value.backward()
        return value

    optimizer.step(step)
    return parameters.detach()
