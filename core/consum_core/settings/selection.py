"""Defaults for what a POST /summarize request leaves out."""

from pydantic import Field

from consum_core.settings.base import CommaSeparated, SettingsGroup
from consum_core.wire.api import OnUnsupported


class SelectionSettings(SettingsGroup):
    generator: str = "bart"
    """The default generator. With an LLM configured, it is `llm`."""
    num_candidates: int = Field(4, ge=1)
    """Candidates to generate."""
    num_references: int = Field(0, ge=0)
    """Pseudo-references to sample. With 0, the candidates serve."""
    llm_num_candidates: int = Field(4, ge=1)
    """Candidates from `llm`, whose completions can cost money. A set `num_candidates` fills it."""
    llm_num_references: int = Field(0, ge=0)
    """Pseudo-references from `llm`. A set `num_references` fills it."""
    controllable_num_candidates: int = Field(4, ge=1)
    """Candidates from `controllable`. By default they are also its references."""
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

    def pool_sizes(self, generator: str) -> tuple[int, int]:
        """-> a generator's default numbers of candidates and pseudo-references"""
        if generator == "llm":
            return self.llm_num_candidates, self.llm_num_references
        if generator == "controllable":
            return self.controllable_num_candidates, 0
        return self.num_candidates, self.num_references
