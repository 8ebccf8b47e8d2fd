"""Reads the files that a command is given."""

import mimetypes
import sys
from pathlib import Path

from consum._settings_errors import readable_settings_errors
from consum_core.files import Extracted, extract


def read_file(path: str) -> Extracted:
    """`-` is stdin. Warnings, such as of pages that were left out, go to stderr."""
    content = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    name = "stdin" if path == "-" else path
    suffix = Path(path).suffix.lower()
    media_type = "text/markdown" if suffix == ".md" else mimetypes.guess_type(f"file{suffix}")[0]
    with readable_settings_errors():
        extracted = extract(content, name, media_type)
    for warning in extracted.warnings:
        print(f"consum: {name}: {warning}", file=sys.stderr)
    return extracted


def read_text(path: str) -> str:
    return read_file(path).text
