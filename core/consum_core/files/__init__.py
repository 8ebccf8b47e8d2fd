"""The text of a file: plain text, Markdown, HTML, PDF, an office document, a mail or captions."""

from consum_core.files.extracted import Extracted
from consum_core.files.reader import extract

__all__ = ["Extracted", "extract"]
