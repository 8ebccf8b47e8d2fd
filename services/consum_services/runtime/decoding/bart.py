"""A lean forward pass of BART (Lewis et al., 2020), for many hypotheses about a few sources."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Protocol

import torch
from torch import Tensor

from consum_services.runtime.models.attention import attention
from consum_services.runtime.models.layers import FeedForward, Weights

_EPS = 1e-5
_POSITION_OFFSET = 2


class Memory(Protocol):
    """What the rows of a step attend to. Both methods give [rows, hidden]."""

    def attend_past(self, layer: int, qkv: Tensor) -> Tensor:
        """Keeps the newest keys and values too. qkv is [rows, 3, heads, head size]."""

    def attend_source(self, layer: int, q: Tensor) -> Tensor:
        """q is [rows, heads, head size]."""


def attend(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """[batch, heads, tokens, head size] each -> [batch * queries, hidden]"""
    return attention(q, k, v).transpose(1, 2).flatten(2).flatten(0, 1)


def by_head(x: Tensor) -> Tensor:
    """[tokens, parts, heads, head size] -> [parts, 1, heads, tokens, head size]"""
    return x.unsqueeze(0).permute(2, 0, 3, 1, 4)


class _Layer:
    def __init__(self, weights: Weights, name: str, heads: int) -> None:
        self._heads = heads
        self._qkv = weights.linear(*(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        self._output = weights.linear(f"{name}.self_attn.out_proj")
        self._norm = weights.norm(f"{name}.self_attn_layer_norm", _EPS)
        self._feed_forward = FeedForward(
            weights.linear(f"{name}.fc1", gelu=True),
            weights.linear(f"{name}.fc2"),
            weights.norm(f"{name}.final_layer_norm", _EPS),
        )

    def _split(self, x: Tensor, parts: int) -> Tensor:
        """[tokens, parts * hidden] -> [tokens, parts, heads, head size]"""
        return x.view(len(x), parts, self._heads, -1)


class EncoderLayer(_Layer):
    def __call__(self, x: Tensor) -> Tensor:
        context = attend(*by_head(self._split(self._qkv(x), parts=3)))
        return self._feed_forward(self._norm(x + self._output(context)))


class DecoderLayer(_Layer):
    def __init__(self, weights: Weights, name: str, heads: int) -> None:
        super().__init__(weights, name, heads)
        cross = f"{name}.encoder_attn"
        self._source_query = weights.linear(f"{cross}.q_proj")
        self._source_kv = weights.linear(f"{cross}.k_proj", f"{cross}.v_proj")
        self._source_output = weights.linear(f"{cross}.out_proj")
        self._source_norm = weights.norm(f"{cross}_layer_norm", _EPS)

    def read(self, encoded: Tensor) -> Tensor:
        return self._split(self._source_kv(encoded), parts=2)

    def __call__(self, x: Tensor, memory: Memory, index: int) -> Tensor:
        """[rows, hidden] -> the same"""
        context = memory.attend_past(index, self._split(self._qkv(x), parts=3))
        x = self._norm(x + self._output(context))
        context = memory.attend_source(index, self._split(self._source_query(x), parts=1)[:, 0])
        return self._feed_forward(self._source_norm(x + self._source_output(context)))


class _Embedding:
    def __init__(self, weights: Weights, name: str, tokens: Tensor) -> None:
        config = weights.checkpoint.config
        self._tokens = tokens
        self._scale = config.d_model**0.5 if config.scale_embedding else 1.0
        self._positions = weights.tensor(f"{name}.embed_positions.weight")[_POSITION_OFFSET:]
        self._norm = weights.norm(f"{name}.layernorm_embedding", _EPS)

    def __call__(self, ids: Tensor, positions: Tensor | slice) -> Tensor:
        return self._norm(self._tokens[ids].float() * self._scale + self._positions[positions])


class LeanBart:
    def __init__(self, weights: Weights) -> None:
        checkpoint, config = weights.checkpoint, weights.checkpoint.config
        if config.model_type != "bart" or config.activation_function != "gelu":
            raise ValueError("it is not a BART model")
        self.max_tokens: int = config.max_position_embeddings
        self._opener: int = config.bos_token_id
        self.device, self.dtype = weights.device, weights.dtype
        self.layers: int = config.decoder_layers
        self.heads: int = config.decoder_attention_heads
        self.head_size: int = config.d_model // self.heads
        self.cache_bytes_per_token = (
            self.layers * 2 * self.heads * self.head_size * self.dtype.itemsize
        )

        root = "model." if checkpoint.has_tensor("model.encoder.layers.0.fc1.weight") else ""
        # Which of its tied copies a checkpoint keeps depends on what saved it.
        copies = (f"{root}shared.weight", f"{root}decoder.embed_tokens.weight")
        shared = next(filter(checkpoint.has_tensor, copies), None)
        if shared is None or not config.tie_word_embeddings:
            raise ValueError("it has no shared token embedding")
        tokens = weights.tensor(shared)
        self.vocabulary = len(tokens)
        bias = tokens.new_zeros(len(tokens))
        if checkpoint.has_tensor("final_logits_bias"):
            bias = weights.tensor("final_logits_bias").flatten()
        # Mapped a second time, so that packing it does not keep all of `tokens` in memory.
        self._head = weights.dense(weights.tensor(shared), bias)
        self._source_embedding = _Embedding(weights, f"{root}encoder", tokens)
        self._target_embedding = _Embedding(weights, f"{root}decoder", tokens)
        self._encoder = [
            EncoderLayer(weights, f"{root}encoder.layers.{index}", config.encoder_attention_heads)
            for index in range(config.encoder_layers)
        ]
        self._decoder = [
            DecoderLayer(weights, f"{root}decoder.layers.{index}", config.decoder_attention_heads)
            for index in range(config.decoder_layers)
        ]

    def read(self, ids: list[int]) -> Iterator[Tensor]:
        """Runs the encoder. A source may be several texts end to end, each with its special tokens.
        They are encoded apart, and the decoder attends to all (Izacard and Grave, 2021).
        -> each decoder layer's keys and values of the source, [tokens, 2, heads, head size]"""
        starts = [index for index, token in enumerate(ids) if not index or token == self._opener]
        x = torch.cat([self._encode(ids[start:stop]) for start, stop in pairwise([*starts, None])])
        return (layer.read(x) for layer in self._decoder)

    def _encode(self, ids: list[int]) -> Tensor:
        x = self._source_embedding(torch.tensor(ids, device=self.device), slice(len(ids)))
        for layer in self._encoder:
            x = layer(x)
        return x

    def step(self, ids: Tensor, positions: Tensor, memory: Memory) -> Tensor:
        """Each row's newest token and its position -> the next one's logits, [rows, vocabulary]"""
        x = self._target_embedding(ids, positions)
        for index, layer in enumerate(self._decoder):
            x = layer(x, memory, index)
        return self._head(x).float()
