"""Rows from any kind of input, one at a time. A format's library is imported when it is met."""

import mimetypes
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, Any

from consum import _tables as tables
from consum._settings_errors import readable_settings_errors
from consum._tables import Required, Row, Unreadable
from consum_core.files import Extracted, extract
from consum_core.wire.errors import InvalidRequest

_TABLE_NAME = re.compile(r"\.(jsonl?|ndjson|csv|tsv|xlsx?|parquet|arrow|gz)$", re.I)
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_NOT_A_DOCUMENT = re.compile(r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini")
_PARQUET_BATCH_ROWS = 64


@dataclass(frozen=True)
class Source:
    """A table, a folder of documents, or a data set on the hub or in a folder."""

    location: str | Path
    columns: Mapping[str, str] = field(default_factory=dict)
    """Column names that are not the usual ones, such as `{"document": "story"}`."""
    split: str | None = None
    """A data set's split, or a workbook's sheet."""
    config: str | None = None
    """A data set's configuration."""
    limit: int | None = None
    """Read only this many rows, from the top."""

    @cached_property
    def _loaded(self) -> Iterable[object]:
        return _data_set(self)

    @cached_property
    def is_data_set(self) -> bool:
        path, name = Path(self.location), str(self.location)
        if path.is_dir():
            return any(any(path.rglob(pattern)) for pattern in ("*.parquet", "*.arrow"))
        is_hub_name = _HUB_NAME.fullmatch(name) and not _TABLE_NAME.search(name)
        return bool(is_hub_name) and not path.exists()

    def rows(self, required: Required) -> Iterator[Row]:
        path = Path(self.location)
        if self.is_data_set:
            yield from _named_rows(self._loaded, required)
        elif path.is_dir():
            yield from _folder_rows(path, required)
        elif not path.is_file():
            raise InvalidRequest("is not a file, a folder or a data set's name", field=str(path))
        else:
            with tables.open_bytes(path) as file:
                yield from _file_rows(file, required, self.split)


def read_document(path: Path) -> Extracted:
    """A file of a folder. Its row holds only the path, since converting it can take seconds."""
    with tables.open_bytes(path) as file:
        content = file.read()
    with readable_settings_errors():
        return extract(content, path.name, mimetypes.guess_type(path.name)[0])


def _folder_rows(folder: Path, required: Required) -> Iterator[Row]:
    names = sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())
    wanted = (name for name in names if not any(map(_NOT_A_DOCUMENT.fullmatch, Path(name).parts)))
    for number, name in enumerate(wanted, start=1):
        row = tables.named_row(number, {"id": name, "document": folder / name}, required)
        if _TABLE_NAME.search(name.removesuffix(".gz")):
            row = row._replace(fault=f"{name} is a table, not a document: run it on its own")
        yield row


def _file_rows(file: IO[bytes], required: Required, sheet: str | None) -> Iterator[Row]:
    magic = file.read(4)
    file.seek(0)
    if magic == b"PK\x03\x04":
        with _as_plain_file(file, "a whole .xlsx workbook") as plain:
            yield from _workbook_rows(plain, required, sheet)
    elif sheet:
        raise Unreadable("has no splits or sheets, so leave that option out")
    elif magic == b"PAR1":
        with _as_plain_file(file, "a whole Parquet file") as plain:
            yield from _named_rows(_parquet_records(plain), required)
    else:
        yield from tables.stream_table(file, required)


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


def _named_rows(records: Iterable[object], required: Required) -> Iterator[Row]:
    for number, record in enumerate(records, start=1):
        yield tables.named_row(number, record, required)


def _parquet_records(file: IO[bytes]) -> Iterator[dict[str, Any]]:
    from pyarrow.parquet import ParquetFile

    # Without a buffer it reads a row group whole, and that is often the whole file.
    parquet = ParquetFile(file, buffer_size=2**20, pre_buffer=False)
    for batch in parquet.iter_batches(_PARQUET_BATCH_ROWS, use_threads=False):
        yield from batch.to_pylist()


def _workbook_rows(file: IO[bytes], required: Required, title: str | None) -> Iterator[Row]:
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    def lines(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
        sheet.reset_dimensions()  # Some programs state too few rows.
        for number, cells in enumerate(sheet.values, start=1):
            filled = ("" if cell is None else cell for cell in cells)
            yield number, [unescape(cell) if isinstance(cell, str) else cell for cell in filled]

    with closing(load_workbook(file, read_only=True, data_only=True)) as workbook:
        if title and title not in workbook.sheetnames:
            raise Unreadable(f"has no sheet {title}, only {', '.join(workbook.sheetnames)}")
        found = {}
        for sheet in [workbook[title]] if title else workbook.worksheets:
            below = lines(sheet)
            top = islice(below, tables.MAX_LINES_ABOVE_HEADER)
            headers = (tables.as_header(cells, required) for _, cells in top)
            if header := next(filter(None, headers), None):
                found[sheet.title] = header, below
        if not found:
            raise tables.no_header(required)
        if len(found) > 1:
            raise Unreadable(f"has the columns in the sheets {', '.join(found)}: give --sheet")
        [(header, below)] = found.values()
        yield from filter(None, (tables.row_under(header, *line) for line in below))


def _data_set(source: Source) -> Iterable[object]:
    name = str(source.location)
    try:
        import datasets
    except ImportError:
        detail = f'a data set needs: {sys.executable} -m pip install ".[datasets]", in the clone'
        raise InvalidRequest(detail, field=name) from None
    config = source.config or ("3.0.0" if name == "abisee/cnn_dailymail" else None)
    was_saved = any(Path(name, mark).exists() for mark in ("dataset_dict.json", "state.json"))
    try:
        splits = datasets.load_from_disk(name) if was_saved else datasets.load_dataset(name, config)
    except Exception as error:  # Those of the hub, the network and each format.
        reason = " ".join(str(error).split("Example of usage")[0].split())
        kind = "can't be loaded" if Path(name).exists() else "is no file, and can't be loaded"
        raise InvalidRequest(f"{kind} as a data set: {reason}", field=name) from None
    if not isinstance(splits, dict):
        splits = {source.split: splits}
    split = source.split or (next(iter(splits)) if len(splits) == 1 else None)
    if split not in splits:
        raise InvalidRequest(f"give --split, as one of {', '.join(splits)}", field=name)
    rows: Iterable[object] = splits[split]
    return rows
