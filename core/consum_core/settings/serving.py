"""Settings of the processes: where they run, where the others are, and what they keep."""

from typing import Literal

from pydantic import Field, PositiveInt

from consum_core.settings.base import SettingsGroup

Precision = Literal["float32", "bfloat16", "float16"]


class ServingSettings(SettingsGroup):
    device: str | None = Field(None, pattern=r"^(cpu|cuda(:\d+)?)$")
    """`cpu`, `cuda` or `cuda:N`. Unset, it is the first GPU if there is one."""
    precision: Precision = "float32"
    """The arithmetic of the models' matrix products."""
    nli_batch_tokens: PositiveInt | None = None
    """Tokens in one NLI batch. Unset, it is 1,024 on a CPU and 16,384 on a GPU."""
    generator_url: str | None = None
    """The generator service. Unset, `consum serve` runs it in its own process."""
    consistency_url: str | None = None
    """The consistency service, likewise."""
    utility_url: str | None = None
    """The utility service, likewise."""
    max_queue: PositiveInt = 32
    """Requests that one service holds at a time. More get a 429."""
    cache_bytes: int = Field(64_000_000, ge=0)
    """The size of the in-memory cache; 0 turns it off."""
