"""Limits on one request. The gateway refuses what is past them before any model work."""

from pydantic import PositiveInt

from consum_core.settings.base import CommaSeparated, SettingsGroup

CHARS_PER_TOKEN = 4
"""By which `max_work_tokens` is estimated, before anything is tokenized."""


class LimitSettings(SettingsGroup):
    max_body_bytes: PositiveInt = 8_000_000
    """The size of a request body."""
    max_document_chars: PositiveInt = 1_000_000
    """The length of a document."""
    max_summary_chars: PositiveInt = 20_000
    """The length of one summary, candidate, reference or claim."""
    max_candidates: PositiveInt = 64
    """Candidates in one request."""
    max_references: PositiveInt = 256
    """References in one request."""
    max_summaries: PositiveInt = 256
    """Summaries in one POST /score."""
    max_work_tokens: PositiveInt = 5_000_000
    """The tokens that one request's metrics are estimated to read."""
    languages: CommaSeparated = ("en",)
    """The ISO 639-1 languages that the models read, or `any`. Other documents get a 422."""
