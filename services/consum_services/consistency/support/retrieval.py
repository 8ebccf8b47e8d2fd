"""Finds the source sentences that bear on a statement, anywhere in the document."""

import math
import re
from collections import defaultdict
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from consum_core.text.words import content_terms
from consum_services.consistency.support.source import Unit, read_units
from consum_services.runtime.job import current_job

_LEANS_BACK = re.compile(
    r"\W*(?:(?:but|and|however),? )?(?:he|she|it|they|his|her|its|their|this|that|these|those)\b",
    re.I,
)
_AMENDS = re.compile(
    r"^(?:(?:oh|no|wait|sorry),? )*(?:sorry,|wait,|actually\b|make that|except\b|unless\b)"
    r"|\b(?:correction[,:]|i mis(?:spoke|read)|i meant|scratch that|my mistake|on second thought"
    r"|change of plan|(?:does|do|shall|will) not apply|notwithstanding)",
    re.I,
)
_CORE_UNITS = 3
_MAX_UNITS = 40
_MAX_AMENDMENTS = 2
# A further sentence joins the core only if it covers this share of the statement.
_MIN_GAIN = 0.1

Passage = tuple[int, ...]
"""Indices of units, the most relevant first."""


class SourceIndex:
    def __init__(self, document: str) -> None:
        self.units = read_units(document)
        self._postings: dict[str, list[int]] = defaultdict(list)
        for position, unit in enumerate(self.units):
            for key in _keys(unit.text):
                self._postings[key].append(position)
        self._words = np.array([_length(unit) for unit in self.units])
        self._brevity = ((self._words + 30) / 55) ** -0.3
        self._amending = {
            position: set(content_terms(unit.words))
            for position, unit in enumerate(self.units)
            if _AMENDS.search(unit.words)
        }

    def text(self, passage: Passage) -> str:
        return " ".join(self.units[position].text for position in sorted(passage))

    def core(self, statement: str) -> Passage:
        """The fewest sentences that cover the statement's terms, and what they depend on."""
        weights, holds = self._match(statement)
        least_gain = _MIN_GAIN * weights.sum()
        closeness = np.ones(len(self.units))
        chosen: list[int] = []
        while len(chosen) < _CORE_UNITS:
            gains = weights @ holds * self._brevity * closeness
            best = int(gains.argmax())
            if chosen and gains[best] <= least_gain:
                break
            chosen.append(best)
            weights = weights * (1 - holds[:, best])
            closeness[max(best - 1, 0) : best + 2] *= 1.3
        chosen += self._context(chosen[0])
        return tuple(dict.fromkeys([*chosen, *self.amendments(chosen[0])]))

    def passage(self, statement: str, max_words: int, lead_bonus: float = 0) -> Passage:
        """Fills `max_words` greedily. Terms already covered count less, and neighbours more."""
        weights, holds = self._match(statement)
        bonus = np.zeros(len(self.units))
        bonus[0] = lead_bonus
        free = np.ones(len(self.units), bool)
        chosen: list[int] = []
        room = max_words
        while room >= 8 and len(chosen) < _MAX_UNITS:
            fits = free & (self._words <= room) if chosen else free
            if not fits.any():
                break
            gains = np.where(fits, weights @ holds * self._brevity + bonus, -1)
            best = int(gains.argmax())
            for position in (best, *self._context(best)):
                if position == best or (free[position] and self._words[position] <= room):
                    chosen.append(position)
                    free[position] = False
                    room -= self._words[position]
                    weights = weights * np.where(holds[:, position], 0.3, 1)
            bonus[max(best - 1, 0) : best + 2] += 0.075 * gains[best]
        return tuple(dict.fromkeys([*chosen, *self.amendments(chosen[0])]))

    def amendments(self, position: int) -> list[int]:
        """Later corrections and exceptions that follow a unit closely or return to its topic."""
        topic = set(content_terms(self.units[position].words))
        related = [
            later
            for later, terms in self._amending.items()
            if later > position
            and (
                later <= position + 2
                or len(topic & terms) >= max(2, min(len(topic), len(terms)) / 3)
            )
        ]
        return related[:_MAX_AMENDMENTS]

    def _context(self, position: int) -> list[int]:
        """The neighbours without which a unit can't be understood."""
        unit, context = self.units[position], []
        if position > 0:
            previous = self.units[position - 1]
            is_answer = unit.turn != previous.turn and previous.words.endswith("?")
            if is_answer or unit.continues or _LEANS_BACK.match(unit.words):
                context.append(position - 1)
        if position + 1 < len(self.units):
            following = self.units[position + 1]
            if following.continues or (unit.turn and unit.words.endswith("?")):
                context.append(position + 1)
        return context

    def _match(self, statement: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """-> the IDF weight of each key [keys], and which units hold it [keys, units]"""
        current_job().raise_if_cancelled()
        keys = [key for key in _keys(statement) if key in self._postings]
        weights, holds = np.zeros(len(keys)), np.zeros((len(keys), len(self.units)))
        for row, key in enumerate(keys):
            rarity = math.log(1 + len(self.units) / len(self._postings[key]))
            weights[row] = rarity / 2 if " " in key else rarity
            holds[row, self._postings[key]] = 1
        return weights, holds


def _keys(text: str) -> list[str]:
    terms = content_terms(text)
    return list(dict.fromkeys([*terms, *map(" ".join, pairwise(terms))]))


def _length(unit: Unit) -> int:
    """In words, or their worth in characters where text has few spaces."""
    return max(len(unit.text.split()), len(unit.text) // 10)
