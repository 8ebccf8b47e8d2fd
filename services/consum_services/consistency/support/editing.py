"""Replaces and removes a summary's statements, so that its Markdown or HTML stays valid."""

import re
from collections.abc import Mapping, Sequence
from itertools import count, takewhile

from consum_core.text.layout import LIST_MARKER
from consum_services.consistency.support.claims import Statement

Changes = Mapping[int, str]
"""By a statement's index, its new text. An empty one removes it."""

_ITEM_NUMBER = re.compile(r"^\d{1,3}(?=[.)] )", re.M)
_TAG = re.compile(r"<(/?)([a-z][a-z\d]*)\b[^<>]{0,200}>", re.I)
_EMPTY_ELEMENT = re.compile(
    r"<(p|li|[uo]l|h[1-6]|div|blockquote|table|thead|tbody|section|[biu]|em|strong|span)\b"
    r"[^<>]{0,200}>\s*</\1>\n?",
    re.I,
)
_LINE_MARKS = re.compile(rf"\s*(?:> ?)*(?:#{{1,6}} |{LIST_MARKER.pattern})?")
_TABLE_RULE = re.compile(r"\r?\n[ |:-]*-[ |:-]*(?=\r?\n|$)")


def with_empty_sections(statements: Sequence[Statement], changes: Changes) -> dict[int, str]:
    """Adds the removal of each heading, label and table header that has lost all beneath it."""
    changed = dict(changes)
    for index in reversed(range(len(statements))):
        if depth := statements[index].depth:
            beneath = list(
                takewhile(
                    lambda later: _is_beneath(statements[later], depth),
                    range(index + 1, len(statements)),
                )
            )
            if beneath and all(changed.get(later) == "" for later in beneath):
                changed[index] = ""
    return changed


def _is_beneath(statement: Statement, depth: int) -> bool:
    """Deeper than any heading stand a label, which owns a list, and a table's header."""
    if statement.depth:
        return statement.depth > depth
    return depth <= 6 or statement.is_listed


def edited(summary: str, statements: Sequence[Statement], changes: Changes) -> str:
    text = summary
    for index in sorted(changes, reverse=True):
        statement = statements[index]
        assert statement.span
        start, end = statement.span
        if statement.kind == "header" and (rule := _TABLE_RULE.match(text, end)):
            end = rule.end()
        if new := changes[index] or _unpaired_markup(statement.text):
            text = text[:start] + new + text[end:]
        else:
            text = _without(text, start, end)
    if "" in changes.values():
        while (emptied := _EMPTY_ELEMENT.sub("", text)) != text:
            text = emptied
    return _renumbered(text, summary).strip()


def _unpaired_markup(text: str) -> str:
    """What opens or closes outside the text must stay."""
    unpaired: list[re.Match[str]] = []
    for tag in _TAG.finditer(text):
        if tag[1] and unpaired and not unpaired[-1][1] and unpaired[-1][2] == tag[2]:
            unpaired.pop()
        elif tag[2].lower() not in ("br", "hr", "img"):
            unpaired.append(tag)
    return "".join(tag[0] for tag in unpaired) + "**" * (text.count("**") % 2)


def _without(text: str, start: int, end: int) -> str:
    """The span goes with the space after it, or with its line if it was all of it."""
    before, after = text[:start], text[end:]
    line_start = before.rfind("\n") + 1
    rest_of_line, _, below = after.partition("\n")
    if rest_of_line.strip():
        return (before.rstrip(" ") if after.startswith("</") else before) + after.lstrip()
    if not _LINE_MARKS.fullmatch(before[line_start:]):
        return before.rstrip() + after
    above = before[:line_start]
    return above + (below.lstrip("\r\n") if above.endswith(("\n\n", "\n\r\n")) else below)


def _renumbered(repaired: str, original: str) -> str:
    numbers = _ITEM_NUMBER.findall(original)
    if numbers != [str(n + 1) for n in range(len(numbers))]:
        return repaired
    counter = count(1)
    return _ITEM_NUMBER.sub(lambda _: str(next(counter)), repaired)
