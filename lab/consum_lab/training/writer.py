"""Teaches the writer. All targets of a document share one pass of the encoder."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from consum_core.text.outline import outline
from consum_core.wire.source import Source
from consum_lab.training.lora import TrainableWeights
from consum_services.generator.writer import prompts
from consum_services.generator.writer.reading import joined, source_lines, windows
from consum_services.runtime.decoding.bart import LeanBart, attend, by_head
from consum_services.runtime.models.adapters import Lora, Role
from consum_services.runtime.models.layers import Weights

_FROZEN = re.compile(r"encoder\.layers\.[0-3]\.")
_MISTAKE_TOKENS, _MISTAKE_WEIGHT = 4, 1.5
_UNSCORED = -100


class Lesson(NamedTuple):
    documents: list[str]
    targets: list[tuple[str, str]]
    """Each is a prompt and the text that should follow it."""
    window: int = 1024
    """A small one splits a short source, and so teaches reading several windows at once."""
    mistakes: Sequence[tuple[str, str]] = ()
    """Each is the opening of one of the writer's sentences, and the wrong words that followed."""


def lesson_of(
    documents: list[str],
    summaries: Iterable[str],
    key_points: Sequence[str] = (),
    answers: Iterable[tuple[str, str]] = (),
) -> Lesson:
    """`answers` are (focus, answer). A list is taught as sentences, which is how it is written."""
    targets = [(prompts.POINTS, " ".join(key_points))] if key_points else []
    for summary in summaries:
        said = [part.words for part in outline(summary, is_source=False) if part.words]
        text = " ".join(f"{words}." if words[-1].isalnum() else words for words in said)
        targets.append((prompts.of_length(len(text.split())), text))
    return Lesson(documents, [*targets, *((prompts.about(ask), text) for ask, text in answers)])


class _WholeTargets:
    """The decoder's memory when its rows are the tokens of several targets, end to end."""

    def __init__(self, source: list[Tensor], lengths: list[int]) -> None:
        self._source = source
        blocks = [torch.ones(n, n, dtype=torch.bool, device=source[0].device) for n in lengths]
        self._visible = torch.block_diag(*blocks).tril()

    def attend_past(self, layer: int, qkv: Tensor) -> Tensor:
        q, k, v = by_head(qkv)
        return F.scaled_dot_product_attention(q, k, v, self._visible)[0].transpose(0, 1).flatten(1)

    def attend_source(self, layer: int, q: Tensor) -> Tensor:
        return attend(q.unsqueeze(0).transpose(1, 2), *by_head(self._source[layer]))


class WriterStudent:
    role: Role = "writer"

    def __init__(self, weights: Weights, rank: int, start: Lora | None) -> None:
        self.weights = TrainableWeights.of(
            weights,
            rank=rank,
            is_adapted=lambda name: not _FROZEN.match(name),
            trained=start.tensors() if start else {},
        )
        self._model = LeanBart(self.weights)
        self._tokenizer = weights.checkpoint.tokenizer()
        self._start: int = weights.checkpoint.config.decoder_start_token_id

    def loss(self, lesson: Lesson) -> Tensor:
        """Per token of the targets: their cross-entropy, and the unlikelihood of the mistakes."""
        right = [self._sequence(prompt, text) for prompt, text in lesson.targets]
        wrong = [
            self._sequence(f"{prompts.POINTS} {opening}".rstrip(), words, _MISTAKE_TOKENS)
            for opening, words in lesson.mistakes
        ]
        device, lengths = self._model.device, [len(ids) for ids, _ in right + wrong]
        inputs, labels = (
            torch.tensor(list(chain(*column)), device=device)
            for column in zip(*right, *wrong, strict=True)
        )
        lines = joined(source_lines(Source(lesson.documents)))
        read = windows(self._tokenizer, lines, min(lesson.window, self._model.max_tokens))
        memory = _WholeTargets(list(self._model.read(list(chain(*read)))), lengths)
        positions = torch.cat([torch.arange(length, device=device) for length in lengths])
        logits = self._model.step(inputs, positions, memory)
        surprise = F.cross_entropy(logits, labels, reduction="none")
        end, is_scored = sum(lengths[: len(right)]), labels != _UNSCORED
        unlikelihood = -torch.log1p(-0.99 * torch.exp(-surprise[end:][is_scored[end:]]))
        return (surprise[:end].sum() + _MISTAKE_WEIGHT * unlikelihood.sum()) / is_scored[:end].sum()

    def _sequence(
        self, given: str, text: str, most: int | None = None
    ) -> tuple[list[int], list[int]]:
        """-> the decoder's inputs and labels. With `most`, the text stops short, with no end."""
        start = len(self._tokenizer.encode(given)) - 1
        ids = self._tokenizer.encode(f"{given} {text}").ids
        ids = ids[:-1][: start + most] if most else ids
        return [self._start, *ids[:-1]], [_UNSCORED] * start + ids[start:]
