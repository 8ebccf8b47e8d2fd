"""The routes that do work."""

from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.security import HTTPBearer
from fastapi.sse import EventSourceResponse, ServerSentEvent

from consum_core.wire.api import ScoreRequest, ScoreResponse, SummarizeRequest, SummarizeResponse
from consum_core.wire.errors import Problem
from consum_gateway.delivery import Events, Work
from consum_gateway.score import plan_score
from consum_gateway.summarize import Summarization
from consum_gateway.summarize_plan import plan_summarize
from consum_gateway.ticket import RequestTicket

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {
        "description": description,
        "content": {"application/problem+json": {"schema": Problem.model_json_schema()}},
    }
    for status, description in {
        401: "No valid key, on a server that has keys",
        403: "A foreign Host or Origin, on a server without keys",
        413: "Past a limit",
        422: "Bad input",
        429: "The queue is full, or the key is over its rate limit",
        503: "A service or a model is unavailable",
        504: "The deadline was missed",
    }.items()
}
_SMALL_WORK_TOKENS = 4000
_SMALL_DOCUMENT_CHARS = 50_000


def work_router() -> APIRouter:
    """Describes the key and the refusals in OpenAPI. The key itself is checked by `Guard`."""
    return APIRouter(responses=_PROBLEMS, dependencies=[Depends(HTTPBearer(auto_error=False))])


# These are dependencies because, once a stream has begun, a refusal can no longer set the status.
async def _summarizing(body: SummarizeRequest, request: Request, ticket: RequestTicket) -> Work:
    ticket.terms.deadline_ms = body.deadline_ms
    async with ticket.within_deadline():
        plan = await plan_summarize(body, request.app.state.settings, request.app.state.catalog)
    return Work(request, ticket, lambda session: Summarization(plan, session).run())


async def _scoring(body: ScoreRequest, request: Request, ticket: RequestTicket) -> Work:
    ticket.terms.deadline_ms = body.deadline_ms
    async with ticket.within_deadline():
        plan = await plan_score(body, request.app.state.settings, request.app.state.catalog)
    is_short = sum(map(len, body.source_texts)) <= _SMALL_DOCUMENT_CHARS and not plan.key_points
    ticket.terms.small = is_short and plan.work_tokens <= _SMALL_WORK_TOKENS
    return Work(request, ticket, plan.run)


Summarizing = Annotated[Work, Depends(_summarizing)]
Scoring = Annotated[Work, Depends(_scoring)]


async def _summarize_events(work: Summarizing) -> AsyncIterator[Events]:
    async with work.stream() as events:
        yield events


async def _score_events(work: Scoring) -> AsyncIterator[Events]:
    async with work.stream() as events:
        yield events


router = work_router()


@router.post("/summarize", response_model=SummarizeResponse)
async def summarize(work: Summarizing) -> Response:
    """The best of many summaries, with each claim traced to its evidence."""
    return await work.respond()


@router.post("/summarize/stream", response_class=EventSourceResponse)
async def summarize_stream(
    events: Annotated[Events, Depends(_summarize_events)],
) -> AsyncIterator[ServerSentEvent]:
    """The events `stage`, `candidates` and `scores`, then `result` or `error`."""
    async for event in events:
        yield event


@router.post("/score", response_model=ScoreResponse)
async def score(work: Scoring) -> Response:
    """Metrics of summaries that you already have."""
    return await work.respond()


@router.post("/score/stream", response_class=EventSourceResponse)
async def score_stream(
    events: Annotated[Events, Depends(_score_events)],
) -> AsyncIterator[ServerSentEvent]:
    """`stage` events, then `result` or `error`."""
    async for event in events:
        yield event
