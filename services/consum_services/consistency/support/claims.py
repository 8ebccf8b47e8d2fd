"""A summary as the statements that the checker judges. Only its structure decides here: whether a
statement asserts anything is for the model to say."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from consum_core.text.outline import outline
from consum_core.text.parts import Kind, Part
from consum_core.text.sentences import Sentence, split_long
from consum_core.text.words import content_terms, plain

MAX_PIECE_CHARS = 500
_SELF_CONTAINED_TERMS = 3
_HEADING_MARK = re.compile(r"(?:(#{1,6}) |<h([1-6])[^<>]*>)\s*$", re.I)
_CITATION = re.compile(r" ?\[(\d{1,4}(?: ?[,;] ?\d{1,4}){0,20})\]")
_CITATIONS = re.compile(rf"(?:{_CITATION.pattern})+\.?\s*")


class Statement(NamedTuple):
    text: str
    span: tuple[int, int] | None
    words: str
    """As the model reads it. Empty where structure alone says that it asserts nothing."""
    context: tuple[str, ...] = ()
    """What gives it its meaning: the question, and its heading or the sentence before it."""
    cites: tuple[int, ...] = ()
    """Indices of documents."""
    kind: Kind = "prose"
    depth: int = 0
    """Of what stands over other statements: 1 to 6 for a heading, 7 for a label such as
    "Actions:", and 8 for a table's header."""

    @property
    def is_heading(self) -> bool:
        return self.kind == "heading"

    @property
    def is_listed(self) -> bool:
        return self.kind in ("item", "row")

    def query(self, piece: str) -> str:
        """What to look for in the source. A bare "14 days." is found by its context."""
        is_bare = len(content_terms(piece)) < _SELF_CONTAINED_TERMS
        return " ".join((*self.context, piece)) if is_bare else piece

    @property
    def pieces(self) -> list[str]:
        whole = Sentence(self.words, 0, len(self.words))
        return [piece.text for piece in split_long(whole, MAX_PIECE_CHARS)]


def statements(summary: str, question: str | None = None, cited: bool = False) -> list[Statement]:
    """`cited` says whether `[2]` names a document."""
    found: list[Statement] = []
    asked = (plain(question),) if question else ()
    label, previous = "", None
    parts = outline(summary, is_source=False)
    for part in _with_trailing_citations(summary, parts) if cited else parts:
        if part.kind in ("header", "thought"):
            found.append(_statement(summary, part, "", (), ()))
            continue
        is_listed = part.kind in ("item", "row")
        if is_listed and not (previous and previous.block == part.block):
            before = part.label or label
        else:
            before = previous.words if previous and part.kind != "heading" else ""
        words, cites = _without_citations(part.words) if cited else (part.words, ())
        context = (*asked, before) if before else asked
        found.append(_statement(summary, part, words, context, cites))
        if part.kind == "heading" or part.words.endswith(":"):
            label = part.words
        elif not is_listed:
            label = ""
        previous = part
    return found


def given_statements(
    claims: Sequence[str], summary: str, question: str | None = None, cited: bool = False
) -> list[Statement]:
    """The caller's own claims. Each stands alone."""
    found = []
    for claim in claims:
        start = summary.find(claim)
        span = None if start < 0 else (start, start + len(claim))
        words, cites = _without_citations(plain(claim)) if cited else (plain(claim), ())
        context = (plain(question),) if question else ()
        found.append(Statement(claim, span, words or claim, context, cites))
    return found


def _statement(
    summary: str, part: Part, words: str, context: tuple[str, ...], cites: tuple[int, ...]
) -> Statement:
    depth = 8 if part.kind == "header" else 7 if part.words.endswith(":") else 0
    if part.kind == "heading":
        mark = _HEADING_MARK.search(summary[part.block : part.place.start])
        depth = depth or 6 if not mark else len(mark[1]) if mark[1] else int(mark[2])
    return Statement(part.place.text, part.place.span, words, context, cites, part.kind, depth)


def _without_citations(words: str) -> tuple[str, tuple[int, ...]]:
    numbers = re.findall(r"\d+", " ".join(_CITATION.findall(words)))
    return _CITATION.sub("", words).strip(), tuple(sorted({int(n) - 1 for n in numbers}))


def _with_trailing_citations(summary: str, parts: list[Part]) -> Iterator[Part]:
    """In "It rained. [1] It cleared.", the citation is the first sentence's."""
    held: Part | None = None
    for part in parts:
        opening = _CITATIONS.match(part.place.text)
        if held and opening and held.block == part.block:
            cut = part.place.start + len(opening[0].rstrip())
            place = Sentence(summary[held.place.start : cut], held.place.start, cut)
            held = held._replace(place=place, words=f"{held.words} {opening[0].strip()}")
            rest = part.place.text[opening.end() :]
            if not rest:
                continue
            place = Sentence(rest, part.place.start + opening.end(), part.place.end)
            part = part._replace(place=place, words=plain(rest))
        if held:
            yield held
        held = part
    if held:
        yield held
