"""The base of a plugin's own settings."""

from collections.abc import Mapping
from typing import ClassVar

from pydantic import Field

from consum_core.settings.base import ProfileDefaults, SettingsGroup


class PluginSettings(SettingsGroup):
    """The field `my_size` is the variable `CONSUM_MY_SIZE`. One whose name ends in `_model` is a
    checkpoint, which the runtime loads by that name and `consum pull` downloads. Its default
    should be `name@revision`; the bare name then means that revision too."""

    checked_in_bfloat16: ClassVar[Mapping[str, str]] = {}
    """By setting, the checkpoint whose results were measured to hold in bfloat16."""
    checked_in_int8: ClassVar[Mapping[str, str]] = {}
    """Likewise for 8-bit products, which only the runtime's lean models can use."""
    is_pulled_by_default: ClassVar[bool] = True
    """Otherwise `consum pull` takes its models only with `--study`, or where they are set."""


class GeneratorSettings(PluginSettings):
    num_candidates: int = Field(4, ge=1)
    """Candidates to generate, for a generator with no such setting of its own. The writer's
    are in [its profiles](method.md#profiles)."""
    num_references: int = Field(0, ge=0)
    """Pseudo-references to sample, likewise. With 0, the candidates serve."""

    profiles: ClassVar[ProfileDefaults] = {
        "full": {"num_candidates": 16, "num_references": 64},
        "paper": {"num_candidates": 16, "num_references": 64},
    }

    def default_pool(self) -> tuple[int, int]:
        """-> the candidates and pseudo-references of a request that does not say"""
        return self.num_candidates, self.num_references
