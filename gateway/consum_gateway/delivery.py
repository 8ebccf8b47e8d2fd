"""Delivers a request's outcome, at once or as events, and stops work that nobody waits for."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from fastapi import Request, Response
from fastapi.sse import ServerSentEvent
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from consum_core.serving.faults import as_consum_error
from consum_core.serving.logs import note
from consum_core.wire.errors import CLIENT_CLOSED
from consum_gateway.session import Emit, Session
from consum_gateway.ticket import Ticket

Events = AsyncIterator[ServerSentEvent]


@dataclass(frozen=True)
class Work:
    """A request that has passed its checks."""

    request: Request
    ticket: Ticket
    plan: Callable[[Session], Awaitable[BaseModel]]

    async def respond(self) -> Response:
        async with self._running(lambda _name, _data: None) as working:
            await self._wait(working)
            return Response(working.result().model_dump_json(), media_type="application/json")

    @asynccontextmanager
    async def stream(self) -> AsyncIterator[Events]:
        """Entered once a service has taken the work, since until then a refusal can still set the
        status. -> any number of progress events, then one `result` or `error`"""
        queue: asyncio.Queue[ServerSentEvent | None] = asyncio.Queue()

        async with self._running(lambda *event: queue.put_nowait(_event(*event))) as working:
            working.add_done_callback(lambda _: queue.put_nowait(None))
            await self._wait(working, self.ticket.accepted.wait())
            if not self.ticket.accepted.is_set():
                working.result()
            note(status=CLIENT_CLOSED)  # Until the last event says otherwise.
            yield _events(queue, working)

    @asynccontextmanager
    async def _running(self, emit: Emit) -> AsyncIterator[asyncio.Task[BaseModel]]:
        state = self.request.app.state
        session = Session(state.catalog, state.cache, state.flights, self.ticket, emit)

        async def run() -> BaseModel:
            async with self.ticket.within_deadline():
                return await self.plan(session)

        working = asyncio.create_task(run())
        working.add_done_callback(lambda _: self.ticket.leave())  # A slow reader holds no place.
        try:
            yield working
        finally:
            working.cancel()
            note(cache_hits=session.cache_use.hits, cache_misses=session.cache_use.misses)

    async def _wait(self, working: asyncio.Task[Any], *others: Coroutine[Any, Any, Any]) -> None:
        """Until one of them is done. Raises if the client leaves first."""
        # The body has been read, so the next message is the disconnection.
        leaving = asyncio.ensure_future(self.request.receive())
        watching = [leaving, *map(asyncio.create_task, others)]
        try:
            await asyncio.wait([working, *watching], return_when=asyncio.FIRST_COMPLETED)
            if leaving.done():
                raise ClientDisconnect
        finally:
            for task in watching:
                task.cancel()


async def _events(
    queue: asyncio.Queue[ServerSentEvent | None], working: asyncio.Task[BaseModel]
) -> Events:
    while event := await queue.get():
        yield event
    if error := working.exception():
        problem = as_consum_error(error).to_problem()
        note(status=problem.status, service=problem.service)
        yield _event("error", problem)
    else:
        note(status=200)
        yield _event("result", working.result())


def _event(name: str, data: BaseModel) -> ServerSentEvent:
    return ServerSentEvent(event=name, raw_data=data.model_dump_json())
