"""Settings of `menli` and its variants."""

from collections.abc import Mapping
from typing import ClassVar

from pydantic import Field

from consum_core.settings.base import ProfileDefaults
from consum_core.settings.checkpoints import NLI_BASE
from consum_services.runtime.settings import PluginSettings

MENLI_PUBLISHED = "microsoft/deberta-large-mnli"


class MenliSettings(PluginSettings):
    menli_model: str | None = None
    """The NLI model of `menli`, `menli_em`, `menli_cm` and `menli_sm`."""
    menli_max_tokens: int = Field(2048, ge=16)
    """A longer MENLI pair loses tokens from its longer side, and is marked `truncated`."""

    profiles: ClassVar[ProfileDefaults] = {
        "paper": {"menli_model": MENLI_PUBLISHED, "menli_max_tokens": 512}
    }
    checked_in_bfloat16: ClassVar[Mapping[str, str]] = {"menli_model": NLI_BASE}
