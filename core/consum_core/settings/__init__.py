"""Settings, read from `CONSUM_*` environment variables. A profile supplies their defaults."""

from typing import Any

from pydantic import model_validator

from consum_core.settings.controllable import ControllableSettings
from consum_core.settings.files import FileSettings
from consum_core.settings.generation import GenerationSettings
from consum_core.settings.limits import LimitSettings
from consum_core.settings.llm import LlmSettings
from consum_core.settings.metrics import MetricSettings
from consum_core.settings.profiles import PROFILES, Profile
from consum_core.settings.selection import SelectionSettings
from consum_core.settings.serving import ServingSettings


class Settings(
    ServingSettings,
    LimitSettings,
    FileSettings,
    MetricSettings,
    GenerationSettings,
    ControllableSettings,
    LlmSettings,
    SelectionSettings,
):
    profile: Profile = "quick"
    """Picks models and request defaults. Unset, it is `full` where torch finds a GPU."""

    @model_validator(mode="before")
    @classmethod
    def _fill_from_profile(cls, given: dict[str, Any]) -> dict[str, Any]:
        sizes = ("num_candidates", "num_references")
        implied = {f"llm_{size}": given[size] for size in sizes if size in given}
        if given.get("llm_url"):
            implied["generator"] = "llm"
        return PROFILES.get(given.get("profile", "quick"), {}) | implied | given
