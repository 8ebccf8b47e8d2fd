"""The app of a service whose plugins are metrics."""

from collections.abc import Iterable

from fastapi import FastAPI
from fastapi.responses import StreamingResponse

from consum_core.settings import Settings
from consum_core.wire.api import Evidence, MetricResult
from consum_core.wire.internal import EstimateTask, RepairTask, Role, Scores, ScoreTask
from consum_services.runtime.plugins import Metric, Registry
from consum_services.runtime.shell.app import Service
from consum_services.runtime.shell.language import check_language


def create_scoring_app(
    role: Role, metrics: Registry[Metric], settings: Settings, warm: Iterable[str]
) -> FastAPI:
    """`warm` names the metrics to load at start, where this service has them."""

    def score(task: ScoreTask) -> Scores:
        metric = metrics[task.metric]
        for document in task.documents:
            check_language(document, settings.languages)
        results = [result for _, result in zip(task.summaries, metric.score(task), strict=True)]
        # Only now: scoring may have found out which fields an LLM server refuses.
        stated = metric.signature()
        if task.spans and not metric.reads_documents:
            for result in results:
                _share_out_evidence(result, task)
        signed = (r.model_copy(update={"signature": r.signature or stated}) for r in results)
        return Scores(results=list(signed))

    service = Service(role, metrics, settings.max_queue, warm)

    @service.app.post("/score")
    async def _score(task: ScoreTask) -> StreamingResponse:
        return service.run(lambda: score(task), task.terms)

    @service.app.post("/estimate")
    async def _estimate(task: EstimateTask) -> StreamingResponse:
        return service.run(lambda: metrics[task.metric].estimate(task), task.terms)

    @service.app.post("/repair")
    async def _repair(task: RepairTask) -> StreamingResponse:
        return service.run(lambda: metrics[task.metric].repair(task), task.terms)

    return service.app


def _share_out_evidence(result: MetricResult, task: ScoreTask) -> None:
    """Evidence that runs across documents becomes one piece in each."""
    for claim in result.claims or ():
        claim.evidence = [
            Evidence(text=task.document[start:end], span=(start - first, end - first), document=i)
            for evidence in claim.evidence
            for i, (first, last) in enumerate(task.spans)
            if (start := max(evidence.span[0], first)) < (end := min(evidence.span[1], last))
        ]
