"""Makes a lean model trainable, so that training and serving share one forward pass."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import torch
import torch.nn.functional as F
from torch import Tensor

from consum_services.runtime.models.adapters import layer_key
from consum_services.runtime.models.layers import Linear, Weights


class _FrozenProduct(torch.autograd.Function):
    """Both directions run on packed weights, and the weight's own gradient is never computed."""

    @staticmethod
    def forward(context: Any, x: Tensor, forward: Linear, backward: Linear) -> Tensor:
        context.backward_product = backward
        return forward(x)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.backward_product(gradient.contiguous()), None, None


class TrainableLinear(Linear):
    """Gradients pass through it, and into its low-rank `factors` if it has any."""

    def __init__(
        self, weights: Weights, weight: Tensor, bias: Tensor, gelu: bool, factors: list[Tensor]
    ) -> None:
        self._forward = weights.layer(weight, bias)
        self._backward = weights.layer(weight.T.contiguous(), weight.new_zeros(weight.shape[1]))
        self._dtype, self._gelu, self._factors = weight.dtype, gelu, factors

    def __call__(self, x: Tensor) -> Tensor:
        x = x.to(self._dtype)
        y: Tensor = _FrozenProduct.apply(x, self._forward, self._backward)  # type: ignore[no-untyped-call]
        if self._factors:
            down, up = (factor.to(self._dtype) for factor in self._factors)
            y = torch.addmm(y, x @ down.T, up.T)
        return F.gelu(y) if self._gelu else y


@dataclass(frozen=True)
class TrainableWeights(Weights):
    rank: int = 16
    is_adapted: Callable[[str], bool] = lambda _: True
    """By a layer's name. The others must lie below all adapted ones."""
    trained: dict[str, Tensor] = field(default_factory=dict)
    """Filled as the model is built. What it holds at first is the starting point."""

    @classmethod
    def of(cls, weights: Weights, **training: Any) -> Self:
        return cls(weights.checkpoint, weights.device, weights.dtype, int8=weights.int8, **training)

    def linear(self, *names: str, gelu: bool = False) -> Linear:
        if not self.is_adapted(layer_key(names)):
            return super().linear(*names, gelu=gelu)
        return self.trainable(names, gelu)

    def trainable(self, names: tuple[str, ...], gelu: bool) -> Linear:
        key = layer_key(names)
        weight, bias = self._joined(names, "weight"), self._joined(names, "bias")
        outputs, inputs = weight.shape
        down = self.parameter(f"{key}.down", torch.randn(self.rank, inputs) / math.sqrt(inputs))
        up = self.parameter(f"{key}.up", torch.zeros(outputs, self.rank))
        return TrainableLinear(self, weight, bias, gelu, [down, up])

    def dense(self, weight: Tensor, bias: Tensor) -> Linear:
        return TrainableLinear(self, weight.to(self.dtype), bias.to(self.dtype), False, [])

    def parameter(self, name: str, initial: Tensor) -> Tensor:
        value = self.trained.get(name, initial).to(self.device, torch.float32)
        self.trained[name] = value.requires_grad_()
        return value
