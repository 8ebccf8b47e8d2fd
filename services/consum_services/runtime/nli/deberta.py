"""A lean forward pass of DeBERTa-v3 for sequence classification (He et al., 2021).

Against the stock model: no padding, relative positions projected once at load and only the needed
range of them used, q, k and v fused, and only the first token computed in the last layer.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from consum_services.runtime.layers import FeedForward, Weights
from consum_services.runtime.nli.pairs import TokenizedPair

_QUERY_BLOCK = 256
"""Queries that attend at once. It keeps a long pair's memory linear in its length."""
_ARCHITECTURE = {
    "model_type": "deberta-v2",
    "hidden_act": "gelu",
    "pooler_hidden_act": "gelu",
    "norm_rel_ebd": "layer_norm",
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "type_vocab_size": 0,
}


def is_deberta_v3(config: Any) -> bool:
    return (
        all(getattr(config, name, None) == value for name, value in _ARCHITECTURE.items())
        and set(config.pos_att_type) == {"c2p", "p2c"}
        and getattr(config, "position_buckets", 0) > 0
        and getattr(config, "conv_kernel_size", 0) == 0
        and getattr(config, "embedding_size", config.hidden_size) == config.hidden_size
    )


class Run:
    """Neighbouring sequences of one length. They attend as one batch, with no mask."""

    def __init__(self, count: int, length: int, config: Any, device: torch.device) -> None:
        self.count, self.length = count, length
        buckets = _buckets(torch.arange(1 - length, length), config)  # by distance, ascending
        self.used = slice(int(buckets[0]), int(buckets[-1]) + 1)
        # [query, key] -> the bucket of their distance, counted from the first one used.
        self.bucket = (buckets - buckets[0]).to(device).unfold(0, length, 1).flip(1)


def _buckets(distance: Tensor, config: Any) -> Tensor:
    """Rows of the relative embedding: exact for near tokens, logarithmic for far ones."""
    span, near = config.position_buckets, config.position_buckets // 2
    farthest = config.max_relative_positions
    farthest = farthest if farthest > 0 else config.max_position_embeddings
    growth = torch.log(distance.abs() / near) / torch.log(torch.tensor((farthest - 1) / near))
    far = (torch.ceil(growth * (near - 1)) + near) * distance.sign()
    bucket = torch.where(distance.abs() <= near, distance, far).long()
    return torch.clamp(bucket + span, 0, 2 * span - 1)


class Layer:
    def __init__(self, weights: Weights, name: str, relative: Tensor) -> None:
        config = weights.checkpoint.config
        eps = config.layer_norm_eps
        self._heads = config.num_attention_heads
        self._scale = (3 * config.hidden_size / self._heads) ** -0.5
        self._qkv = weights.linear(
            *(f"{name}.attention.self.{part}_proj" for part in ("query", "key", "value"))
        )
        self._output = weights.linear(f"{name}.attention.output.dense")
        self._norm = weights.norm(f"{name}.attention.output.LayerNorm", eps)
        self._feed_forward = FeedForward(
            weights.linear(f"{name}.intermediate.dense", gelu=True),
            weights.linear(f"{name}.output.dense"),
            weights.norm(f"{name}.output.LayerNorm", eps),
        )
        # [heads, buckets, head size] each
        projected = self._qkv(relative).unflatten(1, (3, self._heads, -1)).permute(1, 2, 0, 3)
        self._position_queries, self._position_keys = (projected[:2] * self._scale).contiguous()

    def __call__(self, x: Tensor, runs: Sequence[Run], first_only: bool) -> Tensor:
        """[tokens, hidden] -> the same, or [sequences, hidden] if `first_only`."""
        sizes = [run.count * run.length for run in runs]
        queries = 1 if first_only else None
        parts = zip(self._qkv(x).split(sizes), runs, strict=True)
        context = torch.cat([self._attend(qkv, run, queries) for qkv, run in parts])
        if first_only:
            x = torch.cat(
                [rows[:: run.length] for rows, run in zip(x.split(sizes), runs, strict=True)]
            )
        return self._feed_forward(self._norm(x + self._output(context)))

    def _attend(self, qkv: Tensor, run: Run, queries: int | None) -> Tensor:
        # [sequences, heads, length, head size] each
        q, k, v = qkv.view(run.count, run.length, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
        key_to_position = self._position_queries[:, run.used] @ k.mT
        contexts = []
        for block, bucket in zip(
            q[:, :, :queries].split(_QUERY_BLOCK, dim=2),
            run.bucket[:queries].split(_QUERY_BLOCK),
            strict=True,
        ):
            index = bucket.expand(run.count, self._heads, -1, -1)
            bias = (block @ self._position_keys[:, run.used].mT).gather(3, index)
            bias += key_to_position.gather(2, index)
            context = F.scaled_dot_product_attention(block, k, v, bias, scale=self._scale)
            contexts.append(context.transpose(1, 2))
        return torch.cat(contexts, dim=1).flatten(2).flatten(0, 1)


class LeanDeberta:
    max_tokens = None  # Relative positions set no limit.

    def __init__(self, weights: Weights) -> None:
        self._config = config = weights.checkpoint.config
        self._device = weights.device
        eps = config.layer_norm_eps
        self._embeddings = weights.tensor("deberta.embeddings.word_embeddings.weight")
        self._norm = weights.norm("deberta.embeddings.LayerNorm", eps)
        relative = weights.tensor("deberta.encoder.rel_embeddings.weight")
        relative = weights.norm("deberta.encoder.LayerNorm", eps)(relative)
        self._layers = [
            Layer(weights, f"deberta.encoder.layer.{index}", relative)
            for index in range(config.num_hidden_layers)
        ]
        self._pooler = weights.linear("pooler.dense", gelu=True)
        self._classifier = weights.linear("classifier")

    def __call__(self, sequences: Sequence[TokenizedPair]) -> Tensor:
        """-> logits [sequences, labels]"""
        # A CPU gains nothing from longer runs, and they would change its rounding.
        together = id if self._device.type == "cpu" else len
        groups = [list(group) for _, group in groupby(sequences, key=together)]
        runs = [Run(len(group), len(group[0]), self._config, self._device) for group in groups]
        ids = [token for sequence in sequences for token in sequence.ids]
        x = self._norm(self._embeddings[torch.tensor(ids, device=self._device)])
        for layer in self._layers:
            x = layer(x, runs, first_only=layer is self._layers[-1])
        return self._classifier(self._pooler(x))
