"""MENLI (Chen and Eger, 2023) as the utility of minimum Bayes risk decoding.

One NLI pass per pair of whole texts, with the candidate as premise: u = e - c. It is asymmetric,
so the matrix costs candidates * references passes, less its duplicates.
"""

from statistics import fmean

from consum_core.api import MetricResult
from consum_core.internal import ScoreTask
from consum_core.settings.checkpoints import MENLI_PUBLISHED
from consum_core.signature import signature
from consum_services.runtime.plugins import Metric


class Menli(Metric):
    def signature(self) -> str:
        model = self.runtime.identity("menli_model")
        precision, max_tokens = self.settings.precision, self.settings.menli_max_tokens
        published = (model.partition("@")[0], precision, max_tokens) == (
            MENLI_PUBLISHED,
            "float32",
            512,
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
        pairs = [
            (summary, reference) for summary in task.summaries for reference in task.references
        ]
        judged = self.runtime.nli("menli_model").judge(pairs, self.settings.menli_max_tokens)
        width = len(task.references)
        matrix = [judged[start : start + width] for start in range(0, len(judged), width)]
        return [
            MetricResult(
                score=fmean(pair.entailment - pair.contradiction for pair in row),
                truncated=any(pair.truncated for pair in row),
            )
            for row in matrix
        ]
