"""Disentangled attention over a whole batch in three launches, whatever lengths it holds."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor

from consum_services.runtime.models.fused_attention import (
    SMALLEST_BLOCK,
    RelativeBias,
    Tiles,
    attend,
)
from consum_services.runtime.nli.positions import Positions, buckets_by_distance

_TILE_QUERIES = 64
_ALIGNMENT = 8
"""Tensor cores want the sides of a half-precision matrix to be multiples of this."""


class FusedAttention:
    def __init__(self, lengths: Sequence[int], config: Any, device: torch.device) -> None:
        def table(rows: list[tuple[int, int, int, int]]) -> Tensor:
            return torch.tensor(rows, dtype=torch.int32, device=device)

        sequences = list(zip(accumulate(lengths, initial=0), lengths, strict=False))
        blocks = [
            (start + done, min(_TILE_QUERIES, length - done), start, length)
            for start, length in sequences
            for done in range(0, length, _TILE_QUERIES)
        ]
        firsts = [(start, 1, start, length) for start, length in sequences]
        self._all = Tiles(table(blocks), _TILE_QUERIES)
        self._firsts = Tiles(table(firsts), SMALLEST_BLOCK)

        buckets = buckets_by_distance(max(lengths), config)
        low, high = (int(bucket) // _ALIGNMENT * _ALIGNMENT for bucket in buckets[[0, -1]])
        self._used = slice(low, high + _ALIGNMENT)
        self._bucket = (buckets - low).to(device, torch.int32)

    def __call__(self, qkv: Tensor, positions: Positions, first_only: bool) -> Tensor:
        q, k, v = qkv.unbind(1)
        bias = RelativeBias(
            of_queries=q.transpose(0, 1).bmm(positions.keys[:, self._used].mT),
            of_keys=k.transpose(0, 1).bmm(positions.queries[:, self._used].mT),
            bucket=self._bucket,
        )
        tiles = self._firsts if first_only else self._all
        context = attend(q, k, v, tiles, positions.scale, bias)
        return context[tiles.table[:, 0]] if first_only else context
