"""One request's dealings with the cache and the services."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import BaseModel

from consum_core.api import CacheUse, MetricResult, Progress, Usage
from consum_core.internal import GenerateTask, Pool, Scores, ScoreTask
from consum_gateway.cache import Cache, cache_key
from consum_gateway.catalog import Catalog, Served

Stored = TypeVar("Stored", bound=BaseModel)
Emit = Callable[[str, BaseModel], None]
"""Takes an event's name and its data."""


@dataclass
class Session:
    """Results are looked up under the signature that a service last stated, and stored under the
    one in their own reply. So mixed versions during an upgrade can't poison the cache."""

    catalog: Catalog
    cache: Cache
    emit: Emit = lambda _name, _data: None
    cache_use: CacheUse = field(default_factory=CacheUse)

    async def generate(self, generator: Served, task: GenerateTask) -> Pool:
        content = cache_key(task.model_dump())
        [pool] = await self._load([cache_key(generator.description.signature, content)], Pool)
        if pool is not None:
            return pool.model_copy(update={"usage": Usage()})  # Nothing was spent on it this time.
        pool = await generator.service.run("/generate", task, Pool, self._progress(generator))
        await self._store({cache_key(pool.signature, content): pool})
        return pool

    async def score(
        self,
        metric: Served,
        summaries: Sequence[str],
        document: str,
        references: Sequence[str],
        claims: Sequence[list[str]] | None = None,
    ) -> list[MetricResult]:
        """Only the summaries that the cache lacks go to the service, and each only once."""
        if metric.role == "utility":
            task = ScoreTask(metric=metric.name, summaries=[], references=list(references))
            claims = None
        else:
            task = ScoreTask(metric=metric.name, summaries=[], document=document)
        context = cache_key(task.metric, task.document, task.references)
        contents = [
            cache_key(context, summary, claims[index] if claims else None)
            for index, summary in enumerate(summaries)
        ]
        index_of = {content: index for index, content in enumerate(contents)}

        async def compute(wanted: Sequence[str]) -> dict[str, MetricResult]:
            task.summaries = [summaries[index_of[content]] for content in wanted]
            task.claims = [claims[index_of[content]] for content in wanted] if claims else None
            scores = await metric.service.run("/score", task, Scores, self._progress(metric))
            fresh = dict(zip(wanted, scores.results, strict=True))
            await self._store({cache_key(r.signature, content): r for content, r in fresh.items()})
            return fresh

        keys = [cache_key(metric.description.signature, content) for content in index_of]
        cached = zip(index_of, await self._load(keys, MetricResult), strict=True)
        results = {content: result for content, result in cached if result is not None}
        if missing := [content for content in index_of if content not in results]:
            results |= await compute(missing)
        if len({result.signature for result in results.values()}) > 1:
            # The service has changed, and scores of two versions can't be compared.
            self.catalog.forget()
            results = await compute(list(index_of))
        return [results[content] for content in contents]

    async def _load(self, keys: Sequence[str], kind: type[Stored]) -> list[Stored | None]:
        values = await self.cache.get_many(keys)
        self.cache_use.misses += values.count(None)
        self.cache_use.hits += len(values) - values.count(None)
        return [None if value is None else kind.model_validate_json(value) for value in values]

    async def _store(self, entries: dict[str, Stored]) -> None:
        encoded = {key: value.model_dump_json().encode() for key, value in entries.items()}
        await self.cache.set_many(encoded)

    def _progress(self, served: Served) -> Callable[[Progress], None]:
        def forward(progress: Progress) -> None:
            self.emit("stage", progress.model_copy(update={"source": served.name}))

        return forward
