"""Rows from any kind of input, one at a time."""

import mimetypes
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from consum._settings_errors import readable_settings_errors
from consum.batch import tables
from consum.batch.tables import Columns, Row
from consum_core.files import Extracted, extract
from consum_core.wire.errors import InvalidRequest

_TABLE_NAME = re.compile(r"\.(jsonl?|ndjson|csv|tsv|xlsx?|parquet|arrow|gz)$", re.I)
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_NOT_A_DOCUMENT = re.compile(r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini")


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

    def rows(self, columns: Columns) -> Iterator[Row]:
        path = Path(self.location)
        if self.is_data_set:
            yield from tables.named_rows(self._loaded, columns)
        elif path.is_dir():
            yield from _folder_rows(path, columns)
        elif not path.is_file():
            raise InvalidRequest("is not a file, a folder or a data set's name", field=str(path))
        else:
            with tables.open_bytes(path) as file:
                yield from tables.file_rows(file, columns, self.split)


def read_document(path: Path) -> Extracted:
    """A file of a folder. Its row holds only the path, since converting it can take seconds."""
    with tables.open_bytes(path) as file:
        content = file.read()
    with readable_settings_errors():
        return extract(content, path.name, mimetypes.guess_type(path.name)[0])


def document_names(folder: Path) -> list[str]:
    """Its files at any depth, less hidden ones and those that an operating system leaves."""
    names = sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())
    return [name for name in names if not any(map(_NOT_A_DOCUMENT.fullmatch, Path(name).parts))]


def _folder_rows(folder: Path, columns: Columns) -> Iterator[Row]:
    for number, name in enumerate(document_names(folder), start=1):
        row = tables.named_row(number, {"id": name, "document": folder / name}, columns)
        if _TABLE_NAME.search(name.removesuffix(".gz")):
            row = row._replace(fault=f"{name} is a table, not a document: run it on its own")
        yield row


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
