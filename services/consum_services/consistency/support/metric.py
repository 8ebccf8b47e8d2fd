"""Judges each claim against its retrieved evidence, and scores a summary by its weakest claim."""

from consum_core.api import Claim, ClaimVerdict, Evidence, MetricResult
from consum_core.internal import ScoreTask
from consum_core.sentences import split_sentences
from consum_core.signature import signature
from consum_services.consistency.support.retrieval import SourceIndex
from consum_services.runtime.nli.engine import Judgement
from consum_services.runtime.plugins import Metric

THRESHOLD = 0.5
MAX_TOKENS = 1024


class Support(Metric):
    def signature(self) -> str:
        model = self.runtime.identity("support_model")
        return signature(self.name, version=1, nli=model, precision=self.settings.precision)

    def score(self, task: ScoreTask) -> list[MetricResult]:
        located: list[list[tuple[str, tuple[int, int] | None]]] = (
            [[(claim, None) for claim in claims] for claims in task.claims]
            if task.claims
            else [[(s.text, s.span) for s in split_sentences(text)] for text in task.summaries]
        )
        index = SourceIndex(task.document)
        passages = {text: index.passage(text) for claims in located for text, _ in claims}
        pairs = [(" ".join(s.text for s in passage), text) for text, passage in passages.items()]
        judgements = self.runtime.nli("support_model").judge(pairs, MAX_TOKENS)
        judged = dict(zip(passages, judgements, strict=True))
        results = []
        for summary in located:
            claims = [
                Claim(
                    text=text,
                    span=span,
                    score=judged[text].entailment,
                    verdict=_verdict(judged[text]),
                    evidence=[Evidence(text=s.text, span=s.span) for s in passages[text]],
                )
                for text, span in summary
            ]
            score = min((claim.score for claim in claims), default=0.0)
            results.append(
                MetricResult(
                    score=score,
                    verdict="supported" if score >= THRESHOLD else "unsupported",
                    claims=claims,
                    truncated=any(judged[text].truncated for text, _ in summary),
                )
            )
        return results


def _verdict(judgement: Judgement) -> ClaimVerdict:
    if judgement.entailment >= THRESHOLD:
        return "supported"
    return "contradicted" if judgement.contradiction > judgement.neutral else "not_mentioned"
