"""Settings of the `support` metric."""

from consum_core.settings.base import SettingsGroup


class SupportSettings(SettingsGroup):
    support_model: str | None = None
    """The NLI model of `support`."""
    repair_threshold: float = 0.2
    """Repair removes a failing claim only if it scores below this."""
