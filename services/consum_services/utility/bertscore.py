"""BERTScore (Zhang et al., 2020): F1 of greedily matched token embeddings, no idf, no rescaling."""

from functools import partial
from statistics import fmean
from typing import ClassVar, NamedTuple

import torch
import torch.nn.functional as F
from pydantic import PositiveInt
from torch import Tensor
from transformers import AutoModel

from consum_core.settings.base import ProfileDefaults
from consum_core.settings.checkpoints import is_checkpoint, name_of
from consum_core.wire.api import MetricResult
from consum_core.wire.internal import ScoreTask
from consum_core.wire.signature import Signature, signature
from consum_services.runtime.job import current_job
from consum_services.runtime.models.layers import Weights
from consum_services.runtime.models.stock import load_stock
from consum_services.runtime.plugins import Metric
from consum_services.runtime.settings import PluginSettings

MAX_TOKENS = 512
ROBERTA_BASE = "FacebookAI/roberta-base@e2da8e2f811d1448a5b465c236feacd80ffbac7b"
BERTSCORE_PUBLISHED = "microsoft/deberta-xlarge-mnli"
TUNED_LAYERS = {name_of(ROBERTA_BASE): 10, "FacebookAI/roberta-large": 17, BERTSCORE_PUBLISHED: 40}
"""The layers that the metric's authors chose for these models."""


class BertScoreSettings(PluginSettings):
    bertscore_model: str = ROBERTA_BASE
    """The encoder of `bertscore`."""
    bertscore_layer: PositiveInt | None = None
    """The layer that `bertscore` compares. Unset, it is the model's tuned one, or its last."""

    profiles: ClassVar[ProfileDefaults] = {"paper": {"bertscore_model": BERTSCORE_PUBLISHED}}


class Embedded(NamedTuple):
    tokens: Tensor
    """[tokens, hidden], of unit length"""
    weights: Tensor
    """[tokens], summing to 1. Special tokens can be matched, but have no weight of their own."""
    truncated: bool


class Encoder:
    def __init__(self, weights: Weights, layer: int | None) -> None:
        checkpoint = weights.checkpoint
        depth = checkpoint.config.num_hidden_layers
        if layer and layer > depth:
            raise ValueError(f"it has {depth} layers, and CONSUM_BERTSCORE_LAYER is {layer}")
        self._model = load_stock(AutoModel, weights, num_hidden_layers=layer or depth)
        self._tokenizer = checkpoint.tokenizer()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        # As in the reference implementation, RoBERTa reads its first word like any other.
        self._prefix = " " if checkpoint.config.model_type == "roberta" else ""
        self._device = weights.device

    def __call__(self, text: str) -> Embedded:
        encoding = self._tokenizer.encode(self._prefix + text.strip())
        ids, special = torch.tensor([encoding.ids, encoding.special_tokens_mask]).to(self._device)
        hidden = self._model(input_ids=ids[None]).last_hidden_state[0]
        weights = F.normalize(1.0 - special, p=1, dim=0)
        return Embedded(F.normalize(hidden.float(), dim=1), weights, bool(encoding.overflowing))


class BertScore(Metric):
    config: BertScoreSettings

    def signature(self) -> Signature:
        model, layer = self.runtime.identity("bertscore_model"), self._layer()
        precision = self.runtime.precision("bertscore_model")
        published = is_checkpoint(model, BERTSCORE_PUBLISHED)
        return signature(
            self.name,
            version=1,
            published=published and (layer, precision) == (40, "float32"),
            model=model,
            layer=layer or "last",
            precision=precision,
        )

    def score(self, task: ScoreTask) -> list[MetricResult]:
        encoder, run = self.runtime.model("bertscore_model", self._load), self.runtime.worker.run
        embedded = {text: run(partial(encoder, text)) for text in dict.fromkeys(task.references)}
        references = [embedded[text] for text in task.references]
        results = []
        # One summary at a time: only the references' embeddings are held.
        for text in task.summaries:
            summary = embedded.get(text) or run(partial(encoder, text))
            score = run(partial(_mean_f1, summary, references))
            truncated = any(side.truncated for side in (summary, *references))
            results.append(MetricResult(score=score, truncated=truncated))
            current_job().report("score", len(results), len(task.summaries))
        return results

    def _layer(self) -> int | None:
        name = name_of(self.config.bertscore_model)
        return self.config.bertscore_layer or TUNED_LAYERS.get(name)

    def _load(self, weights: Weights) -> Encoder:
        return Encoder(weights, self._layer())


def _mean_f1(summary: Embedded, references: list[Embedded]) -> float:
    return fmean(_f1(summary, reference) for reference in references)


def _f1(summary: Embedded, reference: Embedded) -> float:
    similarity = summary.tokens @ reference.tokens.T
    precision = float(similarity.amax(dim=1) @ summary.weights)
    recall = float(similarity.amax(dim=0) @ reference.weights)
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
