"""Settings of `bart` and `bart_beam`."""

from collections.abc import Mapping
from typing import ClassVar, Literal

from pydantic import Field

from consum_core.settings.base import ProfileDefaults
from consum_services.generator.settings import BART, PaperSettings, Sampling, SamplingSettings


class BartSettings(SamplingSettings, PaperSettings):
    bart_model: str = BART
    """Any BART summarization checkpoint."""
    candidate_decoding: Literal["diverse_beam", "beam", Sampling] = "beam"
    """How BART decodes candidates."""
    beams_per_group: int = Field(1, ge=1, le=8)
    """The size of each group in diverse beam search."""
    diversity_penalty: float = Field(1.0, gt=0)
    """What a token costs for each earlier group that chose it at the same step."""

    profiles: ClassVar[ProfileDefaults] = {
        "full": {"candidate_decoding": "diverse_beam"},
        "paper": {"candidate_decoding": "diverse_beam"},
    }
    checked_in_bfloat16: ClassVar[Mapping[str, str]] = {"bart_model": BART}
