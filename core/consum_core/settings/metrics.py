"""Settings of the metrics. A model is a hub name, `name@revision`, or a folder."""

from pydantic import Field

from consum_core.settings import checkpoints
from consum_core.settings.base import SettingsGroup
from consum_core.settings.support import SupportSettings


class MetricSettings(SupportSettings, SettingsGroup):
    nli_model: str = checkpoints.NLI_BASE
    """The NLI model of every metric whose own model is unset."""
    menli_model: str | None = None
    """The NLI model of `menli`."""
    menli_max_tokens: int = Field(2048, ge=16)
    """A longer MENLI pair loses tokens from its longer side, and is marked `truncated`."""
