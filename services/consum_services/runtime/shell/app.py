"""The app shell of a model service: its catalogue, its readiness, and one route that does work."""

import logging
import threading
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from typing import Generic

from fastapi import FastAPI
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from consum_core.serving.faults import as_consum_error
from consum_core.serving.http import new_app
from consum_core.wire.errors import ConsumError, Unavailable
from consum_core.wire.internal import Description, Listing, Role, Terms
from consum_services.runtime.plugins import P, Registry
from consum_services.runtime.shell.streaming import JobRunner

_LONGEST_PAUSE_S = 30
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
        self._jobs = JobRunner(role, max_queue)
        self.app = new_app(f"ConSUM {role}", self._lifespan, openapi_url=None)
        self.app.state.when_warm = lambda: None
        self.app.get("/readyz")(self._ready)
        self.app.get("/plugins")(self._listing)
        self.app.get("/plugins/{name}")(self._describe)

    def run(self, work: Callable[[], BaseModel], terms: Terms) -> StreamingResponse:
        return self._jobs.start(work, terms)

    @asynccontextmanager
    async def _lifespan(self, _: FastAPI) -> AsyncIterator[None]:
        stopping = threading.Event()
        # Not the loop's executor, which would hold up a shutdown until a download has ended.
        threading.Thread(target=self._become_ready, args=[stopping], daemon=True).start()
        yield
        stopping.set()

    def _become_ready(self, stopping: threading.Event) -> None:
        pause_s = 1
        while not stopping.is_set():
            try:
                for name in self._warm:
                    self._plugins[name].warm_up()
            except Exception as error:  # The hub, or an LLM, may be back later.
                self._not_ready = Unavailable(str(as_consum_error(error)), service=self._role)
                logger.error("The %s service is not ready. %s", self._role, self._not_ready)
                stopping.wait(pause_s := min(2 * pause_s, _LONGEST_PAUSE_S))
            else:
                self.app.state.when_warm()
                self._not_ready = None
                logger.info("The %s service is ready.", self._role)
                return

    async def _ready(self) -> dict[str, str]:
        if self._not_ready:
            raise self._not_ready.with_traceback(None)
        return {"status": "ready"}

    async def _listing(self) -> Listing:
        return Listing(role=self._role, names=self._plugins.names)

    def _describe(self, name: str) -> Description:
        return self._plugins[name].describe()
