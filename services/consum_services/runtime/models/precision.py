"""The arithmetic that a model runs in when CONSUM_PRECISION is unset."""

import torch

from consum_core.settings import checkpoints
from consum_core.settings.serving import Precision

_CHECKED_IN_BFLOAT16 = {
    "bart_model": checkpoints.BART,
    "controllable_model": checkpoints.BART_BASE,
    "nli_model": checkpoints.NLI_BASE,
    "support_model": checkpoints.NLI_BASE,
    "menli_model": checkpoints.NLI_BASE,
}
"""The uses whose verdicts and summaries were measured to hold: see docs/performance.md."""


def default_precision(setting: str, source: str, device: torch.device) -> Precision:
    is_checked = _CHECKED_IN_BFLOAT16.get(setting) == source
    return "bfloat16" if is_checked and device.type == "cpu" and _cpu_has_bfloat16() else "float32"


def _cpu_has_bfloat16() -> bool:
    """Elsewhere it is emulated, and slower than float32."""
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
