"""Cuts a source into the passages that the checker reads, and finds those that bear on a claim."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from consum_core.text.words import content_terms, term, words
from consum_core.wire.source import Source, Unit, lines
from consum_services.runtime.job import current_job

PASSAGE_TOKENS = 300
WHOLE_PASSAGES = 5
"""A claim is judged against all of a source that has no more than this."""
RETRIEVED_PASSAGES = 4
_EVIDENCE_UNITS = 3
_MIN_GAIN = 0.2
"""A further sentence is evidence only if it covers this share of the claim."""


class Passage(NamedTuple):
    units: range
    ids: list[int]
    terms: frozenset[str]
    """Its words' stems, and pairs of neighbouring ones."""


class SourceIndex:
    def __init__(self, source: Source, tokenizer: Tokenizer) -> None:
        self.source, self.units = source, source.units
        self._postings: dict[str, list[int]] = defaultdict(list)
        for position, unit in enumerate(self.units):
            for key in _keys(unit.text):
                self._postings[key].append(position)
        texts = [unit.part.words for unit in self.units]
        sizes = list(map(len, tokenizer.encode_batch_fast(texts, add_special_tokens=False)))
        self._brevity = ((np.array(sizes) + 40) / 70) ** -0.3
        self._document = np.array([unit.document for unit in self.units])
        self.passages = [self._passage(run, tokenizer) for run in _runs(self.units, sizes)]
        self._starts = [passage.units.start for passage in self.passages]

    def premise(self, claim: str, documents: Collection[int] = ()) -> tuple[int, ...]:
        """The passages to judge a claim against, in order. `documents` are those that it cites."""
        allowed = self._allowed(documents)[self._starts]
        candidates = np.flatnonzero(allowed)
        tokens = sum(len(self.passages[index].ids) for index in candidates)
        if tokens <= WHOLE_PASSAGES * PASSAGE_TOKENS:
            return tuple(candidates.tolist())
        weights, holds = self._match(claim)
        anywhere = np.maximum.reduceat(holds, self._starts, axis=1)
        chosen: list[int] = []
        room = (RETRIEVED_PASSAGES - 0.5) * PASSAGE_TOKENS
        while room > 0:
            best_unit = np.maximum.reduceat(weights @ holds * self._brevity, self._starts)
            best = int(np.where(allowed, best_unit + 0.5 * weights @ anywhere, -1).argmax())
            chosen.append(best)
            allowed[best] = False
            room -= len(self.passages[best].ids)
            # What is covered still counts, since a later passage may take it back.
            weights = weights * np.where(anywhere[:, best], 0.6, 1)
        return tuple(sorted(chosen))

    def evidence(self, claim: str, premise: Collection[int]) -> list[int]:
        """The fewest units of the premise that cover the claim's terms, the best first."""
        weights, holds = self._match(claim)
        closeness = np.zeros(len(self.units))
        for index in premise:
            closeness[self.passages[index].units] = 1
        least_gain, chosen = _MIN_GAIN * weights.sum(), list[int]()
        while len(chosen) < _EVIDENCE_UNITS:
            gains = weights @ holds * self._brevity * closeness
            best = int(gains.argmax())
            if gains[best] <= (least_gain if chosen else 0):
                break
            chosen.append(best)
            weights = weights * (1 - holds[:, best])
            closeness[max(best - 1, 0) : best + 2] *= 1.3
        return chosen

    def closest(self, claim: str) -> Unit | None:
        best = self.evidence(claim, range(len(self.passages)))
        return self.units[best[0]] if best else None

    def _allowed(self, documents: Collection[int]) -> NDArray[np.bool_]:
        if not documents:
            return np.ones(len(self.units), bool)
        return np.isin(self._document, list(documents))

    def _passage(self, run: range, tokenizer: Tokenizer) -> Passage:
        # The tokenizer drops line breaks, and a heading would run into the next sentence.
        said = lines(self.units[run.start : run.stop])
        text = " ".join(f"{line}." if line[-1].isalnum() else line for line in said)
        if len(self.source.documents) > 1:
            text = f"Passage {self.units[run.start].document + 1}: {text}"
        stems = [term(word) for word in words(text)]
        terms = frozenset([*stems, *map(" ".join, pairwise(stems))])
        return Passage(run, tokenizer.encode(text).ids, terms)

    def _match(self, claim: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """-> the IDF weight of each key [keys], and which units hold it [keys, units]"""
        current_job().raise_if_cancelled()
        keys = [key for key in _keys(claim) if key in self._postings]
        weights, holds = np.zeros(len(keys)), np.zeros((len(keys), len(self.units)))
        for row, key in enumerate(keys):
            rarity = math.log(1 + len(self.units) / len(self._postings[key]))
            weights[row] = rarity / 2 if " " in key else rarity
            holds[row, self._postings[key]] = 1
        return weights, holds


def _runs(units: list[Unit], sizes: list[int]) -> Iterator[range]:
    """Of like size within each document."""
    for _, group in groupby(range(len(units)), key=lambda position: units[position].document):
        positions = list(group)
        total = sum(sizes[position] for position in positions)
        share = total / max(1, math.ceil(total / PASSAGE_TOKENS))
        start, taken, cuts = positions[0], 0, 1
        for position in positions:
            if position > start and taken + sizes[position] / 2 > cuts * share:
                yield range(start, position)
                start, cuts = position, cuts + 1
            taken += sizes[position]
        yield range(start, positions[-1] + 1)


def _keys(text: str) -> list[str]:
    terms = content_terms(text)
    return list(dict.fromkeys([*terms, *map(" ".join, pairwise(terms))]))
