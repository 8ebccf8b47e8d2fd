"""Settings of the `support` metric."""

from consum_core.settings.base import SettingsGroup


class SupportSettings(SettingsGroup):
    support_model: str | None = None
    """The NLI model of `support`."""
