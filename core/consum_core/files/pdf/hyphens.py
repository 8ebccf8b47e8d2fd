"""Joins lines. A hyphen that ends one goes from "govern-ment", and stays in "10-15"."""

import re
from collections.abc import Iterable
from functools import cached_property

from spellchecker import SpellChecker

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LAST_LETTERS = re.compile(r"[^\W\d_]{1,40}$")
_FIRST_LETTERS = re.compile(r"[^\W\d_]+")


class Joiner:
    def __init__(self, lines: Iterable[str]) -> None:
        self._used = {word for line in lines for word in _WORD.findall(line.lower())}

    def join(self, lines: list[str]) -> str:
        pieces = lines[:1]
        for line in lines[1:]:
            above = pieces[-1]
            if not re.search(r"\S[-–—/]$", above[-2:]):
                pieces.append(" ")
            elif above.endswith("-"):
                pieces[-1] = above[:-1] + self._between(above[-41:-1], line)
            pieces.append(line)
        return "".join(pieces)

    def _between(self, before: str, after: str) -> str:
        start, end = _LAST_LETTERS.search(before), _FIRST_LETTERS.match(after)
        if not (start and end) or (end[0][0].isupper() and not start[0].isupper()):
            return "-"
        first, second = start[0].lower(), end[0].lower()
        # The document's own spelling comes first.
        if f"{first}-{second}" in self._used:
            return "-"
        if first + second in self._used or first + second in self._dictionary:
            return ""
        if second in ("and", "or"):
            return "- "
        is_name = start[0].istitle() and first not in self._used
        is_compound = first in self._dictionary and second in self._dictionary and len(second) > 2
        return "-" if (is_compound and not is_name) or start[0].isupper() else ""

    @cached_property
    def _dictionary(self) -> SpellChecker:
        return SpellChecker()
