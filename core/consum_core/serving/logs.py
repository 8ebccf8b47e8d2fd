"""Logs as JSON lines, each with the id of the request that it was written for."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

request_notes: ContextVar[dict[str, Any]] = ContextVar("request_notes")


def note(**fields: object) -> None:
    """Adds to the current request's log line. Never pass it a user's text."""
    request_notes.get({}).update(fields)


def request_id() -> str | None:
    return request_notes.get({}).get("request_id")


def log_as_json(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    # Other libraries say more than is safe below `warning`.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("consum").setLevel(level.upper())
    server = logging.getLogger("uvicorn.error")
    server.setLevel(max(logging.INFO, logging.getLogger("consum").level))
    # The services inside one process would each announce their start and their end.
    server.addFilter(lambda said: said.levelno > logging.INFO or said.threadName == "MainThread")
    logging.captureWarnings(True)


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            "request_id": request_id(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # Not its message, which may quote a user's text.
            stack = "".join(traceback.format_tb(error.__traceback__))
            line |= {"error": type(error).__name__, "stack": stack}
        return json.dumps({name: value for name, value in line.items() if value is not None})
