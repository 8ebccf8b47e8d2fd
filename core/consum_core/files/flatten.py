"""The converter's Markdown, as text for a model to read.

Headings, list items and table rows keep their marks, since these say where a sentence ends.
Emphasis, link targets, pictures and escapes go.
"""

import re
from collections.abc import Iterator
from itertools import count, repeat

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_SUPERSCRIPT = re.compile(r"\^(?:(?P<number>[-−]?\d+)|(?P<other>st|nd|rd|th|\[\w+\]))\^")
_RAISED_DIGITS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_BROKEN_SENTENCE = re.compile(r"(?<=[a-z,])\n\n(?=[a-z]{2})")


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return True  # Targets are dropped. A refused one would stay in the text.


_PARSER = _Parser("commonmark", {"html": False, "maxNesting": 100}).enable("table")


def flatten(markdown: str, is_paginated: bool) -> str:
    """`is_paginated`: the end of a page or a column may have cut a sentence in two."""
    text = "\n\n".join(_blocks(SyntaxTreeNode(_PARSER.parse(markdown))))
    text = _SUPERSCRIPT.sub(_without_carets, text)
    return _BROKEN_SENTENCE.sub(" ", text) if is_paginated else text


def _without_carets(superscript: re.Match[str]) -> str:
    # Written level, 10⁶ would read as 106.
    return superscript["other"] or superscript["number"].translate(_RAISED_DIGITS)


def _blocks(parent: SyntaxTreeNode) -> Iterator[str]:
    return filter(str.strip, map(_block, parent.children))


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "heading":
            return (title := _inline(node).strip()) and f"{node.markup} {title}"
        case "bullet_list" | "ordered_list":
            numbers = (f"{number}." for number in count(int(node.attrs.get("start", 1))))
            markers = numbers if node.type == "ordered_list" else repeat("-")
            items = zip(markers, ("\n".join(_blocks(item)) for item in node.children), strict=False)
            return "\n".join(f"{marker} {item}" for marker, item in items if item)
        case "table":
            return "\n".join(filter(None, (_row(row) for part in node for row in part)))
        case "blockquote":
            return "\n\n".join(_blocks(node))
    return _inline(node).strip()


def _row(row: SyntaxTreeNode) -> str:
    cells = [_inline(cell).strip() for cell in row.children]
    # A row of one cell is a page's layout, not data.
    return f"| {' | '.join(cells)} |" if sum(map(bool, cells)) > 1 else "".join(cells)


def _inline(node: SyntaxTreeNode) -> str:
    match node.type:
        case "image":
            return ""
        case "softbreak" | "hardbreak":
            return "\n"
    if node.token and not node.children:
        return node.content
    return "".join(map(_inline, node.children))
