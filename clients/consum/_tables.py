"""Reads rows from CSV, TSV, JSON Lines or JSON, plain or gzipped, as people save them."""

import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from charset_normalizer import from_bytes

from consum_core.wire.errors import InvalidRequest

_SEPARATORS = ",;\t|"
MAX_LINES_ABOVE_HEADER = 20
_MAX_CELL_CHARS = 2**25
_HEAD_BYTES = 2**20
Required = Collection[str | tuple[str, ...]]
"""Column names. Of those in a tuple, any one will do."""


class Row(NamedTuple):
    line: int
    """Where the row starts in the file; in a JSON array, its position."""
    cells: dict[str, Any]
    """By column name, in lower case."""
    fault: str | None = None
    """What is wrong with this row alone."""


class Unreadable(Exception):
    pass


def read_table(path: str | Path, required: Required) -> list[Row]:
    """Every row that is not empty. The header is the first line that names `required`."""
    with open_bytes(path) as file:
        rows = list(stream_table(file, required))
        if fault := next((row.fault for row in rows if row.fault), None if rows else "has no rows"):
            raise Unreadable(fault)
    return rows


@contextmanager
def open_bytes(path: str | Path) -> Iterator[IO[bytes]]:
    """The file, unpacked if it is gzipped. An `Unreadable` inside gets the file's name."""
    try:
        with Path(path).open("rb") as file:
            is_packed = file.peek(2).startswith(b"\x1f\x8b")
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if is_packed else file
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InvalidRequest("is a damaged gzip file", field=str(path)) from None
    except Unreadable as error:
        raise InvalidRequest(str(error), field=str(path)) from None


def stream_table(file: IO[bytes], required: Required) -> Iterator[Row]:
    """Holds one row at a time, unless the file is a JSON array. It goes on after a faulty row."""
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    encoding = _encoding(head)
    opening = head.decode(encoding, "ignore").lstrip()
    if not opening:
        raise Unreadable("is empty")
    # JSON Lines may begin with a line that is broken, or a comment.
    is_json = re.match(r'\[?\s*\{|(?:.*\n){1,3}\{"[^"]', opening)
    with io.TextIOWrapper(file, encoding, "surrogateescape", newline="") as text:
        if is_json:
            is_array = re.match(r"\[\s*\{", opening) is not None
            yield from _json_rows([text.read()] if is_array else text, is_array, required)
        else:
            yield from _delimited_rows(text, required)


def _encoding(head: bytes) -> str:
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")):
        raise Unreadable("is a workbook, archive or Parquet file: save it as CSV or JSON Lines")
    # One damaged row must not make the rest of a UTF-8 file pass for cp1252.
    is_wide = head.startswith((b"\xff\xfe", b"\xfe\xff")) or 50 * head.count(0) > len(head)
    if not is_wide and (head.isascii() or not head.decode(errors="ignore").isascii()):
        return "utf-8-sig"
    decoded = from_bytes(head, cp_isolation=["utf_16", "cp1252"]).best()
    if decoded is None:
        raise Unreadable("is not a text file: save it as UTF-8")
    return decoded.encoding


def missing_columns(names: Collection[str], required: Required) -> list[str]:
    choices = ((need,) if isinstance(need, str) else need for need in required)
    return [" or ".join(any_of) for any_of in choices if not any(n in names for n in any_of)]


def _column(name: str) -> str:
    return name.strip().lower()


def _json_rows(lines: Iterable[str], is_array: bool, required: Required) -> Iterator[Row]:
    for line, content in enumerate(lines, start=1):
        if not content.strip():
            continue
        try:
            value = json.loads(content.rstrip().lstrip("\ufeff"))
        except json.JSONDecodeError as error:
            yield Row(line, {}, f"line {line + error.lineno - 1} is not JSON: {error.msg}")
            continue
        for number, record in enumerate(value if is_array else [value], start=line):
            yield named_row(number, record, required)


def named_row(number: int, record: object, required: Required) -> Row:
    if not isinstance(record, dict):
        return Row(number, {}, f"row {number} is not a JSON object")
    cells = {_column(name): cell for name, cell in record.items()}
    if missing := missing_columns(cells, required):
        return Row(number, cells, f"row {number} has no {', '.join(missing)}")
    return Row(number, cells)


def _delimited_rows(lines: Iterator[str], required: Required) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_CHARS))
    top = list(islice(lines, MAX_LINES_ABOVE_HEADER))
    header_line, separator, header = _find_header(top, required)
    below = chain(top[header_line:], lines)
    reader = csv.reader(below, delimiter=separator, strict=True, skipinitialspace=True)
    while True:
        line = header_line + reader.line_num + 1
        try:
            cells = next(reader, None)
        except csv.Error as error:
            fault = f"line {line} has a stray or unclosed quote ({error})"
            if header_line + reader.line_num > line:  # It may have swallowed other rows.
                raise Unreadable(fault) from None
            yield Row(line, {}, fault)
            continue
        if cells is None:
            return
        if row := row_under(header, line, cells):
            if any(cell.strip() for cell in cells[len(header) :]):
                advice = f"put quotes around text that holds {separator!r}"
                row = row._replace(fault=f"line {line} has more cells than the header: {advice}")
            yield row


def row_under(header: list[str], line: int, cells: Sequence[Any]) -> Row | None:
    """None for an empty row, or the header over again."""
    names = [_column(str(cell)) for cell in cells]
    if not any(names) or names == header:
        return None
    padded = [*cells, *[""] * len(header)]
    return Row(line, {name: cell for name, cell in zip(header, padded, strict=False) if name})


def _find_header(lines: list[str], required: Required) -> tuple[int, str, list[str]]:
    """-> its line number, the separator, and the column names"""
    for number, line in enumerate(lines, start=1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if header := as_header(cells, required):
                # With one column, a comma is part of its text.
                return number, separator if header[1:] else "\t", header
    raise no_header(required)


def as_header(cells: Sequence[Any], required: Required) -> list[str] | None:
    header = [_column(str(cell)) for cell in cells]
    if missing_columns(header, required):
        return None
    for name in header:
        if header.count(name) > 1 and len(missing_columns([name], required)) < len(required):
            raise Unreadable(f"has more than one column named {name}")
    return header


def no_header(required: Required) -> Unreadable:
    names = ", ".join(missing_columns([], required))
    return Unreadable(f"has no header row that names the columns {names}")
