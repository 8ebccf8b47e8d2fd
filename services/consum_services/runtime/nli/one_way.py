"""DeBERTa with attention in one direction: a claim attends to passages, and they not to it.

A passage is therefore read once, however many claims it bears on, and a claim costs only its own
tokens. Passages go through the checkpoint's layers as they are, and claims through adapted twins.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from consum_services.runtime.models.int8 import rounded
from consum_services.runtime.nli.deberta import Adapt, LeanDeberta
from consum_services.runtime.nli.positions import Positions, buckets_by_distance

_GAP = 24
"""Every token of a claim sees the passages from this far past their end. With one vantage point,
relative positions fold into the passages' keys."""
_CLASS_DISTANCE = 64
"""The class token stands this far before the claim, as it did before a premise."""


class Reading:
    """A passage's keys and values in each layer, [2, heads, tokens, head size]."""

    def __init__(self, layers: list[Tensor]) -> None:
        self.layers = layers
        self.bytes = sum(layer.nbytes for layer in layers)

    def __len__(self) -> int:
        return self.layers[0].shape[2]

    def layer(self, index: int) -> Tensor:
        return self.layers[index]


class Int8Reading(Reading):
    """In half of bfloat16's memory. Each token has its own scale in each head."""

    def __init__(self, exact: Reading) -> None:
        layers, self._scales = [], []
        for kv in exact.layers:
            whole, scales = rounded(kv.flatten(0, 2))
            layers.append(whole.view(kv.shape))
            self._scales.append(scales.to(kv.dtype).view(*kv.shape[:3], 1))
        super().__init__(layers)
        self.bytes += sum(scales.nbytes for scales in self._scales)

    def layer(self, index: int) -> Tensor:
        scales = self._scales[index]
        return self.layers[index].to(scales.dtype).mul_(scales)


class _Source(NamedTuple):
    keys: Tensor
    """[heads, head size, tokens], scaled"""
    bias: Tensor
    """[heads, 1, tokens]"""
    values: Tensor


class OneWayDeberta:
    def __init__(self, model: LeanDeberta, adapt: Adapt) -> None:
        self._model = model
        # The lower layers barely attend from a hypothesis to its premise.
        self._first_adapted = len(model.layers) // 3
        self._twins = [
            layer if index < self._first_adapted else layer.adapted(adapt)
            for index, layer in enumerate(model.layers)
        ]

    @torch.no_grad()
    def read(self, ids: list[int]) -> Reading:
        model = self._model
        attention = model.attention([len(ids)], model.config, model.device)
        projections = []

        def attend(qkv: Tensor, positions: Positions, first_only: bool) -> Tensor:
            projections.append(qkv)
            return attention(qkv, positions, first_only)

        x = model.embed(ids)
        for layer in model.layers[:-1]:
            x = layer(x, attend)
        projections.append(model.layers[-1].project(x))
        # Without its class token and separator: a claim brings its own.
        return Reading([qkv[1:-1, 1:].permute(1, 2, 0, 3).contiguous() for qkv in projections])

    def __call__(
        self, x: Tensor, hints: Tensor, lengths: list[int], passages: Sequence[Reading]
    ) -> Tensor:
        """x is the embedded claims, end to end, each with its class token first. `hints` are
        added where the adapted layers begin. [tokens, hidden] -> the same"""
        config, device = self._model.config, self._model.device
        farthest = sum(map(len, passages)) + _GAP
        far = buckets_by_distance(farthest + 1, config)[farthest + _GAP + 1 :].flip(0).to(device)
        near = [self._own_buckets(length) for length in lengths]
        for index, twin in enumerate(self._twins):
            if index == self._first_adapted:
                x = x + hints
            kv = torch.cat([passage.layer(index) for passage in passages], dim=2)
            x = twin(x, partial(_attend, _seen_from_afar(kv, twin.positions, far), near))
        return x

    def _own_buckets(self, length: int) -> Tensor:
        """[query, key] -> the bucket of their distance"""
        places = torch.arange(length) + _CLASS_DISTANCE
        places[0] = 0
        span = length + _CLASS_DISTANCE
        buckets = buckets_by_distance(span, self._model.config)
        return buckets[places[:, None] - places + span - 1].to(self._model.device)


def _seen_from_afar(kv: Tensor, positions: Positions, buckets: Tensor) -> _Source:
    keys, values = kv
    bias = (keys * positions.queries[:, buckets]).sum(dim=2).unsqueeze(1)
    keys = torch.add(positions.keys[:, buckets], keys, alpha=positions.scale)
    return _Source(keys.mT, bias, values)


def _attend(
    source: _Source, buckets: list[Tensor], qkv: Tensor, positions: Positions, first_only: bool
) -> Tensor:
    """Each claim attends apart, so that its result does not depend on the others."""
    contexts = []
    for claim, bucket in zip(qkv.split([len(b) for b in buckets]), buckets, strict=True):
        q, k, v = claim.permute(1, 2, 0, 3)  # [heads, tokens, head size] each
        used = slice(int(bucket[0, -1]), int(bucket[-1, 0]) + 1)
        index = (bucket - used.start).expand(len(q), -1, -1)
        bias = (q @ positions.keys[:, used].mT).gather(2, index)
        bias = bias + (positions.queries[:, used] @ k.mT).gather(1, index)
        own = torch.baddbmm(bias, q, k.mT, alpha=positions.scale)
        scores = torch.cat([torch.baddbmm(source.bias, q, source.keys), own], dim=2)
        to_source, to_own = scores.softmax(dim=2).split([source.bias.shape[2], len(bucket)], dim=2)
        contexts.append(torch.baddbmm(to_own @ v, to_source, source.values).transpose(0, 1))
    return torch.cat(contexts).flatten(1)
