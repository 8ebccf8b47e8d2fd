"""Settings of the `llm` generator."""

from typing import Any, ClassVar

from pydantic import Field, PositiveInt, model_validator

from consum_core.settings.base import ProfileDefaults
from consum_services.generator.settings import PaperSettings, SamplingSettings


class LlmGeneratorSettings(SamplingSettings, PaperSettings):
    llm_temperature: float = Field(0.6, gt=0, le=2)
    """The LLM's sampling temperature."""
    llm_top_p: float = Field(0.9, gt=0, le=1)
    """The probability mass that the LLM's nucleus sampling keeps."""
    llm_top_k: int = Field(50, ge=0)
    """vLLM and llama.cpp sample among this many tokens; 0 is all."""
    llm_max_tokens: PositiveInt = 500
    """The most tokens in one summary by the LLM. A request for more `words` raises it."""
    llm_num_candidates: int = Field(4, ge=1)
    """Candidates from `llm`, whose completions can cost money. A set `num_candidates` fills it."""
    llm_num_references: int = Field(0, ge=0)
    """Pseudo-references from `llm`. A set `num_references` fills it."""

    profiles: ClassVar[ProfileDefaults] = {
        "paper": {"llm_num_candidates": 16, "llm_num_references": 64}
    }

    def default_pool(self) -> tuple[int, int]:
        return self.llm_num_candidates, self.llm_num_references

    @model_validator(mode="before")
    @classmethod
    def _follow_set_sizes(cls, given: dict[str, Any]) -> dict[str, Any]:
        """It runs before the profile fills anything in."""
        sizes = ("num_candidates", "num_references")
        return {f"llm_{size}": given[size] for size in sizes if size in given} | given
