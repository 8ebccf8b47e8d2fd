"""Disentangled attention over a batch whose sequences lie end to end, in plain torch."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, Protocol

import torch
import torch.nn.functional as F
from torch import Tensor

from consum_services.runtime.nli.positions import Positions, buckets_by_distance

_QUERY_BLOCK = 256
"""Queries that attend at once. It keeps a long pair's memory linear in its length."""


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
        buckets = buckets_by_distance(length, config)
        self._used = slice(int(buckets[0]), int(buckets[-1]) + 1)
        # [query, key] -> the bucket of their distance, counted from the first one used.
        self._bucket = (buckets - buckets[0]).to(device).unfold(0, length, 1).flip(1)

    def attend(self, qkv: Tensor, positions: Positions, queries: int | None) -> Tensor:
        # [sequences, heads, length, head size] each
        q, k, v = qkv.unflatten(0, self._shape).permute(2, 0, 3, 1, 4)
        key_to_position = positions.queries[:, self._used] @ k.mT
        contexts = []
        for block, bucket in zip(
            q[:, :, :queries].split(_QUERY_BLOCK, dim=2),
            self._bucket[:queries].split(_QUERY_BLOCK),
            strict=True,
        ):
            index = bucket.expand(*q.shape[:2], -1, -1)
            bias = (block @ positions.keys[:, self._used].mT).gather(3, index)
            bias += key_to_position.gather(2, index)
            context = F.scaled_dot_product_attention(block, k, v, bias, scale=positions.scale)
            contexts.append(context.transpose(1, 2))
        return torch.cat(contexts, dim=1).flatten(2).flatten(0, 1)
