"""`consum score`"""

import argparse

from consum.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--summary", action="append", required=True, metavar="FILE", help="repeatable; - is stdin")
    add("--document", metavar="FILE", help="the source; - is stdin")
    add("--reference", action="append", metavar="FILE", help="a reference summary; repeatable")
    add("--metrics", type=options.comma_separated, metavar="A,B", help="default: support")
    options.add_json_option(parser)
    options.add_client_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from consum.cli import display
    from consum.cli.files import read_text
    from consum.cli.progress import show_progress

    summaries = [read_text(path) for path in arguments.summary]
    request = options.given(arguments, ["metrics"])
    if arguments.document:
        request["document"] = read_text(arguments.document)
    if arguments.reference:
        request["references"] = [read_text(path).strip() for path in arguments.reference]
    with options.open_client(arguments) as client, show_progress() as on_progress:
        response = client.score(summaries, on_progress=on_progress, **request)
    if arguments.json:
        display.print_json(response)
    else:
        display.print_scores(arguments.summary, response)
    verdicts = {result.verdict for results in response.results for result in results.values()}
    return int("unsupported" in verdicts)
