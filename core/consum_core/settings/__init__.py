"""The settings of a process, read from `CONSUM_*` environment variables. Each plugin has its own
besides."""

from typing import Any, ClassVar, TypeVar

from pydantic import model_validator
from pydantic_settings import SettingsConfigDict

from consum_core.settings import checkpoints
from consum_core.settings.base import ProfileDefaults, SettingsGroup
from consum_core.settings.files import FileSettings
from consum_core.settings.limits import LimitSettings
from consum_core.settings.llm import LlmSettings
from consum_core.settings.selection import SelectionSettings
from consum_core.settings.serving import ServingSettings

Group = TypeVar("Group", bound=SettingsGroup)


class Settings(ServingSettings, LimitSettings, FileSettings, LlmSettings, SelectionSettings):
    """Keywords that are not its own are kept for the plugins."""

    model_config = SettingsConfigDict(extra="allow")

    nli_model: str = checkpoints.NLI_BASE
    """The NLI model of every metric whose own model is unset."""

    profiles: ClassVar[ProfileDefaults] = {
        "full": {"nli_model": checkpoints.NLI_LARGE},
        "paper": {"nli_model": checkpoints.NLI_LARGE},
    }

    def of_plugin(self, group: type[Group]) -> Group:
        """A plugin's settings: from those keywords, else the environment, else this profile."""
        further = self.model_extra or {}
        given = {name: value for name, value in further.items() if name in group.model_fields}
        return group(**given, profile=self.profile)

    @model_validator(mode="before")
    @classmethod
    def _prefer_the_llm(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {"generator": "llm"} | given if given.get("llm_url") else given
