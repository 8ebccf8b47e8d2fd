"""Words that share a baseline, and the pieces into which wide gaps part them."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from consum_core.files.pdf.words import Word
from consum_core.files.prose import Level, Run, inline

MARKER = re.compile(
    r"[-–•◦▪‣·●○■*☐☒☑\uf0a7\uf0b7]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|\d+(?:\.\d+)+\.?"
)
# In ems.
_MIN_SPACE = 0.14
_MIN_CELL_GAP = 0.7
_MAX_STRETCHED_SPACE = 4.5
_PAUSES = (".", ",", ":", ";", "?", "!")
_SIGNS = ("$", "£", "€")


class Line:
    """A line, or the part of one in a single cell or column."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.left, self.right = words[0].left, max(word.right for word in words)
        main = max(words, key=lambda word: word.size * len(word.text[:4]))
        self.y, self.size = main.y, main.size

    @cached_property
    def text(self) -> str:
        return inline(self._runs())

    def overlaps(self, other: "Line") -> bool:
        return self.left < other.right and other.left < self.right

    @cached_property
    def gaps(self) -> list[float]:
        """After each word but the last, in ems."""
        return [(b.left - a.right) / self.size for a, b in pairwise(self.words)]

    def pieces(self) -> list["Line"]:
        if max(self.gaps, default=0) < _MIN_CELL_GAP:
            return [self]
        space = min(gap for gap in self.gaps if gap > _MIN_SPACE)
        is_prose = 2 * sum(word.text[:1].islower() for word in self.words) >= len(self.words)
        cuts = [0]
        for index, (word, gap) in enumerate(zip(self.words, self.gaps, strict=False)):
            # Justified prose has wide gaps too, but all alike, or wider only after punctuation.
            is_pause = word.text.endswith(_PAUSES)
            widest = min(space * (3.5 if is_pause else 1.8), _MAX_STRETCHED_SPACE) * is_prose
            is_item = index == cuts[-1] and MARKER.fullmatch(word.text)
            if is_item and not self.words[index + 1].text[:1].isdigit():
                widest = _MAX_STRETCHED_SPACE
            # Accounts set the currency's sign at the far side of its cell.
            if gap >= max(widest, 1.2 if is_pause else _MIN_CELL_GAP) and word.text not in _SIGNS:
                cuts.append(index + 1)
        return [Line(self.words[a:b]) for a, b in pairwise([*cuts, len(self.words)])]

    def is_justified_like(self, other: "Line") -> bool:
        """Whether it was stretched evenly, to the edges of the line above or below."""
        is_flush = abs(self.right - other.right) < 2 and abs(self.left - other.left) < 2 * self.size
        pairs = zip(self.words, self.gaps, strict=False)
        gaps = [gap for word, gap in pairs if gap > _MIN_SPACE and not word.text.endswith(_PAUSES)]
        is_even = not gaps or max(gaps) < min(1.3 * min(gaps), 2 * _MAX_STRETCHED_SPACE)
        return is_flush and is_even and abs(self.y - other.y) < 3 * self.size

    def _runs(self) -> Iterator[Run]:
        base = next(word for word in self.words if word.size > 0.9 * self.size)
        for before, word in pairwise([self.words[0], *self.words]):
            gap = (word.left - before.right) / self.size
            rise = (word.y - base.y) / base.size
            is_small = word.size < 0.92 * base.size
            level: Level = "level"
            if gap < _MIN_CELL_GAP and abs(rise) > (0.1 if is_small else 0.25):
                level = "raised" if rise > 0 else "lowered"
            else:
                base = word if word.size > 0.6 * self.size else base
            # PDFium takes a change of level for a space.
            is_same_level = abs(word.y - before.y) < 0.1 * self.size
            if gap > _MIN_SPACE or (word.follows_space and is_same_level):
                yield Run(" ", level if is_same_level else "level")
            # A soft hyphen that is printed was needed.
            yield Run(
                word.text.replace("\xad", "-") if word.text.endswith("\xad") else word.text, level
            )


def cut_into_pieces(lines: list[Line]) -> list[list[Line]]:
    rows = [line.pieces() for line in lines]
    order = range(len(lines))
    for neighbour, index in (*pairwise(order), *pairwise(reversed(order))):
        is_between_prose = len(rows[neighbour]) == 1 < len(rows[index])
        if is_between_prose and lines[index].is_justified_like(lines[neighbour]):
            rows[index] = [lines[index]]
    return rows


def lines_of(words: list[Word], fields: list[Word]) -> list[Line]:
    rows: list[list[Word]] = []
    for word in words:
        if rows and _goes_on(rows[-1], word):
            rows[-1].append(word)
        else:
            rows.append([word])
    for field in fields:
        _insert(rows, field)
    for row in rows:
        row.sort(key=lambda word: word.left)
    lines = [Line(row) for row in rows if any(word.text.strip() for word in row)]
    return _with_late_values(lines)


def _goes_on(row: list[Word], word: Word) -> bool:
    last = max(row[-2:], key=lambda other: other.left)
    em = max(last.size, word.size)
    is_beside = word.left > last.left - 0.1 * em
    # Across a gap, a shift is another cell's line and not an exponent.
    reach = 0.8 if word.left - last.right < _MIN_CELL_GAP * em else 0.25
    if not is_beside:  # Such as a line's number, drawn after the line.
        return abs(word.y - row[0].y) < 0.1 * em
    return min(abs(word.y - other.y) for other in row[-3:]) < reach * em


def _insert(rows: list[list[Word]], field: Word) -> None:
    """Into the line that it stands on, or else after the nearest one above."""
    beside = [row for row in rows if abs(row[0].y - field.y) < 0.7 * row[0].size]
    if beside:
        row = min(beside, key=lambda row: min(abs(word.left - field.left) for word in row))
        field.y, field.size = row[0].y, row[0].size
        row.append(field)
    else:
        above = (index for index, row in enumerate(rows) if row[0].y > field.y)
        rows.insert(min(above, key=lambda index: rows[index][0].y, default=-1) + 1, [field])


def _with_late_values(lines: list[Line]) -> list[Line]:
    """A filled form often draws all its labels first, and then the values beside them."""
    placed: list[Line] = []
    labels: dict[int, int] = {}
    for line in lines:
        at = next(
            (labels.pop(y) for y in range(round(line.y) - 2, round(line.y) + 3) if y in labels),
            None,
        )
        if at is not None and 0 < line.left - placed[at].right < 15 * line.size:
            placed[at] = Line(placed[at].words + line.words)
            continue
        if line.words[-1].text.endswith(":") and len(line.words) <= 4 and line.text[:1].isupper():
            labels[round(line.y)] = len(placed)
        placed.append(line)
    return placed
