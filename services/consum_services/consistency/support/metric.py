"""Scores each claim against its evidence, and a summary by its weakest claim."""

from functools import cached_property, partial

from consum_core.settings.serving import Precision
from consum_core.text.claims import extract_claims
from consum_core.wire.api import Claim, ClaimVerdict, MetricResult
from consum_core.wire.internal import ScoreTask
from consum_core.wire.signature import Signature, signature
from consum_services.consistency.support.assessment import Assessment, assess
from consum_services.consistency.support.evidence import quote
from consum_services.consistency.support.retrieval import SourceIndex
from consum_services.consistency.support.settings import SupportSettings
from consum_services.consistency.support.threshold import calibrated_threshold, fitted_precision
from consum_services.consistency.support.weights import WEIGHTS, weights_for
from consum_services.consistency.work import check_work
from consum_services.runtime.plugins import Metric

MAX_TOKENS = 2048
_FAILING_CLAIM_TOKENS = 700

_Located = tuple[str, tuple[int, int] | None]


class Support(Metric):
    config: SupportSettings

    def signature(self) -> Signature:
        return self._signature(self._threshold)

    def score(self, task: ScoreTask) -> list[MetricResult]:
        located = _locate_claims(task)
        distinct = {text for claims in located for text, _ in claims}
        check_work(self.settings, len(distinct) * _FAILING_CLAIM_TOKENS)
        index = SourceIndex(task.document)
        nli = self.runtime.nli("support_model", self._precision)
        judge = partial(nli.judge, max_tokens=MAX_TOKENS)
        assessed = assess([[text for text, _ in claims] for claims in located], index, judge)
        results = []
        for places, assessments in zip(located, assessed, strict=True):
            claims = [
                self._claim(place, parts, index, task.document)
                for place, parts in zip(places, assessments, strict=True)
            ]
            holds = bool(claims) and all(claim.verdict == "supported" for claim in claims)
            results.append(
                MetricResult(
                    score=min((claim.score for claim in claims), default=0.0),
                    verdict="supported" if holds else "unsupported",
                    claims=claims,
                    truncated=any(
                        part.finding.truncated for parts in assessments for part in parts
                    ),
                )
            )
        return results

    def _claim(
        self, place: _Located, parts: list[Assessment], index: SourceIndex, document: str
    ) -> Claim:
        probability = WEIGHTS[self._weights].probability
        weakest = min(parts, key=probability)
        score = probability(weakest)
        # However low a user's threshold is, a refuted claim fails.
        holds = score >= self._threshold and not weakest.is_refuted
        verdict = "supported" if holds else _kind_of_failure(weakest)
        # A claim that shares no word with the source has no closest sentence worth showing.
        shown = parts if verdict == "supported" else [weakest] * (weakest.signals.new_words < 1)
        units = [index.units[position] for part in shown for position in part.finding.evidence]
        text, span = place
        return Claim(
            text=text, span=span, score=score, verdict=verdict, evidence=quote(document, units)
        )

    @cached_property
    def _weights(self) -> str:
        return self.config.support_weights or weights_for(self.runtime.identity("support_model"))

    @cached_property
    def _precision(self) -> Precision:
        """A calibration holds on any machine, since it brings its precision along."""
        path = self.config.support_calibration
        fitted = fitted_precision(path) if path else None
        return self.settings.precision or fitted or self.runtime.precision("support_model")

    @cached_property
    def _threshold(self) -> float:
        if path := self.config.support_calibration:
            return calibrated_threshold(path, self._signature(0).without("threshold"))
        return self.config.support_threshold

    def _signature(self, threshold: float) -> Signature:
        return signature(
            self.name,
            version=1,
            nli=self.runtime.identity("support_model"),
            precision=self._precision,
            weights=self._weights,
            threshold=threshold,
        )


def _locate_claims(task: ScoreTask) -> list[list[_Located]]:
    if task.claims is None:
        return [[(c.text, c.span) for c in extract_claims(text)] for text in task.summaries]
    return [
        [(claim, _span_of(claim, summary)) for claim in claims]
        for summary, claims in zip(task.summaries, task.claims, strict=True)
    ]


def _span_of(claim: str, summary: str) -> tuple[int, int] | None:
    start = summary.find(claim)
    return None if start < 0 else (start, start + len(claim))


def _kind_of_failure(assessment: Assessment) -> ClaimVerdict:
    finding = assessment.finding
    # NLI models also call two unrelated sentences a contradiction.
    is_denied = finding.first.contradiction > 0.5 and assessment.signals.new_words <= 0.5
    conflicts = assessment.conflict or finding.is_amended or is_denied
    return "contradicted" if conflicts else "not_mentioned"
