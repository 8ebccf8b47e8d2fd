"""An extractive reader: the span of a text that best answers a question."""

from functools import partial
from typing import NamedTuple

import torch
from transformers import AutoModelForQuestionAnswering

from consum_lab.metrics.parts.encoder import PairEncoder, second_start
from consum_services.runtime.models.layers import Weights
from consum_services.runtime.models.worker import Worker

WINDOW_TOKENS = 384
OVERLAP_TOKENS = 128
_MAX_ANSWER_TOKENS = 30


class Answer(NamedTuple):
    text: str
    probability: float
    truncated: bool = False


class Passage(NamedTuple):
    text: str
    ids: list[int]
    offsets: list[tuple[int, int]]


class Reader(PairEncoder):
    def __init__(self, weights: Weights) -> None:
        super().__init__(AutoModelForQuestionAnswering, weights)

    def passage(self, text: str) -> Passage:
        encoding = self.encode(text)
        return Passage(text, encoding.ids, encoding.offsets)

    def answer(self, question: str, passage: Passage, worker: Worker) -> Answer:
        """The likeliest span of any window."""
        if not passage.ids:
            return Answer("", 0.0)
        asked = self.encode(question).ids
        last = max(1, len(passage.ids) - OVERLAP_TOKENS)
        starts = range(0, last, WINDOW_TOKENS - OVERLAP_TOKENS)
        answers = [worker.run(partial(self._read, asked, passage, start)) for start in starts]
        best = max(answers, key=lambda answer: answer.probability)
        return best._replace(truncated=any(answer.truncated for answer in answers))

    def _read(self, question: list[int], passage: Passage, start: int) -> Answer:
        pair = self.pair(question, passage.ids[start : start + WINDOW_TOKENS])
        output, size = self.forward(pair), pair.second_kept
        logits = torch.cat([output.start_logits, output.end_logits]).float()
        # The first token keeps its share: a reader that can abstain points at it.
        allowed = [0, *range(second_start(pair), second_start(pair) + size)]
        firsts, lasts = logits[:, allowed].softmax(dim=1)[:, 1:]
        spans = torch.outer(firsts, lasts).triu().tril(_MAX_ANSWER_TOKENS - 1)
        first, last = divmod(int(spans.argmax()), size)
        text = passage.text[passage.offsets[start + first][0] : passage.offsets[start + last][1]]
        return Answer(text, float(spans[first, last]), pair.truncated)
