"""The text of an HTML page, in the form that `flatten` gives other formats.

xberg reads HTML too, but without a word it drops what is nested 64 deep, and the last cell of a
row that has no end tag. This builds no tree, so bad nesting can cost a break but never a word.
"""

import re
from collections import Counter
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import count, repeat

from consum_core.files.flatten import superscript, table_row

_UNREAD = {"script", "style", "title", "template", "noscript", "svg", "nav", "select", "del"}
_BLOCKS = re.compile(
    "p|div|h[1-6]|li|[oud]l|d[td]|tr|table|caption|pre|blockquote|hr|section|article|aside|main"
    "|header|footer|figure|figcaption|details|summary|address|form|fieldset|center"
)
_CELL_BREAK = "\0"


def html_text(page: str) -> str:
    reader = _Reader()
    reader.feed(page)
    reader.close()
    return reader.text()


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._output: list[str] = []
        self._pieces: list[str] = []
        self._marker = ""
        self._unread: list[str] = []
        self._open_in_unread: Counter[str] = Counter()
        self._lists: list[Iterator[str]] = []
        self._is_raised = self._is_preformatted = self._is_in_row = self._after_line = False

    def text(self) -> str:
        self._end_block()
        return "".join(self._output).strip()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNREAD or self._unread:
            if not self._unread:
                self._open_in_unread.clear()
            self._open_in_unread[tag] += 1
            self._unread += _UNREAD & {tag}
            return
        if _BLOCKS.fullmatch(tag):
            self._break_at(tag)
        match tag:
            case "br":
                self._pieces.append("\n")
            case "td" | "th":
                self._pieces.append(_CELL_BREAK)
                self._is_in_row = True
            case "ul":
                self._lists.append(repeat("- "))
            case "ol":
                start = re.fullmatch(r"\d{1,9}", dict(attrs).get("start") or "")
                self._lists.append(f"{n}. " for n in count(int(start[0]) if start else 1))
            case "li":
                self._marker = next(self._lists[-1]) if self._lists else "- "
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                self._marker = f"{'#' * int(tag[1])} "
        self._is_raised |= tag == "sup"
        self._is_preformatted |= tag == "pre"

    def handle_endtag(self, tag: str) -> None:
        # An element that was never closed ends with the one around it, as in a browser.
        if self._unread and tag not in _UNREAD and not self._open_in_unread[tag]:
            self._unread.clear()
        if self._unread:
            self._open_in_unread[tag] -= tag not in _UNREAD
            if tag in self._unread:
                del self._unread[self._unread.index(tag) :]
            return
        if _BLOCKS.fullmatch(tag):
            self._break_at(tag)
            self._marker = ""
        if tag in ("ol", "ul"):
            del self._lists[-1:]
        if tag in ("ol", "ul", "table"):
            self._after_line &= bool(self._lists)
        self._is_raised &= tag != "sup"
        self._is_preformatted &= tag != "pre"

    def handle_data(self, data: str) -> None:
        if not self._unread:
            data = superscript(data) if self._is_raised else data
            self._pieces.append(data if self._is_preformatted else re.sub(r"\s+", " ", data))

    def _break_at(self, tag: str) -> None:
        if tag in ("p", "div") and self._is_in_row:
            self._pieces.append(" ")  # A cell's paragraphs stay in its row.
        else:
            self._end_block()

    def _end_block(self) -> None:
        before, *cells = "".join(self._pieces).split(_CELL_BREAK)
        self._pieces.clear()
        self._is_in_row = False
        block = table_row([before, *cells] if before.strip() else cells)
        if not block:
            return
        if not self._is_preformatted:
            block = "\n".join(" ".join(line.split()) for line in block.split("\n"))
        is_line = bool(cells or self._lists)
        self._output += ["\n" if is_line and self._after_line else "\n\n", self._marker, block]
        self._marker, self._after_line = "", is_line
