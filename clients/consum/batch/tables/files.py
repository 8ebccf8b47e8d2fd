"""Opens a table, and tells its format by content. A format's library is imported when it is met."""

import gzip
import io
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from charset_normalizer import from_bytes

from consum.batch.tables.delimited import delimited_rows
from consum.batch.tables.json_rows import is_json, json_rows
from consum.batch.tables.rows import Columns, Row, Unreadable, named_rows
from consum_core.errors import InvalidRequest

_HEAD_BYTES = 2**20
_PARQUET_BATCH_ROWS = 64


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


def file_rows(file: IO[bytes], columns: Columns, sheet: str | None) -> Iterator[Row]:
    """Every row that is not empty. It goes on after a faulty one."""
    magic = file.read(4)
    file.seek(0)
    if magic == b"\xd0\xcf\x11\xe0":
        raise Unreadable("is an .xls workbook, or has a password: save it as .xlsx, without one")
    if magic == b"PK\x03\x04":
        with _as_plain_file(file, "a whole .xlsx workbook") as plain:
            from consum.batch.tables.workbook import workbook_rows

            yield from workbook_rows(plain, columns, sheet)
    elif sheet:
        raise Unreadable("has no splits or sheets, so leave that option out")
    elif magic == b"PAR1":
        with _as_plain_file(file, "a whole Parquet file") as plain:
            yield from named_rows(_parquet_records(plain), columns)
    else:
        yield from _text_rows(file, columns)


def _text_rows(file: IO[bytes], columns: Columns) -> Iterator[Row]:
    with io.TextIOWrapper(file, _encoding(file), "surrogateescape", newline="") as text:
        opening = text.read(_HEAD_BYTES).lstrip()
        text.seek(0)
        if not opening:
            raise Unreadable("is empty")
        if is_json(opening):
            yield from json_rows(text, opening, columns)
        else:
            yield from delimited_rows(text, columns)


def _encoding(file: IO[bytes]) -> str:
    sample = file.read(_HEAD_BYTES)
    is_wide = sample.startswith((b"\xff\xfe", b"\xfe\xff")) or 50 * sample.count(0) > len(sample)
    if not is_wide:
        sample += file.readline()
        while sample and sample.isascii():  # The first pound sign may stand far down.
            sample = file.read(_HEAD_BYTES) + file.readline()
    file.seek(0)
    if not is_wide and _is_utf8(sample):
        return "utf-8-sig"
    decoded = from_bytes(sample, cp_isolation=["utf_16", "cp1252"]).best()
    if decoded is None:
        raise Unreadable("is not a text file: save it as UTF-8")
    return decoded.encoding


def _is_utf8(sample: bytes) -> bool:
    """By majority: a row of UTF-8 may be damaged, and `É”` in cp1252 happens to be valid UTF-8."""
    text = sample.decode(errors="surrogateescape")
    broken = len(re.findall("[\udc80-\udcff]", text))
    valid = len(text) - len(text.encode("ascii", "ignore")) - broken
    return valid >= broken or text.startswith("\ufeff")


@contextmanager
def _as_plain_file(file: IO[bytes], kind: str) -> Iterator[IO[bytes]]:
    """For formats that are read from the end: in gzip, each step back starts over."""
    with tempfile.TemporaryFile() as unpacked:
        if is_packed := not hasattr(file, "raw"):
            shutil.copyfileobj(file, unpacked)
        try:
            yield unpacked if is_packed else file
        except Unreadable:
            raise
        except ImportError as error:
            raise Unreadable(f"needs a library: pip install {error.name}") from None
        except Exception as error:  # The parsers' errors have no common base.
            raise Unreadable(f"is not {kind} ({type(error).__name__})") from None


def _parquet_records(file: IO[bytes]) -> Iterator[dict[str, Any]]:
    from pyarrow.parquet import ParquetFile

    # Without a buffer it reads a row group whole, and that is often the whole file.
    parquet = ParquetFile(file, buffer_size=2**20, pre_buffer=False)
    for batch in parquet.iter_batches(_PARQUET_BATCH_ROWS, use_threads=False):
        yield from batch.to_pylist()
