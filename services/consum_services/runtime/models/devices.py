"""Which GPU the models run on, if any, and whether it still works."""

import logging
import re
from dataclasses import dataclass
from functools import cache

import torch

logger = logging.getLogger("consum")
_LEAST_GB = 5.5
"""The two default models in float32, and room to work."""
_FULL_GB = 15
_AMPERE = 80


@dataclass(frozen=True)
class Card:
    index: int
    name: str
    capability: int
    """75 is Turing, and 90 is Hopper."""
    memory_gb: float

    @property
    def has_bfloat16(self) -> bool:
        return self.capability >= _AMPERE

    @property
    def holds_full_profile(self) -> bool:
        return self.memory_gb >= _FULL_GB

    @property
    def decoding_cache_bytes(self) -> int:
        """What the fast paths set aside for each BART model."""
        return round(1e9 * min(max(self.memory_gb / 8, 1.5), 6))


class NoCard(Exception):
    """Says why."""


def card_at(index: int) -> Card:
    if not torch.backends.cuda.is_built():
        raise NoCard("this build of torch is for the CPU")
    # The count comes from the driver's own tools, and so includes cards that torch can't use.
    if index >= torch.cuda.device_count():
        raise NoCard(f"there is no GPU {index}")
    if not torch.cuda.is_available():
        raise NoCard(f"the driver can't run CUDA {torch.version.cuda}; CUDA 13 takes driver 580")
    found = torch.cuda.get_device_properties(index)
    card = Card(index, found.name, 10 * found.major + found.minor, found.total_memory / 1e9)
    built_for = re.findall(r"(?:sm|compute)_(\d+)", " ".join(torch.cuda.get_arch_list()))
    if card.capability < (oldest := min(map(int, built_for), default=0)):
        raise NoCard(
            f"the {card.name} has compute capability {card.capability / 10}, and this build of "
            f"torch needs {oldest / 10}"
        )
    return card


@cache
def first_fit_card() -> Card | None:
    for index in range(torch.cuda.device_count()):
        try:
            card = card_at(index)
            if card.memory_gb < _LEAST_GB:
                raise NoCard(f"the {card.name} has {card.memory_gb:.1f} GB, too few for the models")
        except NoCard as reason:
            logger.warning("GPU %d is not used: %s.", index, reason)
        else:
            return card
    return None


def is_device_error(error: Exception) -> bool:
    """cuBLAS raises plain runtime errors."""
    return isinstance(error, RuntimeError) and "CUDA" in str(error)


def lasting_fault(device: torch.device) -> str | None:
    """After an error such as an illegal address, all CUDA calls fail until the process ends."""
    try:
        torch.cuda.synchronize(device)
    except RuntimeError as error:
        return str(error).partition("\n")[0]
    return None
