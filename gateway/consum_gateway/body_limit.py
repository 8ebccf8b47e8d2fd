"""Refuses an oversized body with a problem document, where FastAPI's own limit sends plain text."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from consum_core.serving.http import problem_response
from consum_core.wire.errors import TooLarge


class BodyLimit:
    def __init__(self, app: ASGIApp, max_bytes: int) -> None:
        self._app = app
        self._max_bytes = max_bytes
        detail = f"is over the limit of {max_bytes:,} bytes (CONSUM_MAX_BODY_BYTES)"
        self._refusal = problem_response(TooLarge(detail, field="body"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if int(Headers(scope=scope).get("Content-Length", 0)) > self._max_bytes:
            return await self._refusal(scope, receive, send)
        received = 0

        async def count() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self._max_bytes:  # A chunked body states no length.
                await self._refusal(scope, receive, send)
                raise HTTPException(TooLarge.status)
            return message

        async def unless_refused(message: Message) -> None:
            if received <= self._max_bytes:
                await send(message)

        return await self._app(scope, count, unless_refused)
