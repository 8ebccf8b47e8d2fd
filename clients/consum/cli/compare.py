"""`consum compare`"""

import argparse
import sys
from contextlib import closing

from consum.cli import options, runs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    runs.add_report_options(parser)
    parser.add_argument(
        "--metrics",
        type=options.comma_separated,
        default=["support", "fenice", "fizz"],
        metavar="A,B",
        help="any that read the document; the first is the baseline (default: support,fenice,fizz)",
    )
    runs.add_options(parser, ["document", "summary", "label"], concurrency=1, shards=False)


def run(arguments: argparse.Namespace) -> int:
    from consum_lab.comparison import Comparison, layout

    source, _, pace = runs.read_options(arguments)
    folder, metrics, read_only = arguments.output, arguments.metrics, arguments.report_only
    failed = 0
    with (
        options.open_client(arguments, batch=True, no_store=True) as client,
        closing(Comparison(client, source, folder, metrics, pace, read_only)) as comparison,
    ):
        if not read_only:
            comparison.check_metrics()
            for metric in comparison.metrics:
                print(f"{metric}:", file=sys.stderr)
                with runs.show_tally() as on_progress:
                    failed += comparison.measure(metric, on_progress)
        results = comparison.results()
    layout.write_files(results, folder)
    runs.show_report(layout.headline(results), folder)
    return int(failed > 0)
