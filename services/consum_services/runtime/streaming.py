"""Runs blocking work in a thread, and streams its progress and outcome to the gateway."""

import asyncio
import contextvars
from collections import deque
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor

from pydantic import BaseModel

from consum_core.admission import QUEUE_DEPTH
from consum_core.api import Progress
from consum_core.errors import Overloaded
from consum_core.faults import as_consum_error
from consum_core.internal import HEARTBEAT_S, Event
from consum_services.runtime.job import Job, running_job

_PROGRESS_INTERVAL_S = 0.1


class JobRunner:
    def __init__(self, service: str, max_queue: int) -> None:
        self._service = service
        self._max_queue = max_queue
        self._threads = ThreadPoolExecutor(max_queue, thread_name_prefix=f"consum-{service}")
        self.queue_depth = 0
        QUEUE_DEPTH.labels(service).set_function(lambda: self.queue_depth)

    async def stream(self, work: Callable[[], BaseModel]) -> AsyncIterator[str]:
        """Server-sent events. Closing the iterator cancels the work at its next step."""
        if self.queue_depth >= self._max_queue:
            detail = f"The {self._service} service is at capacity."
            error = Overloaded(detail, service=self._service, retry_after_s=5)
            yield _encode(Event(error=error.to_problem()))
            return
        latest: deque[Progress] = deque(maxlen=1)
        job = Job(on_progress=latest.append)
        outcome = self._start(job, work)
        loop = asyncio.get_running_loop()
        try:
            sent_at = loop.time()
            while not (await asyncio.wait([outcome], timeout=_PROGRESS_INTERVAL_S))[0]:
                if latest or loop.time() - sent_at >= HEARTBEAT_S:
                    yield _encode(Event(progress=latest.pop() if latest else None))
                    sent_at = loop.time()
        finally:
            job.cancelled = not outcome.done()
        if failure := outcome.exception():
            problem = as_consum_error(failure).to_problem()
            yield _encode(Event(error=problem.model_copy(update={"service": self._service})))
        else:
            yield _encode(Event(result=outcome.result()))

    def _start(self, job: Job, work: Callable[[], BaseModel]) -> asyncio.Future[BaseModel]:
        def finished(outcome: asyncio.Future[BaseModel]) -> None:
            self.queue_depth -= 1
            outcome.exception()  # Seen: a cancelled job's error has nobody to go to.

        context = contextvars.copy_context()
        context.run(running_job.set, job)
        self.queue_depth += 1
        outcome = asyncio.wrap_future(self._threads.submit(context.run, work))
        outcome.add_done_callback(finished)
        return outcome


def _encode(event: BaseModel) -> str:
    return f"data: {event.model_dump_json()}\n\n"
