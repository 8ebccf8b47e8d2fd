"""The share of the source's key points that a summary makes. The first points count most."""

from collections.abc import Sequence

from consum_core.text.words import content_terms, repeats
from consum_core.wire.api import JudgedPoint, KeyPoint, MetricResult
from consum_core.wire.internal import ScoreTask
from consum_core.wire.signature import Signature, signature
from consum_core.wire.source import Source
from consum_services.consistency.support.claims import Statement
from consum_services.consistency.support.judging import Finding, Judge, Question
from consum_services.consistency.support.metric import Support
from consum_services.consistency.support.passages import SourceIndex
from consum_services.consistency.support.settings import SupportSettings
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.plugins import Metric

_COVERED = 0.5
_LEAST_SHARED = 0.25
"""A summary with less than this of a point's terms does not make it, and no model is asked."""


class Completeness(Metric):
    config: SupportSettings
    needs_key_points = True
    reads_documents = True

    def __init__(self, name: str, runtime: Runtime) -> None:
        super().__init__(name, runtime)
        self._support = Support("support", runtime)

    def signature(self) -> Signature:
        checker = self._support.signature().fields
        shown = {name: value for name, value in checker.items() if name not in ("v", "published")}
        return signature(self.name, version=1, published=False, **shown)

    def score(self, task: ScoreTask) -> list[MetricResult]:
        with self._support.judge() as judge:
            points = self._true_points(task, judge)
            return [_result(points, _shares(summary, points, judge)) for summary in task.summaries]

    def _true_points(self, task: ScoreTask, judge: Judge) -> list[KeyPoint]:
        """A point that fails its check is nothing that a summary should have made."""
        asked = [Statement(point, None, point) for point in task.key_points]
        [checked] = self._support.examination(task, judge).check([asked])
        points: list[KeyPoint] = []
        for point in checked:
            if (
                point.claim
                and not point.fails
                and not repeats(point.claim.text, (p.text for p in points))
            ):
                points.append(KeyPoint(text=point.claim.text, evidence=point.claim.evidence))
        return points


def _shares(summary: str, points: Sequence[KeyPoint], judge: Judge) -> list[float]:
    """How much of each point the summary says. It is the source here, and the point the claim."""
    index, said = SourceIndex(Source([summary]), judge.tokenizer), set(content_terms(summary))
    shares: dict[str, float] = {}
    for point in points:
        terms = content_terms(point.text)
        if point.text in summary:
            shares[point.text] = 1
        elif sum(term in said for term in terms) < _LEAST_SHARED * len(terms):
            shares[point.text] = 0
    asked = [Question(p.text, (), index.premise(p.text)) for p in points if p.text not in shares]
    for question, finding in zip(asked, judge(index, asked), strict=True):
        shares[question.claim] = _share(question.claim, finding)
    return [shares[point.text] for point in points]


def _share(point: str, finding: Finding) -> float:
    """A summary may make a point without all its details, so each word counts by itself."""
    doubts = [doubt for start, end, doubt in finding.doubts if content_terms(point[start:end])]
    return max(finding.support, 1 - sum(doubts) / len(doubts) if doubts else 0)


def _result(points: Sequence[KeyPoint], shares: Sequence[float]) -> MetricResult:
    weights = [1 / (rank + 2) for rank in range(len(points))]
    made = sum(weight * share for weight, share in zip(weights, shares, strict=True))
    return MetricResult(
        score=made / sum(weights) if points else None,
        points=[
            JudgedPoint(text=point.text, evidence=point.evidence, covered=share >= _COVERED)
            for point, share in zip(points, shares, strict=True)
        ],
    )
