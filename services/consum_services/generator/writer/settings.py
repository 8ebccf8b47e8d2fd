"""Settings of `writer`."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from consum_core.settings.base import ProfileDefaults
from consum_services.generator.settings import BART
from consum_services.runtime.settings import GeneratorSettings

_POOL = {"num_candidates": 2, "num_references": 0}
"""More candidates make no better summary: other drafts pay only as spare sentences. Key points take
the place of sampled references."""


class WriterSettings(GeneratorSettings):
    writer_model: str = BART
    """The BART checkpoint that the writer's adapter was trained on."""
    writer_adapter: Path | None = None
    """A folder that `consum train --writer` wrote. Unset, it is the adapter in the package."""
    writer_max_source_words: int = Field(40_000, ge=1000)
    """The writer reads a source whole up to this length, and condenses a longer one to it."""

    writer_threshold: float = Field(0.9, ge=0, le=1)
    """The least score of the writer's own sentences, whatever a request's `threshold`. It is above
    `support_threshold`, since a doubtful one can be replaced."""

    profiles: ClassVar[ProfileDefaults] = {
        "quick": _POOL,
        "full": _POOL | {"writer_max_source_words": 200_000},
        "paper": _POOL,
    }
    checked_in_bfloat16: ClassVar[Mapping[str, str]] = {"writer_model": BART}
    checked_in_int8: ClassVar[Mapping[str, str]] = checked_in_bfloat16
