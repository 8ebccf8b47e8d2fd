"""The app of a service whose plugins are metrics."""

from collections.abc import Iterable

from fastapi import FastAPI
from fastapi.responses import StreamingResponse

from consum_core.settings import Settings
from consum_core.wire.internal import EstimateTask, Role, Scores, ScoreTask
from consum_services.runtime.plugins import Metric, Registry
from consum_services.runtime.shell.app import Service
from consum_services.runtime.shell.language import check_language


def create_scoring_app(
    role: Role, metrics: Registry[Metric], settings: Settings, warm: Iterable[str]
) -> FastAPI:
    """`warm` names the metrics to load at start, where this service has them."""

    def score(task: ScoreTask) -> Scores:
        metric = metrics[task.metric]
        check_language(task.document, settings.languages)
        stated = metric.signature()
        results = [result for _, result in zip(task.summaries, metric.score(task), strict=True)]
        signed = (r.model_copy(update={"signature": r.signature or stated}) for r in results)
        return Scores(results=list(signed))

    service = Service(role, metrics, settings.max_queue, warm)

    @service.app.post("/score")
    async def _score(task: ScoreTask) -> StreamingResponse:
        return service.run(lambda: score(task), task.terms)

    @service.app.post("/estimate")
    async def _estimate(task: EstimateTask) -> StreamingResponse:
        return service.run(lambda: metrics[task.metric].estimate(task), task.terms)

    return service.app
