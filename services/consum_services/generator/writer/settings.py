"""Settings of `writer`."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from consum_core.settings.base import ProfileDefaults
from consum_services.generator.settings import BART
from consum_services.runtime.settings import GeneratorSettings


class WriterSettings(GeneratorSettings):
    writer_model: str = BART
    """The BART checkpoint that the writer's adapter was trained on."""
    writer_adapter: Path | None = None
    """A folder that `consum train --writer` wrote. Unset, it is the adapter in the package."""
    writer_max_source_words: int = Field(40_000, ge=1000)
    """The writer reads a source whole up to this length, and condenses a longer one to it."""

    writer_threshold: float = Field(0.8, ge=0, le=1)
    """The least score of the writer's own sentences, unless a request sets `threshold`. It is above
    `support_threshold`, since a doubtful one can be replaced."""

    # Key points take the place of sampled references.
    profiles: ClassVar[ProfileDefaults] = {
        "full": {"num_candidates": 8, "num_references": 0, "writer_max_source_words": 200_000},
        "paper": {"num_candidates": 8, "num_references": 0},
    }
    checked_in_bfloat16: ClassVar[Mapping[str, str]] = {"writer_model": BART}
    checked_in_int8: ClassVar[Mapping[str, str]] = checked_in_bfloat16
