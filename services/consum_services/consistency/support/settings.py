"""Settings of the `support` metric."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from consum_core.settings.checkpoints import NLI_LARGE
from consum_services.runtime.settings import PluginSettings


class SupportSettings(PluginSettings):
    support_model: str = NLI_LARGE
    """The NLI model of `support`. Any other than the default runs without the trained adapter."""
    support_adapter: Path | None = None
    """A checker that was trained on `support_model`. Unset, it is the one in the package."""
    support_threshold: float = Field(0.4, gt=0, le=1)
    """A claim is supported at this score or above."""
    support_calibration: Path | None = None
    """A file from `consum calibrate`. Its threshold replaces `support_threshold`."""

    checked_in_bfloat16: ClassVar[Mapping[str, str]] = {"support_model": NLI_LARGE}
    checked_in_int8: ClassVar[Mapping[str, str]] = checked_in_bfloat16
