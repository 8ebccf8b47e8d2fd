"""The routes that do work."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel

from consum_core.api import ScoreRequest, ScoreResponse, SummarizeRequest, SummarizeResponse
from consum_core.errors import Problem
from consum_gateway import delivery
from consum_gateway.cache import MemoryCache
from consum_gateway.score import plan_score
from consum_gateway.session import Emit, Session
from consum_gateway.summarize import Summarization
from consum_gateway.summarize_plan import plan_summarize

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {
        "description": description,
        "content": {"application/problem+json": {"schema": Problem.model_json_schema()}},
    }
    for status, description in {
        413: "Past a limit",
        422: "Bad input",
        429: "At capacity",
        503: "A service or a model is unavailable",
        504: "The deadline was missed",
    }.items()
}
router = APIRouter(responses=_PROBLEMS)


def _work(
    run: Callable[[Session], Awaitable[BaseModel]], request: Request, deadline_ms: int | None
) -> delivery.Work:
    state = request.app.state
    no_store = "no-store" in ",".join(request.headers.getlist("Cache-Control")).lower()
    cache = MemoryCache(max_bytes=0) if no_store else state.cache

    def work(emit: Emit) -> Awaitable[BaseModel]:
        return delivery.within_deadline(run(Session(state.catalog, cache, emit)), deadline_ms)

    return work


# Planning is a dependency: once a stream has begun, a refusal can no longer set the status.
async def _summarizing(body: SummarizeRequest, request: Request) -> delivery.Work:
    plan = await plan_summarize(body, request.app.state.settings, request.app.state.catalog)
    return _work(lambda session: Summarization(plan, session).run(), request, body.deadline_ms)


async def _scoring(body: ScoreRequest, request: Request) -> delivery.Work:
    plan = await plan_score(body, request.app.state.settings, request.app.state.catalog)
    return _work(plan.run, request, body.deadline_ms)


Summarizing = Annotated[delivery.Work, Depends(_summarizing)]
Scoring = Annotated[delivery.Work, Depends(_scoring)]


@router.post("/summarize", response_model=SummarizeResponse)
async def summarize(work: Summarizing, request: Request) -> Response:
    """The best of many summaries, with each claim traced to its evidence."""
    return await delivery.respond(work, request)


@router.post("/summarize/stream", response_class=EventSourceResponse)
async def summarize_stream(work: Summarizing) -> AsyncIterator[ServerSentEvent]:
    """The events `stage`, `candidates` and `scores`, then `result` or `error`."""
    async for event in delivery.stream(work):
        yield event


@router.post("/score", response_model=ScoreResponse)
async def score(work: Scoring, request: Request) -> Response:
    """Metrics of summaries that you already have."""
    return await delivery.respond(work, request)


@router.post("/score/stream", response_class=EventSourceResponse)
async def score_stream(work: Scoring) -> AsyncIterator[ServerSentEvent]:
    """`stage` events, then `result` or `error`."""
    async for event in delivery.stream(work):
        yield event
