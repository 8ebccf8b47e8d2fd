"""Gives each request an id, a log line and a place in the Prometheus metrics."""

import logging
import re
import time
import uuid
from typing import Any

from prometheus_client import Counter, Histogram
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from consum_core.serving.http import is_read
from consum_core.serving.logs import request_notes
from consum_core.wire.errors import CLIENT_CLOSED

REQUEST_ID = "X-Request-ID"
_SAFE_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")
_REQUESTS = Counter("consum_requests", "Requests that have ended", ["role", "route", "status"])
_SECONDS = Histogram(
    "consum_request_seconds",
    "The time taken by requests that succeeded",
    ["role", "route"],
    buckets=(0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300),
)
logger = logging.getLogger("consum")


class Observed:
    """A stream starts as a 200. When it then fails, it says so with `note(status=...)`."""

    def __init__(self, app: ASGIApp, role: str) -> None:
        self._app = app
        self._role = role

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        sent_id = Headers(scope=scope).get(REQUEST_ID, "")
        request_id = sent_id if _SAFE_ID.fullmatch(sent_id) else uuid.uuid4().hex
        notes: dict[str, Any] = {"request_id": request_id, "role": self._role}

        async def watch(message: Message) -> None:
            if message["type"] == "http.response.start":
                notes.setdefault("status", message["status"])
                header = (REQUEST_ID.lower().encode(), request_id.encode())
                message = {**message, "headers": [*message["headers"], header]}
            await send(message)

        started, token = time.perf_counter(), request_notes.set(notes)
        try:
            return await self._app(scope, receive, watch)
        finally:
            self._record(scope, notes, time.perf_counter() - started)
            request_notes.reset(token)

    def _record(self, scope: Scope, notes: dict[str, Any], seconds: float) -> None:
        # The route's pattern, since the path itself is the caller's text.
        route = getattr(scope.get("route"), "path", "none")
        status = notes.setdefault("status", CLIENT_CLOSED)
        _REQUESTS.labels(self._role, route, status).inc()
        if status == 200:
            _SECONDS.labels(self._role, route).observe(seconds)
        is_routine = is_read(scope) and (status < 400 or route == "/readyz")
        level = logging.DEBUG if is_routine else logging.WARNING if status >= 500 else logging.INFO
        fields = {"route": route, **notes, "ms": round(1000 * seconds, 1)}
        logger.log(level, "request", extra={"fields": fields})
