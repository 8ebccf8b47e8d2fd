"""What every format is read into, and how that is written out for a model to read.

Headings, list items and table rows get Markdown's marks, since these say where a sentence ends.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

Level = Literal["level", "raised", "lowered"]
TICKED, UNTICKED = "☒", "☐"

_RAISED = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_INTEGER = re.compile(r"[-−–+]?\d+", re.A)
_REFERENCES = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*|\[[\w ,–-]{1,20}\]")
# What can take an exponent: a plain number, a bracket, a symbol, or a unit after an amount.
_BASE = re.compile(
    r"(?:(?<![\d,.$£€])(?!(?:19|20)\d\d$)\d+(?:\.\d+)?|\)|(?<![^\W\d])[^\W\d]{1,2})$"
)
_UNIT = re.compile(r"(?:\d ?|/|\bper )[^\W\d]+$")
_PRICE = re.compile(r"[$£€][\d,]*\d$")
# A footnote's own number, but not an isotope's.
_OPENING_MARK = re.compile(r"^[⁰¹²³⁴-⁹]+(?: |(?=[A-Z][a-z]{2}|[AI][a-z]? ))")
_LOOK_BACK_CHARS = 30
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\xad\u200b\ufeff]")
_MAX_CELL_CHARS = 400


class Run(NamedTuple):
    text: str
    level: Level = "level"


class Block(NamedTuple):
    text: str
    kind: Literal["paragraph", "heading", "item", "table"] = "paragraph"


@dataclass
class Omissions:
    """What a reader left out, so that none of it goes in silence."""

    warnings: list[str] = field(default_factory=list)
    unread_pages: list[int] = field(default_factory=list)

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def struck(self, text: str) -> None:
        if text.strip():
            self.warn("Struck-out text was left out.")

    def hidden(self, text: str) -> None:
        if text.strip():
            self.warn("Hidden text was left out.")


def inline(runs: Iterable[Run]) -> str:
    """A paragraph's text. Written level, 10⁶ would read as 106, and a note's mark as a digit."""
    pieces, before = [], ""
    for level, group in groupby((run for run in runs if run.text), lambda run: run.level):
        text = _UNSEEN.sub("", "".join(run.text for run in group))
        if level != "level" and (mark := text.strip()):
            shifted = _raised(mark, before) if level == "raised" else _lowered(mark, before)
            text = text.replace(mark, shifted)
        pieces.append(text)
        before = (before + text[-_LOOK_BACK_CHARS:])[-_LOOK_BACK_CHARS:]
    lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
    return _OPENING_MARK.sub("", "\n".join(lines).strip())


def _raised(mark: str, before: str) -> str:
    is_power = _BASE.search(before) or (mark in ("2", "3") and _UNIT.search(before))
    is_cents = len(mark) == 2 and _PRICE.search(before)
    is_attached = before[-1:].strip()
    if _INTEGER.fullmatch(mark) and (is_power or is_cents or not is_attached):
        return mark.translate(_RAISED)
    if _REFERENCES.fullmatch(mark) and is_attached:
        return ""
    if _INTEGER.fullmatch(mark):
        return mark.translate(_RAISED)
    is_suffix = mark.lower() in ("st", "nd", "rd", "th") or not mark[0].isalnum()
    return f"^{mark}" if before[-1:].isdigit() and (not is_suffix or mark[0] in "-−") else mark


def _lowered(mark: str, before: str) -> str:
    return mark.translate(_LOWERED) if before[-1:].isdigit() or before.endswith("/") else mark


def paragraph(text: str, heading_level: int = 0, marker: str = "") -> list[Block]:
    """No block if there is no text. `marker` is a list's, such as `-` or `4.2`."""
    if not text:
        return []
    text = f"{marker} {text}" if marker else text
    if heading_level:
        return [Block(f"{'#' * min(heading_level, 6)} {' '.join(text.split())}", "heading")]
    return [Block(text, "item" if marker else "paragraph")]


def table(rows: Sequence[Sequence[Sequence[Block]]]) -> list[Block]:
    """Each cell is its blocks. A row that only lays out a page gives them as they are."""
    blocks: list[Block] = []
    is_grid = sum(sum(map(bool, cells)) > 1 for cells in rows) > 1
    for cells in rows:
        filled = [cell for cell in cells if cell]
        is_data = len(filled) > 1 or (is_grid and filled and not cells[0])
        if is_data and not any(map(_is_layout, filled)):
            texts = (" ".join(block.text for block in cell) for cell in cells)
            line = " | ".join(" ".join(text.split()).replace("|", r"\|") for text in texts)
            blocks.append(Block(f"| {line} |", "table"))
        else:
            blocks += (block for cell in filled for block in cell)
    joined: list[Block] = []
    for is_row, group in groupby(blocks, lambda block: block.kind == "table"):
        alike = [*group]
        joined += [Block("\n".join(row.text for row in alike), "table")] if is_row else alike
    return joined


def _is_layout(cell: Sequence[Block]) -> bool:
    is_long = len(cell) > 1 and sum(len(block.text) for block in cell) > _MAX_CELL_CHARS
    return is_long or any(block.kind == "table" for block in cell)


def written(blocks: Iterable[Block]) -> str:
    groups = groupby(blocks, lambda block: block.kind == "item")
    return "\n\n".join(
        ("\n" if is_list else "\n\n").join(block.text for block in group)
        for is_list, group in groups
    )


def numeral(number: int, style: str) -> str:
    """`style` is how its list writes the first item: 1, a, A, i or I."""
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    if style in "aA":
        return chr(ord(style) + (number - 1) % 26) * (1 + (number - 1) // 26)
    letters = ""
    values = (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1)
    for value, letter in zip(values, "m cm d cd c xc l xl x ix v iv i".split(), strict=True):
        times, number = divmod(number, value)
        letters += letter * times
    return letters if style == "i" else letters.upper()
