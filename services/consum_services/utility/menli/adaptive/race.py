"""Judges pairs in rounds, until one candidate is very likely to win."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from statistics import fmean

import torch
from torch import Tensor

from consum_core.wire.internal import Contest
from consum_services.runtime.models.worker import Worker
from consum_services.runtime.nli.engine import Pair
from consum_services.utility.menli.adaptive.belief import Belief
from consum_services.utility.menli.adaptive.prior import Prior

VERSION = 1
_SURE = 0.94
_LEAST_SHARE, _MOST_SHARE = 0.15, 0.5
_LEAST_PAIRS, _MOST_PAIRS = 64, 128
"""The bounds on the pairs judged are these shares of all, or these counts if they are higher."""
_BLOCK_PAIRS = 1024
"""References are split into independent blocks of this many pairs, which keeps the cost linear."""
_ROUND_PAIRS = 32
_DRAWS = 400


def estimate_consensus(
    candidates: Sequence[str],
    references: Sequence[str],
    contest: Contest,
    judge: Callable[[list[Pair]], list[float]],
    worker: Worker,
) -> list[tuple[float, bool]]:
    """-> each candidate's mean utility, and whether that is an estimate"""
    texts, counts = list(dict.fromkeys(candidates)), Counter(references)
    shuffled = random.Random(contest.seed).sample(list(counts), len(counts))
    block_count = min(len(shuffled), -(-len(texts) * len(shuffled) // _BLOCK_PAIRS))
    shares = {text: count / len(references) for text, count in counts.items()}
    blocks = [_Block(texts, shuffled[i::block_count], shares, worker) for i in range(block_count)]
    odds = _Odds(contest, candidates, texts)

    total = len(texts) * len(counts)
    least = min(total, max(_LEAST_PAIRS, _LEAST_SHARE * total))
    most = min(total, max(_MOST_PAIRS, _MOST_SHARE * total))
    known: dict[Pair, float] = {}
    asked = [worker.run(block.first_pairs) for block in blocks]
    while True:
        pairs = [pair for some in asked for pair in some]
        known |= zip(pairs, judge(pairs), strict=True)
        parts = [
            worker.run(partial(block.belief.learn, [known[pair] for pair in some]))
            for block, some in zip(blocks, asked, strict=True)
        ]
        means, is_sure, stakes = worker.run(partial(odds.weigh, parts))
        if len(known) >= (least if is_sure else most):
            break
        asked = [worker.run(partial(block.next_pairs, stakes)) for block in blocks]

    def result(text: str) -> tuple[float, bool]:
        if all((text, reference) in known for reference in counts):
            return fmean(known[text, reference] for reference in references), False
        return means[texts.index(text)], True

    return [result(text) for text in candidates]


class _Block:
    def __init__(
        self, texts: list[str], references: list[str], shares: dict[str, float], worker: Worker
    ) -> None:
        self._texts, self._references = texts, references
        prior, weights = Prior(texts, references), [shares[text] for text in references]
        self.belief = worker.run(lambda: Belief(prior.covariance(), weights))

    def first_pairs(self) -> list[Pair]:
        """Each candidate and each reference is in one at least."""
        rows, columns = len(self._texts), len(self._references)
        numbers = [i % rows * columns + i % columns for i in range(max(rows, columns))]
        for number in numbers:
            self.belief.take(number)
        return self._pairs(numbers)

    def next_pairs(self, stakes: Tensor) -> list[Pair]:
        costs = torch.tensor([len(a) + len(b) for a, b in product(self._texts, self._references)])
        return self._pairs(self.belief.choose(_ROUND_PAIRS, stakes, costs))

    def _pairs(self, numbers: list[int]) -> list[Pair]:
        places = (divmod(number, len(self._references)) for number in numbers)
        return [(self._texts[row], self._references[column]) for row, column in places]


class _Odds:
    """Runs the selection on draws of what the consensus may be."""

    def __init__(self, contest: Contest, candidates: Sequence[str], texts: list[str]) -> None:
        self._contest = contest
        self._text_of = [texts.index(text) for text in candidates]

    def weigh(self, parts: Sequence[tuple[Tensor, Tensor]]) -> tuple[list[float], bool, Tensor]:
        """-> the expected consensus, whether its winner is sure, and each text's stake"""
        contest = self._contest
        mean, covariance = (torch.stack(part).sum(dim=0) for part in zip(*parts, strict=True))
        sizes, directions = torch.linalg.eigh(covariance)
        noise = torch.randn(
            _DRAWS, len(mean), generator=torch.Generator().manual_seed(contest.seed)
        )
        draws = (mean + (noise * sizes.clamp(min=0).sqrt()) @ directions.T)[:, self._text_of]
        spread = draws.std(dim=1, correction=min(1, draws.shape[1] - 1), keepdim=True)
        finals = contest.weight * draws / spread.clamp(min=max(contest.sd_floor, 1e-8))
        finals += (1 - contest.weight) * torch.tensor(contest.z_consistency)
        contenders, text_of = torch.tensor(contest.contenders), torch.tensor(self._text_of)
        winners = finals.masked_fill(~contenders, -torch.inf).argmax(dim=1)
        wins = text_of[winners].bincount(minlength=len(mean)) / _DRAWS
        # Flattened, since the belief is too sure of itself to give up on an outsider.
        stakes = (wins + 0.002 * text_of[contenders].bincount(minlength=len(mean))) ** 0.4
        return mean.tolist(), bool(wins.max() >= _SURE), stakes / stakes.sum()
