"""Rows of CSV and TSV. A quote or a separator in the wrong place is named, never read past."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from consum.batch.tables.header import (
    MAX_LINES_ABOVE_HEADER,
    Header,
    as_header,
    best_header,
    no_header,
)
from consum.batch.tables.rows import Columns, Row, Unreadable, row_under

_SEPARATORS = ",;\t|"
_MAX_CELL_CHARS = 2**25


class _Lines:
    """Feeds the parser, and keeps the lines of the row under way so that they can be reread."""

    def __init__(self, lines: Iterator[str], ahead: list[str]) -> None:
        self._lines, self._ahead = lines, deque(ahead)
        self.taken: list[str] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        self.taken.append(self._ahead.popleft() if self._ahead else next(self._lines))
        return self.taken[-1]

    def keep_only_the_first(self) -> None:
        self._ahead.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]


def delimited_rows(text: Iterator[str], columns: Columns) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_CHARS))
    top = list(islice(text, 2 * MAX_LINES_ABOVE_HEADER))
    header = best_header(_possible_headers(top, columns), columns)
    if header is None:
        raise no_header(columns)
    is_padded = f"{header.separator} " in top[header.last_line - 1]
    lines, line = _Lines(text, top[header.last_line :]), header.last_line + 1
    reader = csv.reader(lines, delimiter=header.separator, strict=True, skipinitialspace=True)
    while True:
        line += len(lines.taken)
        lines.taken.clear()
        try:
            cells = next(reader, None)
        except csv.Error as error:
            if not _is_unquoted_tsv(lines.taken, header):
                fault = f"line {line} has a stray or unclosed quote ({error})"
                if lines.taken[1:]:  # It may have swallowed other rows.
                    raise Unreadable(fault) from None
                yield Row(line, {}, fault)
                continue
            lines.keep_only_the_first()
            cells = lines.taken[0].rstrip("\r\n").split("\t")
        if cells is None:
            return
        if _swallows_rows(lines.taken, header):
            raise Unreadable(
                f"line {line} opens a quote that runs over what look like other rows, to line "
                f"{line + len(lines.taken) - 1}: close it, or save the file as xlsx or JSON Lines"
            )
        if row := row_under(header.names, line, cells):
            advice = f"put quotes around text that holds {header.separator!r}"
            if any(cell.strip() for cell in cells[len(header.names) :]):
                row = row._replace(fault=f"line {line} has more cells than the header: {advice}")
            elif not is_padded and (cut := _cut_column(lines.taken[0], cells, header, columns)):
                fault = f"line {line} has text under {cut} that runs on into the next cell"
                row = row._replace(fault=f"{fault}: {advice}")
            yield row


def _possible_headers(top: list[str], columns: Columns) -> Iterator[Header]:
    for start in range(min(len(top), MAX_LINES_ABOVE_HEADER)):
        splits = []
        for separator in _SEPARATORS:
            reader = csv.reader(top[start:], delimiter=separator, skipinitialspace=True)
            with suppress(csv.Error):
                cells, last_line = next(reader), start + reader.line_num
                rest = csv.reader(top[last_line:], delimiter=separator)
                below = next((row for row in rest if any(row)), [])
                splits.append((as_header(cells, below, columns), last_line, separator, cells))
        if any(names is None and len(cells) == 1 for names, *_, cells in splits):
            # A line with no separator is a title if it is one by any of them.
            splits = [split for split in splits if len(split[3]) > 1]
        for names, last_line, separator, _ in splits:
            if names:
                # With one column, a comma is part of its text.
                yield Header(last_line, names, separator if names[1:] else "\t")


def _is_unquoted_tsv(lines: list[str], header: Header) -> bool:
    """Most programs write TSV without quoting, so a quote that breaks the rules is only text."""
    tabs = len(header.names) - 1
    is_whole = all(line.count("\t") == tabs for line in lines if line.strip())
    return header.separator == "\t" and is_whole and (tabs > 0 or len(lines) == 1)


def _swallows_rows(lines: list[str], header: Header) -> bool:
    """Whether each line inside a quoted cell has the cells of a row, with an id like this one's."""
    filled = [line.rstrip("\r\n") for line in lines if line.strip()]
    if len(filled) < 2 or len(header.names) < 2:
        return False
    rows = [line.split(header.separator) for line in filled]
    if any(len(cells) < len(header.names) for cells in rows):
        return False
    for end in (0, -1):
        shapes = {re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", cells[end])) for cells in rows}
        is_id = len(shapes) == 1 and re.fullmatch(r'[^\s"]+', next(iter(shapes)))
        # In prose, a space follows the comma.
        if is_id and not any(cells[end or 1].startswith(" ") for cells in rows):
            return True
    return False


def _cut_column(line: str, cells: list[str], header: Header, columns: Columns) -> str | None:
    """The column whose unquoted text stops in mid-sentence, or mid-number, at a separator."""
    if header.separator not in ",;":
        return None
    for name, cell, following in zip(header.names, cells, cells[1:], strict=False):
        if name in columns.read and " " in cell and cell[-1] not in ".!?…" and following:
            in_sentence = f"{cell}{header.separator} {following[0]}" in line
            in_number = cell[-1].isdigit() and re.match(r"\d{3}(?: \w|\.$)", following)
            if in_sentence or (in_number and f"{cell},{following[0]}" in line):
                return name
    return None
