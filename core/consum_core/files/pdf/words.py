"""The words that a page shows, with their places, in the order in which they are drawn."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from ctypes import addressof, c_double, c_uint, create_string_buffer
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from consum_core.files.pdf.drawings import Box, Drawings
from consum_core.files.pdf.fields import filled_fields
from consum_core.files.prose import Omissions
from consum_core.files.symbols import in_unicode

# PDFium puts \x02 or \ufffe for a hyphen that ends a line, and no break after it.
_WORD = re.compile("[^ \t\r\n\xa0\x02\ufffe]+[\x02\ufffe]?|[\x02\ufffe]")
_SPELLING = str.maketrans(
    dict.fromkeys(map(chr, range(32)), "\ufffd")
    | dict.fromkeys("\x02\ufffe‐‑", "-")
    | dict(zip("ﬀﬁﬂﬃﬄ", ["ff", "fi", "fl", "ffi", "ffl"], strict=True))
    # Where TeX's bitmap fonts, which name no characters, keep these.
    | dict(
        zip("\x1b\x1c\x1d\x1e\x1f\x10\x11\x15\x16", "ff fi fl ffi ffl “ ” – —".split(), strict=True)
    )
)
_SYMBOL_FONT = re.compile("Wingdings(?:2)?|Symbol")
_MIN_SIZE_PT = 1.5


@dataclass(slots=True)
class Word:
    """In points, in the text's own direction. `y` is its baseline's, and grows upwards."""

    text: str
    left: float
    right: float
    y: float
    size: float
    is_bold: bool = False
    follows_space: bool = True


class Page(NamedTuple):
    words: list[Word]
    sideways: list[list[Word]]
    """Text that is turned against the rest, by direction."""
    fields: list[Word]
    """What was filled into a form."""
    extent: tuple[float, float]
    """The `y` of its bottom and top edges."""
    is_picture: bool


class _Style(NamedTuple):
    size: float
    degrees: int
    is_bold: bool
    font: str
    ink: str
    """white, black, none or other"""


def read_page(page: pdfium.PdfPage, omissions: Omissions) -> Page:
    by_direction: defaultdict[int, list[Word]] = defaultdict(list)
    with closing(page), closing(page.get_textpage()) as layer:
        drawings, edges = Drawings(page), Box(*page.get_bbox())
        for degrees, word in _Glyphs(layer, drawings, edges, omissions).words():
            by_direction[degrees].append(word)
        fields = [
            Word(text, box.left, box.right, max(box.bottom + 2, box.top - 14), 10)
            for text, box in filled_fields(page)
        ]
    main = max(by_direction, key=lambda degrees: len(by_direction[degrees]), default=0)
    words = by_direction.pop(main, [])
    # Text at a slant is a watermark.
    sideways = [turned for degrees, turned in by_direction.items() if degrees % 90 == 0]
    heights = [_turned(x, y, main)[1] for x, y in (edges[:2], edges[2:])]
    return Page(words, sideways, fields, (min(heights), max(heights)), drawings.is_picture)


def _turned(x: float, y: float, degrees: int) -> tuple[float, float]:
    if not degrees:
        return x, y
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return x * cos + y * sin, y * cos - x * sin


class _Glyphs:
    """Asks about a word's ends only, where that will do: each question is a foreign call."""

    def __init__(
        self, layer: pdfium.PdfTextPage, drawings: Drawings, edges: Box, omissions: Omissions
    ) -> None:
        self._layer, self._drawings, self._edges = layer.raw, drawings, edges
        self._omissions = omissions
        self._text = layer.get_text_range(errors="surrogatepass")
        if len(self._text) != (count := layer.count_chars()):
            self._text = "".join(chr(raw.FPDFText_GetUnicode(layer, i)) for i in range(count))
        self._styles: dict[int, _Style] = {}
        self._x, self._y, self._box = c_double(), c_double(), raw.FS_RECTF()

    def words(self) -> Iterator[tuple[int, Word]]:
        """Each with its direction, in degrees. A raised part of a word is a word of its own."""
        for found in _WORD.finditer(self._text):
            first, last = found.start(), found.end() - 1
            if self._drawn_by(first) == self._drawn_by(last):
                parts = [(first, last)]
            else:
                groups = (list(group) for _, group in groupby(range(first, last + 1), self._look))
                parts = [(group[0], group[-1]) for group in groups]
            for part in parts:
                yield from self._visible(*part)

    def _visible(self, first: int, last: int) -> Iterator[tuple[int, Word]]:
        style, word = self._style(first), self._word(first, last)
        x, y = _turned((word.left + word.right) / 2, word.y + word.size / 3, -style.degrees)
        if self._is_hidden(style, x, y):
            self._omissions.hidden(word.text)
            return
        rules = [] if style.degrees else self._strikes(word)
        if not rules:
            yield style.degrees, word
            return
        glyphs = (self._word(index, index) for index in range(first, last + 1))
        for glyph in glyphs:
            if any(rule.left < (glyph.left + glyph.right) / 2 < rule.right for rule in rules):
                self._omissions.struck(glyph.text)
                # It keeps its place, or the gap would part the line into cells.
                glyph.text = ""
            yield style.degrees, glyph

    def _strikes(self, word: Word) -> list[Box]:
        """The rules through a word. One that runs on beyond the text is a chart's or a form's."""
        widest = 0.9 * (self._edges.right - self._edges.left)
        rules = self._drawings.rules_between(word.y + 0.18 * word.size, word.y + 0.5 * word.size)
        crossing = (rule for rule in rules if rule.left < word.right and word.left < rule.right)
        return [
            rule
            for rule in crossing
            if rule.right - rule.left < widest and self._ends_in_text(rule)
        ]

    def _ends_in_text(self, rule: Box) -> bool:
        ends = ((x, rule.top, 12, 4) for x in (rule.left, rule.right))
        return all(raw.FPDFText_GetCharIndexAtPos(self._layer, *end) >= 0 for end in ends)

    def _is_hidden(self, style: _Style, x: float, y: float) -> bool:
        if style.size < _MIN_SIZE_PT or not self._edges.holds(x, y):
            return True
        if style.ink == "black":
            bars = (bar for bar in self._drawings.black_bars if bar.holds(x, y))
            return any(bar.top - bar.bottom < 2.5 * style.size for bar in bars)
        # OCR lays text with no ink over its picture.
        return style.ink != "other" and not any(box.holds(x, y) for box in self._drawings.painted)

    def _word(self, first: int, last: int) -> Word:
        style, box = self._style(first), self._box
        left, y = _turned(*self._origin(first), style.degrees)
        raw.FPDFText_GetLooseCharBox(self._layer, last, box)
        corners = ((box.left, box.bottom), (box.right, box.top))
        right = (
            max(_turned(x, y, style.degrees)[0] for x, y in corners) if style.degrees else box.right
        )
        text = self._text[first : last + 1]
        if style.font and max(text) >= "\uf000":
            text = in_unicode(text, style.font)
        follows_space = self._text[first - 1 : first] in ("", " ", "\t", "\xa0")
        text = text.translate(_SPELLING)
        return Word(text, left, right, y, style.size, style.is_bold, follows_space)

    def _origin(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self._layer, index, self._x, self._y)
        return self._x.value, self._y.value

    def _look(self, index: int) -> tuple[_Style, int]:
        style = self._style(index)
        return style, round(_turned(*self._origin(index), style.degrees)[1])

    def _drawn_by(self, index: int) -> int:
        drawing = raw.FPDFText_GetTextObject(self._layer, index)
        return addressof(drawing.contents) if drawing else 0

    def _style(self, index: int) -> _Style:
        if (drawing := self._drawn_by(index)) not in self._styles:
            self._styles[drawing] = self._read_style(index)
        return self._styles[drawing]

    def _read_style(self, index: int) -> _Style:
        layer = self._layer
        raw.FPDFText_GetMatrix(layer, index, matrix := raw.FS_MATRIX())
        size = abs(raw.FPDFText_GetFontSize(layer, index)) * math.hypot(matrix.c, matrix.d)
        if size < _MIN_SIZE_PT:  # A bitmap font's size is in a unit of its own.
            raw.FPDFText_GetLooseCharBox(layer, index, self._box)
            size = self._box.top - self._box.bottom
        raw.FPDFText_GetFontInfo(layer, index, name := create_string_buffer(128), len(name), None)
        font = name.value.decode("latin-1")
        symbols = _SYMBOL_FONT.search(font)
        degrees = math.degrees(math.atan2(matrix.b, matrix.a))
        # A scan's lines lean a little.
        upright = 90 * round(degrees / 90)
        return _Style(
            round(size, 1),
            (upright if abs(degrees - upright) < 5 else round(degrees)) % 360,
            re.search("Bold|BX", font) is not None,
            symbols[0] if symbols else "",
            self._ink(index),
        )

    def _ink(self, index: int) -> str:
        mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(self._layer, index))
        raw.FPDFText_GetFillColor(self._layer, index, *(colour := [c_uint() for _ in "rgba"]))
        *channels, opacity = (channel.value for channel in colour)
        if mode != raw.FPDF_TEXTRENDERMODE_FILL:
            return "none" if mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE else "other"
        if not opacity or min(channels) >= 250:
            return "white" if opacity else "none"
        return "other" if any(channels) else "black"
