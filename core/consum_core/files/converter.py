"""The process that converts one file, from stdin to JSON on stdout. Only it imports xberg.

python -m consum_core.files.converter FORMAT TIMEOUT_S MEMORY_BYTES MAX_CHARS
"""

import asyncio
import os
import re
import resource
import signal
import sys
from typing import cast

import xberg

from consum_core.files import formats
from consum_core.files.extracted import Extracted
from consum_core.files.flatten import flatten
from consum_core.files.html_text import html_text
from consum_core.files.reader import EXIT_REFUSED
from consum_core.wire.errors import ConsumError, InvalidRequest, TooLarge

_STAMP_CHARS = 200
"""A scanned page with less text than this has a header or a stamp, but no text layer."""
_RUN_OCR = "Run the file through OCR first, for example with ocrmypdf."
_CONFIG = xberg.ExtractionConfig(
    use_cache=False,  # It would leave the text on disk.
    disable_ocr=True,  # It would download models.
    enable_quality_processing=False,
    max_archive_depth=0,
    output_format="markdown",
    concurrency=xberg.ConcurrencyConfig(max_threads=1),
    pages=xberg.PageConfig(extract_pages=True),
    content_filter=xberg.ContentFilterConfig(include_footnotes=True),
)


def convert(content: bytes, format: formats.Format, max_chars: int) -> Extracted:
    if format == "html":
        extracted = Extracted(text=html_text(content.decode()), format=format)
    else:
        extracted = asyncio.run(_read_document(content, format))
    if (chars := len(extracted.text)) > max_chars:
        limit = f"the limit of {max_chars:,} (CONSUM_MAX_DOCUMENT_CHARS)"
        raise TooLarge(f"holds {chars:,} characters, which is over {limit}.")
    if not chars:
        raise InvalidRequest("holds no text. Pictures of text need OCR first.")
    return extracted


async def _read_document(content: bytes, format: formats.Format) -> Extracted:
    file = xberg.ExtractInput(kind="bytes", bytes=content, mime_type=formats.MEDIA_TYPES[format])
    try:
        [document] = (await xberg.extract(file, _CONFIG)).results
    except RuntimeError as error:
        raise _refusal(str(error)) from None
    text = flatten(document.content, is_paginated=format == "pdf")
    extracted = Extracted(text=text, format=format)
    if format == "pdf":
        _check_pages(document, extracted)
    return extracted


def _check_pages(document: xberg.ExtractedDocument, extracted: Extracted) -> None:
    pdf = document.metadata.format and document.metadata.format.pdf
    if not pdf:
        raise InvalidRequest(formats.DAMAGED)
    chars = {page.page_number: len(page.content.strip()) for page in document.pages or ()}
    unread = [page for page in pdf.scanned_pages or () if chars.get(page, 0) < _STAMP_CHARS]
    if unread and not any(count for page, count in chars.items() if page not in unread):
        raise InvalidRequest(f"is a scan, with no text layer. {_RUN_OCR}")
    extracted.unread_pages = unread
    blank = [page for page, count in chars.items() if not count and page not in unread]
    garbled = sorted({*(pdf.fabricated_text_pages or ()), *(pdf.implausible_text_pages or ())})
    for pages, warning in (
        (unread, f"Left out, as scanned without a text layer: {{}}. {_RUN_OCR}"),
        (blank, "No text was found on {}."),
        (garbled, "The text may be garbled on {}."),
    ):
        if pages:
            extracted.warnings.append(warning.format(f"{_name(pages)} of {pdf.page_count}"))


def _name(pages: list[int]) -> str:
    """[1, 2, 3, 7] -> the runs 1 to 3, and 7"""
    present = set(pages)
    firsts = [page for page in pages if page - 1 not in present]
    lasts = [page for page in pages if page + 1 not in present]
    runs = (str(a) if a == b else f"{a}–{b}" for a, b in zip(firsts, lasts, strict=True))
    return f"page{'s' * (len(pages) > 1)} {', '.join(runs)}"


def _refusal(message: str) -> ConsumError:
    """Only its message tells xberg's errors apart, and that may quote the file."""
    if re.search("encrypt|password", message, re.I):
        return InvalidRequest(formats.ENCRYPTED)
    if re.search("bomb|limit|exceed|too (?:large|many|deep)", message, re.I):
        return TooLarge("unpacks to more than the converter takes.")
    return InvalidRequest(formats.DAMAGED)


def main(format: formats.Format, timeout_s: int, memory_bytes: int, max_chars: int) -> None:
    signal.alarm(timeout_s)  # In case the parent, which keeps the time, dies first.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A dump would hold the text.
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    try:
        reply, status = convert(sys.stdin.buffer.read(), format, max_chars).model_dump_json(), 0
    except ConsumError as error:
        reply, status = error.to_problem().model_dump_json(), EXIT_REFUSED
    sys.stdout.buffer.write(reply.encode())
    sys.stdout.buffer.flush()
    os._exit(status)  # xberg's threads can crash an interpreter that is shutting down.


if __name__ == "__main__":
    main(cast(formats.Format, sys.argv[1]), *map(int, sys.argv[2:]))
