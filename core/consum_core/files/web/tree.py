"""A page's elements and text, without what a reader would not see or should not believe."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from consum_core.files.prose import TICKED, UNTICKED, Level, Omissions, Run
from consum_core.files.web.styles import Style, Styles, hides_its_content, is_nothing, same_colour

_UNREAD = set(
    "script style title template noscript iframe object canvas video audio datalist rt rp"
    " annotation annotation-xml".split()
)
_BLOCKS = set(
    "p div h1 h2 h3 h4 h5 h6 li ol ul dl dt dd table caption pre blockquote hr section article"
    " aside main header footer nav figure figcaption details summary address form fieldset legend"
    " center body dialog hgroup menu tr td th thead tbody tfoot".split()
)
_LEVELS: dict[str, Level] = {"super": "raised", "sub": "lowered"}
# Neither a note's star nor an icon font's glyph.
_LEGIBLE = re.compile(r"[^\s*†\u200b\ue000-\uf8ff]")


@dataclass(eq=False)
class Node:
    tag: str
    attributes: dict[str, str]
    is_block: bool
    display: str = ""
    children: list["Node | Run"] = field(default_factory=list)

    def elements(self) -> list["Node"]:
        return [child for child in self.children if isinstance(child, Node)]

    def walk(self) -> Iterator["Node"]:
        """Itself and all below it, in the page's order."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.elements())


class _Ink(NamedTuple):
    """What text inherits from the elements around it."""

    background: str
    colour: str = "black"
    is_sizeless: bool = False
    is_invisible: bool = False
    level: Level = "level"

    def within(self, style: Style) -> "_Ink":
        size, visibility = style.get("font-size"), style.get("visibility")
        names = ("background-image", "background-color", "background")
        painted = (style[name] for name in names if style.get(name, "none") not in _CLEAR)
        return _Ink(
            next(painted, self.background),
            style.get("color", self.colour),
            is_nothing(size) if size else self.is_sizeless,
            visibility in ("hidden", "collapse") if visibility else self.is_invisible,
            _LEVELS.get(style.get("vertical-align", ""), self.level),
        )

    def shows(self) -> bool:
        is_unseen = self.colour != "black" and same_colour(self.colour, self.background)
        return not (self.is_sizeless or self.is_invisible or is_unseen)


_CLEAR = ("none", "transparent")


def visible_tree(page: str, omissions: Omissions) -> tuple[Node, str]:
    """-> the body, and the page's HTML without its hidden elements"""
    try:
        parser = LexborHTMLParser(page)
    except SelectolaxError:  # Any text is valid HTML, so nothing else fails.
        raise MemoryError from None
    builder = _Builder(Styles(parser), omissions)
    # A style sheet that we can't see may paint any background.
    ink = _Ink("unknown" if parser.css_first("link[rel~=stylesheet]") else "white")
    body = Node("body", {}, True)
    if parser.body and parser.root:
        ink = ink.within(builder.styles.of(parser.root)).within(builder.styles.of(parser.body))
        # Pages hide the whole body until their scripts have run.
        builder.fill(body, parser.body, ink._replace(is_invisible=False))
    for node in builder.unseen:
        node.decompose()
    return body, parser.html or ""


@dataclass
class _Builder:
    styles: Styles
    omissions: Omissions
    unseen: list[LexborNode] = field(default_factory=list)
    icons: list[str] = field(default_factory=list)
    """The text alternatives that no cell has taken yet. An icon without one is an empty text."""

    def fill(self, parent: Node, source: LexborNode, ink: _Ink) -> None:
        shows = ink.shows()
        for child in source.iter(include_text=True):
            if child.is_text_node and shows:
                parent.children.append(Run(child.text_content or "", ink.level))
            elif child.is_element_node and child.tag not in _UNREAD:
                self._add(parent, child, ink)

    def _add(self, parent: Node, source: LexborNode, ink: _Ink) -> None:
        tag, style = source.tag or "", self.styles.of(source)
        attributes = {name: text or "" for name, text in source.attributes.items()}
        decoration = style.get("text-decoration-line") or style.get("text-decoration", "")
        if "line-through" in decoration or tag == "del":
            self.omissions.struck(source.text())
            self.unseen.append(source)
        # A tab or a folded answer is one click away, and part of what the page says.
        elif hides_its_content(style) and attributes.get("role") not in ("tabpanel", "region"):
            self.unseen.append(source)
        elif tag == "svg":
            title = source.css_first("title")
            named = attributes | {"alt": title.text()} if title else attributes
            self._note_icon(tag, named, ink.within(style), len(self.icons))
        else:
            display = style.get("display", "")
            is_block = tag in _BLOCKS or display in ("block", "flex", "grid", "list-item")
            is_inline = tag == "div" and display.startswith("inline")
            parent.children.append(
                node := Node(tag, attributes, is_block and not is_inline, display)
            )
            if tag in ("input", "select"):
                node.children.append(Run(f" {_entered(source, attributes)} "))
            else:
                first, ink = len(self.icons), ink.within(style)
                self.fill(node, source, ink)
                self._note_icon(tag, attributes, ink, first)
                if tag in ("td", "th"):
                    self._spell_icons(node, first)

    def _note_icon(self, tag: str, attributes: dict[str, str], ink: _Ink, first: int) -> None:
        """`first`: where the icons inside this element begin."""
        inner = self.icons[first:]
        # An empty cell's own label is often its column's name.
        if ink.is_invisible or (tag in ("td", "th") and not inner):
            return
        label = attributes.get("aria-label", "").strip() or attributes.get("alt", "").strip()
        if label := label or ("" if any(inner) else attributes.get("title", "").strip()):
            self.icons[first:] = [label]
        elif tag in ("svg", "img", "i") and "alt" not in attributes:
            self.icons.append("")

    def _spell_icons(self, cell: Node, first: int) -> None:
        """Where a cell has nothing but icons, they are its value."""
        icons, self.icons[first:] = self.icons[first:], []
        runs = (run for node in cell.walk() for run in node.children if isinstance(run, Run))
        if not icons or any(run.level == "level" and _LEGIBLE.search(run.text) for run in runs):
            return
        cell.children.insert(0, Run(" ".join(icons)))
        if not any(icons):
            self.omissions.warn("Icons without a text alternative were left out of a table.")


def _entered(control: LexborNode, attributes: dict[str, str]) -> str:
    """What a form's control shows."""
    if control.tag == "select":
        return ", ".join(option.text() for option in control.css("option[selected]"))
    kind = attributes.get("type", "text").lower()
    if kind in ("checkbox", "radio"):
        return TICKED if "checked" in attributes else UNTICKED
    is_typed = kind in ("text", "number", "date", "time", "email", "tel")
    return attributes.get("value", "") if is_typed else ""
