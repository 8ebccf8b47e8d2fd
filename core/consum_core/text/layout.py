"""The blocks of a text: paragraphs, list items, headings and speakers' turns.

No sentence runs across two blocks. A line break inside a block is only a hard wrap.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

LIST_MARKER = re.compile(
    r"(?:[-*+–—]\s|[•◦▪‣·●]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})\)\s|\d{1,3}\.\s)\s*"
)
_DATE = r"\d{1,4}(?:[./-]\d{1,4}){1,2},? "
_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?:\s?[AaPp][Mm]\b)?"
SPEAKER_LABEL = re.compile(
    rf"(?:[\[(]?(?:{_DATE})?{_TIME}[\])]?[ -]{{1,3}})?\*{{0,2}}"
    r"(?P<name>[^\W\d_][\w.'’-]{0,30}(?: [\w.'’-]{1,30}){0,3})"
    r"(?: ?[\[(][^\])\n]{1,40}[\])])?\*{0,2} ?:\*{0,2}(?:\s+|$)"
)
_LINE_END = re.compile(
    r"\r\n|[\n\r\v\f\x85\u2028\u2029]|(?P<tag></(?:p|li|h[1-6]|div|tr|blockquote)>|<br ?/?>)", re.I
)
_MARKED_HEADING = re.compile(r"#{1,6} |<h[1-6][ >]|(\*\*|__)[^*_.!?]+\1:?$", re.I)
_OPENS_BLOCK = re.compile(r"\||\d{1,2}(?:\.\d{1,2})+\.? [A-Z]|[-=*_]{3,}$|```")
_SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’)\]*]*$")
_UNFINISHED = re.compile(
    r"(?:[,(&-]|\b(?:a|an|the|of|to|in|on|at|by|for|from|with|and|or|but|that|as|is|are|was|were"
    r"|has|have|had|will|its|his|her|their))$"
)
SENTENCE_OPENER = re.compile(
    r"(?:The|An?|It|Its|He|She|They|We|This|That|These|Those|There|His|Her|Their|Our|In|On|But"
    r"|However|After|When|If) "
)
_SMALL_WORDS = {"a", "an", "the", "and", "or", "of", "to", "in", "on", "at", "by", "for", "with"}
_MAX_WRAP_CHARS = 135


class Block(NamedTuple):
    start: int
    end: int
    is_heading: bool


class _Line(NamedTuple):
    text: str
    start: int
    end: int


def split_blocks(text: str) -> list[Block]:
    blocks: list[Block] = []
    paragraphs = list(_paragraphs(text))
    for lines in paragraphs:
        breaks = [0, *_hard_breaks(lines), len(lines)]
        for first, stop in pairwise(breaks):
            line = lines[first].text
            is_last = lines is paragraphs[-1] and stop == len(lines)
            is_title = first == 0 and not is_last and _is_title(line, _is_bare_list(lines))
            is_heading = stop == first + 1 and (is_title or bool(_MARKED_HEADING.match(line)))
            blocks.append(Block(lines[first].start, lines[stop - 1].end, is_heading))
    return blocks


def speaker_label(text: str, start: int = 0) -> re.Match[str] | None:
    """The `Name:` that opens a turn at `start`, with any time stamp or role beside it."""
    label = SPEAKER_LABEL.match(text, start)
    if label is None:
        return None
    words = label["name"].split()
    is_name = len(words) <= 2 or not any(word.islower() for word in words)
    return label if is_name and (len(words) == 1 or words[0][0].isupper()) else None


def _paragraphs(text: str) -> Iterator[list[_Line]]:
    lines: list[_Line] = []
    position = 0
    for ending in [*_LINE_END.finditer(text), None]:
        padded = text[position : ending.end() if ending else None]
        if stripped := padded.strip():
            start = position + len(padded) - len(padded.lstrip())
            lines.append(_Line(stripped, start, start + len(stripped)))
        position += len(padded)
        if lines and (not stripped or ending is None or ending["tag"]):
            yield lines
            lines = []


def _hard_breaks(lines: list[_Line]) -> Iterator[int]:
    """The indices of the lines that start a new block."""
    width = max(len(line.text) for line in lines)
    is_bare_list = _is_bare_list(lines)
    names = [label and label["name"] for label in (speaker_label(line.text) for line in lines)]
    turns = Counter(names)
    for index, (above, below) in enumerate(pairwise(line.text for line in lines), start=1):
        # After a comma, a label that opens no other line is wrapped prose.
        is_turn = names[index] and (turns[names[index]] > 1 or not above.endswith(","))
        unfinished = _UNFINISHED.search(above[-8:])
        had_room = len(above) + len(below.split(maxsplit=1)[0]) < 0.7 * width
        if _MARKED_HEADING.match(above) or _MARKED_HEADING.match(below):
            yield index
        elif LIST_MARKER.match(below) or _OPENS_BLOCK.match(below):
            # "... rose to\n40. Then" is a wrapped number, not the fortieth item.
            if not (unfinished and below[0].isdigit()):
                yield index
        elif is_turn or _OPENS_BLOCK.fullmatch(above):
            yield index
        elif unfinished or below[0].islower():
            continue
        elif had_room or is_bare_list or width > _MAX_WRAP_CHARS or SENTENCE_OPENER.match(below):
            yield index


def _is_title(line: str, in_bare_list: bool) -> bool:
    """A few words, or a line in Title Case, with no full stop."""
    if len(line) > 120 or line[-1] in ",;>" or _SENTENCE_END.search(line):
        return False
    if LIST_MARKER.match(line) or ((label := speaker_label(line)) and label.end() < len(line)):
        return False
    words = line.split()
    is_short = len(words) <= 2 and not in_bare_list
    return is_short or all(word in _SMALL_WORDS or not word[0].islower() for word in words)


def _is_bare_list(lines: list[_Line]) -> bool:
    """Without markers or full stops, only capitals tell items from wrapped prose."""
    return len(lines) > 1 and all(
        line.text[0].isupper() and not _SENTENCE_END.search(line.text[-8:]) for line in lines
    )
