"""Runs blocking work in a thread, and streams its progress and outcome to the gateway."""

import asyncio
import contextvars
from collections import deque
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor

from fastapi.responses import StreamingResponse
from pydantic import BaseModel
from starlette.types import Receive, Scope, Send

from consum_core.serving.admission import Admission
from consum_core.serving.faults import as_consum_error
from consum_core.serving.logs import note
from consum_core.wire.api import Progress
from consum_core.wire.errors import CLIENT_CLOSED, DeadlineExceeded
from consum_core.wire.internal import HEARTBEAT_S, Event, Terms
from consum_services.runtime.job import Job, running_job

_PROGRESS_INTERVAL_S = 0.1


class JobRunner:
    def __init__(self, role: str, max_queue: int) -> None:
        self._admission = Admission(role, max_queue)
        # By `small`. Admitted requests beyond `max_queue` wait here for a thread.
        self._threads = {
            small: ThreadPoolExecutor(max_queue, thread_name_prefix=f"consum-{role}")
            for small in (True, False)
        }

    def start(self, work: Callable[[], BaseModel], terms: Terms) -> StreamingResponse:
        """Raises `Overloaded` when the queue is full."""
        leave = self._admission.enter(terms)
        latest: deque[Progress] = deque(maxlen=1)
        job = Job(latest.append, small=terms.small, no_store=terms.no_store, scope=terms.scope)

        def run() -> BaseModel:
            running_job.set(job)
            job.raise_if_cancelled()
            return work()

        def finished(outcome: asyncio.Future[BaseModel]) -> None:
            leave()
            outcome.exception()  # Seen: a cancelled job's error has nobody to go to.

        thread = self._threads[terms.small].submit(contextvars.copy_context().run, run)
        outcome = asyncio.wrap_future(thread)
        outcome.add_done_callback(finished)
        return _JobStream(job, _events(outcome, latest, terms.deadline_ms))


class _JobStream(StreamingResponse):
    """However the response ends, the job stops at its next step."""

    def __init__(self, job: Job, events: AsyncIterator[Event[BaseModel]]) -> None:
        lines = (f"data: {event.model_dump_json()}\n\n" async for event in events)
        super().__init__(lines, media_type="text/event-stream")
        self._job = job

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        note(status=CLIENT_CLOSED)  # Until the last event says otherwise.
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._job.cancelled = True


async def _events(
    outcome: asyncio.Future[BaseModel], latest: deque[Progress], deadline_ms: int | None
) -> AsyncIterator[Event[BaseModel]]:
    clock = asyncio.get_running_loop().time
    started = sent_at = clock()
    try:
        while not (await asyncio.wait([outcome], timeout=_PROGRESS_INTERVAL_S))[0]:
            if deadline_ms and clock() - started > deadline_ms / 1000:
                raise DeadlineExceeded.of_request()
            if latest or clock() - sent_at >= HEARTBEAT_S:
                yield Event(progress=latest.pop() if latest else None)
                sent_at = clock()
        last: Event[BaseModel] = Event(result=outcome.result())
    except Exception as error:
        last = Event(error=as_consum_error(error).to_problem())
    note(status=last.error.status if last.error else 200)
    yield last
