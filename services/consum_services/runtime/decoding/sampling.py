"""Nucleus (Holtzman et al., 2020) and epsilon (Hewitt et al., 2022) sampling."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from consum_services.runtime.decoding.search import Rules, ShortlistSearch, Tokens


@dataclass(frozen=True)
class Truncation:
    """Applied in this order, as transformers does. Each default changes nothing."""

    temperature: float = 1.0
    top_k: int = 0
    top_p: float = 1.0
    epsilon: float = 0.0

    def __call__(self, log_probs: Tensor) -> tuple[Tensor, Tensor]:
        """-> probabilities and their tokens, [rows, k] each, the likeliest first"""
        vocabulary = log_probs.shape[1]
        scores, tokens = log_probs.topk(min(self.top_k or vocabulary, vocabulary))
        return self.weigh(scores), tokens

    def weigh(self, scores: Tensor) -> Tensor:
        """The `top_k` scores, the highest first -> their probabilities"""
        probs = (scores.double() / self.temperature).softmax(dim=1)
        if self.top_p < 1:
            probs = _keep(probs, probs.cumsum(dim=1) - probs < self.top_p)
        return _keep(probs, probs >= self.epsilon)


def _keep(probs: Tensor, kept: Tensor) -> Tensor:
    kept[:, 0] = True
    probs = probs * kept
    return probs / probs.sum(dim=1, keepdim=True)


class SamplingSearch(ShortlistSearch):
    """Each row draws from its own stream, so it does not depend on the rows beside it."""

    def __init__(
        self,
        rules: Rules,
        truncation: Truncation,
        seed: int,
        rows: Iterable[int],
        opening: Tokens = (),
    ) -> None:
        self._eos = rules.eos_token_id
        self._truncation = truncation
        self._streams = [np.random.default_rng([seed, row]) for row in rows]
        self.width = len(self._streams)
        self.depth = truncation.top_k or sys.maxsize
        self.results: list[Tokens] = [(rules.decoder_start_token_id, *opening)] * self.width
        self._unfinished = list(range(self.width))

    @property
    def running(self) -> list[Tokens]:
        return list(dict.fromkeys(self.results[row] for row in self._unfinished))

    def advance(self, log_probs: Tensor) -> None:
        self._draw(*self._truncation(log_probs))

    def choose(self, scores: Tensor, tokens: Tensor) -> None:
        self._draw(self._truncation.weigh(scores), tokens)

    def _draw(self, probs: Tensor, tokens: Tensor) -> None:
        position = {tokens: index for index, tokens in enumerate(self.running)}
        positions = [position[self.results[row]] for row in self._unfinished]
        cumulative = probs.cumsum(dim=1)[positions]
        uniform = cumulative.new_tensor([[self._streams[row].random()] for row in self._unfinished])
        drawn = torch.searchsorted(cumulative, uniform * cumulative[:, -1:])
        drawn_tokens = tokens[positions].gather(1, drawn).flatten().tolist()
        for row, token in zip(self._unfinished, drawn_tokens, strict=True):
            self.results[row] += (token,)
        self._unfinished = [row for row in self._unfinished if self.results[row][-1] != self._eos]
