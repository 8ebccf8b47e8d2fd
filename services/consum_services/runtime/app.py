"""The app shell of a model service: its catalogue, its readiness, and one route that does work."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Generic

from fastapi import FastAPI
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from consum_core.errors import ConsumError, Unavailable
from consum_core.faults import as_consum_error
from consum_core.http import new_app
from consum_core.internal import Description, Role
from consum_services.runtime.plugins import P, Registry
from consum_services.runtime.streaming import JobRunner

logger = logging.getLogger("consum")


class Service(Generic[P]):
    """`warm_up` runs at start, in the background. The service is ready once it has returned."""

    def __init__(
        self, role: Role, plugins: Registry[P], max_queue: int, warm_up: Callable[[], object]
    ) -> None:
        self._role = role
        self._plugins = plugins
        self._warm_up = warm_up
        self._not_ready: ConsumError | None = Unavailable("Models are loading.", service=role)
        self._jobs = JobRunner(role, max_queue)
        self.app = new_app(f"ConSUM {role}", self._lifespan, openapi_url=None)
        self.app.get("/readyz")(self._ready)
        self.app.get("/plugins")(self._names)
        self.app.get("/plugins/{name}")(self._describe)

    def run(self, work: Callable[[], BaseModel]) -> StreamingResponse:
        return StreamingResponse(self._jobs.stream(work), media_type="text/event-stream")

    @asynccontextmanager
    async def _lifespan(self, _: FastAPI) -> AsyncIterator[None]:
        warming = asyncio.create_task(self._become_ready())
        yield
        warming.cancel()

    async def _become_ready(self) -> None:
        try:
            await asyncio.to_thread(self._warm_up)
        except Exception as error:
            self._not_ready = Unavailable(str(as_consum_error(error)), service=self._role)
            logger.error("The %s service is not ready. %s", self._role, self._not_ready)
        else:
            self._not_ready = None

    async def _ready(self) -> dict[str, str]:
        if self._not_ready:
            raise self._not_ready.with_traceback(None)
        return {"status": "ready"}

    async def _names(self) -> list[str]:
        return self._plugins.names

    def _describe(self, name: str) -> Description:
        return self._plugins[name].describe()
