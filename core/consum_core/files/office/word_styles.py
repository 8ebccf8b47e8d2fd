"""What a .docx keeps apart from its text: styles, and the numbers of lists and clauses."""

import re
from collections import defaultdict

from consum_core.files.office.package import Element, value
from consum_core.files.prose import TICKED, UNTICKED, numeral
from consum_core.files.symbols import in_unicode

_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_ATTRIBUTES = {"rFonts": "ascii", "shd": "fill"}
Properties = dict[str, str]


def properties(parent: Element | None) -> Properties:
    """The settings in an `rPr` or a `pPr`, by name."""
    if parent is None:
        return {}
    return {
        str(setting.tag): setting.get(_ATTRIBUTES.get(str(setting.tag), "val"), "")
        for setting in (*parent, *parent.iterfind("numPr/*"))
    }


class Styles:
    def __init__(self, part: Element) -> None:
        self._styles = {style.get("styleId"): style for style in part.iterfind("style")}
        self._resolved: dict[str | None, Properties] = {None: {}}

    def __getitem__(self, style_id: str | None) -> Properties:
        """Its settings for runs and paragraphs, with those that it inherits."""
        if style_id not in self._resolved:
            self._resolved[style_id] = {}  # In case it is based on itself.
            if (style := self._styles.get(style_id)) is not None:
                own = properties(style.find("pPr")) | properties(style.find("rPr"))
                if level := re.fullmatch(r"heading (\d)|title", value(style, "name") or "", re.I):
                    own["outlineLvl"] = str(int(level[1] or 1) - 1)
                self._resolved[style_id] = self[value(style, "basedOn")] | own
        return self._resolved[style_id]


class Numbering:
    """Counts as Word does, since the number of "clause 4.2" is stored nowhere."""

    def __init__(self, part: Element) -> None:
        self._abstracts = {a.get("abstractNumId"): a for a in part.iterfind("abstractNum")}
        self._lists = {entry.get("numId"): entry for entry in part.iterfind("num")}
        self._counts: defaultdict[str | None, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str | None, int]] = set()

    def next_marker(self, paragraph: Properties) -> str:
        list_id, depth = paragraph.get("numId"), int(paragraph.get("ilvl") or 0)
        if (entry := self._lists.get(list_id)) is None:
            return ""
        level = self._level(entry, depth)
        pattern = value(level, "lvlText")
        if pattern is None or value(level, "numFmt") == "bullet":
            sign = in_unicode(pattern or "", value(level, "rPr/rFonts", "ascii") or "")
            return sign if sign in (TICKED, UNTICKED, "☑", "✓", "✗") else "-"
        counts = self._counts[value(entry, "abstractNumId")]
        restart = value(entry, f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart and (list_id, depth) not in self._begun:
            counts[depth] = int(restart) - 1
        self._begun.add((list_id, depth))
        counts[depth] = counts.get(depth, int(value(level, "start") or 1) - 1) + 1
        for deeper in [other for other in counts if other > depth]:
            del counts[deeper]

        def number(placeholder: re.Match[str]) -> str:
            shown = self._level(entry, index := int(placeholder[1]) - 1)
            style = value(shown, "numFmt") if value(level, "isLgl") is None else None
            count = counts.setdefault(index, int(value(shown, "start") or 1))
            return numeral(count, _NUMERALS.get(style or "", "1"))

        return re.sub(r"%(\d)", number, pattern).strip()

    def _level(self, entry: Element, depth: int) -> Element | None:
        own = entry.find(f"lvlOverride[@ilvl='{depth}']/lvl")
        abstract = self._abstracts.get(value(entry, "abstractNumId"))
        return (
            own if own is not None or abstract is None else abstract.find(f"lvl[@ilvl='{depth}']")
        )
