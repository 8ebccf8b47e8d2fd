"""A JSON Lines file that only grows, by whole lines, and is safe to kill at any moment."""

import errno
import fcntl
import json
import os
import shutil
import threading
from collections.abc import Callable, Iterator, Mapping
from io import FileIO
from pathlib import Path
from typing import Any, NamedTuple

from consum_core.wire.errors import InvalidRequest

Line = dict[str, Any]
_OPENING = b'{"format": "consum-'


class Format(NamedTuple):
    """Each line states its own, as in `consum-batch/1`."""

    name: str
    version: int

    def __str__(self) -> str:
        return f"{self.name}/{self.version}"


class Conflict(InvalidRequest):
    """The stored lines and this run do not belong together."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{reason}. Nothing is mixed in: give another --output.", field=str(path))


def read_lines(path: Path, format: Format) -> Iterator[tuple[bytes, Line]]:
    """Each whole line, as it stands and parsed. A torn last line is passed over."""
    with path.open("rb") as file:
        for number, raw in enumerate(file, start=1):
            try:
                line = json.loads(raw)
            except ValueError:
                line = None
            if line is None and _is_torn(raw, is_first=number == 1):
                return
            name, _, version = str(isinstance(line, dict) and line.get("format")).partition("/")
            if name != format.name or not version.isdecimal():
                advice = "give another --output" if number == 1 else "delete it to have it redone"
                detail = f"line {number} is not in the format {format.name}: {advice}"
                raise InvalidRequest(detail, field=str(path))
            if int(version) > format.version:
                raise InvalidRequest(f"needs a later ConSUM ({name}/{version})", field=str(path))
            yield raw, line


def _is_torn(raw: bytes, is_first: bool) -> bool:
    # With no line before it, only its opening tells ours from a file that must not be touched.
    is_ours = not is_first or _OPENING.startswith(raw.rstrip(b"\0")[: len(_OPENING)])
    return is_ours and not raw.endswith(b"\n")


class Journal:
    """Holds the file's lock until it is closed. `resume` comes before any `append`."""

    def __init__(self, path: Path, format: Format) -> None:
        self.path = path
        self._format = format
        self._writing = threading.Lock()
        if path.exists() and not path.is_file():
            raise InvalidRequest("must be a regular file, to resume from", field=str(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = _locked(path)
        self._size = self._file.seek(0, os.SEEK_END)

    def resume(self, keep: Callable[[Line], bool] = lambda _: True) -> None:
        """Cuts off a torn last line, and takes out those that are not to be kept."""
        whole_bytes, last = 0, b"\n"
        for last, line in read_lines(self.path, self._format):
            if not keep(line):
                return self._rewrite(keep)
            whole_bytes += len(last)
        self._size = self._file.truncate(whole_bytes)
        return None if last.endswith(b"\n") else self._write(b"\n")

    def append(self, line: Mapping[str, Any]) -> None:
        self._write(json.dumps({"format": str(self._format), **line}).encode() + b"\n")

    def close(self) -> None:
        with self._writing, self._file:
            os.fsync(self._file.fileno())
            self._check_untouched()

    def _check_untouched(self) -> None:
        """Editors and `sed -i` heed no lock, and leave this run writing to a file with no name."""
        ours = os.fstat(self._file.fileno())
        is_there = self.path.exists() and os.path.samestat(ours, self.path.stat())
        if not is_there or ours.st_size != self._size:
            detail = "Another program changed it during the run. Run the same command to resume"
            raise OSError(errno.ESTALE, detail, str(self.path))

    def _write(self, content: bytes) -> None:
        with self._writing:
            self._check_untouched()
            end = self._size + len(content)
            try:
                while content:
                    content = content[self._file.write(content) :]
            except OSError as error:
                self._file.truncate(self._size)  # Or the next line would run on from this half.
                detail = f"{error.strerror}. Make room, and run the same command to resume"
                raise OSError(error.errno, detail, str(self.path)) from None
            self._size = end

    def _rewrite(self, keep: Callable[[Line], bool]) -> None:
        """The old file stays until the new one is whole and on disk."""
        target = self.path.resolve()
        draft = target.with_name(f".{target.name}.new")
        file = _locked(draft)
        try:
            shutil.copymode(target, draft)
            with draft.open("wb") as copy:
                lines = read_lines(target, self._format)
                copy.writelines(raw.rstrip(b"\n") + b"\n" for raw, line in lines if keep(line))
            os.fsync(file.fileno())
            draft.replace(target)
            self._file, file = file, self._file
            self._size = self._file.seek(0, os.SEEK_END)
        finally:
            draft.unlink(missing_ok=True)
            file.close()


def _locked(path: Path) -> FileIO:
    file = path.open("ab", buffering=0)
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not os.path.samestat(os.fstat(file.fileno()), path.stat()):
            raise BlockingIOError  # The other run has just rewritten it.
    except BlockingIOError:
        file.close()
        raise InvalidRequest("is being written by another run", field=str(path)) from None
    return file


class Agreement:
    """What all lines must have in common, such as each metric's signature, by name."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.values: dict[str, object] = {}

    def check(self, values: Mapping[str, object]) -> None:
        for name, value in values.items():
            if (stored := self.values.setdefault(name, value)) != value:
                old, new = _differences(stored, value), _differences(value, stored)
                raise Conflict(self._path, f"was made with {old} in its {name}, not {new}")


def _differences(value: object, other: object) -> str:
    if not (isinstance(value, str) and isinstance(other, str)):
        return json.dumps(value)
    parts, others = (text.replace(" + ", "|").split("|") for text in (value, other))
    return "|".join(dict.fromkeys(part for part in parts if part not in others)) or value
