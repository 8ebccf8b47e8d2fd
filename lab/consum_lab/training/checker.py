"""Teaches the checker. All claims about a source share one reading of it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from consum_core.wire.source import Source
from consum_lab.training.lora import TrainableWeights
from consum_services.consistency.support.network import Logits, Network, Tokens, tokenize
from consum_services.consistency.support.passages import SourceIndex
from consum_services.runtime.models.adapters import Lora, Role
from consum_services.runtime.models.layers import Weights
from consum_services.runtime.nli.deberta import LeanDeberta

Label = Literal["supported", "not_mentioned", "contradicted", "unsupported", "no_claim"]
_CLAIMS_PER_LESSON = 16
"""The sum of losses is divided by this, so that a claim counts the same in any lesson."""
_WORDS_WEIGHT = 3
_KIND_WEIGHT = 0.3


class Labelled(NamedTuple):
    text: str
    label: Label
    """`unsupported` where the data does not say in which way."""
    wrong: Sequence[Sequence[int]] = ()
    """Spans in `text`, if they are known."""
    context: tuple[str, ...] = ()


class Lesson(NamedTuple):
    documents: list[str]
    claims: list[Labelled]


class CheckerStudent:
    role: Role = "checker"

    def __init__(self, weights: Weights, rank: int, start: Lora | None) -> None:
        trained = start.tensors() if start else {}
        self.weights = TrainableWeights.of(weights, rank=rank, trained=trained)
        self._network = Network(
            LeanDeberta(weights),
            lambda names, _, gelu: self.weights.trainable(names, gelu),
            self.weights.parameter,
        )
        self._tokenizer = weights.checkpoint.tokenizer()

    def loss(self, lesson: Lesson) -> Tensor:
        index = SourceIndex(Source(lesson.documents), self._tokenizer)
        read = cache(lambda passage: self._network.read(index.passages[passage].ids))
        by_premise = defaultdict(list)
        for claim in lesson.claims:
            by_premise[index.premise(claim.text)].append(claim)
        losses: list[Tensor] = []
        for premise, claims in by_premise.items():
            passages = [index.passages[passage] for passage in premise]
            tokens = [tokenize(self._tokenizer, c.text, c.context, passages) for c in claims]
            logits = self._network(tokens, list(map(read, premise)))
            losses += map(_loss, claims, tokens, logits)
        return torch.stack(losses).sum() / _CLAIMS_PER_LESSON


def _loss(claim: Labelled, tokens: Tokens, logits: Logits) -> Tensor:
    if claim.label == "no_claim":
        return F.softplus(-logits.filler)
    verdict = logits.verdict.log_softmax(dim=0)
    holds = claim.label == "supported"
    loss = F.softplus(logits.filler) - (verdict[0] if holds else verdict[1:].logsumexp(dim=0))
    if claim.label in ("not_mentioned", "contradicted"):
        kind = verdict[1:].log_softmax(dim=0)
        loss = loss - _KIND_WEIGHT * kind[int(claim.label == "contradicted")]
    if holds or claim.wrong:
        marked = [any(a < end and start < b for a, b in claim.wrong) for start, end in tokens.spans]
        words = F.binary_cross_entropy_with_logits(logits.wrong, logits.wrong.new_tensor(marked))
        loss = loss + _WORDS_WEIGHT * words
    return loss
