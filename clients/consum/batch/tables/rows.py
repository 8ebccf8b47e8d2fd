"""A row's cells by column name, whatever format they came from."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple


class Row(NamedTuple):
    line: int
    """Where the row starts in the file; in a JSON array, its position."""
    cells: dict[str, Any]
    """By `column_name`."""
    fault: str | None = None
    """What is wrong with this row alone."""


class Unreadable(Exception):
    """What is wrong with the whole file."""


class Columns(NamedTuple):
    """The names that a job looks for."""

    required: Sequence[tuple[str, ...]]
    """Of the names in a tuple, any one will do."""
    read: Collection[str]
    """Every name that it reads, required or not."""

    def missing_from(self, names: Collection[str]) -> list[str]:
        absent = (any_of for any_of in self.required if not any(n in names for n in any_of))
        return [" or ".join(any_of) for any_of in absent]

    def repeated_in(self, names: Sequence[str]) -> str | None:
        return next((name for name in sorted(self.read) if names.count(name) > 1), None)


def column_name(cell: object) -> str:
    """`Doc ID`, `doc-id` and `doc_id` are one name."""
    return re.sub(r"[\s_-]+", "_", str(cell).replace("\ufeff", "").strip().lower())


def named_rows(records: Iterable[object], columns: Columns) -> Iterator[Row]:
    for number, record in enumerate(records, start=1):
        yield named_row(number, record, columns)


def named_row(number: int, record: object, columns: Columns) -> Row:
    if not isinstance(record, dict):
        return Row(number, {}, f"row {number} is not a JSON object")
    names = [column_name(name) for name in record]
    cells = dict(zip(names, record.values(), strict=True))
    if missing := columns.missing_from(cells):
        return Row(number, cells, f"row {number} has no {', '.join(missing)}")
    if repeated := columns.repeated_in(names):
        return Row(number, cells, f"row {number} has more than one key named {repeated}")
    return Row(number, cells)


def row_under(header: list[str], line: int, cells: Sequence[Any]) -> Row | None:
    """None for an empty row, or the header over again."""
    if not any(str(cell).strip() for cell in cells):
        return None
    padded = [*cells, *[""] * len(header)]
    if all(column_name(cell) == name for name, cell in zip(header, padded, strict=False)):
        return None
    return Row(line, {name: cell for name, cell in zip(header, padded, strict=False) if name})
