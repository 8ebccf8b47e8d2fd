"""The response of POST /extract."""

from pydantic import Field

from consum_core.files.formats import Format
from consum_core.wire.api import Response


class Extracted(Response):
    text: str
    """Send this as `document`, and the spans of the evidence refer to it."""
    format: Format
    unread_pages: list[int] = Field(default_factory=list)
    """The pages of a PDF, from 1, that are scans without a text layer."""
    warnings: list[str] = Field(default_factory=list)
    """What a reader of the summary should know about the file, in sentences."""
