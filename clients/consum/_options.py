"""The keywords of the SDK's methods. The requests of the same names say what each one means."""

from typing import Any, TypedDict

from consum_core.wire.api import Format, OnUnsupported
from consum_core.wire.controls import Controls


class SourceOptions(TypedDict, total=False):
    documents: list[str] | None
    threshold: float | None
    question: str | None


class SummarizeOptions(SourceOptions, total=False):
    words: int | None
    format: Format | None
    focus: str | None
    generator: str | None
    num_candidates: int | None
    candidates: list[str] | None
    num_references: int | None
    references: list[str] | None
    consistency: str | None
    utility: str | None
    weight: float
    exact: bool | None
    on_unsupported: OnUnsupported | None
    metrics: list[str] | None
    instructions: str | None
    controls: Controls | dict[str, Any] | None
    max_words: int | None
    seed: int
    deadline_ms: int | None


class ScoreOptions(SourceOptions, total=False):
    document: str | None
    references: list[str] | None
    metrics: list[str]
    claims: list[list[str]] | None
    deadline_ms: int | None
