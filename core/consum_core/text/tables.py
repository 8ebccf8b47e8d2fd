"""The rows of a text's Markdown, HTML and delimited tables. A cell gets its column's name."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from markdown_it import MarkdownIt

from consum_core.text.parts import Part
from consum_core.text.sentences import Sentence, trimmed
from consum_core.text.words import plain

_MARKDOWN = MarkdownIt("zero").enable("table")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|$)")
_HTML_TAG = re.compile(r"<(/?)(table|tr|td|th)\b[^<>]{0,500}>", re.I)
_AMOUNT = re.compile(r"\W*(?!(?:19|20)\d\d$)\d[\d.,]*\W*")
_MIN_DELIMITED_LINES = 3
_MAX_HEADER_CHARS = 60
"""Of one cell. Its name is repeated in every row."""


class _Row(NamedTuple):
    place: Sentence
    cells: list[str]


def table_parts(text: str) -> list[Part]:
    """In the text's order. No two overlap."""
    lines = [trimmed(text, *line.span()) for line in _LINE.finditer(text)]
    found = [*_markdown(text, lines), *_html(text), *_delimited(lines)]
    parts: list[Part] = []
    for part in sorted(found, key=lambda part: part.place.start):
        if not parts or part.place.start >= parts[-1].place.end:
            parts.append(part)
    return parts


def _table(rows: Sequence[_Row], has_header: bool) -> Iterator[Part]:
    names = [plain(cell) for cell in rows[0].cells] if has_header else []
    # A first row with an amount or a whole statement in it says something itself.
    if len(rows) == 1 or any(_AMOUNT.fullmatch(n) or len(n) > _MAX_HEADER_CHARS for n in names):
        names = []
    for index, (place, cells) in enumerate(rows):
        if names and not index:
            yield Part(place, " | ".join(names), "header", place.start)
            continue
        named = zip_longest(names[: len(cells)], map(plain, cells), fillvalue="")
        said = [f"{name}: {cell}" if name else cell for name, cell in named if cell]
        joint = ": " if len(said) == 2 and not names else "; "
        yield Part(place, joint.join(said), "row", place.start)


def _markdown(text: str, lines: list[Sentence]) -> Iterator[Part]:
    rows: list[_Row] = []
    in_cell = False
    for token in _MARKDOWN.parse(text) if "|" in text else ():
        if token.type == "tr_open" and token.map:
            rows.append(_Row(lines[token.map[0]], []))
        elif token.type == "inline" and in_cell:
            rows[-1].cells.append(token.content)
        elif token.type == "table_close":
            # The parser drops cells past the header's, and takes a line of prose for a row.
            whole = [
                row._replace(cells=max(row.cells, _cells(row.place.text), key=len))
                for row in rows
                if "|" in row.place.text
            ]
            yield from _table(whole, has_header=True)
            rows = []
        in_cell = token.type in ("th_open", "td_open")


def _cells(line: str) -> list[str]:
    return re.split(r"(?<!\\)\|", line.strip("|"))


def _html(text: str) -> Iterator[Part]:
    """A row must be closed, and a cell need not be."""
    rows: list[_Row] = []
    cells: list[str] = []
    row_start = cell_start = None
    has_header = True
    for tag in _HTML_TAG.finditer(text):
        closes, name = tag[1], tag[2].lower()
        if cell_start is not None:
            cells.append(text[cell_start : tag.start()])
        cell_start = tag.end() if name in ("td", "th") and not closes else None
        has_header &= bool(rows) or name != "td"
        if name == "tr":
            if closes and row_start is not None:
                rows.append(_Row(trimmed(text, row_start, tag.end()), cells))
            row_start, cells = None if closes else tag.start(), []
        elif name == "table":
            yield from _table(rows, has_header) if rows else ()
            rows, row_start, has_header = [], None, True
    yield from _table(rows, has_header) if rows else ()


def _delimited(lines: list[Sentence]) -> Iterator[Part]:
    for delimiter in "\t,;":
        rows = (_Row(line, _fields(line.text, delimiter)) for line in lines)
        for width, alike in groupby(rows, key=lambda row: len(row.cells)):
            run = list(alike)
            # Prose has a space after its commas.
            is_prose = delimiter != "\t" and f"{delimiter} " in run[0].place.text
            is_named = not any(re.search(r"\d$", cell) for cell in run[0].cells[:1])
            if width > 1 and len(run) >= _MIN_DELIMITED_LINES and is_named and not is_prose:
                yield from _table(run, has_header=True)


def _fields(line: str, delimiter: str) -> list[str]:
    if delimiter not in line or len(line) > csv.field_size_limit():
        return []
    return next(csv.reader([line], delimiter=delimiter))
