"""Works through records a few at a time, and rides out a server's passing faults."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from multiprocessing.pool import ThreadPool
from queue import SimpleQueue
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception, wait_exponential, wait_random

from consum.batch.journal import Conflict
from consum.batch.records import Record
from consum.batch.verdicts import Verdicts
from consum_core.wire.errors import ConsumError, InvalidRequest, Overloaded, Unavailable

T = TypeVar("T")
logger = logging.getLogger("consum.batch")

_MAX_CONCURRENCY = 64
_OPTIONS_OF_EVERY_ROW = {"generator", "consistency", "utility", "metrics", "instructions"}
_RETRIES_BEFORE_ANY_ANSWER = 4
"""A server that has never answered is more likely misconfigured than restarting."""
_FAILURES_BEFORE_ANY_ANSWER = 3
_FAILURES_PER_WORKER = 5


@dataclass(frozen=True)
class Pace:
    concurrency: int = 4
    """Requests under way at a time."""
    retries: int = 8
    """Repeats after a 5xx or a broken connection. A 429 is waited out however often it comes."""
    first_wait_s: float = 0.5
    """Doubles with each retry, up to a minute. `Retry-After` overrides it."""

    def __post_init__(self) -> None:
        if not 1 <= self.concurrency <= _MAX_CONCURRENCY:
            raise InvalidRequest(f"must be from 1 to {_MAX_CONCURRENCY}", field="concurrency")


@dataclass
class Tally:
    total: int = 0
    """The rows of this shard."""
    skipped: int = 0
    """Done by an earlier run."""
    done: int = 0
    failed: int = 0
    """Error rows. An unsupported summary is none."""
    verdicts: Verdicts = field(default_factory=Verdicts, compare=False)
    """Of a batch's rows, those of earlier runs included."""
    first_error: str | None = field(default=None, compare=False)


OnTally = Callable[[Tally], object]


class Workers:
    def __init__(self, pace: Pace) -> None:
        self._pace = pace
        self._stopping = threading.Event()
        self._has_answered = False
        self._backoff = wait_exponential(pace.first_wait_s, 60) + wait_random(0, pace.first_wait_s)

    def call(self, request: Callable[[], T]) -> T:
        """Makes one request, with retries."""
        faults = 0

        def is_passing(error: BaseException) -> bool:
            nonlocal faults
            if not isinstance(error, ConsumError) or isinstance(error, Overloaded):
                return isinstance(error, Overloaded)
            faults += 1
            is_patient = self._has_answered or faults <= _RETRIES_BEFORE_ANY_ANSWER
            return error.status >= 500 and faults <= self._pace.retries and is_patient

        reply = Retrying(self._sleep, wait=self._wait_s, retry=retry_if_exception(is_passing))(
            request
        )
        self._has_answered = True
        return reply

    def run(
        self, work: Callable[[Record], T], records: Iterable[Record]
    ) -> Iterator[tuple[Record, T | ConsumError]]:
        """Yields outcomes as they come. An error that would befall every row is raised."""
        finished = SimpleQueue[tuple[Record, T | Exception]]()
        self._stopping.clear()

        def attempt(record: Record) -> None:
            try:
                finished.put((record, work(record)))
            except Exception as error:
                finished.put((record, error))

        waiting, under_way, unserved = iter(records), 0, 0
        # Its threads are daemons, so Ctrl-C does not wait for requests.
        with ThreadPool(self._pace.concurrency) as pool:
            try:
                while True:
                    for record in islice(waiting, self._pace.concurrency - under_way):
                        pool.apply_async(attempt, [record])
                        under_way += 1
                    if not under_way:
                        return
                    record, outcome = finished.get()
                    under_way -= 1
                    if isinstance(outcome, Exception):
                        outcome = _of_one_row(outcome)
                        unserved += outcome.status in (502, 503)
                    else:
                        unserved = 0
                    yield record, outcome
                    if isinstance(outcome, ConsumError) and unserved >= self._most_unserved():
                        raise Unavailable(
                            f"Stopped, since {unserved} rows in a row went unserved. Run the same "
                            f"command to resume. The last error: {outcome}"
                        )
            finally:
                if under_way:
                    self._stopping.set()

    def _most_unserved(self) -> int:
        if self._has_answered:
            return _FAILURES_PER_WORKER * self._pace.concurrency
        return _FAILURES_BEFORE_ANY_ANSWER

    def _wait_s(self, state: RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        wait_s = float(getattr(error, "retry_after_s", None) or self._backoff(state))
        if not (isinstance(error, Overloaded) or self._stopping.is_set()):
            logger.warning("Trying again in %.0f s: %s", wait_s, error)
        return wait_s

    def _sleep(self, seconds: float) -> None:
        if self._stopping.wait(seconds):
            raise InterruptedError


def _of_one_row(error: Exception) -> ConsumError:
    if not isinstance(error, ConsumError) or isinstance(error, Conflict):
        raise error
    name = error.field or ""
    is_general = name in _OPTIONS_OF_EVERY_ROW or name.startswith("CONSUM_")
    if error.status in (401, 403, 404, 405) or (isinstance(error, InvalidRequest) and is_general):
        raise error
    return error
