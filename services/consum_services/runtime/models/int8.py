"""Matrix products in 8-bit integers, on a CPU.

Each output has its own scale for the weights, and each row its own for the inputs, so a result does
not depend on its batch. Where a few inputs dwarf the others, both sides are first rotated by
Hadamard blocks (Ashkboos et al., 2024), which spreads them out and needs no calibration data.
"""

import math
from functools import cache, reduce
from typing import cast

import torch
from torch import Tensor

BLOCK = 64
_TINY = 1e-12


def hadamard() -> Tensor:
    """[BLOCK, BLOCK], its own inverse, and exact in bfloat16."""
    pair = torch.tensor([[1.0, 1.0], [1.0, -1.0]])
    return reduce(torch.kron, [pair] * (BLOCK.bit_length() - 1)) / math.sqrt(BLOCK)


class Int8Product:
    def __init__(self, weight: Tensor, bias: Tensor, dtype: torch.dtype) -> None:
        """`dtype` is the result's."""
        weight = weight.float()
        self._scales = _peaks(weight).flatten() / 127
        self._weight = _packed((weight / self._scales[:, None]).round_())
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._bias, self._dtype, self._limit = bias.to(dtype, copy=True), dtype, _input_limit()

    def __call__(self, x: Tensor) -> Tensor:
        middle = self._limit + 1
        step = (_peaks(x) / self._limit).to(self._dtype)
        levels = (x / step.float()).add_(middle + 0.5).to(torch.uint8)
        y = _product(levels, middle, self._weight, self._scales, self._zeros, self._dtype)
        return torch.addcmul(self._bias, y, step, out=y)


def _peaks(x: Tensor) -> Tensor:
    return x.abs().amax(dim=1, keepdim=True).clamp_(min=_TINY)


def _packed(weight: Tensor) -> Tensor:
    whole = weight.to(torch.int8)
    return cast(Tensor, torch.ops.onednn.qlinear_prepack(whole, [64, whole.shape[1]]))


def _product(
    x: Tensor, zero: int, weight: Tensor, scales: Tensor, zeros: Tensor, dtype: torch.dtype
) -> Tensor:
    given = x, 1.0, zero, weight, scales, zeros, None, 1.0, 0, dtype
    return cast(Tensor, torch.ops.onednn.qlinear_pointwise(*given, "none", [], ""))


@cache
def _input_limit() -> int:
    """Without VNNI instructions, sums of two products saturate at 16 bits: inputs get 7 bits."""
    x, weight = torch.full((2, BLOCK), 255, dtype=torch.uint8), torch.full((BLOCK, BLOCK), 127)
    ones, zeros = torch.ones(BLOCK), torch.zeros(BLOCK, dtype=torch.long)
    total = _product(x, 0, _packed(weight), ones, zeros, torch.float32)[0, 0]
    return 126 if total == BLOCK * 255 * 127 else 63
