"""Limits on converting files to text."""

from pydantic import Field, PositiveFloat, PositiveInt

from consum_core.settings.base import SettingsGroup


class FileSettings(SettingsGroup):
    extract_timeout_s: PositiveFloat = 30
    """The time that converting one file may take."""
    extract_memory_bytes: int = Field(500_000_000, ge=150_000_000)
    """The memory that converting one file may take. It is enforced on Linux."""
    max_extractions: PositiveInt = 2
    """Files that one gateway converts at a time. Others wait their turn."""
