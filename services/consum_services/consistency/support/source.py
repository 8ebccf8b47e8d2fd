"""The document, as short units that know where they stand and who spoke them."""

import re
from typing import NamedTuple

from consum_core.text.layout import split_blocks
from consum_core.text.sentences import Sentence, block_sentences, split_long, trimmed
from consum_core.text.turns import turn_labels
from consum_core.text.words import plain

MAX_UNIT_CHARS = 400
_FIRST_PERSON = [
    (re.compile(rf"\b{pronoun}\b"), verb)
    for pronoun, verb in [
        ("I'll", " will"),
        ("I(?:'m| am)", " is"),
        ("I(?:'ve| have)", " has"),
        ("I'd", " would"),
        ("(?:I|me)", ""),
        ("[Mm]y", "'s"),
    ]
]


class Turn(NamedTuple):
    speaker: str
    label: Sentence


class Unit(NamedTuple):
    sentence: Sentence
    words: str
    """The sentence as plain text."""
    turn: Turn | None = None
    continues: bool = False
    """Whether it is a later piece of a long sentence."""

    @property
    def text(self) -> str:
        """What the model reads. It follows "Ana will call" far better than "Ana: I'll call"."""
        if self.turn is None:
            return self.words
        speaker, spoken = self.turn.speaker, self.words
        for first_person, verb in _FIRST_PERSON:
            spoken = first_person.sub(speaker + verb, spoken)
        return f'{speaker} said: "{spoken}"'


def read_units(document: str) -> list[Unit]:
    blocks = split_blocks(document)
    units, turn = [], None
    for block, label in zip(blocks, turn_labels(document, blocks), strict=True):
        if label:
            turn = Turn(label["name"], trimmed(document, *label.span()))
            block = block._replace(start=label.end())
        for sentence in block_sentences(document, block):
            for index, piece in enumerate(split_long(sentence, MAX_UNIT_CHARS)):
                if words := plain(piece.text):
                    units.append(Unit(piece, words, turn, continues=index > 0))
    # All of it may be markup, or speakers' labels.
    pieces = split_long(trimmed(document, 0, len(document)), MAX_UNIT_CHARS) if not units else []
    return units or [Unit(piece, piece.text) for piece in pieces]
