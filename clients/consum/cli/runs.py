"""What the commands that work through many rows share: their input options and progress."""

import argparse
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from consum.cli import options

if TYPE_CHECKING:
    from consum.batch import Pace, Shard, Source, Tally
    from consum.batch.workers import OnTally
    from consum_lab.runs.report import Section

_LOG_EVERY_S = 30


def add_input_options(parser: argparse.ArgumentParser, columns: Iterable[str]) -> None:
    parser.add_argument(
        "input",
        metavar="INPUT",
        help="JSONL, CSV, TSV, Parquet or xlsx, gzipped or not; a folder; or a hub data set",
    )
    add = parser.add_argument_group("input").add_argument
    for name in ("id", *columns):
        add(f"--{name}-column", metavar="NAME", help="if its name is not a usual one")
    add("--split", "--sheet", metavar="NAME", help="a data set's split, or a workbook's sheet")
    add("--config", metavar="NAME", help="a data set's configuration")
    add("--limit", type=positive, metavar="N", help="only the first N rows")


def add_options(
    parser: argparse.ArgumentParser, columns: Iterable[str], concurrency: int, shards: bool = True
) -> None:
    add_input_options(parser, columns)
    add = parser.add_argument_group("pace").add_argument
    parser.set_defaults(shard=(0, 1))
    if shards:
        add("--shard", type=shard, metavar="I/N", help="one of N parts; I is from 0")
    default = "(default: %(default)s)"
    add("--concurrency", type=int, default=concurrency, metavar="N", help=f"requests {default}")
    add("--retries", type=int, default=8, metavar="N", help=f"after a passing fault {default}")
    options.add_client_options(parser)


def add_report_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--output", "-o", required=True, type=Path, metavar="DIR", help="the store and the report")
    add("--report-only", action="store_true", help="report on what is stored so far")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    return int(index), int(count)


def read_source(arguments: argparse.Namespace) -> "Source":
    from consum.batch import Source

    columns = {
        name.removesuffix("_column"): column
        for name, column in vars(arguments).items()
        if name.endswith("_column") and column
    }
    return Source(arguments.input, columns, arguments.split, arguments.config, arguments.limit)


def read_options(arguments: argparse.Namespace) -> tuple["Source", "Shard", "Pace"]:
    from consum.batch import Pace, Shard

    pace = Pace(arguments.concurrency, arguments.retries)
    return read_source(arguments), Shard(*arguments.shard), pace


@contextmanager
def show_tally() -> Iterator["OnTally"]:
    """On a terminal, a bar. Elsewhere, a line now and then. A tally closes it, however it ends."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    columns = bars.BarColumn(), bars.TextColumn("{task.description}")
    view = bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    bar = view.add_task("reading the input", total=None)
    started = logged = time.monotonic()
    latest: Tally | None = None

    def update(tally: "Tally") -> None:
        nonlocal started, logged, latest
        now, finished = time.monotonic(), tally.done + tally.failed
        started, latest = started if finished else now, tally
        reached = tally.skipped + finished
        text = f"{reached:,}/{tally.total:,} rows, {tally.failed:,} failed"
        if finished:
            text += f", ETA {_clock((tally.total - reached) * (now - started) / finished)}"
        view.update(bar, completed=reached, total=tally.total, description=text)
        if not console.is_terminal and now - logged >= _LOG_EVERY_S:
            logged = now
            console.print(text)

    try:
        with view:
            yield update
    finally:
        if latest:
            console.print(f"{_closing(latest)}, in {_clock(time.monotonic() - started)}.")


def show_report(sections: Iterable["Section"], folder: Path) -> None:
    from rich.console import Console

    from consum_lab.runs.report import PAGE, print_section

    for section in sections:
        print_section(section, Console())
    Console(stderr=True).print(f"\nThe report: {folder / PAGE}", markup=False, soft_wrap=True)


def _closing(tally: "Tally") -> str:
    left = tally.total - tally.skipped - tally.done - tally.failed
    counts = f"{tally.done:,} done, {tally.skipped:,} done before, {tally.failed:,} failed"
    return f"{tally.total:,} rows: {counts}" + (f", {left:,} left" if left else "")


def _clock(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))
