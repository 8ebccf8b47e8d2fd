"""The self-attention cache: one row for each distinct hypothesis."""

from collections.abc import Sequence

from torch import Tensor

from consum_services.runtime.decoding.search import Tokens


class Past:
    """A hypothesis takes over its parent's row where it can, so a step copies only at forks."""

    def __init__(self, storage: Tensor) -> None:
        self._storage = storage  # [layers, 2, rows, heads, max length, head size]
        self.row_of: dict[Tokens, int] = {(): 0}

    def extend(self, hypotheses: Sequence[Tokens]) -> tuple[list[Tokens], Tensor]:
        """Seats the hypotheses, each one token longer than one seated before, in the first rows.
        Those of one token start afresh.
        -> the hypotheses in row order, and the part of the cache that they use"""
        count, length = len(hypotheses), len(hypotheses[0])
        seated: dict[int, Tokens] = {}
        moving = []
        for tokens in hypotheses:
            row = self.row_of[tokens[:-1]]
            if row < count and row not in seated:
                seated[row] = tokens
            else:
                moving.append(tokens)
        free = [row for row in range(count) if row not in seated]
        filled = self._storage[..., : length - 1, :]
        for row, tokens in zip(free, moving, strict=True):
            # A parent's row is seated or past the end, so none is overwritten before it is read.
            filled[:, :, row] = filled[:, :, self.row_of[tokens[:-1]]]
            seated[row] = tokens
        self.row_of = {(): 0} | {tokens: row for row, tokens in seated.items()}
        return [seated[row] for row in range(count)], self._storage[:, :, :count, :, :length]
