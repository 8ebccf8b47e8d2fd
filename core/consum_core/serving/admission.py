"""The bounded queue of the gateway and of each service."""

import math
import time
from collections import Counter
from collections.abc import Callable

from prometheus_client import Gauge

from consum_core.wire.errors import Overloaded
from consum_core.wire.internal import Terms

QUEUE_DEPTH = Gauge("consum_queue_depth", "Requests waiting or at work", ["role"])
_MAX_RETRY_AFTER_S = 60


class Admission:
    """Small requests have places of their own, so that large ones can't crowd them out."""

    def __init__(self, role: str, places: int) -> None:
        self._role = role
        self._places = places
        self._taken = Counter[bool]()  # By `small`, as is the next.
        self._typical_stay_s = {True: 0.0, False: 0.0}
        self._depth = QUEUE_DEPTH.labels(role)

    def enter(self, terms: Terms) -> Callable[[], None]:
        """Takes a place, or raises `Overloaded`. -> the function that gives it back"""
        small, entered = terms.small, time.monotonic()
        places = math.ceil(self._places / 2) if terms.batch else self._places
        if self._taken[small] >= places and not terms.admitted:
            between_leavers_s = self._typical_stay_s[small] / self._taken[small]
            raise Overloaded(
                f"The {self._role} queue is full{' for batch requests' if terms.batch else ''}.",
                service=self._role,
                retry_after_s=min(1 + int(between_leavers_s), _MAX_RETRY_AFTER_S),
            )
        self._taken[small] += 1
        self._depth.inc()

        def leave() -> None:
            self._taken[small] -= 1
            self._depth.dec()
            stay_s = time.monotonic() - entered
            self._typical_stay_s[small] += (stay_s - self._typical_stay_s[small]) / 8

        return leave
