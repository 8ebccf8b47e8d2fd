"""The app shell of a model service: its catalogue, its readiness, and one route that does work."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Generic

from fastapi import FastAPI, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from consum_core.serving.faults import as_consum_error
from consum_core.serving.http import new_app
from consum_core.wire.errors import ConsumError, Unavailable
from consum_core.wire.internal import Description, Listing, Role, Terms
from consum_services.runtime.job import Cancelled
from consum_services.runtime.plugins import P, Registry
from consum_services.runtime.shell.streaming import JobRunner

_LONGEST_PAUSE_S = 30
_DESCRIBE_S = 4
logger = logging.getLogger("consum")


class Service(Generic[P]):
    """`warm` names the plugins to load at start, where this service has them. That runs in the
    background, and is tried again until it succeeds."""

    def __init__(
        self, role: Role, plugins: Registry[P], max_queue: int, warm: Iterable[str]
    ) -> None:
        self._role = role
        self._plugins = plugins
        self._warm = sorted(set(warm) & set(plugins.names))
        self._not_ready: ConsumError | None = Unavailable("Models are loading.", service=role)
        self._broken: ConsumError | None = None
        self._describing: dict[str, asyncio.Task[Description]] = {}
        self._jobs = JobRunner(role, max_queue)
        self.app = new_app(f"ConSUM {role}", self._lifespan, openapi_url=None)
        self.app.state.when_warm = lambda: None
        self.app.state.when_broken = lambda: None
        self.app.get("/readyz")(self._ready)
        self.app.get("/plugins")(self._listing)
        self.app.get("/plugins/{name}", response_model=Description)(self._describe)

    def run(self, work: Callable[[], BaseModel], terms: Terms) -> StreamingResponse:
        def watched() -> BaseModel:
            with self._watching_the_device():
                return work()

        return self._jobs.start(watched, terms)

    @contextmanager
    def _watching_the_device(self) -> Iterator[None]:
        try:
            yield
        except Cancelled:
            raise
        except Exception as error:
            is_ours = not isinstance(error, ConsumError) or error.status >= 500
            if not (is_ours and (fault := self._plugins.runtime.device_fault())):
                raise
            detail = "The GPU has failed, and the process must start again."
            self._broken = Unavailable(detail, service=self._role, retry_after_s=30)
            advice = "If it recurs, set CONSUM_GPU_FAST_PATHS=false."
            logger.error("%s (%s) %s", detail, fault, advice)
            self.app.state.when_broken()
            raise self._broken.with_traceback(None) from None

    @asynccontextmanager
    async def _lifespan(self, _: FastAPI) -> AsyncIterator[None]:
        stopping = threading.Event()
        # Not the loop's executor, which would hold up a shutdown until a download has ended.
        threading.Thread(target=self._become_ready, args=[stopping], daemon=True).start()
        yield
        stopping.set()

    def _become_ready(self, stopping: threading.Event) -> None:
        pause_s = 1
        while not (stopping.is_set() or self._broken):
            try:
                with self._watching_the_device():
                    for name in self._warm:
                        self._plugins[name].warm_up()
            except Exception as error:  # The hub, or an LLM, may be back later.
                # The probe takes no key, so it does not say which paths or models.
                detail = "A model has failed to load. The log says why."
                self._not_ready = Unavailable(detail, service=self._role)
                logger.error("The %s service is not ready. %s", self._role, as_consum_error(error))
                stopping.wait(pause_s := min(2 * pause_s, _LONGEST_PAUSE_S))
            else:
                self.app.state.when_warm()
                self._not_ready = None
                logger.info("The %s service is ready.", self._role)
                return

    async def _ready(self) -> dict[str, str]:
        if reason := self._broken or self._not_ready:
            raise reason.with_traceback(None)
        return {"status": "ready"}

    async def _listing(self) -> Listing:
        return Listing(role=self._role, names=self._plugins.names)

    async def _describe(self, name: str) -> Description | Response:
        """A 202 says to ask again: on a GPU, a signature waits for its model's trial."""

        def describe() -> Description:
            with self._watching_the_device():
                return self._plugins[name].describe()

        if not (task := self._describing.get(name)):
            task = self._describing[name] = asyncio.create_task(run_in_threadpool(describe))
            task.add_done_callback(lambda _: self._describing.pop(name))
        await asyncio.wait([task], timeout=_DESCRIBE_S)
        return task.result() if task.done() else Response(status_code=202)
