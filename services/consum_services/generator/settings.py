"""Settings that several generators read."""

from collections.abc import Iterable
from typing import Any, ClassVar, Literal

from pydantic import Field

from consum_core.settings.base import ProfileDefaults
from consum_services.runtime.settings import GeneratorSettings

BART = "facebook/bart-large-cnn@37f520fa929c961707657b28798b30c003dd100b"
Sampling = Literal["nucleus", "epsilon"]


class SamplingSettings(GeneratorSettings):
    reference_decoding: Sampling = "epsilon"
    """How BART samples pseudo-references."""
    temperature: float = Field(1.0, gt=0)
    """BART's sampling temperature."""
    top_k: int = Field(50, ge=0)
    """BART samples among this many tokens; 0 is all."""
    top_p: float = Field(0.9, gt=0, le=1)
    """The probability mass that BART's nucleus sampling keeps."""
    epsilon: float = Field(0.1, gt=0, lt=1)
    """Epsilon sampling drops tokens below this probability."""

    def pick(self, names: Iterable[str]) -> dict[str, Any]:
        """In this order, for a signature."""
        return {name: getattr(self, name) for name in names}


class PaperSettings(GeneratorSettings):
    published_decoding: bool = False
    """Decode as the paper does: fixed length bounds, duplicates and unfinished sentences kept."""

    profiles: ClassVar[ProfileDefaults] = {"paper": {"published_decoding": True}}
