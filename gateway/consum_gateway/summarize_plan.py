"""Turns a POST /summarize request into a complete, checked plan."""

from dataclasses import dataclass

from consum_core.settings import Settings
from consum_core.wire.api import MetricResult, OnUnsupported, SummarizeRequest
from consum_core.wire.errors import InvalidRequest
from consum_core.wire.internal import Description, Estimates, Pool, Role
from consum_core.wire.signature import Signature, signature
from consum_gateway.cache import cache_key
from consum_gateway.catalog import Catalog, Served
from consum_gateway.generation import Generation, plan_generation, plan_key_points
from consum_gateway.limits import (
    GENERATED,
    Size,
    check_size,
    check_source,
    check_texts,
    work_tokens,
)

_EXACT_REFERENCES = 16


@dataclass(frozen=True)
class SummarizePlan:
    request: SummarizeRequest
    generation: Generation | None
    """None when the caller brought all candidates and references."""
    key_points: Generation | None
    """Where they are needed, and `generation` does not write them."""
    by_key_points: bool
    """Whether they stand in for the pseudo-references."""
    support: Served
    completeness: Served | None
    """If there will be key points."""
    consistency: Served
    utility: Served
    further_metrics: list[Served]
    on_unsupported: OnUnsupported
    settings: Settings

    def estimating_signature(self, references: int) -> Signature | None:
        """None if consensus is to be exact."""
        is_exact = self.settings.exact if self.request.exact is None else self.request.exact
        if is_exact or references <= _EXACT_REFERENCES:
            return None
        return self.utility.description.estimating_signature

    def signature(
        self, pool: Pool, check: MetricResult, consistency: MetricResult, consensus: Estimates
    ) -> Signature:
        """The selection's signature, then those of its parts, each after a ` + `."""
        request, task = self.request, self.generation and self.generation.task
        sampled = task.num_references if task else 0
        ranking = [pool.signature, consistency.signature, consensus.signature]
        published = (
            all(part.is_published for part in ranking)
            and (self.on_unsupported, self.settings.sd_floor) == ("ignore", 0)
            and (len(pool.candidates), sampled) in {(16, 0), (16, 64)}
            and not (request.candidates or request.references or request.max_words)
        )
        stand_ins = "key_points" if self.by_key_points else "candidates"
        asked = {
            "words": request.words,
            "format": request.format,
            "focus": request.focus and cache_key(request.focus)[:8],
            "controls": request.controls and cache_key(request.controls)[:8],
        }
        own = signature(
            "consum",
            version=2,
            published=published,
            candidates=(task and task.num_candidates) or "own",
            references="own" if request.references else sampled or stand_ins,
            weight=request.weight,
            sd_floor=self.settings.sd_floor,
            on_unsupported=self.on_unsupported,
            max_words=request.max_words or "any",
            instructions=cache_key(request.instructions)[:8] if request.instructions else "none",
            **{name: value for name, value in asked.items() if value},
            seed=request.seed,
        )
        return Signature.of_parts([own, *ranking, check.signature])


async def plan_summarize(
    request: SummarizeRequest, settings: Settings, catalog: Catalog
) -> SummarizePlan:
    """Everything that can refuse the request happens here."""
    source_chars = check_source(settings, request)
    generation = await plan_generation(request, settings, catalog)
    task = generation.task if generation else None
    if generation and not request.candidates:
        request = generation.held_to_its_threshold(request)
    candidates = _sizes(
        settings, "candidates", request.candidates, task.num_candidates if task else 0
    )
    references = _sizes(
        settings, "references", request.references, task.num_references if task else 0
    )
    _check_takes(request, generation)

    further = await catalog.find_metrics(
        settings.metrics if request.metrics is None else request.metrics
    )
    by_key_points = _ranks_by_key_points(request, settings, generation)
    utility = await _utility(
        request.utility or ("completeness" if by_key_points else "menli"), catalog
    )
    consistency = await catalog.find(
        request.consistency or settings.consistency, ("consistency",), "consistency"
    )
    needs_points = by_key_points or any(
        metric.description.needs_key_points for metric in (utility, consistency, *further)
    )
    has_points = generation and generation.generator.description.writes_key_points
    default_policy = "flag" if request.candidates else settings.on_unsupported
    plan = SummarizePlan(
        request,
        generation,
        key_points=await plan_key_points(request, settings, catalog)
        if needs_points and not has_points
        else None,
        by_key_points=by_key_points,
        support=await catalog.find("support", ("consistency",), "consistency"),
        completeness=await catalog.find("completeness", ("consistency",), "metrics")
        if needs_points or has_points
        else None,
        consistency=consistency,
        utility=utility,
        further_metrics=further,
        on_unsupported=request.on_unsupported
        or ("ignore" if settings.on_unsupported == "ignore" else default_policy),
        settings=settings,
    )
    context = source_chars, references or candidates
    ranking = {metric.name: metric for metric in (plan.support, plan.consistency, plan.utility)}
    work = work_tokens(ranking.values(), candidates, *context)
    work += work_tokens(plan.further_metrics, [max(candidates)], *context)
    field = "candidates" if request.candidates else "num_candidates"
    check_size(settings, "max_work_tokens", field, work)
    return plan


def _ranks_by_key_points(
    request: SummarizeRequest, settings: Settings, generation: Generation | None
) -> bool:
    if request.references or request.num_references is not None:
        return False
    if generation:
        return (
            generation.generator.description.writes_key_points
            and not generation.task.num_references
        )
    # A lone candidate needs no ranking, and so need not wait for a generator.
    return len(request.candidates or ()) > 1 and settings.generator == settings.key_points_generator


async def _utility(name: str, catalog: Catalog) -> Served:
    """`completeness` reads the source too, so it lives beside `support`."""
    role: Role = "consistency" if name == "completeness" else "utility"
    return await catalog.find(name, (role,), "utility")


def _check_takes(request: SummarizeRequest, generation: Generation | None) -> None:
    takes = generation.generator.description if generation else Description(signature=Signature())
    if request.instructions and not takes.takes_instructions:
        detail = "need a generator that takes them, such as an LLM"
        raise InvalidRequest(detail, field="instructions")
    if request.controls and not takes.takes_controls:
        raise InvalidRequest("need a generator that takes them", field="controls")
    asked = {"words": request.words, "format": request.format == "bullets", "focus": request.focus}
    for field in filter(asked.get, asked):
        if not takes.takes_shape:
            raise InvalidRequest("needs a generator that takes it, such as the writer", field=field)


def _sizes(settings: Settings, kind: str, own: list[str] | None, generated: int) -> list[Size]:
    """Checks the candidates or the references."""
    check_size(settings, f"max_{kind}", kind if own else f"num_{kind}", len(own or ()) + generated)
    check_texts(settings, kind, own)
    return [Size.of(text) for text in own] if own else [GENERATED] * generated
