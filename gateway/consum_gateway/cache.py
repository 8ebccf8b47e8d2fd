"""The cache of scores and generated pools."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Protocol, Self

from cachetools import TTLCache
from pydantic_core import to_json

_ENTRY_OVERHEAD_BYTES = 400


def cache_key(*parts: object) -> str:
    return hashlib.sha256(to_json(parts)).hexdigest()


class Entries(Protocol):
    """Never fails: what can't be read is a miss, and what can't be written is lost."""

    async def get_many(self, keys: Sequence[str]) -> list[bytes | None]: ...

    async def set_many(self, entries: Mapping[str, bytes]) -> None: ...


class Cache(Protocol):
    def for_one_request(self) -> Entries: ...

    async def close(self) -> None: ...


class MemoryCache:
    def __init__(self, max_bytes: int, ttl_s: int) -> None:
        self._entries: TTLCache[str, bytes] = TTLCache(
            max_bytes, ttl_s, getsizeof=lambda value: len(value) + _ENTRY_OVERHEAD_BYTES
        )

    def for_one_request(self) -> Self:
        return self

    async def close(self) -> None:
        self._entries.clear()

    async def get_many(self, keys: Sequence[str]) -> list[bytes | None]:
        return [self._entries.get(key) for key in keys]

    async def set_many(self, entries: Mapping[str, bytes]) -> None:
        for key, value in entries.items():
            if self._entries.getsizeof(value) <= self._entries.maxsize:
                self._entries[key] = value


NO_CACHE = MemoryCache(max_bytes=0, ttl_s=0)
