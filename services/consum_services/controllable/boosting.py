"""Beam search that counts each keyword still missing against a hypothesis."""

from collections.abc import Sequence

from torch import Tensor

from consum_services.runtime.decoding.beam import BeamSearch
from consum_services.runtime.decoding.search import Rules, Tokens

Spellings = Sequence[Tokens]
"""A keyword's tokens, in each form that counts."""


class BoostedSearch:
    """A keyword's `cost` is won back token by token, and lost again if it is left unfinished. A
    hypothesis with all keywords therefore has the model's own score."""

    def __init__(self, rules: Rules, width: int, keywords: Sequence[Spellings], cost: float):
        self._search = BeamSearch(rules, groups=1, group_size=width)
        self._keywords, self._cost = keywords, cost
        self.width = width

    @property
    def running(self) -> list[Tokens]:
        return self._search.running

    @property
    def results(self) -> list[Tokens]:
        return self._search.results

    def advance(self, log_probs: Tensor) -> None:
        for scores, tokens in zip(log_probs, self.running, strict=True):
            unmet = [forms for forms in self._keywords if not _has_any(tokens, forms)]
            begun = [(form, _overlap(tokens, form)) for forms in unmet for form in forms]
            gains: dict[int, float] = {}
            for form, done in begun:
                for position in (0, done):
                    share = (position + 1) / len(form)
                    gains[form[position]] = max(share, gains.get(form[position], 0))
            won = max((done / len(form) for form, done in begun), default=0)
            scores -= self._cost * (len(unmet) if len(tokens) == 1 else won)
            scores[list(gains)] += self._cost * scores.new_tensor(list(gains.values()))
        self._search.advance(log_probs)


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
