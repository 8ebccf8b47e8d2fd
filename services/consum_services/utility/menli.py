"""MENLI (Chen and Eger, 2023): one NLI pass per pair of whole texts.

`menli` is the utility of minimum Bayes risk decoding, with the candidate as premise: u = e - c.
It is asymmetric, so the matrix costs candidates * references passes, less its duplicates.
"""

from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from consum_core.api import MetricResult
from consum_core.internal import ScoreTask
from consum_core.settings.checkpoints import MENLI_PUBLISHED, is_checkpoint
from consum_core.signature import signature
from consum_services.runtime.nli.engine import Judgement
from consum_services.runtime.plugins import Metric


class Variant(NamedTuple):
    summary_is_premise: bool
    formula: Callable[[Judgement], float]
    is_published: bool


_ENTAILS_REFERENCE = Variant(True, lambda pair: pair.entailment - pair.contradiction, True)
VARIANTS = {
    "menli": _ENTAILS_REFERENCE,
    "menli_sm": _ENTAILS_REFERENCE,
    # The ConSUM paper reports these two without saying which text is the premise.
    "menli_em": Variant(False, lambda pair: pair.entailment, False),
    "menli_cm": Variant(False, lambda pair: -pair.contradiction, False),
}


class Menli(Metric):
    def signature(self) -> str:
        model = self.runtime.identity("menli_model")
        precision, max_tokens = (
            self.runtime.precision("menli_model"),
            self.settings.menli_max_tokens,
        )
        published = (
            VARIANTS[self.name].is_published
            and is_checkpoint(model, MENLI_PUBLISHED)
            and (precision, max_tokens) == ("float32", 512)
        )
        return signature(
            self.name,
            version=1,
            published=published,
            nli=model,
            precision=precision,
            max=max_tokens,
        )

    def score(self, task: ScoreTask) -> list[MetricResult]:
        variant = VARIANTS[self.name]
        pairs = [
            (summary, reference) if variant.summary_is_premise else (reference, summary)
            for summary in task.summaries
            for reference in task.references
        ]
        judged = self.runtime.nli("menli_model").judge(pairs, self.settings.menli_max_tokens)
        width = len(task.references)
        matrix = [judged[start : start + width] for start in range(0, len(judged), width)]
        return [
            MetricResult(
                score=fmean(map(variant.formula, row)),
                truncated=any(pair.truncated for pair in row),
            )
            for row in matrix
        ]
