"""Reads a file: plain text here, and any other format in a process with limits of its own."""

import os
import subprocess
import sys
from typing import TYPE_CHECKING

from consum_core.files import formats
from consum_core.files.extracted import Extracted
from consum_core.wire.errors import ConsumError, InvalidRequest, Problem, TooLarge

if TYPE_CHECKING:
    from consum_core.settings import Settings

EXIT_REFUSED = 3
"""The converter's exit status when it has printed a problem document."""
# Each thread's stack counts towards the memory limit, so their number can't follow the cores'.
_ONE_THREAD = {"TOKIO_WORKER_THREADS": "1", "RAYON_NUM_THREADS": "1"}


def extract(
    content: bytes, name: str, media_type: str | None = None, settings: "Settings | None" = None
) -> Extracted:
    """Errors call the file `name`. Without `settings`, the environment gives the limits."""
    try:
        if format := formats.binary_format(content):
            return _convert(content, format, settings)
        text = formats.decode(content)
        if not text.strip():
            raise InvalidRequest("is empty.")
        if formats.text_format(text, media_type) == "html":
            return _convert(text.encode(), "html", settings)
        return Extracted(text=text, format="text")
    except ConsumError as error:
        raise type(error)(str(error), field=name) from None


def _convert(content: bytes, format: formats.Format, settings: "Settings | None") -> Extracted:
    """A process can be stopped and capped, and its crash takes nothing else with it."""
    from consum_core.settings import Settings

    settings = settings or Settings()
    timeout_s, memory_bytes = settings.extract_timeout_s, settings.extract_memory_bytes
    limits = (int(timeout_s) + 2, memory_bytes, settings.max_document_chars)
    try:
        finished = subprocess.run(
            [sys.executable, "-P", "-m", "consum_core.files.converter", format, *map(str, limits)],
            input=content,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # It may quote the file.
            timeout=timeout_s,
            env=os.environ | _ONE_THREAD,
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
