"""Settings of the `support` metric."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from consum_core.settings.base import SettingsGroup


class SupportSettings(SettingsGroup):
    support_model: str | None = None
    """The NLI model of `support`."""
    support_weights: Literal["base", "large", "none"] | None = None
    """Which fitted weights `support` uses. Unset, they follow the model's hub name: set it for a
    default model in a folder."""
    support_threshold: float = Field(0.7, gt=0, le=1)
    """A claim is supported at this score or above."""
    support_calibration: Path | None = None
    """A file from `consum calibrate`. Its threshold replaces `support_threshold`."""
    repair_threshold: float = Field(0.52, ge=0, le=1)
    """Repair removes a failing claim only if it scores below this."""
