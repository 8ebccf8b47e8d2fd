"""Continuous batching (Yu et al., 2022): requests join and leave between steps."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from consum_services.runtime.decoding.request import Request, Stepper
from consum_services.runtime.models.meters import count_batch, count_wait
from consum_services.runtime.models.worker import Worker


class Scheduler:
    """Requests join in order of arrival, one a step, as far as the stepper has room."""

    def __init__(self, stepper: Stepper) -> None:
        self._stepper = stepper
        self._lock = threading.Lock()
        self._waiting: deque[Request] = deque()
        self._running: list[Request] = []
        self._scheduled = False

    def run(self, request: Request, worker: Worker) -> None:
        with self._lock:
            self._waiting.append(request)
            if not self._scheduled:
                self._schedule(worker)
        request.done.result()

    def _schedule(self, worker: Worker) -> None:
        """The next turn, behind whatever else waits for the device."""
        self._scheduled = bool(self._waiting or self._running)
        try:
            if self._scheduled:
                worker.submit(lambda: self._turn(worker))
        except RuntimeError as error:  # The process is exiting, and waits for the callers' threads.
            self._scheduled = False
            self._running += self._waiting
            self._waiting.clear()
            for request in self._running.copy():
                self._end(request, error)

    def _turn(self, worker: Worker) -> None:
        if newcomer := self._take_waiting():
            self._running.append(newcomer)
            with self._ending_on_error(newcomer):
                newcomer.job.raise_if_cancelled()
                newcomer.job.report("read")
                count_wait("decoder", newcomer.arrived)
                count_batch("encoder", 1, len(newcomer.source_ids))
                self._stepper.admit(newcomer)
                self._go_on(newcomer)
        if self._running:
            self._step(self._running.copy())
        with self._lock:
            self._schedule(worker)

    def _take_waiting(self) -> Request | None:
        """One whose caller has left needs no room, and so gives up its place at once."""
        with self._lock:
            request = next((r for r in self._waiting if r.job.cancelled), None)
            if not request and self._waiting and self._stepper.has_room(self._waiting[0]):
                request = self._waiting[0]
            if request:
                self._waiting.remove(request)
            return request

    def _step(self, requests: list[Request]) -> None:
        try:
            all_scores = self._stepper.step(requests)
        except Exception as error:
            if len(requests) == 1:
                self._end(requests[0], error)
                return
        else:
            rows = sum(len(scores.log_probs) for scores in all_scores)
            count_batch("decoder", rows, tokens=rows)
            for request, scores in zip(requests, all_scores, strict=True):
                with self._ending_on_error(request):
                    request.advance(scores)
                    request.job.raise_if_cancelled()
                    self._go_on(request)
            return
        # Alone, the others may pass. Outside the handler, the failed step's tensors are freed.
        for request in requests:
            self._step([request])

    def _go_on(self, request: Request) -> None:
        if hypotheses := request.next_hypotheses():
            self._stepper.extend(request, hypotheses)
        else:
            self._end(request)

    @contextmanager
    def _ending_on_error(self, request: Request) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._end(request, error)

    def _end(self, request: Request, error: Exception | None = None) -> None:
        self._running.remove(request)
        self._stepper.release(request)
        if error:
            request.done.set_exception(error)
        else:
            request.done.set_result(None)
