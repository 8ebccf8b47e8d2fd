"""Judges (premise, hypothesis) pairs for every metric and request that uses one checkpoint."""

from collections.abc import Sequence
from typing import NamedTuple

from consum_services.runtime.models.checkpoint import Checkpoint
from consum_services.runtime.models.worker import Worker
from consum_services.runtime.nli.batcher import Batcher
from consum_services.runtime.nli.classifiers import Classifier
from consum_services.runtime.nli.labels import Labels
from consum_services.runtime.nli.pairs import PairTemplate, TokenizedPair

Pair = tuple[str, str]


class Judgement(NamedTuple):
    entailment: float
    neutral: float
    contradiction: float
    truncated: bool


class NliEngine:
    def __init__(
        self, checkpoint: Checkpoint, classifier: Classifier, worker: Worker, batch_tokens: int
    ) -> None:
        self.labels = Labels.from_names(checkpoint.config.id2label)
        self._classifier = classifier
        self.tokenizer = checkpoint.tokenizer()
        self._template = PairTemplate(self.tokenizer)
        self._batcher = Batcher(self._forward, worker, batch_tokens)

    @property
    def tokens_served(self) -> int:
        return self._batcher.tokens_served

    def count_tokens(self, text: str) -> int:
        return len(self.tokenizer.encode(text, add_special_tokens=False))

    def judge(self, pairs: Sequence[Pair], max_tokens: int) -> list[Judgement]:
        """Blocks until done; equal pairs run once. A pair over `max_tokens`, or over the model's
        own limit, loses tokens from its longer side and is marked `truncated`."""
        distinct = list(dict.fromkeys(pairs))
        judgements = self._batcher.run(self._tokenize(distinct, max_tokens))
        by_pair = dict(zip(distinct, judgements, strict=True))
        return [by_pair[pair] for pair in pairs]

    def _tokenize(self, pairs: Sequence[Pair], max_tokens: int) -> list[TokenizedPair]:
        """Each text is tokenized once, however many pairs it is in."""
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        encodings = self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        ids = {text: encoding.ids for text, encoding in zip(texts, encodings, strict=True)}
        limit = min(max_tokens, self._classifier.max_tokens or max_tokens)
        return [self._template.fill(ids[first], ids[second], limit) for first, second in pairs]

    def _forward(self, sequences: list[TokenizedPair]) -> list[Judgement]:
        rows = self._classifier(sequences).double().softmax(dim=1).tolist()
        entailment, neutral, contradiction = self.labels
        return [
            Judgement(
                row[entailment],
                row[neutral],
                0.0 if contradiction is None else row[contradiction],
                truncated=sequence.truncated,
            )
            for row, sequence in zip(rows, sequences, strict=True)
        ]
