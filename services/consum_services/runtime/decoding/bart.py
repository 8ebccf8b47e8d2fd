"""A lean forward pass of BART (Lewis et al., 2020), for many hypotheses about one source.

The source's keys and values exist once. All rows attend to them as the queries of one sequence.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from consum_services.runtime.layers import FeedForward, Linear, Weights

_EPS = 1e-5
_POSITION_OFFSET = 2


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

    def _by_head(self, x: Tensor, parts: int) -> Tensor:
        """[tokens, parts * hidden] -> [parts, 1, heads, tokens, head size]"""
        return x.view(1, len(x), parts, self._heads, -1).permute(2, 0, 3, 1, 4)

    @staticmethod
    def _attend(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        """-> [batch * queries, hidden]"""
        return F.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2).flatten(0, 1)


class EncoderLayer(_Layer):
    def __call__(self, x: Tensor) -> Tensor:
        context = self._attend(*self._by_head(self._qkv(x), parts=3))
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
        """-> the source's keys and values, [2, 1, heads, tokens, head size]"""
        return self._by_head(self._source_kv(encoded), parts=2).contiguous()

    def __call__(self, x: Tensor, past: Tensor, source: Tensor) -> Tensor:
        """x is [rows, hidden]. `past` is [2, rows, heads, length, head size], and this step fills
        its last position."""
        qkv = self._qkv(x).view(len(x), 3, self._heads, -1).transpose(0, 1)
        past[:, :, :, -1] = qkv[1:]
        x = self._norm(x + self._output(self._attend(qkv[0].unsqueeze(2), *past)))
        context = self._attend(*self._by_head(self._source_query(x), parts=1), *source)
        return self._feed_forward(self._source_norm(x + self._source_output(context)))


class _Embedding:
    def __init__(self, weights: Weights, name: str, tokens: Tensor) -> None:
        config = weights.checkpoint.config
        self._tokens = tokens
        self._scale = config.d_model**0.5 if config.scale_embedding else 1.0
        self._positions = weights.tensor(f"{name}.embed_positions.weight")[_POSITION_OFFSET:]
        self._norm = weights.norm(f"{name}.layernorm_embedding", _EPS)

    def __call__(self, ids: list[int], positions: slice) -> Tensor:
        tokens = self._tokens[torch.tensor(ids, device=self._tokens.device)].float()
        return self._norm(tokens * self._scale + self._positions[positions])


class LeanBart:
    def __init__(self, weights: Weights) -> None:
        checkpoint, config = weights.checkpoint, weights.checkpoint.config
        if config.model_type != "bart" or config.activation_function != "gelu":
            raise ValueError("it is not a BART model")
        self.max_source_tokens: int = config.max_position_embeddings
        self._weights = weights

        root = "model." if checkpoint.has_tensor("model.encoder.layers.0.fc1.weight") else ""
        # Which of its tied copies a checkpoint keeps depends on what saved it.
        copies = (f"{root}shared.weight", f"{root}decoder.embed_tokens.weight")
        shared = next(filter(checkpoint.has_tensor, copies), None)
        if shared is None or not config.tie_word_embeddings:
            raise ValueError("it has no shared token embedding")
        tokens = weights.tensor(shared)
        bias = tokens.new_zeros(len(tokens))
        if checkpoint.has_tensor("final_logits_bias"):
            bias = weights.tensor("final_logits_bias").flatten()
        # Mapped a second time, so that packing it does not keep all of `tokens` in memory.
        self._head = Linear(weights.tensor(shared).to(weights.dtype), bias.to(weights.dtype))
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

    def read(self, ids: list[int]) -> list[Tensor]:
        """Runs the encoder. -> each decoder layer's keys and values of the source"""
        x = self._source_embedding(ids, slice(len(ids)))
        for layer in self._encoder:
            x = layer(x)
        return [layer.read(x) for layer in self._decoder]

    def allocate_past(self, rows: int, max_length: int) -> Tensor:
        """-> [layers, 2, rows, heads, max length, head size]"""
        config = self._weights.checkpoint.config
        heads = config.decoder_attention_heads
        shape = (len(self._decoder), 2, rows, heads, max_length, config.d_model // heads)
        return torch.empty(shape, dtype=self._weights.dtype, device=self._weights.device)

    def step(self, ids: list[int], past: Tensor, source: list[Tensor]) -> Tensor:
        """Each row's newest token -> its next token's logits, [rows, vocabulary]"""
        length = past.shape[-2]
        x = self._target_embedding(ids, slice(length - 1, length))
        for layer, layer_past, layer_source in zip(self._decoder, past, source, strict=True):
            x = layer(x, layer_past, layer_source)
        return self._head(x).float()
