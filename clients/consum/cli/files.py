"""Reads the texts that a command is given."""

import sys
from pathlib import Path

from charset_normalizer import from_bytes

from consum_core.errors import InvalidRequest


def read_text(path: str) -> str:
    """`-` is stdin."""
    content = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    decoded = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if decoded is None:
        raise InvalidRequest("is not a text file", field=path)
    return str(decoded)
