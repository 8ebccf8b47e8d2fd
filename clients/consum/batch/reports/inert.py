"""Keeps a user's text from being obeyed by a spreadsheet or a Markdown renderer."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_MARKDOWN = re.compile(r"[\\`*<>|&~]|\](?=[(\[:])|(?<!\w)_|_(?!\w)|^(?:[#=+]|-(?! \w))")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


def one_line(text: str) -> str:
    return _CONTROL.sub(" ", text)


def markdown(text: str) -> str:
    """On one line. A bullet stays one."""
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text).strip())


def write_csv(path: Path, rows: Iterable[Sequence[object]], encoding: str = "utf-8") -> None:
    """Text that a spreadsheet would run gets an apostrophe. Numbers stay numbers."""

    def inert(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        # With text quoted, a spreadsheet that splits at semicolons finds no new cell inside one.
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(inert, row) for row in rows)
