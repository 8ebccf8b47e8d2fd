"""Calls to one model service."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import httpx
from httpx_sse import EventSource
from pydantic import BaseModel, SecretStr, TypeAdapter, ValidationError

from consum_core.serving.logs import request_id
from consum_core.serving.observe import REQUEST_ID
from consum_core.wire.api import Progress
from consum_core.wire.errors import ConsumError, Overloaded, Problem, Unauthorized, Unavailable
from consum_core.wire.internal import ROLES, Description, Event, Listing

T = TypeVar("T")
Result = TypeVar("Result", bound=BaseModel)
UNIX_SCHEME = "unix://"
# A working service sends a heartbeat every second, so this much silence is a fault.
_TIMEOUT = httpx.Timeout(10, connect=3)


class ServiceClient:
    """`url` is `http://host:port` or `unix:///path/to/socket`. Errors name the service `name`."""

    def __init__(self, name: str, url: str, key: SecretStr | None) -> None:
        self.name = name
        socket = url.removeprefix(UNIX_SCHEME) if url.startswith(UNIX_SCHEME) else None
        # The gateway's own queue bounds the connections.
        limits = httpx.Limits(max_connections=None, keepalive_expiry=2)
        self._http = httpx.AsyncClient(
            base_url="http://localhost" if socket else url,
            headers={"Authorization": f"Bearer {key.get_secret_value()}"} if key else None,
            transport=httpx.AsyncHTTPTransport(uds=socket, limits=limits),
            timeout=_TIMEOUT,
        )

    async def close(self) -> None:
        await self._http.aclose()

    async def check_ready(self) -> None:
        await self._get("/readyz", TypeAdapter(dict[str, str]))

    async def listing(self) -> Listing:
        return await self._get("/plugins", TypeAdapter(Listing))

    async def describe(self, name: str) -> Description:
        return await self._get(f"/plugins/{name}", TypeAdapter(Description))

    async def run(
        self,
        path: str,
        task: BaseModel,
        result_type: type[Result],
        on_progress: Callable[[Progress | None], None],
    ) -> Result:
        """The first progress is None, and says that the service has taken the task."""
        event_type = Event[result_type]  # type: ignore[valid-type]
        result: Result | None = None
        with self._as_unavailable():
            body = task.model_dump_json()
            headers = {"Content-Type": "application/json", REQUEST_ID: request_id() or ""}
            async with self._http.stream("POST", path, content=body, headers=headers) as response:
                await self._check(response)
                on_progress(None)
                async for message in EventSource(response).aiter_sse():
                    event = event_type.model_validate_json(message.data)
                    if event.error:
                        raise self._named(event.error)
                    if event.progress:
                        on_progress(event.progress)
                    result = event.result
            if result is None:
                raise httpx.RemoteProtocolError("The stream ended without a result.")
        return result

    async def _get(self, path: str, reply: TypeAdapter[T]) -> T:
        with self._as_unavailable():
            while (response := await self._http.get(path)).status_code == httpx.codes.ACCEPTED:
                pass  # The service has waited a while, and is still at it.
            await self._check(response)
            return reply.validate_json(response.content)

    async def _check(self, response: httpx.Response) -> None:
        if response.status_code in (Overloaded.status, Unavailable.status):
            raise self._named(Problem.model_validate_json(await response.aread()))
        if response.status_code == Unauthorized.status:
            raise self._unavailable("it needs another CONSUM_SERVICE_KEY")
        if not response.is_success:
            raise self._unavailable(f"it answered {response.status_code}")

    @contextmanager
    def _as_unavailable(self) -> Iterator[None]:
        try:
            yield
        except (httpx.HTTPError, ValidationError) as error:
            raise self._unavailable(type(error).__name__) from error

    def _named(self, problem: Problem) -> ConsumError:
        """A service may blame one behind it, such as an LLM."""
        service = self.name if problem.service in (None, *ROLES) else problem.service
        return ConsumError.from_problem(problem.model_copy(update={"service": service}))

    def _unavailable(self, reason: str) -> Unavailable:
        detail = f"The {self.name} service is unavailable ({reason})."
        return Unavailable(detail, service=self.name, retry_after_s=5)
