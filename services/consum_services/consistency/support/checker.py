"""The trained checker as a judge: it reads each passage once, and then the claims in batches."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import torch
from cachetools import TTLCache

from consum_core.text.words import word_spans
from consum_services.consistency.support.judging import Finding, Question
from consum_services.consistency.support.network import Logits, Network, Tokens, tokenize
from consum_services.consistency.support.passages import SourceIndex
from consum_services.runtime.job import current_job
from consum_services.runtime.models.adapters import Lora, layer_key
from consum_services.runtime.models.layers import Linear, Weights
from consum_services.runtime.models.meters import count_batch, count_wait
from consum_services.runtime.models.worker import Worker
from consum_services.runtime.nli.deberta import LeanDeberta
from consum_services.runtime.nli.one_way import Int8Reading, Reading

_BATCH_TOKENS = 400
_KEPT_BYTES = 800_000_000
_EXACT_TOKENS = 3000
"""A model in 8 bits rounds its readings of a longer source too, so that more of them fit."""
_KEPT_FINDINGS = 2000
_KEPT_S = 60
_FILLER = 0.7
"""Skipping a claim is worse than judging a greeting, so this is more than a half."""

_Key = tuple[str, bool, tuple[int, ...]]
"""The request, whether its readings are rounded, and their tokens."""


class Checker:
    def __init__(self, weights: Weights, adapter: Lora, worker: Worker) -> None:
        tensors = {name: tensor.to(weights.device) for name, tensor in adapter.tensors().items()}

        def adapt(names: tuple[str, ...], layer: Linear, _: bool) -> Linear:
            key = layer_key(names)
            return layer.adapted(tensors[f"{key}.down"], tensors[f"{key}.up"])

        self._network = Network(LeanDeberta(weights), adapt, lambda name, _: tensors[name])
        self.tokenizer = weights.checkpoint.tokenizer()
        self._worker, self._is_int8 = worker, weights.int8
        # A request checks its candidates, and then their repairs.
        self._readings: TTLCache[_Key, Reading]
        self._readings = TTLCache(_KEPT_BYTES, _KEPT_S, getsizeof=lambda reading: reading.bytes)
        self._findings: TTLCache[tuple[*_Key, Question], Finding]
        self._findings = TTLCache(_KEPT_FINDINGS, _KEPT_S)
        # A premise in use can't be evicted. Small jobs have their own turn, and never wait long.
        self._turns = {is_small: threading.Lock() for is_small in (False, True)}

    def __call__(self, index: SourceIndex, questions: Sequence[Question]) -> list[Finding]:
        job, findings = current_job(), dict[Question, Finding]()
        is_long = sum(len(passage.ids) for passage in index.passages) > _EXACT_TOKENS
        is_rounded = self._is_int8 and is_long
        by_premise = defaultdict(list)
        for question in (distinct := dict.fromkeys(questions)):
            by_premise[question.premise].append(question)
        # In the source's order, so that neighbouring premises find their passages still read.
        for premise, asked in sorted(by_premise.items()):
            passages = [index.passages[position] for position in premise]
            tokens = {q: tokenize(self.tokenizer, q.claim, q.context, passages) for q in asked}
            keys = [(job.scope, is_rounded, tuple(passage.ids)) for passage in passages]
            about = job.scope, is_rounded, tuple(token for p in passages for token in p.ids)
            arrived = time.monotonic()
            with self._turns[job.small]:
                count_wait("checker", arrived)
                readings = [self._worker.run(partial(self._read, key)) for key in keys]
                for batch in _batches(tokens):
                    findings |= self._worker.run(partial(self._judge, about, batch, readings))
                    job.report("score", len(findings), len(distinct))
        return [findings[question] for question in questions]

    def forget(self, scope: str) -> None:
        def drop(kept: TTLCache[Any, Any]) -> None:
            for key in [key for key in kept if key[0] == scope]:
                kept.pop(key, None)

        for kept in (self._readings, self._findings):
            self._worker.submit(partial(drop, kept)).result()

    def _read(self, key: _Key) -> Reading:
        _, is_rounded, ids = key
        if not (reading := self._readings.get(key)):
            reading = self._network.read(list(ids))
            reading = Int8Reading(reading) if is_rounded else reading
        if reading.bytes <= _KEPT_BYTES:
            self._readings[key] = reading
        return reading

    def _judge(
        self, about: _Key, batch: dict[Question, Tokens], readings: list[Reading]
    ) -> dict[Question, Finding]:
        found = {q: finding for q in batch if (finding := self._findings.get((*about, q)))}
        if new := {question: tokens for question, tokens in batch.items() if question not in found}:
            count_batch("checker", len(new), sum(len(tokens.ids) for tokens in new.values()))
            logits = self._network(list(new.values()), readings)
            for (question, tokens), own in zip(new.items(), logits, strict=True):
                found[question] = self._findings[*about, question] = _finding(question, tokens, own)
        return found


def _batches(tokens: dict[Question, Tokens]) -> Iterator[dict[Question, Tokens]]:
    batch, size = dict[Question, Tokens](), 0
    for question, own in tokens.items():
        if batch and size + len(own.ids) > _BATCH_TOKENS:
            yield batch
            batch, size = {}, 0
        batch[question] = own
        size += len(own.ids)
    yield batch


def _finding(question: Question, tokens: Tokens, logits: Logits) -> Finding:
    supported, not_mentioned, contradicted = logits.verdict.double().softmax(dim=0).tolist()
    by_character = [0.0] * len(question.claim)
    for (start, end), doubt in zip(tokens.spans, logits.wrong.sigmoid().tolist(), strict=True):
        by_character[start:end] = [doubt] * (end - start)
    return Finding(
        supported,
        is_contradicted=contradicted > not_mentioned,
        is_filler=bool(torch.sigmoid(logits.filler) > _FILLER),
        doubts=[(*span, max(by_character[slice(*span)])) for span in word_spans(question.claim)],
    )
