"""Settings of the controllable summarizer."""

from pathlib import Path

from consum_core.settings import checkpoints
from consum_core.settings.base import SettingsGroup


class ControllableSettings(SettingsGroup):
    controllable_model: str = checkpoints.BART_BASE
    """The BART checkpoint that the adapter was trained on, and that `consum train` starts from."""
    controllable_adapter: Path | None = None
    """A folder that `consum train` wrote. Unset, it is the adapter in the package."""
