"""The converter's Markdown, as text for a model to read.

Headings, list items and table rows keep their marks, since these say where a sentence ends.
Emphasis, link targets, pictures and escapes go.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import count, repeat

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

# The converter leaves a text's own asterisks bare, so Markdown's rule would make 532 of 5*3*2.
_EMPHASIS = re.compile(
    r"(?P<mark>\*\*|(?:__|==)(?=[^_=])|(?<![\w*])\*(?=\S)|(?<!~)~(?=\w+~(?!~)))"
    r"(?P<text>.{1,2000}?)(?P=mark)"
)
_SUPERSCRIPT = re.compile(r"\^([-−]?\d+|st|nd|rd|th)\^")
# A footnote's marks go and its text stays. A reviewer's comment goes whole.
_NOTE = re.compile(r"^\[\^cmt\d+\]:.*|^\[\^\w+\]:|\[\^\w+\]|\[cmt:\d+\]", re.S)
_RAISED_DIGITS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_BROKEN_SENTENCE = re.compile(r"(?<=[a-z,])\n\n(?=[a-z]{2})")


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return True  # Targets are dropped. A refused one would stay in the text.


_PARSER = _Parser("commonmark", {"html": False}).enable("table").disable(["emphasis", "reference"])


def flatten(markdown: str, is_paginated: bool) -> str:
    """`is_paginated`: the end of a page or a column may have cut a sentence in two."""
    text = "\n\n".join(_blocks(SyntaxTreeNode(_PARSER.parse(markdown))))
    return _BROKEN_SENTENCE.sub(" ", text) if is_paginated else text


def superscript(text: str) -> str:
    """Written level, 10⁶ would read as 106."""
    return text.translate(_RAISED_DIGITS) if text.lstrip("-−").isdigit() else text


def table_row(cells: Sequence[str]) -> str:
    """A row with one filled cell is a page's layout, not data."""
    cells = [cell.strip() for cell in cells]
    return f"| {' | '.join(cells)} |" if sum(map(bool, cells)) > 1 else "".join(cells)


def _blocks(parent: SyntaxTreeNode) -> Iterator[str]:
    return filter(None, map(_block, parent.children))


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "heading":
            return (title := _plain(node)) and f"{node.markup} {title}"
        case "bullet_list" | "ordered_list":
            numbers = (f"{number}." for number in count(int(node.attrs.get("start", 1))))
            markers = numbers if node.type == "ordered_list" else repeat("-")
            items = zip(markers, ("\n".join(_blocks(item)) for item in node.children), strict=False)
            return "\n".join(f"{marker} {item}" for marker, item in items if item)
        case "table":
            rows = (
                table_row([_plain(cell) for cell in row.children])
                for row in node.walk()
                if row.type == "tr"
            )
            return "\n".join(filter(None, rows))
        case "blockquote":
            return "\n\n".join(_blocks(node))
        case "fence" | "code_block":
            return node.content.strip()
    return _plain(node)


def _plain(node: SyntaxTreeNode) -> str:
    text = _without_emphasis(_NOTE.sub("", _inline(node)))
    return _SUPERSCRIPT.sub(lambda raised: superscript(raised[1]), text).strip()


def _without_emphasis(text: str) -> str:
    for _level in range(3):  # Bold, italic and underlined can nest.
        text = _EMPHASIS.sub(r"\g<text>", text)
    return text


def _inline(node: SyntaxTreeNode) -> str:
    match node.type:
        case "image":
            return ""
        case "softbreak" | "hardbreak":
            return "\n"
    if node.token and not node.children:
        return node.content
    return "".join(map(_inline, node.children))
