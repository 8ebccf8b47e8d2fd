"""`consum batch`"""

import argparse

from consum.cli import options, runs, summarize


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--output", "-o", required=True, metavar="OUT.jsonl", help="resumed if it exists")
    add("--score", action="store_true", help="score each row's summary by --metrics instead")
    summarize.add_request_options(parser)
    runs.add_options(parser, ["document", "summary", "candidates", "references"], concurrency=4)


def run(arguments: argparse.Namespace) -> int:
    from consum.batch import run_batch

    source, shard, pace = runs.read_options(arguments)
    with options.open_client(arguments, batch=True) as client, runs.show_tally() as on_progress:
        tally = run_batch(
            client,
            source,
            arguments.output,
            task="score" if arguments.score else "summarize",
            shard=shard,
            pace=pace,
            on_progress=on_progress,
            **summarize.request_options(arguments),
        )
    return int(tally.failed > 0)
