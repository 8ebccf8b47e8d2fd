"""What the engine asks of a search, and the rules that bind every search."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from torch import Tensor

Tokens = tuple[int, ...]
"""A hypothesis, from the decoder's start token on."""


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

    def constrain(self, log_probs: Tensor, hypotheses: Sequence[Tokens]) -> None:
        """Rules out tokens in place, and does not renormalise."""
        length = len(hypotheses[0])
        if (forced := self.forced_token(length)) is not None:
            log_probs.fill_(-math.inf)
            log_probs[:, forced] = 0
            return
        if length < self.min_length:
            log_probs[:, self.eos_token_id] = -math.inf
        banned = [(row, t) for row, tokens in enumerate(hypotheses) for t in self._repeats(tokens)]
        if banned:
            rows, columns = zip(*banned, strict=True)
            log_probs[list(rows), list(columns)] = -math.inf

    def _repeats(self, tokens: Tokens) -> list[int]:
        """The tokens that would complete an n-gram for the second time."""
        if not self.no_repeat_ngram_size:
            return []
        context = self.no_repeat_ngram_size - 1
        tail = tokens[len(tokens) - context :]
        return [tokens[i] for i in range(context, len(tokens)) if tokens[i - context : i] == tail]
