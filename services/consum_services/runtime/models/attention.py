"""Scaled dot-product attention, by the quicker kernel."""

import torch
import torch.nn.functional as F
from torch import Tensor

_LEAST_KEYS = 128
_SCORES_AT_ONCE = 1_500_000
"""So that they stay in the CPU's cache."""


def attention(
    q: Tensor, k: Tensor, v: Tensor, bias: Tensor | None = None, scale: float | None = None
) -> Tensor:
    """[batch, heads, tokens, head size] each, and the result.

    On a CPU without AMX, torch's fused kernel does not use the bfloat16 instructions, and plain
    products are three times as fast. So is float32, for a decoder's one query a row."""
    is_emulated = q.is_cpu and q.dtype == torch.bfloat16
    if is_emulated and q.shape[2] == 1 and len(q) > 1 and bias is None:
        return attention(q.float(), k.float(), v.float(), scale=scale).to(q.dtype)
    if not (is_emulated and len(q) == 1 and k.shape[2] >= _LEAST_KEYS):
        return F.scaled_dot_product_attention(q, k, v, bias, scale=scale)
    q = q * (scale or q.shape[3] ** -0.5)
    at_once = max(1, _SCORES_AT_ONCE // (q.shape[2] * k.shape[2]))
    contexts = []
    for first in range(0, q.shape[1], at_once):
        heads = slice(first, first + at_once)
        scores = q[0, heads] @ k[0, heads].mT
        if bias is not None:
            scores += bias[0, heads]
        contexts.append(scores.softmax(dim=2) @ v[0, heads])
    return torch.cat(contexts).unsqueeze(0)
