"""The paragraphs, lists and tables of a page's tree."""

import re
from collections.abc import Iterator
from itertools import count

from consum_core.files.prose import Block, Run, inline, numeral, paragraph, table
from consum_core.files.web.tree import Node

_EMPHASIS = {"b", "strong", "i", "em", "u", "mark", "font", "ins", "small"}
_OWN_BOX = {"button", "label", "textarea", "div"}
_FUSED = re.compile(r"(?:[^\W_]|[%)]|\D[.:!?])\0(?:[^\W_]|[$£€])")
_MAX_SPAN = 63
# What stands between the parts of a MathML element.
_FORMULA = {"mfrac": "/", "msup": "^", "msub": "_", "msubsup": "_^", "munderover": "_^"}


def blocks_of(node: Node) -> list[Block]:
    flow = _Flow()
    flow.add_children(node)
    return flow.finished()


class _Flow:
    """The blocks so far, and the text of the one under way."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._runs: list[Run] = []

    def finished(self) -> list[Block]:
        self._blocks += paragraph(inline(self._runs))
        self._runs = []
        return self._blocks

    def add_children(self, parent: Node) -> None:
        earlier: Node | Run | None = None
        markers = _markers(parent)
        for child in parent.children:
            if isinstance(child, Run):
                self._runs.append(child._replace(text=re.sub(r"\s+", " ", child.text)))
            elif child.tag == "li":
                self._add_item(child, next(markers))
            else:
                if isinstance(earlier, Node) and _stand_apart(earlier, child, parent):
                    self._runs.append(Run(" "))
                self._add(child)
            earlier = child

    def _add(self, node: Node) -> None:
        if node.tag == "br":
            self._runs.append(Run("\n"))
        elif re.fullmatch("h[1-6]", node.tag):
            text = " ".join(block.text for block in blocks_of(node))
            self.finished().extend(paragraph(text, int(node.tag[1])))
        elif node.tag == "pre":
            self.finished().extend(paragraph(_as_typed(node).strip()))
        elif node.tag == "table":
            self.finished().extend(_table(node))
        elif node.tag == "math":
            edge = Run(" " if node.is_block or node.attributes.get("display") == "block" else "")
            self._runs += [edge, Run(_formula(node)), edge]
        elif node.is_block:
            self.finished()
            self.add_children(node)
            self.finished()
        elif not _is_note_mark(node):
            edge = Run('"' if node.tag == "q" else " " if node.tag in _OWN_BOX else "")
            self._runs.append(edge)
            self.add_children(node)
            self._runs.append(edge)

    def _add_item(self, item: Node, marker: str) -> None:
        blocks = blocks_of(item)
        if blocks and blocks[0].kind == "paragraph":
            blocks[:1] = paragraph(blocks[0].text, marker=marker)
        self.finished().extend(blocks)


def _markers(parent: Node) -> Iterator[str]:
    items = [child for child in parent.elements() if child.tag == "li"]
    step = -1 if "reversed" in parent.attributes else 1
    number = _number(parent, "start", len(items) if step < 0 else 1) - step
    for item in items:
        number = _number(item, "value", number + step)
        yield (
            f"{numeral(number, parent.attributes.get('type', '1'))}." if parent.tag == "ol" else "-"
        )


def _table(node: Node) -> list[Block]:
    blocks: list[Block] = []
    rows: list[list[list[Block]]] = []
    spanning: dict[tuple[int, int], list[Block]] = {}
    for part in node.elements():
        if part.tag == "caption":
            blocks += blocks_of(part)
        for row in (child for child in part.elements() if child.tag == "tr"):
            cells: list[list[Block]] = []
            waiting = row.elements()[::-1]
            for column in count():
                if (len(rows), column) in spanning:
                    cells.append(spanning.pop((len(rows), column)))
                elif not waiting:
                    break
                else:
                    cells.append(blocks_of(cell := waiting.pop()))
                    # A label holds for each row that it spans; an amount would be counted twice.
                    is_label = len(cells[-1]) == 1 and (
                        not column or cells[-1][0].text[0].isalpha()
                    )
                    for down in range(min(_number(cell, "rowspan", 1), _MAX_SPAN)):
                        for across in range(min(_number(cell, "colspan", 1), _MAX_SPAN)):
                            repeated = cells[-1] if is_label and not across else []
                            spanning[len(rows) + down, column + across] = repeated
            rows.append(cells)
    return blocks + table(rows)


def _formula(node: Node | Run) -> str:
    """MathML on one line. Without its signs, a half would read as 1 and 2."""
    if isinstance(node, Run):
        return " ".join(node.text.split())
    parts = [text for child in node.children if (text := _formula(child))]
    if node.tag == "msqrt":
        return f"√{_bracketed(' '.join(parts))}"
    if node.tag == "mroot" and len(parts) == 2:
        return f"{_bracketed(parts[0])}^(1/{_bracketed(parts[1])})"
    if (signs := _FORMULA.get(node.tag)) and len(parts) == len(signs) + 1:
        return "".join(map(str.__add__, map(_bracketed, parts), [*signs, ""]))
    return " ".join(parts)


def _bracketed(part: str) -> str:
    return part if re.fullmatch(r"[\w.,]+|.", part) else f"({part})"


def _stand_apart(left: Node, right: Node, parent: Node) -> bool:
    """Whether a style sheet is likely to part two elements that the source writes with no space."""
    if parent.display.endswith(("flex", "grid")) or "inline-block" in (left.display, right.display):
        return True
    before, after = _edge(left, -1), _edge(right, 0)
    if not _FUSED.search(f"{before[-2:]}\0{after[:1]}") or parent.tag == "code":
        return False
    # Editors cut a word wherever its formatting changes, and a drop cap is one letter.
    is_formatting = any({"style", "lang"} & node.attributes.keys() for node in (left, right))
    is_inside_word = before[-1].isalpha() and after[0].islower()
    is_inside_number = before[-1].isdigit() and (after[0].isdigit() or after[0].islower())
    if is_formatting or {left.tag, right.tag} & _EMPHASIS:
        return not (is_inside_word or is_inside_number)
    return not (is_inside_word and len(before) == 1)


def _edge(node: Node, end: int) -> str:
    """Its first or last text, if that is level."""
    child: Node | Run = node
    while isinstance(child, Node) and child.children:
        child = child.children[end]
    return child.text if isinstance(child, Run) and child.level == "level" else ""


def _is_note_mark(node: Node) -> bool:
    is_anchor = node.tag == "a" and node.attributes.get("href", "").startswith("#")
    runs = [run for inner in node.walk() for run in inner.children] if is_anchor else []
    marks = [run for run in runs if isinstance(run, Run)]
    is_raised = all(run.level == "raised" or run.text in "¶↩︎" for run in marks)
    return is_anchor and bool(marks) and is_raised and sum(len(run.text) for run in marks) < 8


def _as_typed(node: Node) -> str:
    texts = [child.text if isinstance(child, Run) else _as_typed(child) for child in node.children]
    return "\n" if node.tag == "br" else "".join(texts)


def _number(node: Node, attribute: str, default: int) -> int:
    text = node.attributes.get(attribute, "").strip()
    return int(text) if re.fullmatch(r"\d{1,9}", text) else default
