"""Who speaks each block of a transcript. A form has labels too, but its fields don't converse."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from consum_core.text.layout import Block, speaker_label

_ENDS_AS_SENTENCE = re.compile(r"[.!?…。！？][\"'”’)\]*]*$")
# A question, or a clause that opens in the first person, as "Type I" does not.
_ADDRESSES_SOMEONE = re.compile(r"\?|(?:^|[.!,;] )[Ii]['’ ]")
_TIME_STAMP = re.compile(r"\d:\d\d")
_MAX_VALUE_WORDS = 7


class _Turn(NamedTuple):
    name: str
    is_speech: bool
    """It reads as something said, where a field holds a bare value."""
    is_personal: bool


def turn_labels(text: str, blocks: Sequence[Block]) -> list[re.Match[str] | None]:
    """Each block's `Name:`. A form, a dateline or a stray "Note:" does not make a transcript."""
    labels = [speaker_label(text, block.start) for block in blocks]
    ends = [block.end for block in blocks]
    turns = [_turn(text, label, ends, index) for index, label in enumerate(labels) if label]
    counts = Counter(turn.name for turn in turns)
    # "Date: 3 March" may stand above the first turn.
    first = next((i for i, t in enumerate(turns) if t.is_speech or counts[t.name] > 1), len(turns))
    fields = {turn.name for turn in turns[:first]}
    share = len(turns) / max(len(blocks), 1)
    is_labelled = share >= 0.6 or (share >= 0.2 and max(counts.values()) > 2)
    if not (is_labelled and _is_conversation(turns[first:])):
        return [None] * len(blocks)
    return [label if label and label["name"] not in fields else None for label in labels]


def _turn(text: str, label: re.Match[str], ends: list[int], index: int) -> _Turn:
    # A label on a line of its own stands over the next block.
    is_alone = label.end() >= ends[index] and index + 1 < len(ends)
    said = text[label.end() : ends[index + is_alone]]
    is_personal = bool(_ADDRESSES_SOMEONE.search(said) or _TIME_STAMP.search(label[0]))
    is_long = len(said.split(maxsplit=_MAX_VALUE_WORDS)) > _MAX_VALUE_WORDS
    is_sentence = is_long or said[:1].islower() or bool(_ENDS_AS_SENTENCE.search(said[-8:]))
    return _Turn(label["name"], is_personal or is_sentence, is_personal)


def _is_conversation(turns: Sequence[_Turn]) -> bool:
    names = {turn.name for turn in turns}
    if len(names) < 2:
        return False
    if 2 * len({turn.name for turn in turns if turn.is_personal}) >= len(names):
        return True
    order = [name for name, _ in groupby(turn.name for turn in turns)]
    # Speakers come back, in no fixed order. Fields come once, or the same way in each record.
    is_fixed = order[len(names) :] == order[: len(order) - len(names)]
    takes_turns = len(order) > len(names) and (len(names) == 2 or not is_fixed)
    speakers = {turn.name for turn in turns if turn.is_speech}
    return takes_turns and sum(turn.name in speakers for turn in turns) >= 0.8 * len(turns)
