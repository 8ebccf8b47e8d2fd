"""Reads a file: plain text here, and any other format in a process with limits of its own."""

import subprocess
import sys
from email.message import Message
from typing import TYPE_CHECKING

from consum_core.files import formats
from consum_core.files.extracted import Extracted
from consum_core.wire.errors import ConsumError, InvalidRequest, Problem, TooLarge

if TYPE_CHECKING:
    from consum_core.settings import Settings

EXIT_REFUSED = 3
"""The converter's exit status when it has printed a problem document."""


def extract(
    content: bytes, name: str, media_type: str | None = None, settings: "Settings | None" = None
) -> Extracted:
    """`media_type` may state a charset. Errors call the file `name`.

    Without `settings`, the environment gives the limits.
    """
    from consum_core.settings import Settings

    settings = settings or Settings()
    declared = Message()
    declared["Content-Type"] = media_type or ""
    kind = (media_type or "").partition(";")[0].strip().lower()
    try:
        if format := formats.binary_format(content, kind):
            return _convert(content, format, settings)
        text = formats.decode(content, declared.get_content_charset())
        if not text.strip():
            raise InvalidRequest("is empty.")
        if (format := formats.text_format(text, kind)) != "text":
            return _convert(text.encode(), format, settings)
        check_length(text, settings.max_document_chars)
        return Extracted(text=text, format="text")
    except ConsumError as error:
        raise type(error)(str(error), field=name) from None


def check_length(text: str, max_chars: int) -> None:
    if len(text) > max_chars:
        limit = f"the limit of {max_chars:,} (CONSUM_MAX_DOCUMENT_CHARS)"
        raise TooLarge(f"holds {len(text):,} characters, which is over {limit}.")


def _convert(content: bytes, format: formats.Format, settings: "Settings") -> Extracted:
    """A process can be stopped and capped, and its crash takes nothing else with it."""
    timeout_s, memory_bytes = settings.extract_timeout_s, settings.extract_memory_bytes
    limits = (int(timeout_s) + 2, memory_bytes, settings.max_document_chars)
    try:
        finished = subprocess.run(
            [sys.executable, "-P", "-m", "consum_core.files.converter", format, *map(str, limits)],
            input=content,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # It may quote the file.
            timeout=timeout_s,
            check=False,
        )
    except subprocess.TimeoutExpired:
        detail = f"took over {timeout_s:g} s to convert (CONSUM_EXTRACT_TIMEOUT_S)."
        raise TooLarge(detail) from None
    if finished.returncode == 0:
        return Extracted.model_validate_json(finished.stdout)
    if finished.returncode == EXIT_REFUSED:
        raise ConsumError.from_problem(Problem.model_validate_json(finished.stdout))
    raise TooLarge(
        f"stopped the converter: it is damaged, or needs over {memory_bytes:,} bytes of memory"
        " (CONSUM_EXTRACT_MEMORY_BYTES)."
    )
