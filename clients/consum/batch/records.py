"""Rows as requests: which column is what, each row's id, and whose shard it is."""

import dataclasses
import hashlib
import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from consum.batch import cells
from consum.batch.sources import Source, read_document
from consum.batch.tables import Columns, Row, column_name
from consum_core.wire.errors import InvalidRequest


class Field(NamedTuple):
    usual_names: tuple[str, ...]
    required: bool = False
    is_list: bool = False
    is_label: bool = False
    """A number or a truth value will do, and is given as text."""
    first_name_wins: bool = False
    """Otherwise, two columns that fit need a choice."""
    spare_names: tuple[str, ...] = ()
    """Read only where no usual name is: beside a `prediction`, an `answer` is the gold one."""
    instead_of: str | None = None
    """A row may fill this field or that one. Naming a column for either settles which."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.usual_names + self.spare_names


ID = Field(
    ("id", "doc_id", "docid", "document_id", "article_id", "_id", "uid"), first_name_wins=True
)
DOCUMENT = Field(("document", "article", "text", "content", "body", "source_text"), required=True)
GOLD = Field(("highlights", "summary", "gold", "reference", "abstract", "target"), required=True)
SUMMARY = Field(("summary", "summaries", "prediction", "candidate"), required=True, is_list=True)
OWN_POOL = {
    "candidates": Field(("candidates",), is_list=True),
    "references": Field(("pseudo_references", "references"), is_list=True),
}


@dataclass(frozen=True)
class Shard:
    """Rows are dealt out by id, so that adding or removing one moves no other."""

    index: int = 0
    count: int = 1

    def __post_init__(self) -> None:
        if not 0 <= self.index < self.count:
            raise InvalidRequest("must be I/N, with I from 0 to N - 1", field="shard")

    def __contains__(self, key: str) -> bool:
        return int(digest(key), 16) % self.count == self.index


ALL = Shard()


@dataclass(frozen=True)
class Record:
    id: str | int
    fields: dict[str, Any]
    fault: str | None = None
    line: int = 0
    """Where a good row stands in its input."""
    columns: dict[str, object] = dataclasses.field(default_factory=dict)
    """The user's own, which pass through. They decide nothing."""

    @property
    def key(self) -> str:
        """The same for 7 in JSON and in CSV."""
        return str(self.id)

    @cached_property
    def digest(self) -> str:
        return digest(self.fields)

    def load(self) -> tuple[dict[str, Any], list[str]]:
        """-> the fields, and warnings about what a conversion left out"""
        if self.fault:
            raise InvalidRequest(self.fault)
        if not isinstance(path := self.fields.get("document"), Path):
            return dict(self.fields), []
        extracted = read_document(path)
        return self.fields | {"document": extracted.text}, extracted.warnings


def digest(value: object) -> str:
    """Stored files hold these, so it must never change."""
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"), default=_file_digest)
    return hashlib.sha256(canonical.encode()).hexdigest()[:16]


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def scratch_database() -> sqlite3.Connection:
    """On disk once it outgrows 2 MB, so that memory does not follow the number of rows."""
    # One thread uses it, but any may collect a reader that was left unfinished.
    return sqlite3.connect("", check_same_thread=False)


def read_records(
    source: Source,
    fields: Mapping[str, Field],
    *,
    documents_repeat: bool = False,
    keep: Collection[str] | None = (),
) -> Iterator[Record]:
    """A bad row comes with its `fault`. An input with no good row is refused at its end.

    `documents_repeat`: rows with one document may share an id, and become `d1`, `d1#2`, ...
    `keep`: the columns to pass through; None is all that are not read.
    """
    fields = _as_named(source, {"id": ID, **fields})
    required = [field.names for field in fields.values() if field.required]
    read = {name for field in fields.values() for name in field.names}
    kept = None if keep is None else [column_name(name) for name in keep if name]
    absent = set(kept or ())
    rows = source.rows(Columns(required, read))
    first_fault, any_good = None, False
    with closing(scratch_database()) as seen:
        seen.execute("CREATE TABLE ids (id BLOB PRIMARY KEY, line) WITHOUT ROWID")
        seen.execute("CREATE TABLE documents (id BLOB PRIMARY KEY, digest, rows) WITHOUT ROWID")
        for position, row in enumerate(islice(rows, source.limit), start=1):
            record = _record(row, position, fields)
            if documents_repeat:
                record = _numbered(seen, record)
            if not record.fault and (earlier := _earlier_line(seen, record.key, row.line)):
                record = Record(record.id, {}, f"row {row.line} repeats the id of row {earlier}")
            if columns := _own_columns(row, fields, kept):
                record = replace(record, columns=columns)
            absent -= row.cells.keys()
            first_fault, any_good = first_fault or record.fault, any_good or not record.fault
            yield record
    if not any_good:
        detail = f"has no usable row: {first_fault}" if first_fault else "has no rows"
        raise InvalidRequest(detail, field=str(source.location))
    if absent:
        raise InvalidRequest(f"has no column {min(absent)} to keep", field=str(source.location))


def _own_columns(
    row: Row, fields: Mapping[str, Field], kept: list[str] | None
) -> dict[str, object]:
    if kept is None:
        read = {name for field in fields.values() for name in _fitting_columns(row, field)[:1]}
        kept = [name for name in row.cells if name not in read]
    return {name: cells.as_json(row.cells[name]) for name in kept if name in row.cells}


def _as_named(source: Source, fields: dict[str, Field]) -> dict[str, Field]:
    """The fields, with the names that the caller gave in place of the usual ones."""
    for name in source.columns.keys() - fields.keys():
        raise InvalidRequest("is not read by this job", field=f"the {name} column")
    given = {name: column_name(column) for name, column in source.columns.items()}

    def named(name: str, field: Field) -> Field:
        if name in given:
            return field._replace(usual_names=(given[name],), spare_names=(), required=True)
        if field.instead_of in given or any(fields[other].instead_of == name for other in given):
            return Field(())
        # A column that was given for one field is no candidate for another.
        usual, spare = (
            tuple(column for column in names if column not in given.values())
            for names in (field.usual_names, field.spare_names)
        )
        return field._replace(usual_names=usual, spare_names=spare)

    return {name: named(name, field) for name, field in fields.items()}


def _numbered(seen: sqlite3.Connection, record: Record) -> Record:
    """A bad row takes its number too, so that mending it renames no other."""
    source = record.fields.get("document", record.fields.get("contexts"))
    document = None if record.fault else digest(source)
    found = seen.execute("SELECT digest, rows FROM documents WHERE id = ?", (record.key,))
    earlier, rows = found.fetchone() or (None, 0)
    if document and earlier and document != earlier:
        return record
    values = (record.key, earlier or document, rows + 1)
    seen.execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", values)
    return replace(record, id=f"{record.id}#{rows + 1}") if rows else record


def _earlier_line(seen: sqlite3.Connection, key: str, line: int) -> int | None:
    if seen.execute("INSERT OR IGNORE INTO ids VALUES (?, ?)", (key, line)).rowcount:
        return None
    return int(seen.execute("SELECT line FROM ids WHERE id = ?", (key,)).fetchone()[0])


def _record(row: Row, position: int, fields: Mapping[str, Field]) -> Record:
    row_id: str | int = f"line {row.line}"
    try:
        if row.cells:
            row_id = _row_id(row, position, fields["id"])
        if row.fault:
            return Record(row_id, {}, row.fault)
        values = {
            name: _value(row.cells[column], column, field)
            for name, field in fields.items()
            if name != "id" and (column := _find_column(row, name, field))
        }
    except (ValueError, OSError) as error:
        return Record(row_id, {}, f"row {row.line} {error}")
    # Contexts may be empty, since a retriever may find nothing.
    needed = [name for name in values if fields[name].required and not fields[name].instead_of]
    if empty := [name for name in needed if not values[name]]:
        return Record(row_id, {}, f"row {row.line} has an empty {empty[0]} column")
    filled = {name: value for name, value in values.items() if value}
    for name, value in values.items():
        if (other := fields[name].instead_of) and other not in filled:
            filled[name] = value
        elif other and value:
            choice = f"give --{name}-column or --{other}-column"
            return Record(row_id, {}, f"row {row.line} has both {name} and a {other}: {choice}")
    return Record(row_id, filled, line=row.line)


def _fitting_columns(row: Row, field: Field) -> list[str]:
    found = [column for column in field.usual_names if column in row.cells]
    # A plain `references` column may well hold gold summaries, or a bibliography.
    if field == OWN_POOL["references"] and "candidates" not in row.cells:
        found = [column for column in found if column != "references"]
    # Beside a document, a `context` is a note of the user's own.
    if field.instead_of == "document" and row.cells.keys() & DOCUMENT.names:
        return found
    return found or [column for column in field.spare_names if column in row.cells]


def _find_column(row: Row, name: str, field: Field) -> str | None:
    found = _fitting_columns(row, field)
    if field.first_name_wins and name in found:
        return name
    if len(found) > 1:
        raise ValueError(f"has the columns {' and '.join(found)}: give --{name}-column")
    return found[0] if found else None


def _row_id(row: Row, position: int, field: Field) -> str | int:
    if not (column := _find_column(row, "id", field)):
        return position
    value = row.cells[column]
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    if cells.is_blank(value):
        raise ValueError(f"has nothing under {column}")
    return cells.text(str(value), column).strip()


def _value(cell: object, column: str, field: Field) -> object:
    if isinstance(cell, Path):
        cell.open("rb").close()  # One that can't be read is a bad row, not the end of the run.
        return cell
    if field.is_label and not cells.is_blank(cell):
        return cells.text(str(cell), column)
    return cells.texts(cell, column) if field.is_list else cells.prose(cell, column)
