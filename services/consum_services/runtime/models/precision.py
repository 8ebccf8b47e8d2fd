"""The arithmetic that a model runs in when CONSUM_PRECISION is unset."""

import torch

from consum_core.settings.serving import Precision


def default_precision(is_checked_in_bfloat16: bool, device: torch.device) -> Precision:
    is_fast = device.type == "cpu" and _cpu_has_bfloat16()
    return "bfloat16" if is_checked_in_bfloat16 and is_fast else "float32"


def _cpu_has_bfloat16() -> bool:
    """Elsewhere it is emulated, and slower than float32."""
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
