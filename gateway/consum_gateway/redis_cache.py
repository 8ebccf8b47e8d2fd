"""The cache that gateways share. Whatever state Redis is in, answers stay right and prompt."""

import asyncio
import hashlib
import logging
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, TypeVar

from prometheus_client import Counter
from redis.asyncio import Redis

from consum_core.wire.errors import InvalidRequest

T = TypeVar("T")
_PREFIX = "consum:"
_SEAL_BYTES = 32
_PATIENCE_S = 0.05
"""The most that one request waits for Redis, over all its stages."""
_SLICE_S = 0.01
_TIMEOUT_S = 1
_REST_S = 1
"""After a failure, Redis is left alone for this long."""
_FAULTS = Counter("consum_redis_faults", "Calls to Redis that were of no use", ["kind"])
logger = logging.getLogger("consum")


class RedisCache:
    def __init__(self, url: str, ttl_s: int) -> None:
        try:
            self._redis = Redis.from_url(
                url,
                socket_timeout=_TIMEOUT_S,
                socket_connect_timeout=_TIMEOUT_S,
                max_connections=1000,
            )
        except ValueError:  # Its message may quote the password.
            detail = "must be a redis://, rediss:// or unix:// URL"
            raise InvalidRequest(detail, field="CONSUM_REDIS_URL") from None
        self._ttl_s = ttl_s
        self._resting_until = 0.0
        self._calls: set[asyncio.Task[Any]] = set()

    def for_one_request(self) -> "_Visit":
        return _Visit(self)

    async def close(self) -> None:
        if self._calls:
            await asyncio.wait(self._calls, timeout=_TIMEOUT_S)
        await self._redis.aclose()

    async def read(self, keys: Sequence[str]) -> list[bytes | None]:
        sealed: list[Any] = await self._redis.mget([_PREFIX + key for key in keys])
        return [_unseal(key, value) for key, value in zip(keys, sealed, strict=True)]

    async def write(self, entries: Mapping[str, bytes]) -> None:
        async with self._redis.pipeline(transaction=False) as pipeline:
            for key, value in entries.items():
                pipeline.set(_PREFIX + key, _seal(key, value) + value, ex=self._ttl_s)
            # A full or read-only Redis refuses writes, and still serves what it has.
            replies = await pipeline.execute(raise_on_error=False)
        if any(isinstance(reply, Exception) for reply in replies):
            _FAULTS.labels("refused").inc()

    def start(self, call: Callable[[], Awaitable[T]]) -> asyncio.Task[T | None]:
        """The call goes on whether or not anyone waits. A failed one gives None."""
        task = asyncio.create_task(self._attempt(call))
        self._calls.add(task)
        task.add_done_callback(self._calls.discard)
        return task

    async def _attempt(self, call: Callable[[], Awaitable[T]]) -> T | None:
        if time.monotonic() < self._resting_until:
            return None
        try:
            return await call()
        except Exception as error:  # What answers at that address need not even speak Redis.
            _FAULTS.labels("failed").inc()
            if time.monotonic() >= self._resting_until:
                logger.warning("Redis failed (%s). Working without it.", type(error).__name__)
            self._resting_until = time.monotonic() + _REST_S
            return None


class _Visit:
    """One request's use of Redis."""

    def __init__(self, cache: RedisCache) -> None:
        self._cache = cache
        self._patience_s = _PATIENCE_S

    async def get_many(self, keys: Sequence[str]) -> list[bytes | None]:
        return await self._wait(lambda: self._cache.read(keys)) or [None] * len(keys)

    async def set_many(self, entries: Mapping[str, bytes]) -> None:
        await self._wait(lambda: self._cache.write(entries))

    async def _wait(self, call: Callable[[], Awaitable[T]]) -> T | None:
        task, waited_s, patience_s = self._cache.start(call), 0.0, self._patience_s
        while not task.done() and waited_s < patience_s:
            waited_s += await _wait_a_slice(task)
        # Calls that overlap have waited the same time, not its sum.
        self._patience_s = min(self._patience_s, patience_s - waited_s)
        if task.done():
            return task.result()
        _FAULTS.labels("slow").inc()
        return None


async def _wait_a_slice(task: asyncio.Task[Any]) -> float:
    """-> the time that is Redis's fault. Were time in which the gateway is busy or stalled counted,
    a burst of cached requests would turn into a burst of model work."""
    started, started_cpu = time.monotonic(), time.thread_time()
    await asyncio.wait([task], timeout=_SLICE_S)
    waited_s = min(time.monotonic() - started, _SLICE_S)
    return 0 if time.thread_time() - started_cpu > 0.9 * waited_s else waited_s


def _seal(key: str, value: bytes) -> bytes:
    """Ties a value to its key, so that a well-formed one in the wrong place is garbage too."""
    return hashlib.sha256(key.encode() + value).digest()


def _unseal(key: str, sealed: bytes | None) -> bytes | None:
    if sealed is None:
        return None
    if sealed[:_SEAL_BYTES] == _seal(key, value := sealed[_SEAL_BYTES:]):
        return value
    _FAULTS.labels("garbage").inc()
    return None
