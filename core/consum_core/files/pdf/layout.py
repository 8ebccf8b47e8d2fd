"""A page's lines as paragraphs and table rows. The order of drawing is the order of reading."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from consum_core.files.pdf.lines import MARKER, Line, cut_into_pieces

Stack = list[Line]
"""Lines one below the other: a paragraph, or a cell."""
Part = list[Stack]
"""A paragraph alone, or the cells of a row."""
ENDS_SENTENCE = re.compile(r"[.!?:…][\"'”’)\]]*[⁰¹²³⁴-⁹]*$")
_MIN_COLUMN_EMS = 11
_NEIGHBOURS = 8


class Typography(NamedTuple):
    body_size: float
    leading: dict[float, float]
    """From one baseline to the next within a paragraph, by font size."""

    @classmethod
    def of(cls, pages: list[list[Line]]) -> "Typography":
        sizes: Counter[float] = Counter()
        steps = defaultdict(list)
        for lines in pages:
            for line in lines:
                sizes[line.size] += len(line.words)
            for above, line in pairwise(lines):
                is_below = 0.8 < (above.y - line.y) / line.size < 3 and line.overlaps(above)
                if is_below and line.words[0].text[:1].islower():
                    steps[line.size].append(above.y - line.y)
        body_size = max(sizes, key=sizes.__getitem__, default=10)
        return cls(body_size, {size: median(found) for size, found in steps.items()})

    def is_next_line(self, above: Line, line: Line) -> bool:
        # An exponent pushes its line down.
        is_tall = any(abs(word.y - own.y) > 1 for own in (above, line) for word in own.words)
        slack = 1.4 if is_tall and not ENDS_SENTENCE.search(above.text) else 1.15
        reach = slack * self.leading.get(line.size, 1.3 * line.size)
        is_alike = abs(above.size - line.size) < 0.12 * line.size
        return is_alike and line.overlaps(above) and 0.5 * line.size < above.y - line.y < reach


def lay_out(lines: list[Line], typography: Typography) -> list[Part]:
    pieces = [piece for piece in _by_column(cut_into_pieces(lines)) if piece.text]
    parts: list[Part] = []
    for piece in pieces:
        stack = parts[-1][-1] if parts else []
        if stack and typography.is_next_line(stack[-1], piece) and _stays_in(parts[-1], piece):
            stack.append(piece)
        elif stack and _is_next_cell(stack, piece):
            if len(parts[-1]) == 1 and (above := _take_lines_above(stack, piece)):
                parts.insert(-1, [above])
            parts[-1].append([piece])
        else:
            parts.append([[piece]])
    place = {piece: index for index, piece in enumerate(pieces)}
    result: list[Part] = []
    for index, part in enumerate(parts):
        is_alone = sum(len(other) > 1 for other in parts[max(0, index - 1) : index + 2]) == 1
        if is_alone and len(part) == 2 and _is_label(part[0], part[1]):
            result.append([[Line(part[0][0].words + part[1][0].words), *part[1][1:]]])
            continue
        is_margin_note = is_alone and len(part) == 2 and len(part[1]) > len(part[0]) + 1
        if len(part) > 1 and not (is_margin_note or _are_columns(part)):
            result += _rows(part)
            continue
        for stack in part:
            around = pieces[max(0, place[stack[0]] - _NEIGHBOURS) : place[stack[-1]] + _NEIGHBOURS]
            result += ([paragraph] for paragraph in _paragraphs(stack, around))
    return result


def _by_column(rows: list[list[Line]]) -> list[Line]:
    """A few producers draw each line across all columns. Then the columns are taken in turn."""
    wide = [i for i, row in enumerate(rows) if len(row) > 1 and all(map(_is_column_wide, row))]
    pieces = [piece for row in rows for piece in row]
    for side in (0, -1):
        if len(wide) < 3 or sum(rows[i][side].text[:1].islower() for i in wide) < 0.4 * len(wide):
            return pieces
    widest = max(len(rows[i]) for i in wide)
    starts = [
        min(rows[i][c].left for i in wide if len(rows[i]) == widest) for c in range(1, widest)
    ]
    ordered: list[Line] = []
    band: list[Line] = []

    def column(piece: Line) -> int:
        return sum(piece.left > start - 1 for start in starts)

    for row in rows:
        if any(piece.left < start - 1 < piece.right for piece in row for start in starts):
            ordered += [*sorted(band, key=column), *row]
            band = []
        else:
            band += row
    return ordered + sorted(band, key=column)


def _is_column_wide(line: Line) -> bool:
    return line.right - line.left > _MIN_COLUMN_EMS * line.size


def is_note(part: Part) -> bool:
    """A footnote's mark and its text look like two cells."""
    return len(part) == 2 and re.fullmatch(r"\d{1,3}|[*†‡]+", part[0][0].text) is not None


def _is_label(stack: Stack, beside: Stack) -> bool:
    """Such as a heading's number, or "Name:"."""
    is_short = len(stack) == 1 and re.fullmatch(r"\d{1,2}|.{1,30}:", stack[0].text)
    return bool(is_short) and abs(stack[0].y - beside[0].y) < 1


def _stays_in(part: Part, piece: Line) -> bool:
    """Whether a line is clear of the cells to its left."""
    if is_note(part) and piece.text[0].islower():
        return True
    return len(part) == 1 or piece.left > min(line.right for line in part[-2])


def _is_next_cell(stack: Stack, piece: Line) -> bool:
    """Cells may be aligned at the top, the middle or the bottom."""
    is_right = piece.left >= stack[-1].right
    reach = 2.5 * piece.size * (len(stack) < 3) + piece.size / 2
    return is_right and stack[-1].y - piece.size / 2 < piece.y < stack[0].y + reach


def _take_lines_above(stack: Stack, neighbour: Line) -> Stack:
    """The text above a table can stand as close to its first cell as a line of that cell would."""
    spanning = [index for index, line in enumerate(stack) if line.right > neighbour.left]
    first = spanning[-1] + 1 if spanning else 0
    if abs(stack[-1].y - neighbour.y) < 1 and not stack[-1].text[0].islower():
        first = len(stack) - 1
    above, stack[:] = stack[:first], stack[first:]
    return above


def _are_columns(part: Part) -> bool:
    """Whether text runs on from one stack into the next, which it doesn't between cells."""
    widths = [
        max(line.right for line in stack) - min(line.left for line in stack) for stack in part
    ]
    is_tall = len(part[0]) > 2 and widths[0] > _MIN_COLUMN_EMS * part[0][0].size
    is_alike = max(widths) < 1.25 * min(widths)
    return is_tall and (is_alike or len(part[0]) > 8 or part[1][0].text[0].islower())


def _rows(part: Part) -> list[Part]:
    """One row, unless the table was drawn a column at a time."""
    is_level = len({tuple(round(line.y) for line in stack) for stack in part}) == 1
    is_wrapped = any(line.text[0].islower() for line in part[0][1:])
    has_numbers = any(all(re.search(r"\d", line.text) for line in stack[1:]) for stack in part)
    if is_level and len(part[0]) > 2 and has_numbers and not is_wrapped:
        return [[[line] for line in row] for row in zip(*part, strict=True)]
    return [part]


def _paragraphs(stack: Stack, around: list[Line]) -> Iterator[Stack]:
    """`around`: the lines nearby, which show the column's width where the stack's own don't."""
    edge = max(line.right for line in stack)
    if 2 * sum(line.text[0].islower() for line in stack) < len(stack) - 1:
        beside = (line for line in around if abs(line.left - stack[0].left) < 4 * line.size)
        edge = max(edge, stack[0].left + 14 * stack[0].size, *(line.right for line in beside))
    first = 0
    for index, (above, line) in enumerate(pairwise(stack), start=1):
        if _opens_paragraph(line, above, edge, is_second=index == first + 1):
            yield stack[first:index]
            first = index
    yield stack[first:]


def _opens_paragraph(line: Line, above: Line, edge: float, is_second: bool) -> bool:
    word = line.words[0]
    is_item = bool(MARKER.fullmatch(word.text)) and line.text != word.text
    if is_item and word.text not in "-–" and not any(map(str.isalnum, word.text)):
        return True
    # A line that had room for the next word was ended on purpose.
    had_room = edge - above.right > word.right - word.left + 1.5 * line.size
    if ENDS_SENTENCE.search(above.text):
        is_indented = line.left - above.left > 0.7 * line.size and not is_second
        return had_room or is_item or is_indented
    if is_item:
        return had_room
    was_heading = all(other.is_bold for other in above.words) and not word.is_bold
    runs_on = line.text[0].islower() or re.search(r"\w[-–]$|,$", above.text)
    return not runs_on and (had_room or (was_heading and line.text[0].isupper()))
