"""What is known about a statement, as the few numbers that the fitted weights combine."""

import math
from itertools import pairwise
from typing import NamedTuple

from consum_core.text.words import content_terms, term, words
from consum_services.consistency.support.quantities import quantities

_CLIP = 1e-4
# "One of them" and "the two men" count things that a source seldom counts.
_SMALLEST_CHECKED = 3


class Signals(NamedTuple):
    entailment: float
    """The log-odds of the NLI model's best answer."""
    new_words: float
    """The share of the statement's content words that the source lacks."""
    new_pairs: float
    """The share of its pairs of adjacent words that the source lacks."""
    new_number: float
    """1 if it has an amount that the source lacks."""
    new_name: float
    """1 if it has a capitalised word, after its first, that the source lacks in any case."""


def read_signals(statement: str, source: str, entailment: float) -> Signals:
    """`source` is the passage around the evidence: a long document has most words somewhere."""
    ours, theirs = ([term(word) for word in words(text)] for text in (statement, source))
    known_words, known_pairs, stated = set(theirs), set(pairwise(theirs)), quantities(source)
    return Signals(
        entailment=log_odds(entailment),
        new_words=_share([word not in known_words for word in content_terms(statement)]),
        new_pairs=_share([pair not in known_pairs for pair in pairwise(ours)]),
        new_number=any(
            amount.value >= _SMALLEST_CHECKED and not any(map(amount.agrees_with, stated))
            for amount in quantities(statement)
        ),
        new_name=any(
            word[0].isupper() and not known_words.issuperset(content_terms(word))
            for word in words(statement)[1:]
        ),
    )


def log_odds(probability: float) -> float:
    clipped = min(max(probability, _CLIP), 1 - _CLIP)
    return math.log(clipped / (1 - clipped))


def _share(flags: list[bool]) -> float:
    return sum(flags) / max(len(flags), 1)
