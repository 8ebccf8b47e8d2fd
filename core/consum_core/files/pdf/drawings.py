"""What is drawn on a page besides text. It decides whether a word is seen, or struck out."""

from bisect import bisect_left, bisect_right
from ctypes import c_float, c_int, c_uint
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

_PICTURE_SHARE = 0.5
_MAX_RULE_PT = 3
_RECTANGLE_SEGMENTS = 5


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.top - self.bottom)


class Drawings:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.painted: list[Box] = []
        """Wherever the page may not be white."""
        self.black_bars: list[Box] = []
        self._rules: list[Box] = []
        self._pictured_area = 0.0
        self._page = Box(*page.get_bbox())
        for index in range(raw.FPDFPage_CountObjects(page)):
            self._add(raw.FPDFPage_GetObject(page, index))
        for index in range(raw.FPDFPage_GetAnnotCount(page)):
            self._add_strike(annotation := raw.FPDFPage_GetAnnot(page, index))
            raw.FPDFPage_CloseAnnot(annotation)
        self._rules.sort(key=_middle)

    @property
    def is_picture(self) -> bool:
        return self._pictured_area > _PICTURE_SHARE * self._page.area

    def rules_between(self, bottom: float, top: float) -> list[Box]:
        first = bisect_left(self._rules, bottom, key=_middle)
        return self._rules[first : bisect_right(self._rules, top, key=_middle)]

    def _add(self, drawing: Any) -> None:
        kind = raw.FPDFPageObj_GetType(drawing)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            return
        raw.FPDFPageObj_GetBounds(drawing, *(edges := [c_float() for _ in Box._fields]))
        box = Box(*(edge.value for edge in edges))
        if kind != raw.FPDF_PAGEOBJ_PATH:
            self.painted.append(box)
            self._pictured_area += box.area * _holds_a_picture(drawing)
        elif box.top - box.bottom < _MAX_RULE_PT:
            self._rules.append(box)
        elif raw.FPDFPath_GetDrawMode(drawing, fill := c_int(), c_int()) and fill.value:
            raw.FPDFPageObj_GetFillColor(drawing, *(colour := [c_uint() for _ in "rgba"]))
            *channels, opacity = (channel.value for channel in colour)
            self.painted += [box] * (min(channels) < 250)
            is_rectangle = raw.FPDFPath_CountSegments(drawing) <= _RECTANGLE_SEGMENTS
            self.black_bars += [box] * (is_rectangle and not any(channels) and opacity == 255)

    def _add_strike(self, annotation: Any) -> None:
        if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STRIKEOUT:
            for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad := raw.FS_QUADPOINTSF())
                y = (quad.y1 + quad.y2 + quad.y3 + quad.y4) / 4
                self._rules.append(Box(quad.x1, y, quad.x2, y))


def _holds_a_picture(drawing: Any) -> bool:
    kind = raw.FPDFPageObj_GetType(drawing)
    if kind == raw.FPDF_PAGEOBJ_FORM:
        inner = range(raw.FPDFFormObj_CountObjects(drawing))
        return any(_holds_a_picture(raw.FPDFFormObj_GetObject(drawing, index)) for index in inner)
    return bool(kind == raw.FPDF_PAGEOBJ_IMAGE)


def _middle(box: Box) -> float:
    return (box.bottom + box.top) / 2
