"""MENLI (Chen and Eger, 2023): one NLI pass per pair of whole texts.

`menli` is the utility of minimum Bayes risk decoding, with the candidate as premise: u = e - c.
It is asymmetric, so the matrix costs candidates * references passes, less its duplicates.
"""

from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from consum_core.settings.checkpoints import is_checkpoint
from consum_core.wire.api import MetricResult
from consum_core.wire.internal import Description, Estimates, EstimateTask, ScoreTask
from consum_core.wire.signature import Signature, signature
from consum_services.runtime.nli.engine import Judgement, Pair
from consum_services.runtime.plugins import Metric
from consum_services.utility.menli.adaptive import race
from consum_services.utility.menli.settings import MENLI_PUBLISHED, MenliSettings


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
    config: MenliSettings

    def signature(self) -> Signature:
        model = self.runtime.identity("menli_model")
        precision, max_tokens = (
            self.runtime.precision("menli_model"),
            self.config.menli_max_tokens,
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
            **self.runtime.on_gpu("menli_model"),
            max=max_tokens,
        )

    def describe(self) -> Description:
        description = super().describe()
        if VARIANTS[self.name].summary_is_premise:  # The estimator's prior is of that direction.
            description.estimating_signature = self._estimating_signature()
        return description

    def estimate(self, task: EstimateTask) -> Estimates:
        nli = self.runtime.nli("menli_model")
        cut: set[str] = set()

        def judge(pairs: list[Pair]) -> list[float]:
            judged = nli.judge(pairs, self.config.menli_max_tokens)
            cut.update(
                text for (text, _), pair in zip(pairs, judged, strict=True) if pair.truncated
            )
            return list(map(VARIANTS[self.name].formula, judged))

        texts, worker = task.summaries, self.runtime.worker
        estimates = race.estimate_consensus(texts, task.references, task.contest, judge, worker)
        return Estimates(
            results=[
                MetricResult(score=score, truncated=text in cut)
                for text, (score, _) in zip(texts, estimates, strict=True)
            ],
            estimated=[is_estimate for _, is_estimate in estimates],
            signature=self._estimating_signature(),
        )

    def _estimating_signature(self) -> Signature:
        return Signature.of_parts([self.signature(), signature("adaptive", version=race.VERSION)])

    def score(self, task: ScoreTask) -> list[MetricResult]:
        variant = VARIANTS[self.name]
        pairs = [
            (summary, reference) if variant.summary_is_premise else (reference, summary)
            for summary in task.summaries
            for reference in task.references
        ]
        judged = self.runtime.nli("menli_model").judge(pairs, self.config.menli_max_tokens)
        width = len(task.references)
        matrix = [judged[start : start + width] for start in range(0, len(judged), width)]
        return [
            MetricResult(
                score=fmean(map(variant.formula, row)),
                truncated=any(pair.truncated for pair in row),
            )
            for row in matrix
        ]
