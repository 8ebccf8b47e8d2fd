"""One call to the API, apart from its I/O: what the sync and async clients share."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import httpx
from httpx_sse import ServerSentEvent
from pydantic import BaseModel, ValidationError

from consum_core.wire.api import Progress, Request
from consum_core.wire.errors import ConsumError, InvalidRequest, Problem, Unavailable

Reply = TypeVar("Reply", bound=BaseModel)
OnProgress = Callable[[Progress], object]


class Call(Generic[Reply]):
    def __init__(
        self,
        path: str,
        types: tuple[type[Request], type[Reply]],
        fields: dict[str, Any],
        on_progress: OnProgress | None,
        headers: Mapping[str, str],
    ) -> None:
        request_type, self._reply_type = types
        self._on_progress = on_progress
        self._reply: Reply | None = None
        try:
            # Checked here too, so that bad input is refused before any model is loaded.
            body = request_type.model_validate(fields).model_dump_json(exclude_unset=True)
        except ValidationError as error:
            raise InvalidRequest.from_validation(error.errors()[0]) from None
        self.request: dict[str, Any] = {
            "method": "POST",
            "url": f"{path}/stream",
            "content": body,
            "headers": {"Content-Type": "application/json", **headers},
        }

    def receive(self, event: ServerSentEvent) -> None:
        match event.event:
            case "stage" if self._on_progress:
                self._on_progress(Progress.model_validate_json(event.data))
            case "result":
                self._reply = self._reply_type.model_validate_json(event.data)
            case "error":
                raise ConsumError.from_problem(Problem.model_validate_json(event.data))

    def reply(self) -> Reply:
        if self._reply is None:
            raise Unavailable("The server closed the stream without a result.", service="gateway")
        return self._reply


def refusal(response: httpx.Response) -> ConsumError:
    """The error in a response that has been read. A proxy's is no problem document."""
    try:
        problem = Problem.model_validate_json(response.content)
    except ValidationError:
        detail = f"The server answered {response.status_code} {response.reason_phrase}."
        status = response.status_code if response.status_code in list(httpx.codes) else 502
        problem = Problem(title=response.reason_phrase, status=status, detail=detail)
    if (wait_s := response.headers.get("Retry-After", "")).isdecimal():
        problem.retry_after_s = int(wait_s)
    return ConsumError.from_problem(problem)


@contextmanager
def reaching_the_server() -> Iterator[None]:
    try:
        yield
    except (httpx.TransportError, httpx.InvalidURL) as error:
        detail = f"The server can't be reached ({type(error).__name__}: {error})."
        raise Unavailable(detail, service="gateway") from error
