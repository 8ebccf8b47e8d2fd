"""Fits a long document into a model's window by choosing sentences from all of it.

It needs no model, and its time is linear in the document's length.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from consum_core.text.layout import speaker_label, split_blocks
from consum_core.text.sentences import block_sentences, split_long, trimmed
from consum_core.text.turns import turn_labels
from consum_core.text.words import content_terms

Sizes = Callable[[list[str]], list[int]]
_MAX_SENTENCE_CHARS = 600
_MAX_NAME_CHARS = 40
_SENTENCES_PER_PART = 2
"""About how many sentences each part of the document contributes."""
_SHORT_CHARS = 60
"""Added to a sentence's length, so that a few good words do not beat a whole statement."""
_INTRODUCTION_SENTENCES = 8
_ARTICLE_WINDOWS = 4
"""News articles, which put what matters first, are rarely longer than this."""
_FOCUS_SHARE = 0.4
_ASKED_FOR_WEIGHT = 1e6
_LEAD_SHARE = 0.15
_LEAD_SEARCHED = 25
_LEAD_MIN_WORDS = 8
# Transcribers' marks, links and talk about oneself: a summary has no use for them.
_NOISE = re.compile(r"\{\w+\}|https?://\S+|\?|\b(?:u[hm]|yeah|okay|i|you|my)\b", re.I)


class _Sentence(NamedTuple):
    text: str
    size: int
    terms: frozenset[str]
    prior: float
    """What the sentence is worth apart from its terms."""


def condense(
    document: str, budget: int, sizes: Sizes, best_first: bool = False, focus: str = ""
) -> str:
    """`sizes` measures texts in the unit of `budget`. A document that fits comes back unchanged.

    The opening stays whole, and takes more of the budget the nearer the document is to fitting. The
    rest is split into equal parts, and each gives its most central sentences. They come in the
    document's order, or `best_first` for a model that mostly summarizes what it reads first.
    Given a whole window of a far longer document, such a model also strays into details, so it then
    gets a short lead and fewer sentences. Sentences that share words with a `focus` are preferred.
    """
    statements = list(_statements(document))
    measured = list(zip(statements, sizes(statements), strict=True))
    if sum(size for _, size in measured) <= budget:
        return document
    # A footer or a disclaimer would seem central for being repeated.
    distinct = list(_within(budget, dict(measured), sizes))
    total = sum(size for _, size in distinct)
    if total <= budget:
        return "\n".join(text for text, _ in distinct)
    sentences = [
        _Sentence(text, size, _terms(text), _prior(text, position))
        for position, (text, size) in enumerate(distinct)
    ]
    weights = _term_weights(sentences)
    for term in _terms(focus) & weights.keys():
        weights[term] += _ASKED_FOR_WEIGHT / sum(term in sentence.terms for sentence in sentences)
    if best_first and total > _ARTICLE_WINDOWS * budget:
        budget = math.ceil(_FOCUS_SHARE * budget)
        opening = _take(list(filter(_can_lead, sentences[:_LEAD_SEARCHED])), _LEAD_SHARE * budget)
        rest = [sentence for sentence in sentences if sentence not in opening]
    else:
        opening = _take(sentences, budget * budget / total)
        rest = sentences[len(opening) :]
    chosen = _central(rest, budget - sum(sentence.size for sentence in opening), dict(weights))
    if best_first:
        chosen.sort(key=lambda sentence: -_centrality(sentence, weights))
    return "\n".join(sentence.text for sentence in opening + chosen or sentences[:1])


def share_kept(document: str, condensed: str) -> float:
    """How much of the document is in what `condense` made of it. What it repeats counts once."""
    if condensed == document:
        return 1.0
    return min(1.0, len(condensed.replace("\n", "")) / sum(map(len, _statements(document))))


def _statements(document: str) -> Iterator[str]:
    """Its sentences, each on one line and with its speaker, if it has one."""
    blocks = split_blocks(document)
    for block, label in zip(blocks, turn_labels(document, blocks), strict=True):
        for index, sentence in enumerate(block_sentences(document, block)):
            speaker = f"{label['name'][:_MAX_NAME_CHARS]}: " if label and index else ""
            for piece in split_long(sentence, _MAX_SENTENCE_CHARS):
                yield speaker + " ".join(piece.text.split())


def _within(budget: int, measured: dict[str, int], sizes: Sizes) -> Iterator[tuple[str, int]]:
    """Splits any text that is over the budget by itself."""
    for text, size in measured.items():
        if size <= budget or len(text) == 1:
            yield text, size
        else:
            halves = [p.text for p in split_long(trimmed(text, 0, len(text)), len(text) // 2)]
            yield from _within(budget, dict(zip(halves, sizes(halves), strict=True)), sizes)


def _can_lead(sentence: _Sentence) -> bool:
    return len(sentence.text.split()) >= _LEAD_MIN_WORDS and not _NOISE.search(sentence.text)


def _take(sentences: list[_Sentence], budget: float) -> list[_Sentence]:
    for count, sentence in enumerate(sentences):
        budget -= sentence.size
        if budget < 0:
            return sentences[:count]
    return sentences


def _terms(text: str) -> frozenset[str]:
    said = text[label.end() :] if (label := speaker_label(text)) else text
    return frozenset(term for term in content_terms(_NOISE.sub(" ", said)) if term.isalpha())


def _prior(text: str, position: int) -> float:
    introduces = 1 + math.exp(-position / _INTRODUCTION_SENTENCES)
    is_statement = text.rstrip("\"'”’)").endswith(".")
    flaws = len(_NOISE.findall(text)) + (not is_statement)
    return introduces * 0.7**flaws / (len(text) + _SHORT_CHARS)


def _term_weights(sentences: list[_Sentence]) -> dict[str, float]:
    """High for a term that recurs. Short words are common in any text, so they count for less."""
    counts = Counter(term for sentence in sentences for term in sentence.terms)
    return {term: math.sqrt(count - 1) * min(len(term) - 2, 4) for term, count in counts.items()}


def _centrality(sentence: _Sentence, weights: dict[str, float]) -> float:
    return sentence.prior * math.fsum(weights[term] for term in sentence.terms)


def _central(sentences: list[_Sentence], budget: int, weights: dict[str, float]) -> list[_Sentence]:
    total = sum(sentence.size for sentence in sentences)
    parts = max(1, round(budget * len(sentences) / (total * _SENTENCES_PER_PART)))
    chosen: list[_Sentence] = []
    allowance = 0.0
    for index in range(parts):
        part = sentences[index * len(sentences) // parts : (index + 1) * len(sentences) // parts]
        allowance += budget / parts
        taken = set()
        for sentence in sorted(part, key=lambda sentence: -_centrality(sentence, weights)):
            if sentence.size > allowance:
                break  # What is left carries over, rather than going to a fragment.
            allowance -= sentence.size
            taken.add(id(sentence))
            for term in sentence.terms:
                weights[term] *= 0.8  # Said once, it is worth less a second time.
        chosen += [sentence for sentence in part if id(sentence) in taken]
    return chosen
