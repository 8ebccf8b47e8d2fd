"""Reads the files that a command is given."""

import mimetypes
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from consum._settings_errors import readable_settings_errors
from consum_core.files import Extracted, extract
from consum_core.wire.errors import InvalidRequest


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


def read_source(paths: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    """A folder stands for its files, by name. -> the files, and the request's field for them"""
    files = [file for path in paths for file in _files(path)]
    texts = list(map(read_text, files))
    for file, text in zip(files, texts, strict=True):
        if len(files) > 1 and not any(map(str.isalnum, text)):
            raise InvalidRequest("has no text", field=file)
    return files, {"documents": texts} if len(texts) > 1 else {"document": next(iter(texts), None)}


def _files(path: str) -> list[str]:
    if not Path(path).is_dir():
        return [path]
    from consum.batch.sources import document_names

    if not (files := [str(Path(path, name)) for name in document_names(Path(path))]):
        raise InvalidRequest("holds no files", field=path)
    return files
