"""Matrix products in 8-bit integers, on a CPU.

Each output has its own scale for the weights, and each row its own for the inputs, so a result does
not depend on its batch. Where a few inputs dwarf the others, both sides are first rotated by
Hadamard blocks (Ashkboos et al., 2024), which spreads them out and needs no calibration data.
"""

import math
import warnings
from functools import cache, reduce
from typing import cast

import torch
from torch import Tensor

BLOCK = 64
_INPUT_LIMIT, _ZERO = 126, 127
_TINY = 1e-12
_VALUES_AT_ONCE = 2**18
"""So that the steps of rounding find them in the CPU's cache."""


def hadamard() -> Tensor:
    """[BLOCK, BLOCK], its own inverse, and exact in bfloat16."""
    pair = torch.tensor([[1.0, 1.0], [1.0, -1.0]])
    return reduce(torch.kron, [pair] * (BLOCK.bit_length() - 1)) / math.sqrt(BLOCK)


def rounded(x: Tensor, limit: int = 127) -> tuple[Tensor, Tensor]:
    """[rows, columns] -> the same in 8 bits, and each row's scale, [rows, 1]"""
    whole, scales = x.new_empty(x.shape, dtype=torch.int8), []
    at_once = max(1, _VALUES_AT_ONCE // x.shape[1])
    for rows, target in zip(x.split(at_once), whole.split(at_once), strict=True):
        scales.append(_peaks(rows).float() / limit)
        target.copy_((rows / scales[-1]).round_())
    return whole, torch.cat(scales)


class Int8Product:
    def __init__(self, weight: Tensor, bias: Tensor, dtype: torch.dtype) -> None:
        """`dtype` is the result's."""
        kernel = _OneDnn if _has_vnni() else _Fbgemm
        whole, scales = rounded(weight, kernel.weight_limit)
        self._kernel = kernel(whole, scales.flatten(), dtype)
        self._bias, self._dtype = bias.to(dtype, copy=True), dtype

    def __call__(self, x: Tensor) -> Tensor:
        step = (_peaks(x) / _INPUT_LIMIT).to(self._dtype)
        y = self._kernel(x / step.float())
        return torch.addcmul(self._bias, y, step, out=y)


def _peaks(x: Tensor) -> Tensor:
    return x.abs().amax(dim=1, keepdim=True).clamp_(min=_TINY)


class _OneDnn:
    weight_limit = 127

    def __init__(self, whole: Tensor, scales: Tensor, dtype: torch.dtype) -> None:
        packed = torch.ops.onednn.qlinear_prepack(whole, [64, whole.shape[1]])
        zeros = torch.zeros(len(whole), dtype=torch.long)
        self._weight = packed, scales, zeros, None, 1.0, 0, dtype

    def __call__(self, x: Tensor) -> Tensor:
        """It overwrites x."""
        levels = x.add_(_ZERO + 0.5).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise
        return cast(Tensor, product(levels, 1.0, _ZERO, *self._weight, "none", [], ""))


class _Fbgemm:
    """For a CPU without VNNI instructions, where oneDNN packs the weight again in each call."""

    weight_limit = 63
    """There, sums of two products saturate at 16 bits. Inputs would miss the bit more."""

    def __init__(self, whole: Tensor, scales: Tensor, dtype: torch.dtype) -> None:
        zeros = torch.zeros(len(whole), dtype=torch.long)
        with warnings.catch_warnings(action="ignore"):  # Torch deprecates this type of tensor.
            weight = torch._make_per_channel_quantized_tensor(whole, scales.double(), zeros, 0)
        self._weight, self._dtype = torch.ops.quantized.linear_prepack(weight, None), dtype

    def __call__(self, x: Tensor) -> Tensor:
        product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
        return cast(Tensor, product(x, 1.0, _ZERO, self._weight)).to(self._dtype)


@cache
def _has_vnni() -> bool:
    """By whether the largest sums come out right, since oneDNN may be held to older ones."""
    whole = torch.full((BLOCK, BLOCK), 127, dtype=torch.int8)
    kernel = _OneDnn(whole, torch.ones(BLOCK), torch.float32)
    total = kernel(torch.full((2, BLOCK), float(_INPUT_LIMIT)))[0, 0]
    return bool(total == BLOCK * _INPUT_LIMIT * 127)
