"""Turns a POST /summarize request into a complete, checked plan."""

from dataclasses import dataclass

from consum_core.settings import Settings
from consum_core.wire.api import OnUnsupported, SummarizeRequest
from consum_core.wire.errors import InvalidRequest
from consum_core.wire.internal import GenerateTask, role_of_generator
from consum_core.wire.signature import Signature
from consum_gateway.catalog import Catalog, Served
from consum_gateway.limits import GENERATED, Size, check_size, check_texts, work_tokens

_EXACT_REFERENCES = 16


@dataclass(frozen=True)
class Generation:
    generator: Served
    task: GenerateTask


@dataclass(frozen=True)
class SummarizePlan:
    request: SummarizeRequest
    generation: Generation | None
    """None when the caller brought all candidates and references."""
    support: Served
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


async def plan_summarize(
    request: SummarizeRequest, settings: Settings, catalog: Catalog
) -> SummarizePlan:
    """Everything that can refuse the request happens here."""
    check_size(settings, "max_document_chars", "document", len(request.document))
    generation = await _generation(request, settings, catalog)
    task = generation.task if generation else None
    candidates = _sizes(
        settings, "candidates", request.candidates, task.num_candidates if task else 0
    )
    references = _sizes(
        settings, "references", request.references, task.num_references if task else 0
    )
    if request.instructions and not (
        generation and generation.generator.description.takes_instructions
    ):
        raise InvalidRequest(
            "need a generator that takes them, such as an LLM", field="instructions"
        )
    if request.controls and not (generation and generation.generator.description.takes_controls):
        raise InvalidRequest("need a generator that takes them", field="controls")

    ranks_by = request.consistency or settings.consistency
    default_policy = "flag" if request.candidates else settings.on_unsupported
    plan = SummarizePlan(
        request,
        generation,
        support=await catalog.find("support", ("consistency",), "consistency"),
        consistency=await catalog.find(ranks_by, ("consistency",), "consistency"),
        utility=await catalog.find(request.utility, ("utility",), "utility"),
        further_metrics=await catalog.find_metrics(
            settings.metrics if request.metrics is None else request.metrics
        ),
        on_unsupported=request.on_unsupported
        or ("ignore" if settings.on_unsupported == "ignore" else default_policy),
        settings=settings,
    )
    context = len(request.document), references or candidates
    ranking = {metric.name: metric for metric in (plan.support, plan.consistency, plan.utility)}
    work = work_tokens(ranking.values(), candidates, *context)
    work += work_tokens(plan.further_metrics, [max(candidates)], *context)
    field = "candidates" if request.candidates else "num_candidates"
    check_size(settings, "max_work_tokens", field, work)
    return plan


async def _generation(
    request: SummarizeRequest, settings: Settings, catalog: Catalog
) -> Generation | None:
    if request.candidates and not request.num_references:
        return None
    name = settings.generator_for(request)
    generator = await catalog.find(name, (role_of_generator(name),), "generator")
    pool = generator.description
    default_references = 0 if request.candidates or request.references else pool.num_references
    task = GenerateTask(
        generator=name,
        document=request.document,
        num_candidates=0 if request.candidates else request.num_candidates or pool.num_candidates,
        num_references=default_references
        if request.num_references is None
        else request.num_references,
        seed=request.seed,
        max_words=request.max_words,
        instructions=request.instructions,
        controls=request.controls,
    )
    return Generation(generator, task)


def _sizes(settings: Settings, kind: str, own: list[str] | None, generated: int) -> list[Size]:
    """Checks the candidates or the references."""
    check_size(settings, f"max_{kind}", kind if own else f"num_{kind}", len(own or ()) + generated)
    check_texts(settings, kind, own)
    return [Size.of(text) for text in own] if own else [GENERATED] * generated
