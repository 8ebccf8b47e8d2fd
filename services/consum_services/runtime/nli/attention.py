"""Disentangled attention over a batch whose sequences lie end to end, in plain torch."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, Protocol

import torch
from torch import Tensor

from consum_services.runtime.models.attention import attention
from consum_services.runtime.nli.positions import Positions, buckets_by_distance

_BLOCK = 512
"""Tokens that attend at once. It keeps a long pair's memory linear in its length."""


class Attend(Protocol):
    def __call__(self, qkv: Tensor, positions: Positions, first_only: bool) -> Tensor:
        """[tokens, 3, heads, head size] -> [tokens, hidden], or [sequences, hidden] if
        `first_only`"""


class Attention(Attend, Protocol):
    """Made once for a batch, and called by every layer."""

    def __init__(self, lengths: Sequence[int], config: Any, device: torch.device) -> None: ...


class PlainAttention:
    def __init__(self, lengths: Sequence[int], config: Any, device: torch.device) -> None:
        # A CPU gains nothing from longer runs, and they would change its rounding.
        if device.type == "cpu":
            shapes = [(1, length) for length in lengths]
        else:
            shapes = [(len(list(equal)), length) for length, equal in groupby(lengths)]
        self._runs = [_Run(count, length, config, device) for count, length in shapes]
        self._sizes = [count * length for count, length in shapes]

    def __call__(self, qkv: Tensor, positions: Positions, first_only: bool) -> Tensor:
        queries = 1 if first_only else None
        parts = zip(self._runs, qkv.split(self._sizes), strict=True)
        return torch.cat([run.attend(part, positions, queries) for run, part in parts])


class _Run:
    """Neighbouring sequences of one length. They attend as one batch, with no mask."""

    def __init__(self, count: int, length: int, config: Any, device: torch.device) -> None:
        self._shape = count, length
        self._buckets = buckets_by_distance(length, config).to(device)

    def attend(self, qkv: Tensor, positions: Positions, queries: int | None) -> Tensor:
        # [sequences, heads, length, head size] each
        q, k, v = qkv.unflatten(0, self._shape).permute(2, 0, 3, 1, 4).contiguous()
        for_keys = positions.queries.index_select(1, self._buckets)
        for_queries = positions.keys.index_select(1, self._buckets.flip(0))
        contexts = []
        for rows in _blocks(queries or self._shape[1]):
            tiles = [
                _by_distance(k, for_keys, columns, rows)
                .mT.contiguous()
                .add_(_by_distance(q, for_queries, rows, columns))
                for columns in _blocks(self._shape[1])
            ]
            bias = torch.cat(tiles, dim=3) if len(tiles) > 1 else tiles[0]
            contexts.append(attention(q[:, :, rows], k, v, bias, positions.scale).transpose(1, 2))
        return torch.cat(contexts, dim=1).flatten(2).flatten(0, 1)


def _blocks(length: int) -> list[slice]:
    return [slice(start, min(start + _BLOCK, length)) for start in range(0, length, _BLOCK)]


def _by_distance(x: Tensor, table: Tensor, own: slice, others: slice) -> Tensor:
    """Entry [i, j] is token i of `x` times row `length - 1 - i + j` of the table. That is a skewed
    view of one product (Huang et al., 2019), where a gather would take longer than the product."""
    length = x.shape[2]
    rows = table[:, length - own.stop + others.start : length - 1 - own.start + others.stop]
    product = (x[:, :, own] @ rows.mT).contiguous()
    count, width = product.shape[2:]
    shape = *product.shape[:3], others.stop - others.start
    return product.as_strided(shape, (*product.stride()[:2], width - 1, 1), count - 1)
