"""The process that converts one file, from stdin to JSON on stdout.

python -m consum_core.files.converter FORMAT TIMEOUT_S MEMORY_BYTES MAX_CHARS
"""

import resource
import signal
import sys
from collections.abc import Callable
from pkgutil import resolve_name
from typing import cast

from consum_core.files import formats
from consum_core.files.extracted import Extracted
from consum_core.files.prose import Block, Omissions, written
from consum_core.files.reader import EXIT_REFUSED, check_length
from consum_core.wire.errors import ConsumError, InvalidRequest

# By name, so that a file costs only its own format's imports.
_READERS: dict[formats.Format, str] = {
    "html": "web:read_page",
    "pdf": "pdf:read_pdf",
    "docx": "office.docx:read_docx",
    "doc": "office.doc:read_doc",
    "odt": "office.odt:read_odt",
    "rtf": "office.rtf:read_rtf",
    "pptx": "office.pptx:read_pptx",
    "eml": "mail:read_mail",
    "vtt": "captions:read_captions",
    "srt": "captions:read_captions",
}
_MAX_NESTING = 20_000
"""Tags that are never closed nest. Past this, the file counts as damaged."""


def convert(content: bytes, format: formats.Format, max_chars: int) -> Extracted:
    read: Callable[[bytes, Omissions], list[Block]]
    omissions = Omissions()
    try:
        read = resolve_name(f"consum_core.files.{_READERS[format]}")
        text = written(read(content, omissions))
    except ModuleNotFoundError as error:
        command = 'pip install "./clients[files]", in the clone'
        raise InvalidRequest(f"needs {error.name}, which is not installed: {command}.") from None
    except (ConsumError, MemoryError):
        raise
    except Exception:  # The parsers' errors have no common base, and may quote the file.
        raise InvalidRequest(formats.DAMAGED) from None
    check_length(text, max_chars)
    if not text:
        cause = " ".join(omissions.warnings) or "Pictures of text need OCR first."
        raise InvalidRequest(f"holds no text. {cause}")
    return Extracted(
        # RTF and PDF give a character beyond 16 bits in two halves.
        text=text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"),
        format=format,
        unread_pages=omissions.unread_pages,
        warnings=omissions.warnings,
    )


def main(format: formats.Format, timeout_s: int, memory_bytes: int, max_chars: int) -> int:
    signal.alarm(timeout_s)  # In case the parent, which keeps the time, dies first.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A dump would hold the text.
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    sys.setrecursionlimit(_MAX_NESTING)
    try:
        reply, status = convert(sys.stdin.buffer.read(), format, max_chars).model_dump_json(), 0
    except ConsumError as error:
        reply, status = error.to_problem().model_dump_json(), EXIT_REFUSED
    sys.stdout.buffer.write(reply.encode())
    return status


if __name__ == "__main__":
    sys.exit(main(cast(formats.Format, sys.argv[1]), *map(int, sys.argv[2:])))
