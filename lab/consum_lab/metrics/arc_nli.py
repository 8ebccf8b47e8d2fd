"""`arc-nli`, after DAE (Goyal and Durrett, 2020): entailment of each dependency arc's span."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor
from transformers import AutoModel

from consum_lab.metrics.parts.metric import (
    MAX_TOKENS,
    Finding,
    StudyMetric,
    each,
)
from consum_lab.metrics.parts.packed import load_packed
from consum_lab.metrics.parts.phrases import from_parses
from consum_lab.metrics.parts.windows import sentences_of
from consum_services.runtime.models.layers import Weights

if TYPE_CHECKING:
    from spacy.tokens import Doc

PREMISE_SENTENCES = 3
_PAIR_CHARS = 600
_EMBEDDING_CHARS = 100
"""However short a sentence is, embedding it costs about as much as reading this many."""
_CONTENT_TAGS = {"NOUN", "PROPN", "VERB", "AUX", "ADJ", "ADV", "NUM"}
_SKIPPED_ARCS = {"ROOT", "punct", "det", "case", "aux", "auxpass", "dep", "cop", "mark"}


def arc_spans(parsed: "Doc") -> list[str]:
    """For each arc between content words, the words from one end to the other."""
    spans = []
    for token in parsed:
        if token.pos_ not in _CONTENT_TAGS or token.dep_ in _SKIPPED_ARCS:
            continue
        head = next((above for above in token.ancestors if above.pos_ != "ADP"), None)
        if head is not None and head.pos_ in _CONTENT_TAGS:
            first, last = sorted((token.i, head.i))
            spans.append(parsed[first : last + 1].text)
    return spans


class Embedder:
    def __init__(self, weights: Weights) -> None:
        self._model = load_packed(AutoModel, weights)
        self._tokenizer = weights.checkpoint.tokenizer()
        # This only ranks sentences: the NLI model reads them whole, or reports that it could not.
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._device = weights.device

    def __call__(self, text: str) -> Tensor:
        ids = torch.tensor([self._tokenizer.encode(text).ids], device=self._device)
        hidden = self._model(input_ids=ids).last_hidden_state[0]
        return F.normalize(hidden.float().mean(dim=0), dim=0)


class ArcNli(StudyMetric):
    models: ClassVar[Mapping[str, str]] = {
        "nli": "arc_nli_model",
        "retrieval": "arc_nli_retrieval_model",
    }
    document_passes = 1

    def assess(self, claims: list[str], document: str) -> list[Finding]:
        arcs = from_parses(self, claims, arc_spans)
        spans = list(dict.fromkeys(span for own in arcs for span in own))
        pairs = list(zip(self._premises(spans, document), spans, strict=True))
        with self.borrow_nli() as nli:
            judged = dict(zip(spans, nli.judge(pairs, MAX_TOKENS), strict=True))
        return [
            Finding(
                [judged[span].entailment for span in own],
                any(judged[span].truncated for span in own),
            )
            for own in arcs
        ]

    def _premises(self, spans: list[str], document: str) -> list[str]:
        """For each span, its nearest sentences in the document's order."""
        if not spans:
            return []
        sentences = list(dict.fromkeys(sentences_of(document)))
        self.check_work(1, len(spans) * _PAIR_CHARS + len(sentences) * _EMBEDDING_CHARS)
        run = self.runtime.worker.run
        with self.borrow("retrieval", Embedder) as embed:
            index = torch.stack(each(lambda text: run(partial(embed, text)), sentences, "embed"))

            def nearest(span: str) -> str:
                order = (index @ embed(span)).argsort(descending=True, stable=True)
                return " ".join(sentences[i] for i in sorted(order[:PREMISE_SENTENCES].tolist()))

            return [run(partial(nearest, span)) for span in spans]
