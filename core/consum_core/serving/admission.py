"""The bounded queue of the gateway and of each service."""

import math
import time
from collections import deque
from collections.abc import Callable

from prometheus_client import Gauge

from consum_core.wire.errors import Overloaded
from consum_core.wire.internal import Terms

QUEUE_DEPTH = Gauge("consum_queue_depth", "Requests waiting or at work", ["role"])
_MAX_RETRY_AFTER_S = 60
_GAPS_KEPT = 32
_FEWEST_PLACES = 4
"""So that one long document does not turn everybody else away."""


class _Queue:
    """Its pace is the time from one request's leaving to the next, while any is there."""

    def __init__(self) -> None:
        self.taken = 0
        self._gaps_s: deque[float] = deque(maxlen=_GAPS_KEPT)
        self._moved = 0.0

    def join(self) -> None:
        if not self.taken:
            self._moved = time.monotonic()
        self.taken += 1

    def leave(self) -> None:
        self.taken -= 1
        self._gaps_s.append(time.monotonic() - self._moved)
        self._moved = time.monotonic()

    @property
    def pace_s(self) -> float:
        """The gap under way counts too, or a first rush would meet no limit."""
        so_far_s = time.monotonic() - self._moved if self.taken else 0
        return (sum(self._gaps_s) + so_far_s) / max(1, len(self._gaps_s))


class Admission:
    """Small requests have places of their own, so that large ones can't crowd them out. With
    `max_wait_s`, there are only as many places as will have come free in that time."""

    def __init__(self, role: str, places: int, max_wait_s: float = 0) -> None:
        self._role = role
        self._places = places
        self._max_wait_s = max_wait_s
        self._queues = {small: _Queue() for small in (True, False)}
        self._depth = QUEUE_DEPTH.labels(role)

    def enter(self, terms: Terms) -> Callable[[], None]:
        """Takes a place, or raises `Overloaded`. -> the function that gives it back"""
        queue = self._queues[terms.small]
        places, pace_s = self._places, queue.pace_s
        if self._max_wait_s and pace_s:
            places = min(places, max(_FEWEST_PLACES, int(self._max_wait_s / pace_s)))
        if queue.taken >= (math.ceil(places / 2) if terms.batch else places) and not terms.admitted:
            raise Overloaded(
                f"The {self._role} queue is full{' for batch requests' if terms.batch else ''}.",
                service=self._role,
                retry_after_s=min(1 + int(pace_s), _MAX_RETRY_AFTER_S),
            )
        queue.join()
        self._depth.inc()

        def leave() -> None:
            queue.leave()
            self._depth.dec()

        return leave
