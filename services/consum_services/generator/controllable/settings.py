"""Settings of the controllable summarizer."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from consum_services.generator.settings import SamplingSettings

BART_BASE = "facebook/bart-base@aadd2ab0ae0c8268c7c9693540e9904811f36177"


class ControllableSettings(SamplingSettings):
    controllable_model: str = BART_BASE
    """The BART checkpoint that the adapter was trained on, and that `consum train` starts from."""
    controllable_adapter: Path | None = None
    """A folder that `consum train` wrote. Unset, it is the adapter in the package."""
    controllable_num_candidates: int = Field(4, ge=1)
    """Candidates from `controllable`. By default they are also its references."""

    checked_in_bfloat16: ClassVar[Mapping[str, str]] = {"controllable_model": BART_BASE}

    def default_pool(self) -> tuple[int, int]:
        return self.controllable_num_candidates, 0
