"""Puts the cells of a table's rows under one another. An empty cell draws nothing."""

from itertools import pairwise

from consum_core.files.pdf.layout import Part, Stack
from consum_core.files.pdf.lines import Line

Span = tuple[float, float]


def in_columns(rows: list[Part]) -> list[Part]:
    """The fullest rows say where the columns are."""
    width = max(map(len, rows))
    full = (row for row in rows if len(row) == width)
    columns = [
        _span([line for cell in cells for line in cell]) for cells in zip(*full, strict=True)
    ]
    return [row if len(row) == len(columns) else _placed(row, columns) for row in rows]


def _placed(row: Part, columns: list[Span]) -> Part:
    cells = [piece for cell in row for piece in _split(cell, columns)]
    places = [min(range(len(columns)), key=lambda i: _distance(cell, columns[i])) for cell in cells]
    by_place = dict(zip(places, cells, strict=True))
    return row if len(by_place) < len(cells) else [by_place.get(i, []) for i in range(len(columns))]


def _split(cell: Stack, columns: list[Span]) -> list[Stack]:
    """In a tight table, two cells can stand hardly more than a space apart."""
    if len(cell) > 1:
        return [cell]
    words, cuts = cell[0].words, []
    gaps = [(a.right, b.left, index) for index, (a, b) in enumerate(pairwise(words), start=1)]
    for (_, end), (start, _) in pairwise(columns):
        between = [(b - a, index) for a, b, index in gaps if a < start + 1 and b > end - 1]
        if between and cell[0].left < end and start < cell[0].right:
            cuts.append(max(between)[1])
    return [[Line(words[a:b])] for a, b in pairwise(sorted({0, *cuts, len(words)}))]


def _span(cell: Stack) -> Span:
    return min(line.left for line in cell), max(line.right for line in cell)


def _distance(cell: Stack, column: Span) -> float:
    """Cells are aligned at the left, the right or the middle."""
    left, right = (own - other for own, other in zip(_span(cell), column, strict=True))
    return min(abs(left), abs(right), abs(left + right) / 2)
