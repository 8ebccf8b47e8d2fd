"""`consum summarize`"""

import argparse
import re
from typing import Any

from consum.cli import options

_CONTROLS = ("keywords", "template", "exemplar", "boost")
_REQUEST_OPTIONS = (
    "words",
    "format",
    "focus",
    "question",
    "generator",
    "num_candidates",
    "num_references",
    "consistency",
    "utility",
    "weight",
    "exact",
    "on_unsupported",
    "metrics",
    "instructions",
    "max_words",
    "seed",
    "deadline_ms",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a document, several, or a folder; - is stdin")
    add("--candidate", action="append", metavar="FILE", help="rank your own summary; repeatable")
    add("--reference", action="append", metavar="FILE", help="your pseudo-reference; repeatable")
    add_request_options(parser)
    add("--ranking", action="store_true", help="also show all candidates, with their scores")
    options.add_json_option(parser)
    options.add_client_options(parser)


def add_request_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--words", type=int, metavar="N", help="about how long (default: follows the document)")
    add("--bullets", dest="format", action="store_const", const="bullets", help="write a list")
    add("--focus", metavar="TEXT", help="a topic or a question to keep to")
    options.add_check_options(parser)
    add("--max-words", type=int, metavar="N", help="the longest summary, in whole sentences")
    add("--generator", metavar="NAME", help="what writes the candidates, such as bart")
    add("--instructions", metavar="TEXT", help="how the summary should read, for an LLM")
    add("--num-candidates", type=int, metavar="N", help="candidates to generate")
    add("--num-references", type=int, metavar="N", help="pseudo-references; 0: the candidates")
    add("--consistency", metavar="METRIC", help="ranks against the document (default: support)")
    add("--utility", metavar="METRIC", help="consensus (default: completeness, or menli)")
    add("--weight", type=float, help="the share of consensus, 0 to 1 (default: 0.75)")
    add("--exact", action="store_const", const=True, help="estimate no candidate's consensus")
    add(
        "--on-unsupported",
        choices=["repair", "flag", "withhold", "ignore"],
        help="what to do when no candidate is fully supported",
    )
    add("--metrics", type=options.comma_separated, metavar="A,B", help="further scores to show")
    add("--seed", type=int, help="seeds sampling (default: 0)")
    add("--deadline-ms", type=int, metavar="MS", help="give up after this long")
    add = parser.add_argument_group(
        "controls, which choose the controllable generator"
    ).add_argument
    add(
        "--keywords",
        type=_keywords,
        metavar="A,B",
        help="words or phrases to use (default: picked from the document)",
    )
    add("--template", metavar="TREE", help="the syntax to follow: 'VERB ( PROPN NOUN PUNCT )'")
    add("--exemplar", metavar="SENTENCE", help="a sentence whose syntax to follow")
    add(
        "--no-boost",
        dest="boost",
        action="store_const",
        const=False,
        help="leave the controls to the model alone",
    )


def _keywords(text: str) -> list[str]:
    """Split at commas, but not at the one in 1,500."""
    return [word.strip() for word in re.split(r"(?<!\d),|,(?!\d{3}\b)", text) if word.strip()]


def request_options(arguments: argparse.Namespace) -> dict[str, Any]:
    controls = options.given(arguments, _CONTROLS)
    request = options.given(arguments, _REQUEST_OPTIONS) | options.threshold_option(arguments)
    return request | ({"controls": controls} if controls else {})


def run(arguments: argparse.Namespace) -> int:
    from consum.cli import display
    from consum.cli.files import read_source, read_text
    from consum.cli.progress import show_progress

    names, source = read_source(arguments.files)
    request = request_options(arguments) | source
    for name, paths in options.given(arguments, ["candidate", "reference"]).items():
        request[f"{name}s"] = [read_text(path).strip() for path in paths]
    with options.open_client(arguments) as client, show_progress() as on_progress:
        response = client.summarize(on_progress=on_progress, **request)
    if arguments.json:
        display.print_json(response)
    else:
        display.print_summary(response, names, arguments.ranking or bool(arguments.candidate))
    return 0
