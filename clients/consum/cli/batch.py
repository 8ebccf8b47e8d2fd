"""`consum batch`"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from consum.cli import options, runs, summarize

_COLUMNS = ["document", "contexts", "summary", "question", "candidates", "references"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--output", "-o", metavar="OUT.jsonl", help="every response; resumed if it exists")
    add("--score", action="store_true", help="check each row's summary or answer instead")
    add(
        "--fail-under",
        type=share,
        metavar="SHARE",
        help="exit 1 if fewer of the rows are supported, such as 0.9 or 90%%",
    )
    add(
        "--report",
        action="append",
        default=[],
        metavar="FILE",
        help=".html (the worst rows first), .xml (JUnit), .md or .csv; repeatable",
    )
    add(
        "--keep",
        type=options.comma_separated,
        metavar="A,B",
        help="your own columns to pass through; '' is none (default: all that are not read)",
    )
    summarize.add_request_options(parser)
    runs.add_options(parser, _COLUMNS, concurrency=4)


def share(text: str) -> float:
    value = float(f"{text[:-1]}e-2" if text.endswith("%") else text)
    if not 0 <= value <= 1:
        raise argparse.ArgumentTypeError("must be from 0 to 1, or from 0% to 100%")
    return value


def run(arguments: argparse.Namespace) -> int:
    from consum.batch import run_batch

    _check(arguments)
    source, shard, pace = runs.read_options(arguments)
    with (
        TemporaryDirectory(prefix="consum-") as scratch,
        options.open_client(arguments, batch=True) as client,
        runs.show_tally() as on_progress,
    ):
        tally = run_batch(
            client,
            source,
            arguments.output or Path(scratch, "output.jsonl"),
            task="score" if arguments.score else "summarize",
            shard=shard,
            pace=pace,
            on_progress=on_progress,
            reports=arguments.report,
            keep=arguments.keep,
            **summarize.request_options(arguments),
        )
    if not tally.verdicts["unchecked"]:
        print(tally.verdicts)
    if tally.first_error:
        print(f"consum: the first error: {tally.first_error}", file=sys.stderr)
    if arguments.fail_under is None:
        return int(tally.failed > 0)
    passes = tally.verdicts.reach(arguments.fail_under)
    print(f"The gate of {100 * arguments.fail_under:g}% {'is passed' if passes else 'FAILED'}.")
    return int(not passes)


def _check(arguments: argparse.Namespace) -> None:
    from consum_core.wire.errors import InvalidRequest

    has_gate = arguments.fail_under is not None
    if not (arguments.output or arguments.report or has_gate):
        raise InvalidRequest("Give --output, --report or --fail-under.")
    if has_gate and arguments.score and "support" not in (arguments.metrics or ["support"]):
        raise InvalidRequest("needs support among --metrics", field="--fail-under")
    if Path(arguments.output or "").suffix.lower() in (".csv", ".md", ".html", ".xml"):
        print("consum: --output is always JSON Lines: --report writes that format", file=sys.stderr)
