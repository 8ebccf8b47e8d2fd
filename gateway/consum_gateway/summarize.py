"""POST /summarize: generate, score for consistency and consensus, and select."""

import time
from collections.abc import Awaitable, Sequence
from typing import TypeVar

from consum_core import selection
from consum_core.wire.api import (
    NO_ANSWER,
    Candidate,
    Generated,
    KeyPoint,
    MetricResult,
    Ranked,
    SummarizeResponse,
    Timings,
)
from consum_core.wire.internal import Contest, Estimates, EstimateTask, Pool, RepairTask
from consum_gateway.catalog import Served
from consum_gateway.concurrency import all_or_nothing
from consum_gateway.outcome import Outcome
from consum_gateway.session import Session, checking
from consum_gateway.summarize_plan import SummarizePlan

T = TypeVar("T")
_REPAIRS_TRIED = 3


class Summarization:
    def __init__(self, plan: SummarizePlan, session: Session) -> None:
        self._plan = plan
        self._session = session
        self._started = time.perf_counter()
        self._timings: dict[str, float] = {}

    async def run(self) -> SummarizeResponse:
        plan = self._plan
        pool = await self._timed("generate", self._pool())
        self._session.emit("candidates", Generated(candidates=pool.candidates))

        checks, consistency, consensus = await self._assess(pool)
        contest = self._contest(checks, consistency)
        candidates = _rank(pool, checks, consistency, consensus, contest)
        self._session.emit("scores", Ranked(candidates=candidates))

        is_unanswered = bool(plan.request.focus) and pool.candidates[0] == NO_ANSWER
        outcome = (
            Outcome.unanswered()
            if is_unanswered
            else await self._timed("repair", self._choose(pool, candidates, checks, contest))
        )
        withheld = plan.on_unsupported == "withhold" and outcome.status == "unsupported"
        further_metrics = [] if withheld else plan.further_metrics
        further = await self._score(further_metrics, [outcome.summary], pool)
        return SummarizeResponse(
            summary=None if withheld else outcome.summary,
            status=outcome.status,
            selected=outcome.selected,
            claims=[] if withheld else outcome.claims,
            skipped=[] if withheld else outcome.skipped,
            edits=outcome.edits,
            removed=outcome.removed,
            lost_subject=outcome.lost_subject,
            answered=not is_unanswered if plan.request.focus else None,
            omitted=None if withheld else await self._omitted(outcome.summary, pool),
            scores={name: result for name, [result] in further.items()},
            candidates=candidates,
            coverage=pool.coverage,
            controls=pool.steering.report(outcome.summary) if pool.steering else None,
            usage=pool.usage,
            timings_ms=Timings(**self._timings, total=_ms_since(self._started)),
            cache=self._session.cache_use,
            signature=plan.signature(pool, checks[0], consistency[0], consensus),
        )

    async def _assess(self, pool: Pool) -> tuple[list[MetricResult], list[MetricResult], Estimates]:
        """-> the checks, consistency and consensus"""
        plan = self._plan
        estimating = plan.estimating_signature(len(pool.references))
        sides = {"consistency": [plan.support, plan.consistency]}
        if not estimating:  # An estimate has to wait, to learn who can win.
            sides["consensus"] = [plan.utility]
        by_document, *by_references = await all_or_nothing(
            self._timed(side, self._score(metrics, pool.candidates, pool))
            for side, metrics in sides.items()
        )
        checks, consistency = by_document["support"], by_document[plan.consistency.name]
        if not estimating:
            exact = by_references[0][plan.utility.name]
            none = [False] * len(exact)
            return (
                checks,
                consistency,
                Estimates(results=exact, estimated=none, signature=exact[0].signature),
            )
        task = EstimateTask(
            metric=plan.utility.name,
            summaries=pool.candidates,
            references=pool.references,
            contest=self._contest(checks, consistency),
        )
        estimate = self._session.estimate(plan.utility, estimating, task)
        return checks, consistency, await self._timed("consensus", estimate)

    def _contest(
        self, checks: Sequence[MetricResult], consistency: Sequence[MetricResult]
    ) -> Contest:
        plan = self._plan
        eligible = [check.verdict == "supported" for check in checks]
        is_open = plan.on_unsupported == "ignore" or not any(eligible)
        scores = selection.numeric([result.score for result in consistency])
        if plan.by_key_points and plan.consistency.name == plan.support.name and any(eligible):
            # Supported is supported: a higher score would only reward copying.
            least = min(score for score, holds in zip(scores, eligible, strict=True) if holds)
            scores = [min(score, least) for score in scores]
        return Contest(
            z_consistency=selection.z_scores(scores, plan.settings.sd_floor),
            contenders=[is_open or holds for holds in eligible],
            weight=plan.request.weight,
            sd_floor=plan.settings.sd_floor,
            seed=plan.request.seed,
        )

    async def _choose(
        self,
        pool: Pool,
        candidates: Sequence[Candidate],
        checks: Sequence[MetricResult],
        contest: Contest,
    ) -> Outcome:
        plan, finals = self._plan, [candidate.final for candidate in candidates]
        picked = selection.select(finals, contest.contenders)
        chosen = Outcome.unchanged(picked, candidates[picked].text, checks[picked])
        if plan.on_unsupported != "repair":
            return chosen
        if not any(candidate.eligible for candidate in candidates):
            return await self._repaired(pool, selection.ranking(finals)) or chosen
        # One failing sentence should not cost the key points that only its candidate makes.
        fullest = max(selection.ranking(finals), key=lambda index: candidates[index].consensus)
        if plan.generation and plan.by_key_points and not candidates[fullest].eligible:
            repaired = await self._repaired(pool, [fullest])
            if repaired and candidates[fullest].consensus > candidates[picked].consensus:
                scores = await self._score([plan.utility], [repaired.summary], pool)
                [[consensus]] = scores.values()
                return repaired if (consensus.score or 0) > candidates[picked].consensus else chosen
        return chosen

    async def _repaired(self, pool: Pool, order: Sequence[int]) -> Outcome | None:
        """The first of these candidates of which a repair leaves something."""
        plan, request = self._plan, self._plan.request
        may_rewrite = not (request.candidates or pool.steering)
        for index in order[:_REPAIRS_TRIED]:
            task = RepairTask(
                metric=plan.support.name,
                summary=pool.candidates[index],
                spares=[*pool.key_points, *pool.spares, *pool.candidates] if may_rewrite else None,
                leads=pool.leads,
                quote_threshold=plan.generation.request.threshold if plan.generation else None,
                words=request.words,
                max_words=request.max_words,
            )
            repaired = await self._session.repair(plan.support, checking(request, task))
            if repaired.result.verdict == "supported":
                return Outcome.of_repair(index, repaired)
        return None

    async def _omitted(self, summary: str, pool: Pool) -> list[KeyPoint] | None:
        if not self._plan.completeness:
            return None
        [[result]] = (await self._score([self._plan.completeness], [summary], pool)).values()
        lacking = (point for point in result.points or () if not point.covered)
        return [KeyPoint(text=point.text, evidence=point.evidence) for point in lacking]

    async def _pool(self) -> Pool:
        plan, request = self._plan, self._plan.request
        generations = filter(None, [plan.generation, plan.key_points])
        pools = await all_or_nothing(generation.run(self._session) for generation in generations)
        pool = pools[0] if pools else Pool(candidates=[], references=[])
        key_points = pools[-1].key_points if pools else []
        candidates = request.candidates or pool.candidates
        stand_ins = [" ".join(key_points)] if plan.by_key_points and key_points else candidates
        references = request.references or pool.references or stand_ins
        texts = {"candidates": candidates, "references": references, "key_points": key_points}
        return pool.model_copy(update=texts)

    async def _score(
        self, metrics: Sequence[Served], texts: Sequence[str], pool: Pool
    ) -> dict[str, list[MetricResult]]:
        distinct, request = {metric.name: metric for metric in metrics}, self._plan.request
        results = await all_or_nothing(
            self._session.score(metric, texts, request, pool.references, key_points=pool.key_points)
            for metric in distinct.values()
        )
        return dict(zip(distinct, results, strict=True))

    async def _timed(self, stage: str, work: Awaitable[T]) -> T:
        started = time.perf_counter()
        result = await work
        self._timings[stage] = _ms_since(started)
        return result


def _rank(
    pool: Pool,
    checks: Sequence[MetricResult],
    consistency: Sequence[MetricResult],
    consensus: Estimates,
    contest: Contest,
) -> list[Candidate]:
    by_document = selection.numeric([result.score for result in consistency])
    by_references = selection.numeric([result.score for result in consensus.results])
    z_consensus = selection.z_scores(by_references, contest.sd_floor)
    return [
        Candidate(
            text=text,
            consistency=by_document[i],
            consensus=by_references[i],
            z_consistency=contest.z_consistency[i],
            z_consensus=z_consensus[i],
            final=selection.final_score(z_consensus[i], contest.z_consistency[i], contest.weight),
            eligible=checks[i].verdict == "supported",
            claims=checks[i].claims or [],
            truncated=consistency[i].truncated or consensus.results[i].truncated,
            estimated=consensus.estimated[i],
            controls=pool.steering.fit(text) if pool.steering else None,
        )
        for i, text in enumerate(pool.candidates)
    ]


def _ms_since(start: float) -> float:
    return round(1000 * (time.perf_counter() - start), 1)
