"""`consum score`"""

import argparse

from consum.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--summary", action="append", required=True, metavar="FILE", help="repeatable; - is stdin")
    add(
        "--document",
        action="extend",
        nargs="+",
        metavar="FILE",
        help="the source: a file, several, or a folder; - is stdin",
    )
    add("--reference", action="append", metavar="FILE", help="a reference summary; repeatable")
    add("--metrics", type=options.comma_separated, metavar="A,B", help="default: support")
    options.add_check_options(parser)
    options.add_json_option(parser)
    options.add_client_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from consum.cli import display
    from consum.cli.files import read_source, read_text
    from consum.cli.progress import show_progress

    summaries = [read_text(path) for path in arguments.summary]
    names, source = read_source(arguments.document or [])
    request = options.given(arguments, ["metrics", "question"]) | source
    request |= options.threshold_option(arguments)
    if arguments.reference:
        request["references"] = [read_text(path).strip() for path in arguments.reference]
    with options.open_client(arguments) as client, show_progress() as on_progress:
        response = client.score(summaries, on_progress=on_progress, **request)
    if arguments.json:
        display.print_json(response)
    else:
        display.print_scores(arguments.summary, response, names)
    verdicts = {result.verdict for results in response.results for result in results.values()}
    return int("unsupported" in verdicts)
