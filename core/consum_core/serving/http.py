"""The FastAPI shell that the gateway and every service share: one shape for all errors."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from consum_core.serving.faults import as_consum_error
from consum_core.serving.logs import note
from consum_core.wire.errors import (
    CLIENT_CLOSED,
    ConsumError,
    InvalidRequest,
    Unauthorized,
    Unavailable,
)

KEEP_ALIVE_S = 75
"""Longer than clients and load balancers keep an idle connection, so none closes under them."""
Lifespan = Callable[[FastAPI], AbstractAsyncContextManager[None]]


def new_app(title: str, lifespan: Lifespan, **options: Any) -> FastAPI:
    # FastAPI's telemetry logs hold exception text, which can hold a user's.
    app = FastAPI(
        title=title,
        version=version("consum"),
        lifespan=lifespan,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        **options,
    )
    for kind in (ConsumError, RequestValidationError, HTTPException, ClientDisconnect):
        app.add_exception_handler(kind, _handle)
    app.add_middleware(_HideFaults)
    app.get("/healthz", summary="Whether the process is alive")(_alive)
    app.get("/metrics", summary="Prometheus metrics", response_class=PlainTextResponse)(_metrics)
    return app


def is_read(scope: Scope) -> bool:
    return scope["method"] in ("GET", "HEAD")


def problem_response(error: ConsumError) -> Response:
    note(service=error.service)
    headers = {"Retry-After": str(error.retry_after_s)} if error.retry_after_s else {}
    if isinstance(error, Unauthorized):
        headers["WWW-Authenticate"] = "Bearer"
    return Response(
        error.to_problem().model_dump_json(exclude_none=True),
        status_code=error.status,
        media_type="application/problem+json",
        headers=headers,
    )


async def _alive() -> dict[str, str]:
    return {"status": "alive"}


async def _metrics() -> Response:
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)


async def _handle(_: Request, error: Exception) -> Response:
    match error:
        case RequestValidationError():
            first = error.errors()[0]
            is_body = first["type"] == "json_invalid" or len(first["loc"]) == 1
            return problem_response(
                _not_json() if is_body else InvalidRequest.from_validation(first, skip=1)
            )
        case ClientDisconnect():
            return Response(status_code=CLIENT_CLOSED)
        case HTTPException(status_code=400):
            return problem_response(_not_json())
        case HTTPException():
            response = problem_response(ConsumError(error.detail, status=error.status_code))
            response.headers.update(error.headers or {})
            return response
    return problem_response(as_consum_error(error))


def _not_json() -> InvalidRequest:
    return InvalidRequest("must be a JSON object, sent as application/json", field="body")


class _HideFaults:
    """Starlette would raise an unexpected error on to the server, which logs its message."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = False

        async def watch(message: Message) -> None:
            nonlocal started
            started = True
            await send(message)

        try:
            return await self._app(scope, receive, watch)
        except asyncio.CancelledError:  # The time to drain has run out.
            failure: ConsumError = Unavailable("The server is shutting down.", retry_after_s=1)
        except Exception as error:
            failure = as_consum_error(error)
        note(status=failure.status)
        if not started:
            await problem_response(failure)(scope, receive, send)
        return None
