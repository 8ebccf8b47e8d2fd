"""`consum study`"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from consum.cli import options, runs

if TYPE_CHECKING:
    from consum.batch.workers import OnTally


def add_arguments(parser: argparse.ArgumentParser) -> None:
    runs.add_report_options(parser)
    add = parser.add_argument_group("the study").add_argument
    names: dict[str, Any] = {"type": options.comma_separated, "metavar": "A,B"}
    count: dict[str, Any] = {"type": int, "metavar": "N"}
    add("--documents", **count, help="the first N that can be studied (default: 50)")
    add("--conditions", **names, help="all (the default), main, groups, or such as replace,fixed")
    add("--metrics", **names, help="default: the study's eight, support, fenice and fizz")
    add("--group-metrics", **names, help="of the 24 fixed groups (default: anli-deberta)")
    add("--group-documents", **count, help="run the groups on only the first N documents")
    add("--probe-documents", **count, help="0 skips the probes (default: as --documents)")
    add("--filter", metavar="METRIC", help="scores each reference, or none (default: anli-deberta)")
    add("--threshold", type=float, metavar="X", help="the least score that passes (default: 0.5)")
    add("--pool", **count, help="rows that lend words and templates (default: 1000)")
    add("--seed", **count, help="seeds the corruptions (default: 0)")
    runs.add_options(parser, ["document", "gold"], concurrency=1, shards=False)


def run(arguments: argparse.Namespace) -> int:
    from consum_lab.study import Plan, Study, layout

    source, _, pace = runs.read_options(arguments)
    given = options.given(arguments, [field.name for field in fields(Plan)])
    if arguments.filter == "none":
        given["filter"] = None
    plan = Plan(**given)
    folder, read_only = arguments.output, arguments.report_only
    settings = options.given(arguments, ["profile"])
    with (
        options.open_client(arguments, batch=True) as client,
        closing(Study(client, source, folder, plan, pace, read_only, settings)) as study,
    ):
        failed = 0 if read_only else study.measure(_show_stage)
        results = study.results()
    layout.write_files(results, folder)
    runs.show_report(layout.headline(results), folder)
    return int(failed > 0)


@contextmanager
def _show_stage(name: str) -> Iterator["OnTally"]:
    print(f"{name}:", file=sys.stderr)
    with runs.show_tally() as on_progress:
        yield on_progress
