"""Beam search that counts against a hypothesis whatever it lacks of the controls."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from consum_core.wire.templates import TAGS
from consum_services.generator.controllable.word_classes import WordClasses
from consum_services.runtime.decoding.beam import BeamSearch
from consum_services.runtime.decoding.search import Rules, Tokens

Spellings = Sequence[Tokens]
"""A keyword's tokens, in each form that counts."""


class Aim(Protocol):
    def favour(self, scores: Tensor, tokens: Tokens, cost: float) -> None:
        """Changes the scores of the hypothesis's next tokens in place. Over a whole hypothesis
        that meets the aim, the changes sum to 0."""


class BoostedSearch:
    def __init__(self, rules: Rules, width: int, aims: Sequence[tuple[Aim, float]]) -> None:
        """Each aim comes with what a fault costs, in nats."""
        self._search = BeamSearch(rules, groups=1, group_size=width)
        self._aims = aims
        self.width = width

    @property
    def running(self) -> list[Tokens]:
        return self._search.running

    @property
    def results(self) -> list[Tokens]:
        return self._search.results

    def advance(self, log_probs: Tensor) -> None:
        for scores, tokens in zip(log_probs, self.running, strict=True):
            for aim, cost in self._aims:
                aim.favour(scores, tokens, cost)
        self._search.advance(log_probs)


class KeywordAim:
    """A fault is a keyword's token that is missing. An unfinished keyword wins nothing back."""

    def __init__(self, keywords: Sequence[Spellings]) -> None:
        self._keywords = keywords

    def favour(self, scores: Tensor, tokens: Tokens, cost: float) -> None:
        unmet = [forms for forms in self._keywords if not _has_any(tokens, forms)]
        begun = [(form, _overlap(tokens, form)) for forms in unmet for form in forms]
        gains: dict[int, int] = {}
        for form, done in begun:
            for position in (0, done):
                gains[form[position]] = max(position + 1, gains.get(form[position], 0))
        if len(tokens) == 1:
            scores -= cost * sum(len(forms[0]) for forms in unmet)
        scores -= cost * max((done for _, done in begun), default=0)
        scores[list(gains)] += cost * scores.new_tensor(list(gains.values()))


def _has_any(tokens: Tokens, forms: Spellings) -> bool:
    return any(
        tokens[start : start + len(form)] == form
        for form in forms
        if form[0] in tokens
        for start in range(len(tokens))
    )


def _overlap(tokens: Tokens, form: Tokens) -> int:
    """How many of the form's first tokens the hypothesis ends in."""
    return next((n for n in range(len(form) - 1, 0, -1) if tokens[-n:] == form[:n]), 0)


class SyntaxAim:
    """A fault is an edit between the words' parts of speech and the template's, in word order."""

    def __init__(self, tags: Sequence[str], classes: WordClasses, end_token: int) -> None:
        self._classes, self._end_token = classes, end_token
        self._misfit = classes.misfit[:, [TAGS.index(tag) for tag in tags]].numpy()
        self._places = np.arange(len(tags) + 1, dtype=np.float32)
        self._edits: dict[Tokens, np.ndarray] = {}
        """For each hypothesis, its edit distance from each beginning of the template."""

    def favour(self, scores: Tensor, tokens: Tokens, cost: float) -> None:
        edits = self._edits_of(tokens)
        added = np.minimum((edits[:-1] + self._misfit).min(axis=1), edits.min() + 1) - edits.min()
        added[0] = 0
        faults = torch.from_numpy(added)[self._classes.after(tokens[-1])]
        faults[self._end_token] = float(edits[-1] - edits.min())
        scores -= cost * faults.to(scores.device)

    def _edits_of(self, tokens: Tokens) -> np.ndarray:
        if len(tokens) == 1:
            return self._places
        if tokens not in self._edits:
            edits = self._edits_of(tokens[:-1])
            if word_class := int(self._classes.after(tokens[-2])[tokens[-1]]):
                matched = np.append(np.inf, edits[:-1] + self._misfit[word_class])
                edits = np.minimum(matched, edits + 1).astype(np.float32)
                edits = np.minimum.accumulate(edits - self._places) + self._places  # Skipped tags.
            self._edits[tokens] = edits
        return self._edits[tokens]
