"""A lean forward pass of DeBERTa-v3 for sequence classification (He et al., 2021).

Against the stock model: no padding, relative positions projected once at load and only the needed
range of them used, q, k and v fused, and only the first token computed in the last layer.
"""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor

from consum_services.runtime.models.layers import FeedForward, Linear, Weights
from consum_services.runtime.nli.attention import Attend, Attention, PlainAttention
from consum_services.runtime.nli.pairs import TokenizedPair
from consum_services.runtime.nli.positions import Positions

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


Adapt = Callable[[tuple[str, ...], Linear, bool], Linear]
"""Takes a layer's names, the layer, and whether it ends in GELU."""


class Layer:
    def __init__(self, weights: Weights, name: str, relative: Tensor) -> None:
        config = weights.checkpoint.config
        eps = config.layer_norm_eps
        self._heads = config.num_attention_heads
        self._names = [
            tuple(f"{name}.attention.self.{part}_proj" for part in ("query", "key", "value")),
            (f"{name}.attention.output.dense",),
            (f"{name}.intermediate.dense",),
            (f"{name}.output.dense",),
        ]
        qkv, output, expand, contract = self._names
        self._qkv, self._output = weights.linear(*qkv), weights.linear(*output)
        self._norm = weights.norm(f"{name}.attention.output.LayerNorm", eps)
        self._feed_forward = FeedForward(
            weights.linear(*expand, gelu=True),
            weights.linear(*contract),
            weights.norm(f"{name}.output.LayerNorm", eps),
        )
        scale = (3 * config.hidden_size / self._heads) ** -0.5
        queries, keys = (self.project(relative).permute(1, 2, 0, 3)[:2] * scale).contiguous()
        self.positions = Positions(queries, keys, scale)

    def adapted(self, adapt: Adapt) -> "Layer":
        """A twin with other linear layers."""
        twin, (qkv, output, expand, contract) = copy(self), self._names
        twin._qkv, twin._output = adapt(qkv, self._qkv, False), adapt(output, self._output, False)
        twin._feed_forward = replace(
            self._feed_forward,
            expand=adapt(expand, self._feed_forward.expand, True),
            contract=adapt(contract, self._feed_forward.contract, False),
        )
        return twin

    def __call__(self, x: Tensor, attention: Attend, firsts: Tensor | None = None) -> Tensor:
        """[tokens, hidden] -> the same, or only the rows of `firsts`, where the sequences start."""
        context = attention(self.project(x), self.positions, first_only=firsts is not None)
        if firsts is not None:
            x = x[firsts]
        return self._feed_forward(self._norm(x + self._output(context)))

    def project(self, x: Tensor) -> Tensor:
        """[tokens, hidden] -> [tokens, 3, heads, head size]"""
        return self._qkv(x).view(len(x), 3, self._heads, -1)


class LeanDeberta:
    max_tokens = None  # Relative positions set no limit.

    def __init__(self, weights: Weights) -> None:
        self.config = config = weights.checkpoint.config
        self.device = weights.device
        eps = config.layer_norm_eps
        self._embeddings = weights.tensor("deberta.embeddings.word_embeddings.weight")
        self._norm = weights.norm("deberta.embeddings.LayerNorm", eps)
        relative = weights.tensor("deberta.encoder.rel_embeddings.weight")
        relative = weights.norm("deberta.encoder.LayerNorm", eps)(relative)
        self.layers = [
            Layer(weights, f"deberta.encoder.layer.{index}", relative)
            for index in range(config.num_hidden_layers)
        ]
        self.pooler = weights.linear("pooler.dense", gelu=True)
        self.classifier = weights.linear("classifier")
        self.attention: type[Attention] = PlainAttention
        if weights.fast_paths:
            from consum_services.runtime.nli.fused import FusedAttention  # It needs Triton.

            self.attention = FusedAttention

    def __call__(self, sequences: Sequence[TokenizedPair]) -> Tensor:
        """-> logits [sequences, labels]"""
        # An upload waits for the device, so all of them come before its work.
        lengths = [len(sequence) for sequence in sequences]
        attention = self.attention(lengths, self.config, self.device)
        firsts = torch.tensor([0, *accumulate(lengths[:-1])], device=self.device)
        ids = [token for sequence in sequences for token in sequence.ids]
        x = self.embed(ids)
        for layer in self.layers[:-1]:
            x = layer(x, attention)
        return self.classifier(self.pooler(self.layers[-1](x, attention, firsts)))

    def embed(self, ids: list[int]) -> Tensor:
        return self._norm(self._embeddings[torch.tensor(ids, device=self.device)])
