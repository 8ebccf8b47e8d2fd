"""HTTP to the LLM server: bounded retries, and giving up on a dead server or a cancelled job.

A server's own error text can quote the key or the user's text, so none of it is passed on.
"""

import asyncio
import random
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from typing import TypeVar

import httpx
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from consum_core.settings.llm import LlmSettings
from consum_core.wire.errors import Overloaded, Unavailable
from consum_services.runtime.job import current_job

T = TypeVar("T")
SERVICE = "llm"
_POLL_S = 0.05
_PING_INTERVAL_S = 2
_FIRST_BACKOFF_S = 0.5
_MAX_BACKOFF_S = 10
_DOWN = (502, 503, 504)
_ssl_context = cache(httpx.create_ssl_context)


def unavailable(reason: str) -> Unavailable:
    return Unavailable(f"The llm server {reason}", service=SERVICE, retry_after_s=5)


class Connection:
    def __init__(self, settings: LlmSettings) -> None:
        key = settings.llm_api_key
        self._settings = settings
        self._slots = asyncio.Semaphore(settings.llm_concurrency)
        self._http = httpx.AsyncClient(
            base_url=settings.llm_url or "",
            headers={"Authorization": f"Bearer {key.get_secret_value()}"} if key else {},
            timeout=None,
            limits=httpx.Limits(max_connections=None),
            verify=_ssl_context(),
        )

    @classmethod
    def run(cls, settings: LlmSettings, work: Callable[["Connection"], Awaitable[T]]) -> T:
        """Blocks. However it ends, its connections close, and the server stops generating."""
        current_job().raise_if_cancelled()
        return asyncio.run(cls(settings)._supervise(work))

    async def models(self) -> httpx.Response:
        """Only a server that is down is an error here: one that works may keep its list back."""
        return await self._send("GET", "models", None, self._settings.llm_silence_s)

    async def chat(self, body: dict[str, object]) -> httpx.Response:
        return await self._send("POST", "chat/completions", body, self._settings.llm_timeout_s)

    async def _supervise(self, work: Callable[["Connection"], Awaitable[T]]) -> T:
        async with self._http:
            result = asyncio.ensure_future(work(self))
            watches = [asyncio.create_task(w) for w in (self._watch_server(), _watch_job())]
            await asyncio.wait([result, *watches], return_when=asyncio.FIRST_COMPLETED)
            others = asyncio.all_tasks() - {asyncio.current_task()}
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)
        for watch in watches:
            if not watch.cancelled():
                watch.result()
        return result.result()

    async def _watch_server(self) -> None:
        """A completion may rightly take minutes, and a lost host resets no connection."""
        silence_s = self._settings.llm_silence_s
        while True:
            await asyncio.sleep(_PING_INTERVAL_S)
            try:
                # Any other failure is for the calls themselves to meet, and to retry.
                with suppress(httpx.RequestError):
                    await asyncio.wait_for(self._http.get("models"), silence_s)
            except TimeoutError:
                raise unavailable(f"has been silent for {silence_s:g} s.") from None

    async def _send(
        self, method: str, path: str, body: dict[str, object] | None, timeout_s: float
    ) -> httpx.Response:
        """-> a success, or a refusal that repeating the call would not change"""
        retrying = AsyncRetrying(
            retry=retry_if_exception(_is_worth_waiting_for),
            stop=stop_after_attempt(1 + self._settings.llm_retries),
            wait=_wait_s,
            reraise=True,
        )
        try:
            return await retrying(self._send_once, method, path, body, timeout_s)
        except _PassingFault as fault:
            raise fault.error from None

    async def _send_once(
        self, method: str, path: str, body: dict[str, object] | None, timeout_s: float
    ) -> httpx.Response:
        try:
            async with self._slots, asyncio.timeout(timeout_s):
                response = await self._http.request(method, path, json=body)
        except TimeoutError:
            raise unavailable(f"did not answer within {timeout_s:g} s.") from None
        except httpx.RequestError as error:
            raise _PassingFault(
                unavailable(f"can't be reached ({type(error).__name__}).")
            ) from None
        status, asked_s = response.status_code, _retry_after_s(response)
        if method == "GET" and status not in _DOWN:
            return response
        if status in (401, 403):
            raise unavailable(f"answered {status}. Check CONSUM_LLM_API_KEY.")
        if status == 429:
            detail = "The llm server is at capacity."
            raise _PassingFault(
                Overloaded(detail, service=SERVICE, retry_after_s=asked_s or 5), asked_s
            )
        if response.is_server_error:
            raise _PassingFault(unavailable(f"answered {status}."), asked_s)
        return response


class _PassingFault(Exception):
    """`asked_s` is the server's Retry-After."""

    def __init__(self, error: Unavailable | Overloaded, asked_s: int = 0) -> None:
        self.error = error
        self.asked_s = asked_s


def _is_worth_waiting_for(error: BaseException) -> bool:
    return isinstance(error, _PassingFault) and error.asked_s <= _MAX_BACKOFF_S


def _wait_s(state: RetryCallState) -> float:
    backoff_s = min(_FIRST_BACKOFF_S * 2.0 ** (state.attempt_number - 1), _MAX_BACKOFF_S)
    fault = state.outcome and state.outcome.exception()
    return max(backoff_s * random.uniform(0.75, 1), getattr(fault, "asked_s", 0))


async def _watch_job() -> None:
    while True:
        await asyncio.sleep(_POLL_S)
        current_job().raise_if_cancelled()


def _retry_after_s(response: httpx.Response) -> int:
    seconds = response.headers.get("Retry-After", "")
    return int(seconds) if seconds.isdecimal() else 0
