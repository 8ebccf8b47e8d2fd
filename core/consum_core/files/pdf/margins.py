"""Takes out what stands around the body: running heads, page numbers and line numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from consum_core.files.pdf.lines import Line
from consum_core.files.pdf.words import Word

_MARGIN_SHARE = 0.2
_MAX_HEAD_ROWS = 3
_EDGE_PT = 26
_PAGE_NUMBER = re.compile(
    r"[-–—\[( ]*(?:(?:page|p\.) ?)?(?P<number>\d{1,4}|[ivx]{1,5})"
    r"(?: ?(?:of|/) ?\d{1,4})?[-–—\]) ]*",
    re.I,
)
# A page's number says so, or stands apart. One that follows another word counts something else.
_PAGE_NUMBER_IN_HEAD = re.compile(
    r"\b(?:page|p[aá]gina|seite|pg?\.) ?(?P<named>\d{1,4})\b(?: ?(?:of|/) ?\d{1,4}\b)?"
    r"|(?:^[-–—\[( ]*|[|·•] )(?P<bare>\d{1,4})(?: ?(?:of|/) ?\d{1,3})?(?:[-–—\]) ]*$| [|·•])",
    re.I,
)
_ADDRESS_TIME_OR_COUNT = re.compile(r"://|about:|\d:\d\d|\b\d{1,3}(?:/| of )\d{1,3}\b")


def remove_running_heads(pages: list[list[Line]], extents: list[tuple[float, float]]) -> None:
    """They come back at the same height from page to page, changed only by the page's number."""
    for side in (1, -1):
        outer = [
            [*_outer_rows(page, edges, side)] for page, edges in zip(pages, extents, strict=True)
        ]
        at_height: defaultdict[int, dict[int, list[Line]]] = defaultdict(dict)
        for index, (rows, edges) in enumerate(zip(outer, extents, strict=True)):
            for row in rows:
                height = round(row[0].y - edges[side > 0])
                near = (h for h in range(height - 3, height + 4) if h in at_height)
                at_height[next(near, height)][index] = row
        heads = {id(row) for rows in at_height.values() for row in _recurring(rows)}
        for index, rows in enumerate(outer):
            for row in rows:
                is_number = row is rows[0] and _is_page_number(row, len(pages))
                if not (id(row) in heads or is_number or _is_printers(row, extents[index])):
                    break
                pages[index] = [line for line in pages[index] if line not in row]


def _outer_rows(lines: list[Line], edges: tuple[float, float], side: int) -> Iterator[list[Line]]:
    """The first few rows from one edge, as far as a gap parts them from the body."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: -side * line.y):
        if rows and abs(rows[-1][0].y - line.y) < line.size / 3:
            rows[-1].append(line)
        else:
            rows.append([line])
    waiting = []
    for row, inner in pairwise(rows[: _MAX_HEAD_ROWS + 1]):
        if abs(row[0].y - edges[side > 0]) > _MARGIN_SHARE * (edges[1] - edges[0]):
            return
        is_table = len(_pieces(row)) == len(_pieces(inner)) > 2
        if is_table or (row[0].size > 1.3 * inner[0].size and row[0].size > 13):
            return
        waiting.append(row)
        if abs(row[0].y - inner[0].y) > 1.45 * row[0].size:
            yield from waiting
            waiting = []


def _pieces(row: list[Line]) -> list[str]:
    return [piece.text for line in row for piece in line.pieces()]


def _recurring(rows: dict[int, list[Line]]) -> list[list[Line]]:
    """`rows`: those at one height, by page."""
    texts = {page: _pieces(row) for page, row in rows.items()}
    offsets = Counter(
        int(number["bare"]) - page
        for page, pieces in texts.items()
        for text in pieces
        for number in _PAGE_NUMBER_IN_HEAD.finditer(text)
        if number["bare"]
    )
    texts = {page: [_unpaged(text, page, offsets) for text in texts[page]] for page in rows}
    counts = Counter(piece for pieces in texts.values() for piece in enumerate(pieces))

    def recurs(page: int) -> bool:
        changed = [text for place, text in enumerate(texts[page]) if counts[place, text] == 1]
        # Beside the page's number, a chapter's name may change.
        has_number = any("\0" in text for text in texts[page] if text not in changed)
        is_name = len(changed) == 1 and re.fullmatch(r"[\d.]*\D*[^\W\d]", changed[0]) is not None
        return not changed or (has_number and is_name)

    found = [*filter(recurs, rows)]
    if len(found) < 0.6 * len(rows):
        return []
    # Where nearly all are heads, one that has a page to itself is a head too.
    heads = set(rows) if len(found) > max(3, 0.8 * len(rows)) else set(found)
    return [rows[page] for page in heads - _newly_numbered(texts)]


def _unpaged(text: str, page: int, offsets: Counter[int]) -> str:
    """With a NUL for the page's number."""

    def cut(found: re.Match[str]) -> str:
        # A bare number that is ahead of the page's may be a ticket's.
        offset = int(found["bare"] or 0) - page
        return "\0" if found["named"] or (offset <= 2 and offsets[offset] > 1) else found[0]

    return _PAGE_NUMBER_IN_HEAD.sub(cut, text)


def _newly_numbered(texts: dict[int, list[str]]) -> set[int]:
    """The pages where a head's own number changes, as where each of several invoices begins."""
    firsts: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for page, pieces in texts.items():
        for text in pieces:
            firsts[re.sub(r"\d+", "0", text)].setdefault(text, page)
    return {page for alike in firsts.values() if len(alike) > 1 for page in alike.values()}


def _is_page_number(row: list[Line], pages: int) -> bool:
    found = _PAGE_NUMBER.fullmatch(" ".join(line.text for line in row))
    number = found["number"] if found else None
    return number is not None and (not number.isdigit() or int(number) <= pages)


def _is_printers(row: list[Line], edges: tuple[float, float]) -> bool:
    """A browser prints the date and the address at the paper's very edge, also on a lone page."""
    is_at_edge = min(abs(row[0].y - edge) for edge in edges) < _EDGE_PT
    if not (is_at_edge and row[0].size <= 9 and len(pieces := _pieces(row)) > 1):
        return False
    return any(map(_ADDRESS_TIME_OR_COUNT.search, pieces))


def remove_line_numbers(pages: list[list[Line]]) -> None:
    """They count up in a strip of their own, beside sentences that run from line to line."""
    strips = [[*_counting_strips(lines)] for lines in pages]
    beside: defaultdict[int, list[Line]] = defaultdict(list)
    for lines, found in zip(pages, strips, strict=True):
        for strip in found:
            beside[round(strip[0].right / 20)] += _lines_beside(strip, lines)
    for index, found in enumerate(strips):
        numbers = {
            id(word)
            for strip in found
            if _is_prose(beside[round(strip[0].right / 20)])
            for word in strip
        }
        if numbers:
            kept = (
                [word for word in line.words if id(word) not in numbers] for line in pages[index]
            )
            pages[index] = [Line(words) for words in kept if words]


def _counting_strips(lines: list[Line]) -> Iterator[list[Word]]:
    strips: list[list[Word]] = []
    edge = float("-inf")
    for word in sorted((word for line in lines for word in line.words), key=lambda w: w.left):
        if word.left > edge:
            strips.append([])
        strips[-1].append(word)
        edge = max(edge, word.right)
    # Numbers that were typed before each line push the text to and fro, and leave no clear strip.
    typed = [line.words[0] for line in lines if line.words[0].text.isdecimal()]
    if len(typed) >= max(5, 0.6 * len(lines)):
        strips.append(typed)
    for strip in strips:
        if all(re.fullmatch("[0-9]{1,5}", word.text) for word in strip):
            numbers = [int(word.text) for word in sorted(strip, key=lambda word: -word.y)]
            # Footnotes may have a count of their own.
            steps = Counter(b - a for a, b in pairwise(numbers))
            is_steady = 2 * max(steps[step] for step in (1, 2, 5, 10)) >= steps.total()
            if is_steady and not (1900 < numbers[0] < 2100 and len(numbers) < 20):
                yield strip


def _lines_beside(strip: list[Word], lines: list[Line]) -> Iterator[Line]:
    numbers = {id(word) for word in strip}
    for line in lines:
        words = [word for word in line.words if id(word) not in numbers]
        if words and any(abs(word.y - line.y) < line.size / 2 for word in strip):
            yield Line(words)


def _is_prose(lines: list[Line]) -> bool:
    """Numbered rows and numbered paragraphs each begin anew, and rows have cells."""
    if len(lines) < 2:
        return False
    run_on = sum(line.text[:1].islower() and len(line.pieces()) == 1 for line in lines)
    return run_on >= 0.2 * len(lines) and median(len(line.words) for line in lines) >= 4
