"""What the engine asks of a search, and the rules that bind every search."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

Tokens = tuple[int, ...]
"""A hypothesis, from the decoder's start token on."""
NO_TOKEN = -1


class Search(Protocol):
    @property
    def width(self) -> int:
        """The most hypotheses that it ever runs at once."""

    @property
    def running(self) -> list[Tokens]:
        """Its distinct unfinished hypotheses. All have one length."""

    def advance(self, log_probs: Tensor) -> None:
        """Extends the running hypotheses, given their next tokens' scores: [running, vocabulary]"""

    @property
    def results(self) -> list[Tokens]: ...


class ShortlistSearch(ABC):
    """A search that needs only each row's `depth` likeliest tokens. A GPU can then send those of
    all searches to the host at once."""

    depth: int

    @abstractmethod
    def choose(self, scores: Tensor, tokens: Tensor) -> None:
        """As `advance`, given [running, depth] each, the likeliest first."""


@dataclass(frozen=True)
class Rules:
    """Named as in a checkpoint's generation config. Lengths count the start token."""

    decoder_start_token_id: int
    eos_token_id: int
    forced_bos_token_id: int | None = None
    min_length: int = 0
    max_length: int = 142
    no_repeat_ngram_size: int = 0
    length_penalty: float = 1.0

    def forced_token(self, length: int) -> int | None:
        if length == self.max_length - 1:
            return self.eos_token_id
        return self.forced_bos_token_id if length == 1 else None

    def limits(self, length: int) -> tuple[int, int]:
        """-> the token that must come next and the one that must not, or NO_TOKEN for either"""
        forced = self.forced_token(length)
        barred = self.eos_token_id if length < self.min_length else NO_TOKEN
        return NO_TOKEN if forced is None else forced, barred

    def constrain(self, log_probs: Tensor, hypotheses: Sequence[Tokens]) -> None:
        limits = self.limits(len(hypotheses[0]))
        rows = torch.as_tensor(np.array([limits + t for t in hypotheses]), device=log_probs.device)
        constrain(log_probs, rows[:, :2], rows[:, 2:], self.no_repeat_ngram_size)


def constrain(log_probs: Tensor, limits: Tensor, hypotheses: Tensor, ngram_size: int) -> None:
    """Rules out tokens in place, and does not renormalise. `limits` is [rows, 2], and `hypotheses`
    is padded with NO_TOKEN on the left. No shape depends on a value, as CUDA graphs require."""
    forced, barred = limits.split(1, dim=1)
    if 0 < ngram_size <= hypotheses.shape[1]:
        barred = torch.cat([barred, _repeats(hypotheses, ngram_size)], dim=1)
    log_probs.scatter_add_(1, barred.clamp(min=0), _ruled_out(barred != NO_TOKEN))
    is_forced, column = forced != NO_TOKEN, forced.clamp(min=0)
    log_probs += _ruled_out(is_forced)
    log_probs.scatter_(1, column, log_probs.gather(1, column).masked_fill(is_forced, 0))


def _repeats(hypotheses: Tensor, size: int) -> Tensor:
    """The tokens that would complete an n-gram for the second time, among NO_TOKENs."""
    ngrams = hypotheses.unfold(1, size, 1)  # [rows, n-grams, size]
    begun = (ngrams[:, :, :-1] == ngrams[:, -1:, 1:]).all(dim=2)
    return ngrams[:, :, -1].masked_fill(~begun, NO_TOKEN)


def _ruled_out(where: Tensor) -> Tensor:
    return torch.zeros_like(where, dtype=torch.float32).masked_fill_(where, -math.inf)
