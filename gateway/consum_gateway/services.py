"""Calls to one model service."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import httpx
from httpx_sse import EventSource
from pydantic import BaseModel, TypeAdapter, ValidationError

from consum_core.api import Progress
from consum_core.errors import ConsumError, Problem, Unavailable
from consum_core.internal import Description, Event

T = TypeVar("T")
Result = TypeVar("Result", bound=BaseModel)
UNIX_SCHEME = "unix://"
# A working service sends a heartbeat every second, so this much silence is a fault.
_TIMEOUT = httpx.Timeout(10, connect=3)
# Describing a model may mean hashing its folder or asking the hub for its revision.
_DESCRIBE_TIMEOUT = httpx.Timeout(12, connect=3)


class ServiceClient:
    """`url` is `http://host:port` or `unix:///path/to/socket`."""

    def __init__(self, name: str, url: str) -> None:
        self.name = name
        socket = url.removeprefix(UNIX_SCHEME) if url.startswith(UNIX_SCHEME) else None
        # The services bound their own queues.
        limits = httpx.Limits(max_connections=None, keepalive_expiry=2)
        self._http = httpx.AsyncClient(
            base_url="http://localhost" if socket else url,
            transport=httpx.AsyncHTTPTransport(uds=socket, limits=limits),
            timeout=_TIMEOUT,
        )

    async def close(self) -> None:
        await self._http.aclose()

    async def check_ready(self) -> None:
        await self._get("/readyz", TypeAdapter(dict[str, str]))

    async def names(self) -> list[str]:
        return await self._get("/plugins", TypeAdapter(list[str]))

    async def describe(self, name: str) -> Description:
        return await self._get(f"/plugins/{name}", TypeAdapter(Description))

    async def run(
        self,
        path: str,
        task: BaseModel,
        result_type: type[Result],
        on_progress: Callable[[Progress], None],
    ) -> Result:
        event_type = Event[result_type]  # type: ignore[valid-type]
        result: Result | None = None
        with self._as_unavailable():
            body, headers = task.model_dump_json(), {"Content-Type": "application/json"}
            async with self._http.stream("POST", path, content=body, headers=headers) as response:
                response.raise_for_status()
                async for message in EventSource(response).aiter_sse():
                    event = event_type.model_validate_json(message.data)
                    if event.error:
                        raise ConsumError.from_problem(event.error)
                    if event.progress:
                        on_progress(event.progress)
                    result = event.result
            if result is None:
                raise httpx.RemoteProtocolError("The stream ended without a result.")
        return result

    async def _get(self, path: str, reply: TypeAdapter[T]) -> T:
        with self._as_unavailable():
            response = await self._http.get(path, timeout=_DESCRIBE_TIMEOUT)
            if response.status_code == Unavailable.status:
                problem = Problem.model_validate_json(response.content)
                raise Unavailable(problem.detail, service=self.name)
            return reply.validate_json(response.raise_for_status().content)

    @contextmanager
    def _as_unavailable(self) -> Iterator[None]:
        try:
            yield
        except (httpx.HTTPError, ValidationError) as error:
            detail = f"The {self.name} service is unavailable ({type(error).__name__})."
            raise Unavailable(detail, service=self.name, retry_after_s=5) from error
