"""`mnli-doc`, after FactCC (Kryściński et al., 2020): entailment by the document's opening."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from transformers import AutoModelForSequenceClassification

from consum_core.settings.limits import CHARS_PER_TOKEN
from consum_lab.metrics.parts.encoder import PairEncoder
from consum_lab.metrics.parts.metric import (
    MAX_TOKENS,
    Finding,
    StudyMetric,
    each,
)
from consum_services.runtime.models.layers import Weights
from consum_services.runtime.nli.labels import Labels


class Classifier(PairEncoder):
    def __init__(self, weights: Weights) -> None:
        self._labels = Labels.from_names(weights.checkpoint.config.id2label)
        super().__init__(AutoModelForSequenceClassification, weights)
        self.model.config.use_cache = False

    def judge(self, document: list[int], claim: str) -> Finding:
        pair = self.pair(document, self.encode(claim).ids)
        shares = self.forward(pair).logits[0].double().softmax(dim=0)
        return Finding([float(shares[self._labels.entailment])], pair.truncated)


class MnliDoc(StudyMetric):
    models: ClassVar[Mapping[str, str]] = {"nli": "mnli_doc_model"}
    document_passes = 1

    def assess(self, claims: list[str], document: str) -> list[Finding]:
        self.check_work(len(claims), MAX_TOKENS * CHARS_PER_TOKEN)
        with self.borrow("nli", Classifier) as model:
            ids, run = model.encode(document).ids, self.runtime.worker.run
            return each(lambda claim: run(partial(model.judge, ids, claim)), claims)
