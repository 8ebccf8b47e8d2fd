"""Fills batches to a token budget from all waiting requests."""

import heapq
import itertools
import threading
import time
from collections.abc import Callable, Sequence, Sized
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from prometheus_client import Counter

from consum_services.runtime.job import Cancelled, Job, current_job
from consum_services.runtime.models.meters import count_batch, count_wait
from consum_services.runtime.models.worker import Worker

Item = TypeVar("Item", bound=Sized)
Output = TypeVar("Output")
_SPLITS = Counter("consum_batch_splits", "Batches that failed, and were run again in halves")


@dataclass
class _Request(Generic[Item, Output]):
    items: Sequence[Item]
    job: Job
    outputs: dict[int, Output] = field(default_factory=dict)
    done: Future[None] = field(default_factory=Future)
    arrived: float = field(default_factory=time.monotonic)

    def fail(self, error: Exception) -> None:
        if not self.done.done():
            self.done.set_exception(error)


class Batcher(Generic[Item, Output]):
    """A request is due when it would end if it ran alone from its arrival, so a short one tends to
    overtake a long one and none is starved. Under load, long ones are all overdue: small jobs
    therefore have a queue of their own, and the two queues take turns."""

    def __init__(
        self, forward: Callable[[list[Item]], list[Output]], worker: Worker, batch_tokens: int
    ) -> None:
        self._forward = forward
        self._worker = worker
        self._batch_tokens = batch_tokens
        self._lock = threading.Lock()
        # By `small`, heaps of (due, arrival, request, indices left with the shortest item last).
        self._waiting: dict[bool, list[tuple[int, int, _Request[Item, Output], list[int]]]]
        self._waiting = {True: [], False: []}
        self._served_small = False
        self._arrivals = itertools.count()
        self._scheduled = False
        self.tokens_served = 0

    def run(self, items: Sequence[Item]) -> list[Output]:
        """Blocks until every item has its output."""
        if not items:
            return []
        request = _Request[Item, Output](items, current_job())
        # Similar lengths share a batch, so little of it is padding for a model that pads.
        left = sorted(range(len(items)), key=lambda index: -len(items[index]))
        with self._lock:
            due = self.tokens_served + sum(map(len, items))
            waiting = self._waiting[request.job.small]
            heapq.heappush(waiting, (due, next(self._arrivals), request, left))
            if not self._scheduled:
                self._scheduled = True
                self._worker.submit(self._step)
        request.done.result()
        return [request.outputs[index] for index in range(len(items))]

    def _step(self) -> None:
        with self._lock:
            batch = self._take_batch()
        if batch:
            self._serve(batch)
        with self._lock:
            self._scheduled = any(self._waiting.values())
            if self._scheduled:
                self._worker.submit(self._step)  # Behind whatever else waits for the device.

    def _take_batch(self) -> list[tuple[_Request[Item, Output], int]]:
        batch: list[tuple[_Request[Item, Output], int]] = []
        if self._waiting[not self._served_small]:
            self._served_small = not self._served_small
        waiting, tokens = self._waiting[self._served_small], 0
        while waiting:
            _, _, request, left = waiting[0]
            if left and request.job.cancelled:  # With none left, this batch finishes it.
                request.fail(Cancelled())
            if request.done.done() or not left:
                heapq.heappop(waiting)
                continue
            size = len(request.items[left[-1]])
            if batch and tokens + size > self._batch_tokens:
                break
            if len(left) == len(request.items):
                count_wait("nli", request.arrived)
            batch.append((request, left.pop()))
            tokens += size
        self.tokens_served += tokens
        if batch:
            count_batch("nli", len(batch), tokens)
        return batch

    def _serve(self, batch: list[tuple[_Request[Item, Output], int]]) -> None:
        try:
            outputs = self._forward([request.items[index] for request, index in batch])
        except Exception as error:
            if len(batch) == 1:
                batch[0][0].fail(error)
                return
        else:
            for (request, index), output in zip(batch, outputs, strict=True):
                request.outputs[index] = output
                request.job.report("score", len(request.outputs), len(request.items))
                if len(request.outputs) == len(request.items):
                    request.done.set_result(None)
            return
        # Out of memory, or one bad item: halves may pass, and then nobody else's request fails.
        # This is outside the handler because the traceback holds the failed batch's tensors.
        _SPLITS.inc()
        self._serve(batch[: len(batch) // 2])
        self._serve(batch[len(batch) // 2 :])
