"""One request's dealings with the cache and the services."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

from prometheus_client import Counter
from pydantic import BaseModel, ValidationError

from consum_core.wire.api import CacheUse, MetricResult, Progress, SourceRequest, Usage
from consum_core.wire.errors import DeadlineExceeded, Overloaded
from consum_core.wire.internal import (
    CheckTask,
    Description,
    Estimates,
    EstimateTask,
    GenerateTask,
    Pool,
    Repaired,
    RepairTask,
    Scores,
    ScoreTask,
    Task,
)
from consum_core.wire.signature import REQUESTED_THRESHOLD, Signature
from consum_gateway.cache import NO_CACHE, Cache, cache_key
from consum_gateway.catalog import Catalog, Served
from consum_gateway.single_flight import Listener, SingleFlight
from consum_gateway.ticket import Ticket

Model = TypeVar("Model", bound=BaseModel)
Whole = TypeVar("Whole", Estimates, Repaired)
Check = TypeVar("Check", bound=CheckTask)
Emit = Callable[[str, BaseModel], None]
"""Takes an event's name and its data."""
Flights = SingleFlight[Progress | None]
_LOOKUPS = Counter("consum_cache_lookups", "Scores and pools looked up in the cache", ["result"])
_HITS, _MISSES = _LOOKUPS.labels("hit"), _LOOKUPS.labels("miss")


class Session:
    """Results are looked up under the signature that a service last stated, and stored under the
    one in their own reply. So mixed versions during an upgrade can't poison the cache."""

    def __init__(
        self, catalog: Catalog, cache: Cache, flights: Flights, ticket: Ticket, emit: Emit
    ) -> None:
        self.emit = emit
        self.cache_use = CacheUse()
        self._catalog = catalog
        self._ticket = ticket
        self._entries = NO_CACHE if ticket.terms.no_store else cache.for_one_request()
        self._flights = Flights() if ticket.terms.no_store else flights

    async def generate(self, generator: Served, task: GenerateTask) -> Pool:
        content = cache_key(task)
        [pool] = await self._load(generator, [content], Pool)
        if pool is None:
            pool, paid = await self._call(
                generator, "/generate", task, Pool, lambda pool: {content: pool}
            )
            if paid:
                return pool
        return pool.model_copy(update={"usage": Usage()})  # Nothing was spent on it this time.

    async def score(
        self,
        metric: Served,
        summaries: Sequence[str],
        request: SourceRequest,
        references: Sequence[str] = (),
        claims: Sequence[list[str]] | None = None,
        key_points: Sequence[str] = (),
    ) -> list[MetricResult]:
        """Only the summaries that the cache lacks go to the service, and each only once."""
        if metric.role == "utility":
            blank = ScoreTask(metric=metric.name, summaries=[], references=list(references))
            claims = None
        else:
            points = list(key_points) if metric.description.needs_key_points else []
            blank = checking(
                request, ScoreTask(metric=metric.name, summaries=[], key_points=points)
            )
        context = cache_key(blank)
        contents = [
            cache_key(context, summary, claims[index] if claims else None)
            for index, summary in enumerate(summaries)
        ]
        index_of = {content: index for index, content in enumerate(contents)}

        async def compute(wanted: Sequence[str]) -> dict[str, MetricResult]:
            def by_content(scores: Scores) -> dict[str, MetricResult]:
                return dict(zip(wanted, scores.results, strict=True))

            task = blank.model_copy()
            task.summaries = [summaries[index_of[content]] for content in wanted]
            task.claims = [claims[index_of[content]] for content in wanted] if claims else None
            scores, _ = await self._call(metric, "/score", task, Scores, by_content)
            return by_content(scores)

        cached = zip(index_of, await self._load(metric, list(index_of), MetricResult), strict=True)
        results = {content: result for content, result in cached if result is not None}
        if missing := [content for content in index_of if content not in results]:
            results |= await compute(missing)
        if len({result.signature for result in results.values()}) > 1:
            # The service has changed, and scores of two versions can't be compared.
            self._catalog.forget()
            results = await compute(list(index_of))
        return [results[content] for content in contents]

    async def repair(self, metric: Served, task: RepairTask) -> Repaired:
        return await self._whole(metric, "/repair", task, Repaired)

    async def estimate(self, metric: Served, signature: Signature, task: EstimateTask) -> Estimates:
        """Cached whole, and apart from exact scores, so that what is known changes no estimate."""
        metric = metric._replace(description=Description(signature=signature))
        return await self._whole(metric, "/estimate", task, Estimates)

    async def _whole(self, metric: Served, path: str, task: Task, kind: type[Whole]) -> Whole:
        content = cache_key(task)
        [reply] = await self._load(metric, [content], kind)
        if reply is None:
            reply, _ = await self._call(metric, path, task, kind, lambda reply: {content: reply})
        return reply

    def _key(self, signature: Signature, content: object) -> str:
        return cache_key(self._ticket.cache_owner, signature, content)

    async def _load(
        self, served: Served, contents: Sequence[str], kind: type[Model]
    ) -> list[Model | None]:
        if not contents:
            return []
        keys = [self._key(served.description.signature, content) for content in contents]
        loaded = [_parse(value, kind) for value in await self._entries.get_many(keys)]
        misses = sum(value is None for value in loaded)
        self.cache_use.misses += misses
        self.cache_use.hits += len(loaded) - misses
        _MISSES.inc(misses)
        _HITS.inc(len(loaded) - misses)
        return loaded

    async def _call(
        self,
        served: Served,
        path: str,
        task: Task,
        kind: type[Model],
        by_content: Callable[[Model], Mapping[str, Pool | MetricResult | Estimates | Repaired]],
    ) -> tuple[Model, bool]:
        """Makes the call and caches its reply, or joins an identical call that is under way.
        -> the reply, and whether this request made the call"""

        async def call(tell: Listener[Progress | None]) -> Model:
            on_terms = task.model_copy(update={"terms": self._ticket.terms_now()})
            reply = await served.service.run(path, on_terms, kind, tell)
            await self._entries.set_many(
                {
                    self._key(
                        value.signature.without(REQUESTED_THRESHOLD), content
                    ): value.model_dump_json().encode()
                    for content, value in by_content(reply).items()
                }
            )
            return reply

        def listen(progress: Progress | None) -> None:
            self._ticket.accept()
            if progress:
                self.emit("stage", progress.model_copy(update={"source": served.name}))

        key = self._key(served.description.signature, task)
        async with self._ticket.calling():
            while key in self._flights:
                # These come of the other request's terms, and need not befall this one.
                with suppress(Overloaded, DeadlineExceeded):
                    return await self._flights.run(key, call, listen), False
            return await self._flights.run(key, call, listen), True


def checking(request: SourceRequest, task: Check) -> Check:
    """The task, with all that the request says of how to check."""
    asked = task.model_copy(update={"question": request.question, "threshold": request.threshold})
    return asked.about(request.source_texts, are_several=bool(request.documents))


def _parse(value: bytes | None, kind: type[Model]) -> Model | None:
    try:
        return kind.model_validate_json(value) if value else None
    except ValidationError:  # Another version of ConSUM wrote it.
        return None
