"""The checker's network: a one-way DeBERTa, told which words the source has, and two more heads."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from itertools import accumulate
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor

from consum_core.text.words import term, word_spans
from consum_services.consistency.support.passages import Passage
from consum_services.runtime.nli.deberta import Adapt, LeanDeberta
from consum_services.runtime.nli.labels import Labels
from consum_services.runtime.nli.one_way import OneWayDeberta, Reading

CONTEXT_TOKENS = 28
"""Of each text that goes before a claim. Its opening names what the claim may refer to."""
_ROLE_SCALE = 3
_FILLER_BIAS, _WRONG_BIAS = -4, -3

Parameter = Callable[[str, Tensor], Tensor]
"""Takes a tensor's name and its value before training."""


class Role(IntEnum):
    MARK = 0
    CONTEXT = 1
    NEW_WORD = 2
    KNOWN_WORD = 3
    KNOWN_PAIR = 4
    """The source has this word after the one before it."""


class Tokens(NamedTuple):
    ids: list[int]
    roles: list[Role]
    spans: list[tuple[int, int]]
    """In the claim, of its own tokens. They come last but for a separator."""


class Logits(NamedTuple):
    verdict: Tensor
    """[3]: supported, not mentioned, contradicted"""
    filler: Tensor
    """Whether it asserts nothing."""
    wrong: Tensor
    """[the claim's own tokens]"""


def tokenize(
    tokenizer: Tokenizer, claim: str, context: Sequence[str], premise: Sequence[Passage]
) -> Tokens:
    def is_known(key: str) -> bool:
        return any(key in passage.terms for passage in premise)

    role_at, previous = [Role.MARK] * (len(claim) + 1), ""
    for start, end in word_spans(claim):
        stem = term(claim[start:end])
        role = Role.KNOWN_WORD if is_known(stem) else Role.NEW_WORD
        role_at[start:end] = [Role.KNOWN_PAIR if is_known(f"{previous} {stem}") else role] * (
            end - start
        )
        previous = stem
    first, separator = tokenizer.encode("").ids
    earlier = (tokenizer.encode(text, add_special_tokens=False).ids for text in context)
    before = [token for ids in earlier for token in ids[:CONTEXT_TOKENS]]
    own = tokenizer.encode(claim, add_special_tokens=False)
    roles = [role_at[end - 1] for _, end in own.offsets]
    return Tokens(
        [first, *before, separator, *own.ids, separator],
        [Role.MARK, *[Role.CONTEXT] * len(before), Role.MARK, *roles, Role.MARK],
        own.offsets,
    )


class Network:
    def __init__(self, model: LeanDeberta, adapt: Adapt, parameter: Parameter) -> None:
        self._model, self._one_way = model, OneWayDeberta(model, adapt)
        self.read = self._one_way.read
        self._labels = list(Labels.from_names(model.config.id2label))
        hidden = model.config.hidden_size
        self._roles = parameter("roles", torch.zeros(len(Role), hidden))
        self._filler = parameter("filler", torch.zeros(hidden))
        self._wrong = parameter("wrong", torch.zeros(hidden))
        self._pooler = adapt(("pooler.dense",), model.pooler, True)
        self._classifier = adapt(("classifier",), model.classifier, False)
        self._doubt = parameter("doubt", torch.tensor(0.5))

    def __call__(self, claims: Sequence[Tokens], premise: Sequence[Reading]) -> list[Logits]:
        lengths = [len(claim.ids) for claim in claims]
        roles = [role for claim in claims for role in claim.roles]
        x = self._model.embed([token for claim in claims for token in claim.ids])
        hints = _ROLE_SCALE * self._roles[torch.tensor(roles, device=x.device)]
        x = self._one_way(x, hints, lengths, premise)
        logits = []
        for claim, end in zip(claims, accumulate(lengths), strict=True):
            first, own = x[end - len(claim.ids)], x[end - 1 - len(claim.spans) : end - 1]
            wrong = (own * self._wrong).sum(dim=1) + _WRONG_BIAS
            verdict = self._classifier(self._pooler(first[None]))[0, self._labels].float()
            # One wrong word is enough to fail a claim.
            verdict[0] -= self._doubt * wrong.logsumexp(dim=0)
            filler = ((first + own.mean(dim=0)) * self._filler).sum() / 2 + _FILLER_BIAS
            logits.append(Logits(verdict, filler, wrong))
        return logits
