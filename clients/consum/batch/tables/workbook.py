"""Rows of the one sheet of an xlsx workbook that has the columns."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import IO, Any

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from consum.batch.cells import Percentage
from consum.batch.tables.header import (
    MAX_LINES_ABOVE_HEADER,
    Header,
    as_header,
    best_header,
    no_header,
)
from consum.batch.tables.rows import Columns, Row, Unreadable, row_under

_FULL_CELL_CHARS = 32_767
"""Excel, and the libraries that write for it, cut a longer text here."""


def workbook_rows(file: IO[bytes], columns: Columns, title: str | None) -> Iterator[Row]:
    with closing(load_workbook(file, read_only=True, data_only=True)) as workbook:
        if title and title not in workbook.sheetnames:
            raise Unreadable(f"has no sheet {title}, only {', '.join(workbook.sheetnames)}")
        found = {}
        for sheet in [workbook[title]] if title else workbook.worksheets:
            lines = _lines(sheet)
            top = list(islice(lines, MAX_LINES_ABOVE_HEADER))
            if header := best_header(_possible_headers(top, columns), columns):
                found[sheet.title] = header, chain(top[header.last_line :], lines)
        if not found:
            raise no_header(columns)
        if len(found) > 1:
            raise Unreadable(f"has the columns in the sheets {', '.join(found)}: give --sheet")
        [(header, below)] = found.values()
        for line, cells in enumerate(below, start=header.last_line + 1):
            if row := row_under(header.names, line, cells):
                yield row._replace(fault=_cut_cell(row, columns))


def _lines(sheet: Any) -> Iterator[list[Any]]:
    sheet.reset_dimensions()  # Some programs state too few rows.
    for cells in sheet.rows:
        yield [_value(cell) for cell in cells]


def _value(cell: Any) -> object:
    value = "" if cell.value is None else cell.value
    # A quoted or escaped sign does not scale the number.
    if type(value) in (int, float) and re.search(r"[0# ]%", cell.number_format):
        return Percentage(value)
    return unescape(value) if isinstance(value, str) else value


def _possible_headers(top: list[list[Any]], columns: Columns) -> Iterator[Header]:
    for line, cells in enumerate(top, start=1):
        if names := as_header(cells, next(filter(any, top[line:]), []), columns):
            yield Header(line, names)


def _cut_cell(row: Row, columns: Columns) -> str | None:
    for name, cell in row.cells.items():
        if name in columns.read and len(str(cell)) == _FULL_CELL_CHARS:
            cause = f"was cut at a cell's limit of {_FULL_CELL_CHARS:,} characters"
            return f"row {row.line} has text under {name} that {cause}: use CSV or JSON Lines"
    return None
