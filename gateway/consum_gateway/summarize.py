"""POST /summarize: generate, score for consistency and consensus, and select."""

import time
from collections.abc import Awaitable, Sequence
from typing import TypeVar

from consum_core import selection
from consum_core.wire.api import (
    Candidate,
    Generated,
    MetricResult,
    Ranked,
    SummarizeResponse,
    Timings,
)
from consum_core.wire.internal import Contest, Estimates, EstimateTask, Pool
from consum_core.wire.signature import Signature, signature
from consum_gateway.cache import cache_key
from consum_gateway.catalog import Served
from consum_gateway.concurrency import all_or_nothing
from consum_gateway.mending import Outcome, mend
from consum_gateway.session import Session
from consum_gateway.summarize_plan import SummarizePlan

T = TypeVar("T")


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

        outcome = await self._choose(candidates, contest)
        withheld = plan.on_unsupported == "withhold" and outcome.status == "unsupported"
        further_metrics = [] if withheld else plan.further_metrics
        further = await self._score(further_metrics, [outcome.summary], pool)
        return SummarizeResponse(
            summary=None if withheld else outcome.summary,
            status=outcome.status,
            selected=outcome.selected,
            claims=[] if withheld else outcome.claims,
            removed=outcome.removed,
            scores={name: result for name, [result] in further.items()},
            candidates=candidates,
            coverage=pool.coverage,
            controls=pool.steering.report(outcome.summary) if pool.steering else None,
            usage=pool.usage,
            timings_ms=Timings(**self._timings, total=_ms_since(self._started)),
            cache=self._session.cache_use,
            signature=self._signature(pool, checks[0], consistency[0], consensus),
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
        return Contest(
            z_consistency=selection.z_scores(scores, plan.settings.sd_floor),
            contenders=[is_open or holds for holds in eligible],
            weight=plan.request.weight,
            sd_floor=plan.settings.sd_floor,
            seed=plan.request.seed,
        )

    async def _choose(self, candidates: Sequence[Candidate], contest: Contest) -> Outcome:
        plan = self._plan
        if plan.on_unsupported != "repair" or any(candidate.eligible for candidate in candidates):
            finals = [candidate.final for candidate in candidates]
            return Outcome.unchanged(candidates, selection.select(finals, contest.contenders))

        async def check(text: str) -> MetricResult:
            [result] = await self._session.score(plan.support, [text], plan.request.document, [])
            return result

        return await mend(candidates, plan.settings.repair_threshold, check)

    async def _pool(self) -> Pool:
        request, generation = self._plan.request, self._plan.generation
        pool = Pool(candidates=[], references=[])
        if generation:
            pool = await self._session.generate(generation.generator, generation.task)
        candidates = request.candidates or pool.candidates
        references = request.references or pool.references or candidates
        return pool.model_copy(update={"candidates": candidates, "references": references})

    async def _score(
        self, metrics: Sequence[Served], texts: Sequence[str], pool: Pool
    ) -> dict[str, list[MetricResult]]:
        distinct = {metric.name: metric for metric in metrics}
        results = await all_or_nothing(
            self._session.score(metric, texts, self._plan.request.document, pool.references)
            for metric in distinct.values()
        )
        return dict(zip(distinct, results, strict=True))

    def _signature(
        self, pool: Pool, check: MetricResult, consistency: MetricResult, consensus: Estimates
    ) -> Signature:
        """The selection's signature, then those of its parts, each after a ` + `."""
        plan, request = self._plan, self._plan.request
        task = plan.generation and plan.generation.task
        sampled = task.num_references if task else 0
        ranking = [pool.signature, consistency.signature, consensus.signature]
        published = (
            all(part.is_published for part in ranking)
            and (plan.on_unsupported, plan.settings.sd_floor) == ("ignore", 0)
            and (len(pool.candidates), sampled) in {(16, 0), (16, 64)}
            and not (request.candidates or request.references or request.max_words)
        )
        own = signature(
            "consum",
            version=1,
            published=published,
            candidates=(task and task.num_candidates) or "own",
            references="own" if request.references else sampled or "candidates",
            weight=request.weight,
            sd_floor=plan.settings.sd_floor,
            on_unsupported=plan.on_unsupported,
            **{"below": plan.settings.repair_threshold} if plan.on_unsupported == "repair" else {},
            max_words=request.max_words or "any",
            instructions=cache_key(request.instructions)[:8] if request.instructions else "none",
            **{"controls": cache_key(request.controls)[:8]} if request.controls else {},
            seed=request.seed,
        )
        return Signature.of_parts([own, *ranking, check.signature])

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
