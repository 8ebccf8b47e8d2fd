"""The layers that the lean models are made of, for inference on any device."""

import os
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor

from consum_core.wire.errors import Unavailable
from consum_services.runtime.models.checkpoint import Checkpoint
from consum_services.runtime.models.int8 import BLOCK, Int8Product, hadamard

_ROWS_IN_CACHE = 400
"""The expanded rows of a longer batch would not stay in a CPU's cache."""


class Linear:
    """`x @ weight.T + bias`, then GELU if asked, in the weight's dtype.

    On a CPU the weight is packed once for oneDNN. With few rows, or on AMD cores, that is several
    times as fast as `F.linear`.
    """

    def __init__(self, weight: Tensor, bias: Tensor, gelu: bool = False) -> None:
        self._dtype = weight.dtype
        self._packed = weight.is_cpu and _onednn_supports(weight.dtype)
        self._weight = (
            torch.ops.mkldnn._reorder_linear_weight(weight, 64) if self._packed else weight
        )
        self._bias = bias.clone()
        self._gelu = gelu

    def __call__(self, x: Tensor) -> Tensor:
        """[rows, in] -> [rows, out]"""
        x = x.to(self._dtype)
        if not self._packed:
            y = F.linear(x, self._weight, self._bias)
            return F.gelu(y) if self._gelu else y
        if len(x) == 1:
            # oneDNN sums a lone row in another order, and a result must not depend on its batch.
            return self(x.repeat(2, 1))[:1]
        fused: tuple[str, list[float], str] = (
            ("gelu", [], "none") if self._gelu else ("none", [], "")
        )
        return cast(Tensor, torch.ops.mkldnn._linear_pointwise(x, self._weight, self._bias, *fused))

    def adapted(self, down: Tensor, up: Tensor) -> "Linear":
        """With `up @ down` added to its weight, which the two layers share."""
        return AdaptedLinear(self, down, up)


class Int8Linear(Linear):
    def __init__(self, weight: Tensor, bias: Tensor, gelu: bool = False) -> None:
        self._dtype, self._gelu, self._rotation = weight.dtype, gelu, None
        outputs, inputs = weight.shape
        # A narrowing layer follows an activation, whose rare large values would set the scale.
        if inputs > outputs and inputs % BLOCK == 0:
            self._rotation = Linear(hadamard().to(weight.dtype), weight.new_zeros(BLOCK))
            weight = self._rotated(weight)
        self._product = Int8Product(weight, bias, self._dtype)

    def __call__(self, x: Tensor) -> Tensor:
        y = self._product(self._rotated(x))
        return F.gelu(y) if self._gelu else y

    def _rotated(self, x: Tensor) -> Tensor:
        return self._rotation(x.reshape(-1, BLOCK)).view(x.shape) if self._rotation else x


class AdaptedLinear(Linear):
    def __init__(self, plain: Linear, down: Tensor, up: Tensor) -> None:
        self._product = copy(plain)
        self._product._gelu, self._gelu = False, plain._gelu
        self._down, self._up = (
            Linear(factor.to(plain._dtype), factor.new_zeros(len(factor), dtype=plain._dtype))
            for factor in (down, up)
        )

    def __call__(self, x: Tensor) -> Tensor:
        y = self._product(x) + self._up(self._down(x))
        return F.gelu(y) if self._gelu else y


def _onednn_supports(dtype: torch.dtype) -> bool:
    return torch.backends.mkldnn.is_available() and (
        dtype == torch.float32
        or (dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported())
    )


@dataclass(frozen=True)
class LayerNorm:
    weight: Tensor
    bias: Tensor
    eps: float

    def __call__(self, x: Tensor) -> Tensor:
        """Always in float32, so that the residual stream keeps its precision."""
        return F.layer_norm(x.float(), self.weight.shape, self.weight, self.bias, self.eps)


@dataclass(frozen=True)
class FeedForward:
    """The second half of a post-norm transformer layer."""

    expand: Linear
    contract: Linear
    norm: LayerNorm

    def __call__(self, x: Tensor) -> Tensor:
        if x.is_cpu and len(x) > _ROWS_IN_CACHE:
            return torch.cat([self(half) for half in x.chunk(2)])
        return self.norm(x + self.contract(self.expand(x)))


@dataclass(frozen=True)
class Weights:
    """Builds layers on a device from a checkpoint's tensors, by name."""

    checkpoint: Checkpoint
    device: torch.device
    dtype: torch.dtype
    changes: Mapping[str, tuple[Tensor, Tensor]] = field(default_factory=dict)
    """An adapter's: for a weight, two matrices whose product is added to it."""
    fast_paths: bool = False
    """Whether the models built from these use Triton and CUDA graphs."""
    cache_bytes: int | None = None
    """What a decoder built from these may hold of keys and values."""

    int8: bool = False
    """Whether matrix products are in 8 bits. All else is in `dtype`."""

    def __post_init__(self) -> None:
        is_interpreted = os.environ.get("TRITON_INTERPRET") == "1"
        if self.fast_paths and self.device.type == "cpu" and not is_interpreted:
            raise Unavailable("The fast paths need a GPU. Unset CONSUM_GPU_FAST_PATHS.")

    @property
    def precision(self) -> str:
        return "int8" if self.int8 else str(self.dtype).removeprefix("torch.")

    def tensor(self, name: str) -> Tensor:
        """In the dtype that it is stored in, unless it is changed."""
        tensor = self.checkpoint.tensor(name)
        if factors := self.changes.get(name.removeprefix("model.")):
            tensor = torch.addmm(tensor.float(), *factors)
        return tensor.to(self.device)

    def linear(self, *names: str, gelu: bool = False) -> Linear:
        """Several names are fused into one layer, whose outputs stand side by side."""
        return self.layer(self._joined(names, "weight"), self._joined(names, "bias"), gelu)

    def dense(self, weight: Tensor, bias: Tensor) -> Linear:
        """A layer of tensors that have no common name."""
        return self.layer(weight.to(self.dtype), bias.to(self.dtype))

    def layer(self, weight: Tensor, bias: Tensor, gelu: bool = False) -> Linear:
        return (Int8Linear if self.int8 else Linear)(weight, bias, gelu)

    def norm(self, name: str, eps: float) -> LayerNorm:
        parts = (self.tensor(f"{name}.{part}") for part in ("weight", "bias"))
        weight, bias = (part.to(torch.float32, copy=True) for part in parts)
        return LayerNorm(weight, bias, eps)

    def _joined(self, names: Sequence[str], part: str) -> Tensor:
        first, *others = (self.tensor(f"{name}.{part}") for name in names)
        return (torch.cat([first, *others]) if others else first).to(self.dtype)
