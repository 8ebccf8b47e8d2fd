"""The text of a file: plain text, Markdown, HTML, PDF or a word processor's."""

from consum_core.files.extracted import Extracted
from consum_core.files.reader import extract

__all__ = ["Extracted", "extract"]
