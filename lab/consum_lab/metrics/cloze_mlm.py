"""`cloze-mlm`, after ClozE (Li et al., 2022): whether the document restores each masked fact."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from transformers import AutoModelForMaskedLM, AutoTokenizer

from consum_core.settings.limits import CHARS_PER_TOKEN
from consum_lab.metrics.parts.encoder import PairEncoder, second_start
from consum_lab.metrics.parts.metric import (
    MAX_TOKENS,
    Finding,
    StudyMetric,
    each,
)
from consum_lab.metrics.parts.phrases import (
    Fact,
    facts_in,
    from_parses,
    overlap_f1,
)
from consum_services.runtime.models.layers import Weights

THRESHOLD = 0.5
"""A filling whose F1 and confidence are both lower scores 0."""


class Filler(PairEncoder):
    def __init__(self, weights: Weights) -> None:
        super().__init__(AutoModelForMaskedLM, weights)
        self._mask_id = AutoTokenizer.from_pretrained(weights.checkpoint.folder).mask_token_id
        if self._mask_id is None:
            raise ValueError("it has no mask token")

    def restore(self, document: list[int], claim: str, fact: Fact) -> Finding:
        encoding = self.encode(claim)
        ids, spans = encoding.ids, enumerate(encoding.offsets)
        hidden = [i for i, (start, end) in spans if start < fact.end and end > fact.start]
        masked = [self._mask_id if i in hidden else token for i, token in enumerate(ids)]
        pair = self.pair(document, masked)
        if not hidden or hidden[-1] >= pair.second_kept:
            return Finding([], pair.truncated)
        places = [second_start(pair) + i for i in hidden]
        # Only the masks go through the vocabulary-wide layer.
        head = self.model.get_output_embeddings()
        with head.register_forward_pre_hook(lambda _, inputs: inputs[0][:, places]):
            confidence, filled = self.forward(pair).logits[0].float().softmax(dim=1).max(dim=1)
        f1 = overlap_f1(self._subwords(filled.tolist()), self._subwords([ids[i] for i in hidden]))
        return Finding([f1 if max(f1, confidence.mean()) >= THRESHOLD else 0.0], pair.truncated)

    def _subwords(self, ids: list[int]) -> list[str]:
        return [self.tokenizer.decode([token], False).strip().lower() for token in ids]


class ClozeMlm(StudyMetric):
    models: ClassVar[Mapping[str, str]] = {"mlm": "cloze_mlm_model"}
    document_passes = 2

    def assess(self, claims: list[str], document: str) -> list[Finding]:
        facts = dict(zip(claims, from_parses(self, claims, facts_in), strict=True))
        self.check_work(sum(map(len, facts.values())), MAX_TOKENS * CHARS_PER_TOKEN)
        with self.borrow("mlm", Filler) as model:
            ids, run = model.encode(document).ids, self.runtime.worker.run

            def assess_one(claim: str) -> Finding:
                tried = [run(partial(model.restore, ids, claim, fact)) for fact in facts[claim]]
                scores = [score for finding in tried for score in finding.scores]
                return Finding(scores, any(finding.truncated for finding in tried))

            return each(assess_one, claims)
