"""Every error that a caller can see. Each travels as an RFC 9457 problem document.

ConsumError
├── Unauthorized        401
├── Forbidden           403
├── InvalidRequest      422
├── TooLarge            413
├── Overloaded          429
├── Unavailable         503
└── DeadlineExceeded    504
"""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from pydantic import BaseModel

CLIENT_CLOSED = 499
"""The status that logs and metrics give a request whose client has left."""


class Problem(BaseModel):
    """An RFC 9457 problem document."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    field: str | None = None
    service: str | None = None
    retry_after_s: int | None = None


class ConsumError(Exception):
    status = 500

    def __init__(
        self,
        detail: str,
        *,
        field: str | None = None,
        service: str | None = None,
        retry_after_s: int | None = None,
        status: int | None = None,
    ) -> None:
        super().__init__(f"{field}: {detail}" if field else detail)
        self.field = field
        self.service = service
        self.retry_after_s = retry_after_s
        self.status = status or self.status

    def to_problem(self) -> Problem:
        return Problem(
            title=HTTPStatus(self.status).phrase,
            status=self.status,
            detail=str(self),
            field=self.field,
            service=self.service,
            retry_after_s=self.retry_after_s,
        )

    @staticmethod
    def from_problem(problem: Problem) -> "ConsumError":
        kinds = {kind.status: kind for kind in ConsumError.__subclasses__()}
        return kinds.get(problem.status, ConsumError)(
            problem.detail.removeprefix(f"{problem.field}: "),
            **problem.model_dump(include={"field", "service", "retry_after_s", "status"}),
        )


class Unauthorized(ConsumError):
    status = 401


class Forbidden(ConsumError):
    status = 403


class InvalidRequest(ConsumError):
    status = 422

    @classmethod
    def from_validation(cls, error: Mapping[str, Any], skip: int = 0) -> "InvalidRequest":
        """Names the field of a pydantic error, less `skip` outer levels, but not its value."""
        path = ".".join(str(part) for part in error["loc"][skip:])
        return cls(error["msg"].removeprefix("Value error, "), field=path)


class TooLarge(ConsumError):
    status = 413


class Overloaded(ConsumError):
    status = 429


class Unavailable(ConsumError):
    status = 503


class DeadlineExceeded(ConsumError):
    status = 504

    @classmethod
    def of_request(cls) -> "DeadlineExceeded":
        return cls("ran out before the work was done", field="deadline_ms")
