"""Finds the source sentences that bear on a claim."""

import math
import re
from collections import Counter, defaultdict

from consum_core.sentences import Sentence, split_sentences

PASSAGE_WORDS = 100


def _terms(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


class SourceIndex:
    def __init__(self, document: str) -> None:
        self._sentences = split_sentences(document)
        self._postings: dict[str, list[int]] = defaultdict(list)
        for position, sentence in enumerate(self._sentences):
            for term in _terms(sentence.text):
                self._postings[term].append(position)

    def passage(self, claim: str) -> list[Sentence]:
        """The sentences with the most IDF-weighted overlap, in the document's order."""
        overlap: dict[int, float] = Counter({0: 0})
        for term in sorted(_terms(claim) & self._postings.keys()):
            for position in self._postings[term]:
                overlap[position] += math.log(1 + len(self._sentences) / len(self._postings[term]))
        chosen, words = [], 0
        for position in sorted(overlap, key=lambda position: (-overlap[position], position)):
            chosen.append(position)
            words += len(self._sentences[position].text.split())
            if words >= PASSAGE_WORDS:
                break
        return [self._sentences[position] for position in sorted(chosen)]
