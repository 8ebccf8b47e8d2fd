"""A Gaussian process over the utilities of all candidates against some of the references.

A utility is `amplitude * g`, where g has the prior's covariance. Most utilities are near 0, and the
amplitude, learnt from the pairs judged so far, says where the others are likely to be.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

_AMPLITUDE_RANGE = 0.04, 0.5
_AMPLITUDE_POWER = 0.6
_AMPLITUDE_RIDGE = 0.5


class Belief:
    """Pairs are numbered candidate by candidate. `choose` or `take` some, then `learn` them."""

    def __init__(self, prior: Tensor, shares: Sequence[float]) -> None:
        """`shares` are the references' weights in a candidate's consensus."""
        self._prior = prior
        self._shares = torch.tensor(shares)
        self._shape = len(prior) // len(shares), len(shares)
        self._taken: list[int] = []
        self._utilities: list[float] = []
        # The prior's Cholesky factor, pivoted on the pairs taken: a row for each.
        self._factor = torch.empty_like(prior)
        self._variance = prior.diagonal().clone()
        # As of the last `learn`: what each g adds to consensus, and how the two vary together.
        self._weights = torch.zeros(self._shape)
        self._with_consensus = torch.zeros(self._shape[0], len(prior))

    def take(self, pair: int) -> None:
        earlier = self._factor[: len(self._taken)]
        row = (self._prior[pair] - earlier[:, pair] @ earlier) / self._variance[pair].sqrt()
        self._factor[len(self._taken)] = row
        self._variance -= row**2
        self._taken.append(pair)

    def choose(self, count: int, stakes: Tensor, costs: Tensor) -> list[int]:
        """Takes the pairs that, for their cost, say most about the gaps between those at stake."""
        chosen = []
        for _ in range(min(count, len(self._prior) - len(self._taken))):
            gaps = self._with_consensus - stakes @ self._with_consensus
            worth = stakes @ gaps**2 / self._variance.clamp(min=1e-6) / costs
            worth[self._taken] = -1
            chosen.append(int(worth.argmax()))
            self.take(chosen[-1])
            row = self._factor[len(self._taken) - 1]
            self._with_consensus -= torch.outer(self._consensus(row), row)
        return chosen

    def learn(self, utilities: Sequence[float]) -> tuple[Tensor, Tensor]:
        """Of the pairs last taken. -> the mean and covariance of this part of consensus"""
        self._utilities += utilities
        known, taken = torch.tensor(self._utilities), self._taken
        amplitude = self._amplitude(known.abs())
        self._weights = amplitude.view(self._shape) * self._shares
        factor = self._factor[: len(taken)]
        surprises = torch.linalg.solve_triangular(
            factor[:, taken].T, (known / amplitude[taken])[:, None], upper=False
        )[:, 0]
        expected = (amplitude * (surprises @ factor)).clamp(-1, 1)
        self._with_consensus = self._consensus(self._prior).T - self._consensus(factor).T @ factor
        covariance = self._consensus(self._with_consensus) * surprises.square().mean()
        return expected.view(self._shape) @ self._shares, covariance

    def _consensus(self, g: Tensor) -> Tensor:
        """[..., pairs] -> [..., candidates]"""
        return (torch.unflatten(g, -1, self._shape) * self._weights).sum(dim=-1)

    def _amplitude(self, sizes: Tensor) -> Tensor:
        rows = self._prior[self._taken]
        among = rows[:, self._taken] + _AMPLITUDE_RIDGE * torch.eye(len(sizes))
        usual = 0.7 * sizes.mean()
        expected: Tensor = usual + torch.linalg.solve(among, sizes - usual) @ rows
        return expected.clamp(*_AMPLITUDE_RANGE).pow(_AMPLITUDE_POWER)
