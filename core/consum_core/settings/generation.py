"""Settings of the BART generator."""

from typing import Literal

from pydantic import Field

from consum_core.settings import checkpoints
from consum_core.settings.base import SettingsGroup

Sampling = Literal["nucleus", "epsilon"]


class GenerationSettings(SettingsGroup):
    bart_model: str = checkpoints.BART
    """Any BART summarization checkpoint."""
    candidate_decoding: Literal["diverse_beam", "beam", Sampling] = "beam"
    """How BART decodes candidates."""
    reference_decoding: Sampling = "epsilon"
    """How BART samples pseudo-references."""
    published_decoding: bool = False
    """Decode as the paper does: fixed length bounds, duplicates and unfinished sentences kept."""
    keep_invented_bylines: bool = False
    """Leave in a writer's name that BART made up, as `published_decoding` does too."""
    beams_per_group: int = Field(1, ge=1, le=8)
    """The size of each group in diverse beam search."""
    diversity_penalty: float = Field(1.0, gt=0)
    """What a token costs for each earlier group that chose it at the same step."""
    temperature: float = Field(1.0, gt=0)
    """BART's sampling temperature."""
    top_k: int = Field(50, ge=0)
    """BART samples among this many tokens; 0 is all."""
    top_p: float = Field(0.9, gt=0, le=1)
    """The probability mass that BART's nucleus sampling keeps."""
    epsilon: float = Field(0.1, gt=0, lt=1)
    """Epsilon sampling drops tokens below this probability."""
