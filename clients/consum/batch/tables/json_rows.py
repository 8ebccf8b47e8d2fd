"""Rows of JSON Lines, one at a time, or of a JSON document, which is held in memory."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from consum.batch.tables.rows import Columns, Row, Unreadable, column_name, named_row, named_rows

# JSON may stand below a line that is broken, a comment or a code fence.
_JSON = re.compile(r'\[?\s*\{|(?:.*\n){1,3}(?:\{|[\[{] *\r?\n[\s{]*)"[^"]|\[\s*\]\s*$')
# An array, or an object whose first line leaves it open.
_DOCUMENT = re.compile(r"\[\s*[{\]]|\{(?:.*[{\[])?[ \r]*\n|\{.*,[ \r]*\n[ \t]")
_BETWEEN_VALUES = re.compile(r"[\s,]*")


def is_json(opening: str) -> bool:
    return _JSON.match(opening) is not None


def json_rows(text: IO[str], opening: str, columns: Columns) -> Iterator[Row]:
    if _DOCUMENT.match(opening):
        tables = (_records(value, columns) for value in _values(text.read()))
        yield from named_rows((record for table in tables for record in table), columns)
        return
    for line, content in enumerate(text, start=1):
        if not content.strip():
            continue
        try:
            value = json.loads(content.rstrip().lstrip("\ufeff"))
        except (ValueError, RecursionError) as error:
            yield Row(line, {}, f"line {line} is not JSON: {_reason(error)}")
            continue
        # A whole table may be written on one line.
        is_only_line = "\n" not in opening.rstrip()
        records = _records(value, columns) if is_only_line else [value]
        for number, record in enumerate(records, start=line):
            yield named_row(number, record, columns)


def _values(text: str) -> Iterator[object]:
    """jq writes indented objects one after another."""
    position, decoder = 0, json.JSONDecoder()
    while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            place = f"line {error.lineno} " if isinstance(error, json.JSONDecodeError) else ""
            raise Unreadable(f"{place}is not JSON: {_reason(error)}") from None
        yield value


def _reason(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return error.msg
    return (
        "it is nested too deeply" if isinstance(error, RecursionError) else "a number is too long"
    )


def _records(value: Any, columns: Columns) -> Iterable[object]:
    """The rows of a list, of an object around one, or of a table as pandas writes it."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if _has_columns(value, columns):
        return _by_column(value) or [value]
    if isinstance(names := value.get("columns"), list) and _is_list_of(list, value.get("data")):
        return [dict(zip(names, cells, strict=False)) for cells in value["data"]]
    if _is_list_of(dict, [*value.values()]) and _has_columns(next(iter(value.values())), columns):
        return [
            {"id": key} | record if "id" not in map(column_name, record) else record
            for key, record in value.items()
        ]
    found = dict(_lists_inside(value, columns))
    if len(found) > 1:
        raise Unreadable(f"has rows under {' and '.join(found)}: save the ones to read alone")
    return next(iter(found.values()), [value])


def _by_column(table: dict[str, Any]) -> list[dict[str, Any]] | None:
    if _is_list_of(list, [*table.values()]) and len({*map(len, table.values())}) == 1:
        table = {name: dict(enumerate(cells)) for name, cells in table.items()}
    if not _is_list_of(dict, [*table.values()]):
        return None
    keys = dict.fromkeys(key for cells in table.values() for key in cells)
    return [{name: cells.get(key) for name, cells in table.items()} for key in keys]


def _lists_inside(value: dict[str, Any], columns: Columns) -> Iterator[tuple[str, list[object]]]:
    for key, inner in value.items():
        if isinstance(inner, dict):
            yield from ((f"{key}.{path}", rows) for path, rows in _lists_inside(inner, columns))
        elif isinstance(inner, list) and any(_has_columns(item, columns) for item in inner):
            yield key, inner


def _has_columns(record: object, columns: Columns) -> bool:
    if not isinstance(record, dict):
        return False
    # Under a name such as `content`, a list of objects is the table and not a document.
    names = [column_name(name) for name, cell in record.items() if not _is_list_of(dict, cell)]
    return not columns.missing_from(names)


def _is_list_of(kind: type, value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, kind) for v in value)
