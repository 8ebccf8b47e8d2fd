"""Unexpected exceptions, whose messages may quote a user's text."""

import logging
import traceback

from consum_core.wire.errors import ConsumError

logger = logging.getLogger("consum")


def as_consum_error(error: BaseException, service: str | None = None) -> ConsumError:
    """Logs an unexpected error's type and stack, never its message, and hides it from callers."""
    if isinstance(error, ConsumError):
        return error
    stack = "".join(traceback.format_tb(error.__traceback__))
    logger.error("Unexpected %s\n%s", type(error).__name__, stack)
    return ConsumError("An internal error occurred. The server's log has it.", service=service)
