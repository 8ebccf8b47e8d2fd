"""The app of a service whose plugins are metrics."""

from collections.abc import Iterable

from fastapi import FastAPI
from fastapi.responses import StreamingResponse

from consum_core.internal import Role, Scores, ScoreTask
from consum_core.settings import Settings
from consum_services.runtime.app import Service
from consum_services.runtime.plugins import Metric, Registry

_SAMPLE = "The bridge opened in May."


def create_scoring_app(
    role: Role, metrics: Registry[Metric], settings: Settings, warm: Iterable[str]
) -> FastAPI:
    """`warm` names the metrics to load at start, where this service has them."""

    def score(task: ScoreTask) -> Scores:
        metric = metrics[task.metric]
        signed = {"signature": metric.signature()}
        results = zip(task.summaries, metric.score(task), strict=True)
        return Scores(results=[result.model_copy(update=signed) for _, result in results])

    def warm_up() -> None:
        for name in sorted(set(warm) & set(metrics.names)):
            score(
                ScoreTask(metric=name, summaries=[_SAMPLE], document=_SAMPLE, references=[_SAMPLE])
            )

    service = Service(role, metrics, settings.max_queue, warm_up)

    @service.app.post("/score")
    async def _score(task: ScoreTask) -> StreamingResponse:
        return service.run(lambda: score(task), task.terms)

    return service.app
