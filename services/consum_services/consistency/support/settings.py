"""Settings of the `support` metric."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar, Literal

from pydantic import Field

from consum_core.settings.checkpoints import NLI_BASE
from consum_services.runtime.settings import PluginSettings


class SupportSettings(PluginSettings):
    support_model: str | None = None
    """The NLI model of `support`."""
    support_weights: Literal["base", "large", "none"] | None = None
    """Which fitted weights `support` uses. Unset, they follow the model's hub name: set it for a
    default model in a folder."""
    support_threshold: float = Field(0.7, gt=0, le=1)
    """A claim is supported at this score or above."""
    support_calibration: Path | None = None
    """A file from `consum calibrate`. Its threshold replaces `support_threshold`."""

    checked_in_bfloat16: ClassVar[Mapping[str, str]] = {"support_model": NLI_BASE}
