"""Shows on stderr what the server is doing."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import filesize
from rich import progress as bars
from rich.console import Console, RenderableType
from rich.text import Text

from consum_core.wire.api import Progress

_STAGES = {"read": "reading the document", "decode": "writing candidates", "score": "scoring"}
_LOG_EVERY_S = 30


class _View(bars.Progress):
    draft = ""

    def get_renderables(self) -> Iterator[RenderableType]:
        if self.draft:
            printable = "".join(filter(str.isprintable, self.draft))
            yield Text.assemble(("Unchecked draft: ", "bold"), printable, style="dim")
        yield from super().get_renderables()


@contextmanager
def show_progress() -> Iterator[Callable[[Progress], None]]:
    """On a terminal, the draft and a bar for each stage. Elsewhere, a line now and then."""
    console = Console(stderr=True, markup=False, highlight=False)
    view = _View(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[count]}"),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    starting = view.add_task("starting", total=None, count="")
    tasks: dict[str, bars.TaskID] = {}
    logged = time.monotonic()

    def update(progress: Progress) -> None:
        nonlocal logged
        view.draft = progress.draft or view.draft
        stage = f"{progress.source}: {_STAGES.get(progress.stage, progress.stage)}"
        if stage not in tasks:
            # Only scoring goes on beside other stages.
            for other, task in [("", starting), *tasks.items()]:
                view.update(task, visible=other.endswith(_STAGES["score"]))
            tasks[stage] = view.add_task(stage, total=None, count="")
            if not console.is_terminal:
                console.print(stage)
        count = _count(progress)
        if not console.is_terminal and time.monotonic() - logged >= _LOG_EVERY_S:
            logged = time.monotonic()
            console.print(stage, count)
        view.update(
            tasks[stage], completed=progress.done, total=progress.total, count=count, visible=True
        )

    with view:
        yield update


def _count(progress: Progress) -> str:
    if progress.stage.startswith("download"):
        return filesize.decimal(progress.done)
    if progress.stage == "decode":
        return f"{progress.done} tokens"
    return f"{progress.done}/{progress.total}" if progress.total else ""
