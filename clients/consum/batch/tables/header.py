"""Which of a table's first rows is its header. Titles and notes may stand above it."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from consum.batch.tables.rows import Columns, Unreadable, column_name

MAX_LINES_ABOVE_HEADER = 20
_MAX_NAME_CHARS = 40


class Header(NamedTuple):
    last_line: int
    names: list[str]
    separator: str = ""


def as_header(cells: Sequence[Any], below: Sequence[Any], columns: Columns) -> list[str] | None:
    """The names in `cells`, if they can head a table whose first row is `below`."""
    names = [column_name(cell) for cell in cells]
    if columns.missing_from(names):
        return None
    # "Article" alone, above a row of several names, is that table's title.
    is_title = _filled(names) == 1 < _filled(below) and all(map(_is_name, below))
    return None if is_title else names


def best_header(candidates: Iterable[Header], columns: Columns) -> Header | None:
    """The first, unless a later one names more of the columns, as it does below a title."""

    def rank(header: Header) -> tuple[int, int]:
        return len({*header.names} & {*columns.read}), _filled(header.names)

    best = None
    for header in candidates:
        if best is None or (rank(header) > rank(best) and all(map(_is_name, header.names))):
            best = header
    if best and (repeated := columns.repeated_in(best.names)):
        raise Unreadable(f"has more than one column named {repeated}")
    return best


def no_header(columns: Columns) -> Unreadable:
    names = ", ".join(columns.missing_from([]))
    return Unreadable(f"has no header row that names the columns {names}")


def _filled(cells: Sequence[Any]) -> int:
    return sum(bool(str(cell).strip()) for cell in cells)


def _is_name(cell: object) -> bool:
    """Or empty. A row of data has a number or a sentence somewhere."""
    text = str(cell)
    is_data = text.isdigit() or text.startswith(" ") or text.endswith((".", "!"))
    return len(text) <= _MAX_NAME_CHARS and not is_data
