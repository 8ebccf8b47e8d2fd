"""The one thread that runs a device's model work, so that torch calls never fight for cores."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import torch

from consum_services.runtime.job import current_job

T = TypeVar("T")


class Worker:
    """Runs steps in order of arrival. Long jobs submit one short step at a time, and take turns."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="consum-models")

    def submit(self, step: Callable[[], T]) -> Future[T]:
        return self._thread.submit(torch.inference_mode()(step))

    def run(self, step: Callable[[], T]) -> T:
        current_job().raise_if_cancelled()
        return self.submit(step).result()
