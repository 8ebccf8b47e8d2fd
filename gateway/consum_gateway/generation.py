"""What a request asks of a generator, and the check between its two passes over a long source."""

from dataclasses import dataclass
from typing import TypeVar

from consum_core.settings import Settings
from consum_core.wire.api import SourceRequest, SummarizeRequest
from consum_core.wire.errors import Unavailable
from consum_core.wire.internal import GenerateTask, Pool, role_of_generator
from consum_gateway.catalog import Catalog, Served
from consum_gateway.session import Session

Request = TypeVar("Request", bound=SourceRequest)


@dataclass(frozen=True)
class Generation:
    request: SourceRequest
    generator: Served
    task: GenerateTask
    support: Served

    async def run(self, session: Session) -> Pool:
        first = await session.generate(self.generator, self.task)
        if not first.notes:
            return first
        # At the generator's own threshold, too few notes pass to fill a summary. What is written
        # from them is held to it.
        request = self.request.model_copy(update={"question": None})
        checks = await session.score(self.support, first.notes, request)
        verdicts = zip(first.notes, checks, strict=True)
        # Should all fail, the summary's own check will say so.
        notes = [note for note, check in verdicts if check.verdict == "supported"] or first.notes
        pool = await session.generate(self.generator, self.task.model_copy(update={"notes": notes}))
        return pool.model_copy(update={"coverage": first.coverage})

    def held_to_its_threshold(self, request: Request) -> Request:
        least = self.generator.description.least_threshold
        usual = float(self.support.description.signature.fields.get("threshold", 0))
        is_raised = least > (request.threshold or usual)
        return request.model_copy(update={"threshold": least}) if is_raised else request


async def plan_generation(
    request: SummarizeRequest, settings: Settings, catalog: Catalog
) -> Generation | None:
    """None when the caller brought all candidates and references."""
    if request.candidates and not request.num_references:
        return None
    name = settings.generator_for(request)
    generator = await catalog.find(name, (role_of_generator(name),), "generator")
    pool = generator.description
    default_references = 0 if request.candidates or request.references else pool.num_references
    task = GenerateTask(
        generator=name,
        num_candidates=0 if request.candidates else request.num_candidates or pool.num_candidates,
        num_references=default_references
        if request.num_references is None
        else request.num_references,
        seed=request.seed,
        max_words=request.max_words,
        instructions=request.instructions,
        controls=request.controls,
        words=request.words,
        format=request.format or "prose",
        focus=request.focus,
    )
    return await _planned(request, generator, task, catalog)


async def plan_key_points(
    request: SourceRequest, settings: Settings, catalog: Catalog
) -> Generation:
    name = settings.key_points_generator
    generator = await catalog.find(name, (role_of_generator(name),), "metrics")
    if not generator.description.writes_key_points:
        raise Unavailable(
            f"{name} writes no key points. Set CONSUM_KEY_POINTS_GENERATOR to another."
        )
    focus = request.focus if isinstance(request, SummarizeRequest) else None
    task = GenerateTask(
        generator=name, num_candidates=0, num_references=0, focus=focus or request.question
    )
    return await _planned(request, generator, task, catalog)


async def _planned(
    request: SourceRequest, generator: Served, task: GenerateTask, catalog: Catalog
) -> Generation:
    task = task.about(request.source_texts, are_several=bool(request.documents))
    support = await catalog.find("support", ("consistency",), "consistency")
    return Generation(request, generator, task, support)
