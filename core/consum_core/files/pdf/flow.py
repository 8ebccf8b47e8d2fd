"""Paragraphs and rows as text. A sentence runs on past a page's end, a footnote or a figure."""

import re
from collections.abc import Iterator
from itertools import groupby

from consum_core.files.pdf.columns import in_columns
from consum_core.files.pdf.hyphens import Joiner
from consum_core.files.pdf.layout import ENDS_SENTENCE, Part, Stack, Typography, is_note
from consum_core.files.pdf.lines import MARKER, Line
from consum_core.files.prose import Block, paragraph, table

_BULLET = re.compile(r"[•◦▪‣·●○■\uf0a7\uf0b7] ?")
_CAPTION = re.compile(r"(?:Fig(?:ure|\.)|Table|Chart|Exhibit) \d+(?:\.\d+)?(?:[:.]| [A-Z–—])")
_MAX_PARTS_BETWEEN = 40
_MIN_FULL_LINE_EMS = 9
_MAX_HEADING_CHARS = 150


def flow(parts: list[Part], typography: Typography) -> list[Block]:
    joiner = Joiner(line.text for part in parts for stack in part for line in stack)

    def text(stack: Stack) -> str:
        return joiner.join([line.text for line in stack])

    blocks: list[Block] = []
    for is_table, group in groupby(_run_on(parts), lambda part: len(part) > 1):
        if is_table:
            rows = in_columns([*group])
            blocks += table([[paragraph(text(cell)) for cell in row] for row in rows])
            continue
        for [stack] in group:
            content = text(stack)
            is_large = stack[0].size > 1.12 * typography.body_size
            if bullet := _BULLET.match(content):
                blocks += paragraph(content[bullet.end() :], marker="-")
            else:
                is_heading = is_large and len(content) < _MAX_HEADING_CHARS and content[-1:] != "."
                blocks += paragraph(content, 2 * is_heading)
    return blocks


def _run_on(parts: list[Part]) -> Iterator[Part]:
    """What stood inside a sentence comes after its paragraph."""
    taken: set[int] = set()
    for index, part in enumerate(parts):
        if index in taken:
            continue
        last = index
        while len(part) == 1 and (found := _continuation(part[0], parts, last, taken)):
            if _is_drop_cap(part[0]):
                parts[found][0][0].text = part[0].pop().text + parts[found][0][0].text
            part[0] += parts[found][0]
            taken.add(last := found)
        yield part


def _continuation(stack: Stack, parts: list[Part], index: int, taken: set[int]) -> int | None:
    last = stack[-1]
    if _is_drop_cap(stack) and index + 1 < len(parts) and len(parts[index + 1]) == 1:
        return index + 1 if parts[index + 1][0][0].y > last.y else None
    width = max(line.right for line in stack[-3:]) - min(line.left for line in stack[-3:])
    if ENDS_SENTENCE.search(last.text) or sum(len(line.words) for line in stack[-2:]) < 3:
        return None
    passed_rows = 0
    for later in range(index + 1, min(len(parts), index + _MAX_PARTS_BETWEEN)):
        following, *cells = parts[later]
        first = following[0]
        if later in taken or abs(first.size - last.size) > 0.04 * last.size:
            continue
        # Joining the wrong halves would make a sentence that nobody wrote, so doubt ends it.
        if cells or _CAPTION.match(first.text) or _is_footnote(first, last):
            passed_rows += 1 if cells and not is_note(parts[later]) else 2
            continue
        if passed_rows == 1:
            return None
        is_elsewhere = passed_rows or first.y > last.y or first.left > last.right
        is_full = _width(last) > max(0.7 * width, _MIN_FULL_LINE_EMS * last.size)
        if first.text[0].islower() and not MARKER.fullmatch(first.words[0].text):
            return later if is_elsewhere or _width(last) > 0.7 * max(width, _width(first)) else None
        # A capital or a figure may go on too, where the page or the column ended the line.
        if is_elsewhere and is_full and _goes_on(stack, following):
            return later
        if len(following) > 1 or not _stands_apart(first, parts[later + 1 : later + 2]):
            return None
    return None


def _is_footnote(line: Line, above: Line) -> bool:
    """One that is set as large as the body: below it, a mark, a gap and a capital."""
    mark, *rest = line.words
    is_marked = rest and mark.text.isdigit() and rest[0].text[:1].isupper()
    is_set_off = bool(is_marked) and (line.gaps[0] > 0.5 or mark.size < line.size)
    return is_set_off and line.y < above.y


def _stands_apart(line: Line, following: list[Part]) -> bool:
    """As a running head does that only one page has."""
    below = [part[0][0] for part in following]
    is_far = any(abs(line.y - other.y) > 2 * line.size for other in below)
    return is_far and _width(line) < 0.8 * _width(below[0]) and not ENDS_SENTENCE.search(line.text)


def _goes_on(stack: Stack, following: Stack) -> bool:
    """Both are prose, in lines of one width, and neither is a heading or a new item."""
    last, first = stack[-1], following[0]
    is_prose = ENDS_SENTENCE.search(following[-1].text) or len(following) > 1
    is_item = MARKER.fullmatch(first.words[0].text) and not first.text[0].isdigit()
    is_bold = any(all(word.is_bold for word in line.words) for line in (last, first))
    is_long = len(stack) > 1 or _width(last) > max(0.85 * _width(first), 15 * last.size)
    return bool(is_prose) and is_long and not (is_item or is_bold)


def _width(line: Line) -> float:
    return line.right - line.left


def _is_drop_cap(stack: Stack) -> bool:
    return (
        len(stack) == 1
        and stack[0].text.isupper()
        and len(stack[0].text) == 1
        and stack[0].size > 20
    )
