"""The phrases of a claim that spaCy finds, and how far two phrases agree."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from consum_lab.metrics.parts.metric import StudyMetric
from consum_services.runtime.models.syntax import english, read

if TYPE_CHECKING:
    from spacy.tokens import Doc

T = TypeVar("T")


class Fact(NamedTuple):
    text: str
    start: int
    end: int


def from_parses(metric: StudyMetric, claims: Sequence[str], find: Callable[["Doc"], T]) -> list[T]:
    needed_by = f"The metric {metric.name}"
    english(needed_by, forgetful=True)  # Loaded here, so that the worker need not.
    return [metric.runtime.worker.run(partial(read, text, needed_by, find)) for text in claims]


def facts_in(parsed: "Doc") -> list[Fact]:
    """Its entities, and the noun chunks that overlap none and are more than a pronoun."""
    chunks = (
        chunk
        for chunk in parsed.noun_chunks
        if chunk.root.pos_ != "PRON" and not any(token.ent_type_ for token in chunk)
    )
    return [Fact(span.text, span.start_char, span.end_char) for span in (*parsed.ents, *chunks)]


def overlap_f1(first: Sequence[str], second: Sequence[str]) -> float:
    shared = (Counter(first) & Counter(second)).total()
    return 2 * shared / (len(first) + len(second)) if shared else 0.0
