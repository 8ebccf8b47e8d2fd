"""Keeps models that are loaded on demand within a number of bytes."""

import ctypes
import gc
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from consum_services.runtime.job import current_job

T = TypeVar("T")
_CANCEL_POLL_S = 0.1


@dataclass
class _Entry:
    model: Any
    size: int
    users: int = 0


class Budget:
    """Borrowers are served in order of arrival, so that a large model is not starved. Each must
    hold one model at a time: two that held one and waited for another could wait for ever."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._entries: dict[Hashable, _Entry] = {}  # The least recently used comes first.
        self._line: deque[object] = deque()
        self._changed = threading.Condition()

    @contextmanager
    def borrow(self, key: Hashable, size: int, load: Callable[[], T]) -> Iterator[T]:
        """`size` must not exceed the capacity. Waits while the models in use leave no room."""
        with self._turn():
            if key not in self._entries:
                self._make_room(size)
                loaded = _Entry(load(), size)
                _release_memory()
                with self._changed:
                    self._entries[key] = loaded
            with self._changed:
                entry = self._entries[key]
                entry.users += 1
        try:
            yield entry.model
        finally:
            with self._changed:
                entry.users -= 1
                self._entries[key] = self._entries.pop(key)
                self._changed.notify_all()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        place = object()
        self._line.append(place)
        try:
            self._wait_until(lambda: self._line[0] is place)
            yield
        finally:
            with self._changed:
                self._line.remove(place)
                self._changed.notify_all()

    def _make_room(self, size: int) -> None:
        room, entries = self.capacity - size, self._entries
        self._wait_until(lambda: sum(e.size for e in entries.values() if e.users) <= room)
        with self._changed:
            idle = [key for key, entry in entries.items() if not entry.users]
            held = len(entries)
            while sum(entry.size for entry in entries.values()) > room:
                del entries[idle.pop(0)]
        if len(entries) < held:
            _release_memory()

    def _wait_until(self, condition: Callable[[], bool]) -> None:
        with self._changed:
            while not self._changed.wait_for(condition, _CANCEL_POLL_S):
                current_job().raise_if_cancelled()


def _release_memory() -> None:
    gc.collect()  # A model's parts refer to each other.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)  # glibc would keep the freed tensors' pages.
