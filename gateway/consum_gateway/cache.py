"""The cache of scores and generated pools."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Protocol

from cachetools import LRUCache

_ENTRY_OVERHEAD_BYTES = 400


def cache_key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


class Cache(Protocol):
    async def get_many(self, keys: Sequence[str]) -> list[bytes | None]: ...

    async def set_many(self, entries: Mapping[str, bytes]) -> None: ...


class MemoryCache:
    def __init__(self, max_bytes: int) -> None:
        self._entries: LRUCache[str, bytes] = LRUCache(
            max_bytes, getsizeof=lambda value: len(value) + _ENTRY_OVERHEAD_BYTES
        )

    async def get_many(self, keys: Sequence[str]) -> list[bytes | None]:
        return [self._entries.get(key) for key in keys]

    async def set_many(self, entries: Mapping[str, bytes]) -> None:
        for key, value in entries.items():
            if self._entries.getsizeof(value) <= self._entries.maxsize:
                self._entries[key] = value
