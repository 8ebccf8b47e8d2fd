"""The folder that a training run writes to."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from consum_core.wire.errors import InvalidRequest
from consum_services.runtime.models.adapters import CARD


@contextmanager
def alone_in(output: Path) -> Iterator[None]:
    output.mkdir(parents=True, exist_ok=True)
    lock = output / ".training"
    if not (lock.exists() or (output / CARD).exists()) and any(output.iterdir()):
        raise InvalidRequest("holds other files: choose an empty folder", field=str(output))
    with lock.open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InvalidRequest("is in use by another run", field=str(output)) from None
        yield
        lock.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A kill leaves the old file or the new one, never a part."""
    partial = path.with_suffix(".partial")
    yield partial
    partial.replace(path)
