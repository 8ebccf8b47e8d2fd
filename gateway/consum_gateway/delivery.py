"""Delivers a request's outcome, at once or as events, and stops work that nobody waits for."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable

from fastapi import Request, Response
from fastapi.sse import ServerSentEvent
from pydantic import BaseModel

from consum_core.errors import DeadlineExceeded
from consum_core.faults import as_consum_error
from consum_gateway.session import Emit

Work = Callable[[Emit], Awaitable[BaseModel]]
_CLIENT_CLOSED = 499


async def within_deadline(work: Awaitable[BaseModel], deadline_ms: int | None) -> BaseModel:
    try:
        async with asyncio.timeout(deadline_ms and deadline_ms / 1000):
            return await work
    except TimeoutError:
        raise DeadlineExceeded("ran out before the work was done", field="deadline_ms") from None


async def respond(work: Work, request: Request) -> Response:
    working = asyncio.ensure_future(work(lambda _name, _data: None))
    # The body has been read, so the next message is the disconnection.
    leaving = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            return Response(status_code=_CLIENT_CLOSED)
        return Response(working.result().model_dump_json(), media_type="application/json")
    finally:
        working.cancel()
        leaving.cancel()


async def stream(work: Work) -> AsyncIterator[ServerSentEvent]:
    """Any number of progress events, then one `result` or `error`."""
    events: asyncio.Queue[ServerSentEvent] = asyncio.Queue()

    def emit(name: str, data: BaseModel) -> None:
        events.put_nowait(ServerSentEvent(event=name, raw_data=data.model_dump_json()))

    async def run() -> None:
        try:
            emit("result", await work(emit))
        except Exception as error:
            emit("error", as_consum_error(error).to_problem())

    working = asyncio.create_task(run())
    try:
        while True:
            yield (event := await events.get())
            if event.event in ("result", "error"):
                return
    finally:
        working.cancel()
