"""Stock models with their slowest operations swapped for equal ones that suit a CPU."""

from dataclasses import replace
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

from consum_services.runtime.models.layers import Linear, Weights
from consum_services.runtime.models.stock import load_stock

_ATTENTION = "consum_by_heads"
_SCORES_AT_ONCE = 600_000
"""In bfloat16 these stay in a core's cache."""


def load_packed(auto_class: Any, weights: Weights) -> Any:
    # These take a second to import, and every process imports the metrics for their settings.
    from transformers import AttentionInterface, AttentionMaskInterface
    from transformers.activations import NewGELUActivation
    from transformers.masking_utils import eager_mask

    AttentionInterface.register(_ATTENTION, _attend_by_heads)
    AttentionMaskInterface.register(_ATTENTION, eager_mask)
    # Torch's fused attention takes twice as long as plain products in bfloat16 on a CPU.
    is_slow = weights.device.type == "cpu" and weights.dtype == torch.bfloat16
    # As it is stored, it is only mapped. Converting all of it first would hold it twice.
    as_stored = replace(
        weights, device=torch.device("cpu"), dtype=weights.checkpoint.config.dtype or torch.float32
    )
    model = load_stock(auto_class, as_stored, attn_implementation=_ATTENTION if is_slow else None)
    tied = model.get_input_embeddings().weight  # Packing that would copy it.
    for name in [name for name, _ in model.named_modules()]:
        module = model.get_submodule(name)
        if type(module) is nn.Linear and module.weight is not tied:
            if weights.checkpoint.has_tensor(f"{name}.weight"):
                # Mapped on its own, so that its pages leave the process as soon as it is packed.
                module.weight.data = weights.checkpoint.tensor(f"{name}.weight")
            model.set_submodule(name, _PackedLinear(module, weights))
        elif isinstance(module, NewGELUActivation):
            model.set_submodule(name, nn.GELU("tanh"))
    for tensor in chain(model.parameters(), model.buffers()):
        dtype = weights.dtype if tensor.is_floating_point() else tensor.dtype
        tensor.data = tensor.to(dtype, copy=True)  # The last copy releases the file's mapping.
    return model.to(weights.device)


class _PackedLinear(nn.Module):
    def __init__(self, stock: nn.Linear, weights: Weights) -> None:
        super().__init__()
        weight = stock.weight.detach().to(weights.device, weights.dtype)
        has_bias = stock.bias is not None
        bias = stock.bias.detach().to(weight) if has_bias else weight.new_zeros(len(weight))
        self._linear = Linear(weight, bias)
        self.weight = weight.new_empty(0)  # T5 looks at its dtype.

    def forward(self, x: Tensor) -> Tensor:
        return self._linear(x.flatten(0, -2)).view(*x.shape[:-1], -1)


def _attend_by_heads(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    scaling: float | None = None,
    position_bias: Tensor | None = None,
    **_: object,
) -> tuple[Tensor, None]:
    """[batch, heads, length, head size] each -> [batch, queries, heads, head size]"""
    batch, heads, queries, size = query.shape
    query = query * (scaling or size**-0.5)
    step = max(1, _SCORES_AT_ONCE // (batch * queries * key.shape[2]))
    contexts = []
    for some in (slice(first, first + step) for first in range(0, heads, step)):
        scores = query[:, some] @ key[:, some].mT
        for bias in (position_bias, attention_mask):
            if bias is not None:
                scores += bias.expand(-1, heads, -1, -1)[:, some]
        contexts.append((scores.softmax(dim=-1) @ value[:, some]).transpose(1, 2))
    return torch.cat(contexts, dim=2), None
