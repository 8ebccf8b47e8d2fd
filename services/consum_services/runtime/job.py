"""The request that the current thread works for: where progress goes, and whether to go on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from consum_core.wire.api import Progress


class Cancelled(Exception):
    """The caller has left."""


@dataclass
class Job:
    on_progress: Callable[[Progress], object] = lambda _: None
    cancelled: bool = False
    small: bool = False
    no_store: bool = False
    """Nothing that derives from the request's text may outlive it."""
    scope: str = ""
    """The same for all jobs of one request, which may share what they compute."""
    draft: str | None = None

    def report(self, stage: str, done: int = 0, total: int | None = None) -> None:
        self.on_progress(Progress(stage=stage, done=done, total=total, draft=self.draft))

    def raise_if_cancelled(self) -> None:
        if self.cancelled:
            raise Cancelled

    def silent(self) -> "Job":
        """For a part of the work, whose own progress would only hide that of the whole."""
        part = _Part()
        part.__dict__ = self.__dict__  # So that it is cancelled with the whole.
        return part


class _Part(Job):
    def report(self, stage: str, done: int = 0, total: int | None = None) -> None:
        pass


running_job: ContextVar[Job] = ContextVar("running_job")


@contextmanager
def watched(source: str, on_progress: Callable[[Progress], object]) -> Iterator[None]:
    """For work that no request started."""
    job = Job(lambda progress: on_progress(progress.model_copy(update={"source": source})))
    token = running_job.set(job)
    try:
        yield
    finally:
        running_job.reset(token)


def current_job() -> Job:
    """Outside a request, as in a script, this is a job that nobody watches."""
    return running_job.get(None) or Job()
