"""The arithmetic that a model runs in where the settings leave it open."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import torch

from consum_core.settings.serving import Precision

OVERFLOWS_IN_FLOAT16 = {"t5", "mt5", "umt5", "longt5"}
"""Architectures that were trained in bfloat16, and whose activations need its range."""


class Arithmetic(NamedTuple):
    precision: Precision
    fast_paths: bool
    passed_over: tuple[str, ...] = ()
    """The faster ways that failed their trial, and how."""
    int8: bool = False
    """Whether matrix products are in 8 bits, and only the rest is in `precision`."""


def cpu_precision(is_checked_in_bfloat16: bool) -> Precision:
    """Without these instructions bfloat16 is emulated, and slower than float32."""
    is_fast = torch.cpu.get_capabilities().get("avx512_bf16")
    # oneDNN may be held to older instructions than the CPU has.
    is_fast = is_fast and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return "bfloat16" if is_checked_in_bfloat16 and is_fast else "float32"


def cpu_has_int8() -> bool:
    return bool(torch.backends.mkldnn.is_available() and torch.cpu.get_capabilities().get("avx2"))


def fastest_proven(
    precisions: Sequence[Precision],
    fast_paths: Sequence[bool],
    fault_of: Callable[[Arithmetic], str | None],
) -> Arithmetic:
    """The choices come fastest first. The last, the plain path or the user's own, is not tried."""
    *faster, last = (Arithmetic(*pair) for pair in product(precisions, fast_paths))
    passed_over: list[str] = []
    for way in faster:
        if not (fault := fault_of(way)):
            return way._replace(passed_over=tuple(passed_over))
        passed_over.append(f"{name_of_way(way)}-{fault}")
    return last._replace(passed_over=tuple(passed_over))


def name_of_way(way: Arithmetic) -> str:
    return f"{'fast' if way.fast_paths else 'plain'}-{way.precision}"
