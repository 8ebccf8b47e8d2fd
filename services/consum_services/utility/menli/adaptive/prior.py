"""How alike two (candidate, reference) pairs can be expected to score, from their words alone."""

import math
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor

from consum_core.text.sentences import split_sentences
from consum_core.text.words import content_terms, words


class _Words(NamedTuple):
    terms: set[str]
    bigrams: set[tuple[str, str]]
    wording: set[Hashable]

    @classmethod
    def of(cls, text: str) -> "_Words":
        lowered = words(text.lower())
        bigrams = set(pairwise(lowered))
        return cls(set(content_terms(text)), bigrams, {*lowered, *bigrams})


class Prior:
    def __init__(self, candidates: Sequence[str], references: Sequence[str]) -> None:
        self._candidates = [_Words.of(text) for text in candidates]
        self._references = [_Words.of(text) for text in references]
        sentences = [[_Words.of(s.text) for s in split_sentences(text)] for text in references]
        # NLI models weigh the end of a hypothesis most, so the last sentence counts apart.
        self._endings = [each[-1] if each else _Words.of("") for each in sentences]
        self._coverage = [
            [
                [
                    _share(reference.terms, candidate.terms),
                    min((_share(s.terms, candidate.terms) for s in each), default=0),
                    _share(ending.terms, candidate.terms),
                    _share(ending.bigrams, candidate.bigrams),
                    math.log1p(len(reference.terms - candidate.terms)),
                ]
                for reference, each, ending in zip(
                    self._references, sentences, self._endings, strict=True
                )
            ]
            for candidate in self._candidates
        ]

    def covariance(self) -> Tensor:
        """-> [pairs, pairs], candidate by candidate. The weights maximise the likelihood of eight
        whole matrices of BART's summaries."""
        rows, columns = len(self._candidates), len(self._references)
        candidate = _cosines(self._candidates)[:, None, :, None]
        same_candidate = torch.eye(rows)[:, None, :, None]
        reference = _cosines(self._references)[None, :, None] ** 2
        ending = _cosines(self._endings)[None, :, None] ** 2
        same_reference = torch.eye(columns)[None, :, None]

        features = torch.tensor(self._coverage, dtype=torch.float32).flatten(0, 1)
        features = (features - features.mean(0)) / (features.std(0, correction=0) + 1e-6)
        coverage = torch.exp(-(torch.cdist(features, features) ** 2) / 10)

        total = coverage.view(rows, columns, rows, columns) * (
            0.15 * candidate + (0.27 + 0.07 * ending + 0.11 * same_reference)
        )
        total += candidate * (0.015 + 0.18 * reference + 0.06 * ending + 0.12 * same_reference)
        total += same_candidate * (0.005 + 0.13 * reference + 0.04 * ending + 0.15 * same_reference)
        return total.view(rows * columns, -1)


def _share(
    wanted: set[str] | set[tuple[str, str]], present: set[str] | set[tuple[str, str]]
) -> float:
    return len(wanted & present) / max(1, len(wanted))


def _cosines(texts: Sequence[_Words]) -> Tensor:
    """Counts are whole numbers, so the order of a set's items can't change the result."""
    column: dict[Hashable, int] = {}
    used = [[column.setdefault(item, len(column)) for item in text.wording] for text in texts]
    has = torch.zeros(len(texts), len(column))
    for row, columns in zip(has, used, strict=True):
        row[columns] = 1
    shared = has @ has.T
    norms = shared.diagonal().clamp(min=1).sqrt()
    return shared / norms / norms[:, None]
