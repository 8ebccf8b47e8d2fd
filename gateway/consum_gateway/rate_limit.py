"""Limits how often each key may ask for work. Without keys, all callers count as one."""

import math
import time

import limits
from limits.aio.storage import MemoryStorage
from limits.aio.strategies import MovingWindowRateLimiter
from starlette.types import ASGIApp, Receive, Scope, Send

from consum_core.serving.http import is_read, problem_response
from consum_core.wire.errors import Overloaded


class RateLimit:
    def __init__(self, app: ASGIApp, rate: str) -> None:
        self._app = app
        self._rate = limits.parse(rate)
        self._limiter = MovingWindowRateLimiter(MemoryStorage())
        self._detail = f"Over the rate limit of {rate} (CONSUM_RATE_LIMIT)."

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app, caller = self._app, str(scope.get("user"))
        is_work = scope["type"] == "http" and not is_read(scope)
        if is_work and not await self._limiter.hit(self._rate, caller):
            window = await self._limiter.get_window_stats(self._rate, caller)
            wait_s = max(1, math.ceil(window.reset_time - time.time()))
            app = problem_response(Overloaded(self._detail, retry_after_s=wait_s))
        await app(scope, receive, send)
