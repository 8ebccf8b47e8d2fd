"""A request's documents, parsed once."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from consum_core.text.outline import outline
from consum_core.text.parts import Part
from consum_core.text.sentences import Sentence, split_long, trimmed
from consum_core.text.words import plain
from consum_core.wire.api import Evidence

MAX_UNIT_CHARS = 400
# Further into a turn than this, the speaker's label is shown apart from the sentence.
_MAX_CHARS_AFTER_LABEL = 120


class Unit(NamedTuple):
    """A sentence, row or value, or a piece of a long one."""

    document: int
    part: Part

    @property
    def text(self) -> str:
        """As it reads alone."""
        label, words = self.part.label, self.part.words
        return f"{label}: {words}" if label else words


class Source:
    def __init__(self, documents: Sequence[str]) -> None:
        self.documents = documents

    @cached_property
    def units(self) -> list[Unit]:
        """Every document has one at least."""
        return [
            Unit(index, piece)
            for index, text in enumerate(self.documents)
            for part in outline(text, is_source=True) or [_all_of(text)]
            for piece in _pieces(part)
        ]

    def quote(self, units: Iterable[Unit]) -> list[Evidence]:
        """In the order given, each with its speaker."""
        places: dict[tuple[int, int, int], None] = {}
        for document, part in units:
            (start, end), label = part.place.span, part.label_place
            if label and start - label.end <= _MAX_CHARS_AFTER_LABEL:
                start = label.start
            same_turn = [place for place in places if place[:2] == (document, start)]
            if same_turn:
                longest = (document, start, max(end, same_turn[0][2]))
                places = {longest if place == same_turn[0] else place: None for place in places}
            else:
                places[document, start, end] = None
            if label and start != label.start and (document, label.start) not in _starts(places):
                places[document, *label.span] = None
        return [
            Evidence(document=document, text=self.documents[document][start:end], span=(start, end))
            for document, start, end in places
        ]


def lines(units: Iterable[Unit]) -> list[str]:
    """One for each paragraph, item, row or turn, with its label."""
    blocks: dict[tuple[int, int], list[str]] = {}
    for unit in units:
        said = blocks.setdefault((unit.document, unit.part.block), [])
        words = unit.part.words if said else unit.text
        said.append(f"{words}." if unit.part.kind == "row" and words[-1] not in ".!?" else words)
    return [" ".join(said) for said in blocks.values()]


def _starts(places: Iterable[tuple[int, int, int]]) -> set[tuple[int, int]]:
    return {place[:2] for place in places}


def _all_of(text: str) -> Part:
    """For a text that is all markup, struck out, or speakers' labels. It supports nothing."""
    return Part(trimmed(text, 0, len(text)), "-", "prose", 0)


def _pieces(part: Part) -> Iterator[Part]:
    if len(part.words) <= MAX_UNIT_CHARS:
        yield part
    elif part.words == plain(part.place.text):
        for piece in split_long(part.place, MAX_UNIT_CHARS):
            yield part._replace(place=piece, words=plain(piece.text) or "-")
    else:
        for piece in split_long(Sentence(part.words, 0, len(part.words)), MAX_UNIT_CHARS):
            yield part._replace(words=piece.text)
