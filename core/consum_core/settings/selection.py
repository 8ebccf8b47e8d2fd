"""Defaults for what a POST /summarize request leaves out."""

from typing import ClassVar

from pydantic import Field

from consum_core.settings.base import CommaSeparated, ProfileDefaults, SettingsGroup
from consum_core.wire.api import OnUnsupported, SummarizeRequest


class SelectionSettings(SettingsGroup):
    generator: str = "writer"
    """The default generator. With an LLM configured, it is `llm`."""
    key_points_generator: str = "writer"
    """What writes the key points for `completeness`."""
    consistency: str = "support"
    """The metric that ranks candidates against the document."""
    exact: bool = False
    """Score every candidate against every reference. Otherwise, above 16 references, `menli` goes
    only as far as the pick needs."""
    on_unsupported: OnUnsupported = "repair"
    """What to do when no generated candidate is fully supported."""
    metrics: CommaSeparated = ()
    """Further scores that every summary comes back with, comma-separated."""
    sd_floor: float = Field(0.02, ge=0)
    """The least standard deviation that a z-score divides by."""

    profiles: ClassVar[ProfileDefaults] = {
        "paper": {
            "generator": "bart",
            "consistency": "fenice",
            "on_unsupported": "ignore",
            "exact": True,
            "sd_floor": 0,
        }
    }

    def generator_for(self, request: SummarizeRequest) -> str:
        return request.generator or ("controllable" if request.controls else self.generator)
