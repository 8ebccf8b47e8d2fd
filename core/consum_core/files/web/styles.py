"""The CSS that decides whether text is seen. Only a page's own is read; nothing is fetched."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError
from tinycss2.color3 import parse_color

Style = dict[str, str]
_PROPERTIES = re.compile(
    "display|visibility|opacity|font-size|color|background(?:-color|-image)?|text-decoration(?:-line)?"
    "|vertical-align|left|top|text-indent|(?:max-)?height|overflow|clip|transition|animation"
)
# What browsers do, and what the usual frameworks' classes do in a sheet that we can't see.
_DEFAULTS = """
    [hidden]:not([hidden=until-found]), dialog:not([open]), .sr-only, .visually-hidden,
    .screen-reader-text, .is-hidden, .d-none:not([class*="-block"], [class*="-flex"]),
    .hidden:not([class*=":"]) { display: none }
    s, strike, del, .line-through, .strikethrough { text-decoration: line-through }
    sup { vertical-align: super } sub { vertical-align: sub }
    /* KaTeX writes a formula twice, and only its MathML can be read without the sheet. */
    .katex-mathml + .katex-html { display: none } .katex-mathml { clip: auto !important }
"""
_WIDE_SCREEN = re.compile(r"(?:only|all|screen|and|\(min-width:[^)]*\)|\s)*(?:,.*)?")
_NOTHING = re.compile(r"0*\.?0+[a-z%]*")
_FAR_OFF = re.compile(r"-\d{3,}(?:\.\d*)?r?em|-\d{4,}(?:\.\d*)?p[xt]|-999px")


class Styles:
    def __init__(self, page: LexborHTMLParser) -> None:
        own = (
            sheet.text()
            for sheet in page.css("style")
            if _WIDE_SCREEN.fullmatch((sheet.attributes.get("media") or "").lower())
            and not (sheet.parent and sheet.parent.tag == "noscript")
        )
        rules = [
            (origin, _specificity(selector), selector, declared)
            for origin, sheets in enumerate([[_DEFAULTS], own])
            for sheet in sheets
            for selector, declared in _rules(tinycss2.parse_stylesheet(sheet, True, True))
        ]
        self._by_node: defaultdict[int, Style] = defaultdict(dict)
        for _, _, selector, declared in sorted(rules, key=lambda rule: rule[:2]):
            with suppress(SelectolaxError):  # Such as `::before`.
                for node in page.css(selector):
                    self._by_node[node.mem_id].update(declared)

    def of(self, node: LexborNode) -> Style:
        attributes = node.attributes
        old = {"color": attributes.get("color"), "background-color": attributes.get("bgcolor")}
        style = {name: text.lower() for name, text in old.items() if text}
        style |= self._by_node.get(node.mem_id, {})
        if inline := attributes.get("style"):
            style |= _declarations(inline)
        return style | {name[1:]: text for name, text in style.items() if name[0] == "!"}


def hides_its_content(style: Style) -> bool:
    is_animated = "transition" in style or "animation" in style
    is_flat = any(is_nothing(style.get(name)) for name in ("height", "max-height"))
    is_shut = is_flat and style.get("overflow") == "hidden"
    return (
        style.get("display") == "none"
        or ((is_nothing(style.get("opacity")) or is_shut) and not is_animated)
        or any(_FAR_OFF.fullmatch(style.get(name, "")) for name in ("left", "top", "text-indent"))
        or re.match(r"rect\([01]\D", style.get("clip", "")) is not None
    )


def is_nothing(length: str | None) -> bool:
    return _NOTHING.fullmatch(length or "") is not None


def same_colour(first: str, second: str) -> bool:
    colour = parse_color(first)
    return colour is not None and colour == parse_color(second)


def _rules(parsed: list[Any]) -> Iterator[tuple[str, Style]]:
    for rule in parsed:
        if rule.type == "qualified-rule" and (declared := _declarations(rule.content)):
            selectors: list[list[Any]] = [[]]
            for token in rule.prelude:
                selectors.append([]) if token == "," else selectors[-1].append(token)
            yield from ((tinycss2.serialize(tokens).strip(), declared) for tokens in selectors)
        elif rule.type == "at-rule" and rule.content:
            condition = tinycss2.serialize(rule.prelude).lower()
            applies = rule.lower_at_keyword == "media" and _WIDE_SCREEN.fullmatch(condition)
            if applies or rule.lower_at_keyword == "layer":
                yield from _rules(tinycss2.parse_rule_list(rule.content, True, True))


def _declarations(content: Any) -> Style:
    """An important one has a "!" before its name."""
    return {
        "!" * item.important + item.lower_name: tinycss2.serialize(item.value).strip().lower()
        for item in tinycss2.parse_blocks_contents(content, True, True)
        if item.type == "declaration" and _PROPERTIES.fullmatch(item.lower_name)
    }


def _specificity(selector: str) -> tuple[int, int, int]:
    tags = re.findall(r"(?:^|[\s>+~])[a-zA-Z]", selector)
    return selector.count("#"), sum(map(selector.count, ".[:")), len(tags)
