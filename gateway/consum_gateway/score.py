"""POST /score: metrics of given summaries."""

from dataclasses import dataclass

from consum_core.settings import Settings
from consum_core.wire.api import ScoreRequest, ScoreResponse
from consum_core.wire.errors import InvalidRequest
from consum_gateway.catalog import Catalog, Served
from consum_gateway.concurrency import all_or_nothing
from consum_gateway.generation import Generation, plan_key_points
from consum_gateway.limits import Size, check_size, check_source, check_texts, work_tokens
from consum_gateway.session import Session


@dataclass(frozen=True)
class ScorePlan:
    request: ScoreRequest
    metrics: list[Served]
    work_tokens: int
    key_points: Generation | None

    async def run(self, session: Session) -> ScoreResponse:
        request = self.request
        references = request.references or []
        points = (await self.key_points.run(session)).key_points if self.key_points else []
        by_metric = await all_or_nothing(
            session.score(metric, request.summaries, request, references, request.claims, points)
            for metric in self.metrics
        )
        names = [metric.name for metric in self.metrics]
        by_summary = zip(*by_metric, strict=True)
        return ScoreResponse(results=[dict(zip(names, row, strict=True)) for row in by_summary])


async def plan_score(request: ScoreRequest, settings: Settings, catalog: Catalog) -> ScorePlan:
    """Everything that can refuse the request happens here."""
    source_chars, references = check_source(settings, request), request.references or []
    check_size(settings, "max_summaries", "summaries", len(request.summaries))
    check_size(settings, "max_references", "references", len(references))
    check_texts(settings, "summaries", request.summaries)
    check_texts(settings, "references", references)
    for index, claims in enumerate(request.claims or ()):
        check_texts(settings, f"claims.{index}", claims)

    metrics = await catalog.find_metrics(request.metrics)
    for metric in metrics:
        needed = "references" if metric.role == "utility" else "document"
        if not (references if metric.role == "utility" else source_chars):
            raise InvalidRequest(f"is needed by the metric {metric.name}", field=needed)

    texts = [*request.summaries, *(claim for claims in request.claims or () for claim in claims)]
    work = work_tokens(metrics, [*map(Size.of, texts)], source_chars, [*map(Size.of, references)])
    check_size(settings, "max_work_tokens", "summaries", work)
    needs_points = any(metric.description.needs_key_points for metric in metrics)
    key_points = await plan_key_points(request, settings, catalog) if needs_points else None
    return ScorePlan(request, metrics, work, key_points)
