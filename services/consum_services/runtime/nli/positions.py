"""DeBERTa's relative positions."""

from typing import Any, NamedTuple

import torch
from torch import Tensor


class Positions(NamedTuple):
    """One layer's projections of them, [heads, buckets, head size] each, times its `scale`."""

    queries: Tensor
    keys: Tensor
    scale: float


def buckets_by_distance(length: int, config: Any) -> Tensor:
    """Rows of the relative embedding, for the distances from 1 - length to length - 1. They are
    exact for near tokens, and logarithmic for far ones."""
    distance = torch.arange(1 - length, length)
    span, near = config.position_buckets, config.position_buckets // 2
    farthest = config.max_relative_positions
    farthest = farthest if farthest > 0 else config.max_position_embeddings
    growth = torch.log(distance.abs() / near) / torch.log(torch.tensor((farthest - 1) / near))
    far = (torch.ceil(growth * (near - 1)) + near) * distance.sign()
    bucket = torch.where(distance.abs() <= near, distance, far).long()
    return torch.clamp(bucket + span, 0, 2 * span - 1)
