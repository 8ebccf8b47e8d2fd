"""`consum evaluate`"""

import argparse
import os
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Any

import consum
from consum.cli import options, runs

if TYPE_CHECKING:
    from consum_lab.evaluation import Clients

_PLAN_OPTIONS = "columns references generator num_candidates num_references seed against".split()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    runs.add_report_options(parser)
    add = parser.add_argument_group("the table").add_argument
    names: dict[str, Any] = {"type": options.comma_separated, "metavar": "A,B"}
    add("--rows", **names, default=["all"], help="all, paper, ours, or such as default,beam-4")
    add("--columns", **names, help="all, paper, rouge, such as R1,words, or any metric")
    add("--references", **names, help="the kinds of pseudo-reference (default: self,sampled)")
    add(
        "--system",
        action="append",
        default=[],
        metavar="ROW",
        help="a further row: METRIC-WEIGHT, or a request as LABEL:field=value,…; repeatable",
    )
    add("--against", metavar="ROW", help="of the differences (default: beam-4, or Baseline)")
    add = parser.add_argument_group("the models").add_argument
    add("--generator", metavar="NAME", help="bart, or llm where that is the server's default")
    add("--num-candidates", type=int, metavar="N", help="in the paper's rows (default: 16)")
    add("--num-references", type=int, metavar="N", help="in the paper's rows (default: 64)")
    add("--seed", type=int, help="seeds sampling (default: 0)")
    add(
        "--default-profile",
        choices=["quick", "full"],
        default="quick",
        help="of the default row, when the rest has the paper profile (default: quick)",
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("--judge-model", metavar="MODEL", help="an NLI model to judge the unsupported share")
    add("--judge-url", metavar="URL", help="a ConSUM server to judge it")
    runs.add_options(parser, ["document", "gold", "candidates", "references"], concurrency=1)


def run(arguments: argparse.Namespace) -> int:
    from rich.console import Console

    from consum_lab.evaluation import Evaluation, Plan, layout
    from consum_lab.runs.report import Section, print_section

    source, shard, pace = runs.read_options(arguments)
    plan = Plan([*arguments.rows, *arguments.system], **options.given(arguments, _PLAN_OPTIONS))
    folder, writing, stderr = arguments.output, not arguments.report_only, Console(stderr=True)
    with ExitStack() as stack:
        clients = _open_clients(arguments, stack)
        evaluation = Evaluation(clients, source, folder, plan, shard if writing else None, pace)
        stack.enter_context(closing(evaluation))
        failed = 0
        if writing:
            stderr.print("Reading the input, and loading the models that are needed.")
            print_section(Section(layout.DEPARTURES, notes=evaluation.departures()), stderr)
            with runs.show_tally() as on_progress:
                failed = evaluation.measure(on_progress).failed
        if writing and shard.count > 1:
            stderr.print("When all shards are done, run this without --shard for the report.")
            return int(failed > 0)
        results = evaluation.results()
    layout.write_files(results, folder)
    runs.show_report(layout.headline(results), folder)
    return int(failed > 0)


def _open_clients(arguments: argparse.Namespace, stack: ExitStack) -> "Clients":
    """None of them starts or connects before its first request."""
    from consum_lab.evaluation import Clients

    uncached: dict[str, Any] = {"batch": True, "no_store": True}

    def opened(url: str | None = None, **settings: Any) -> consum.Client:
        return stack.enter_context(consum.Client(url, **uncached, **settings))

    main = stack.enter_context(options.open_client(arguments, **uncached))
    is_local = not (arguments.url or os.environ.get("CONSUM_URL"))
    is_paper = is_local and (arguments.profile or os.environ.get("CONSUM_PROFILE")) == "paper"
    ours = opened(profile=arguments.default_profile) if is_paper else None
    if arguments.judge_model:
        # Whatever else the environment says of `support` is meant for the model that selects.
        unset = dict.fromkeys(["support_adapter", "support_calibration", "consistency_url"])
        judge = opened("", support_model=arguments.judge_model, metric_urls={}, **unset)
        return Clients(main, ours, judge, arguments.judge_model)
    if not arguments.judge_url:
        return Clients(main, ours)
    # CONSUM_API_KEY is the main server's, and must not travel to another.
    judge = opened(arguments.judge_url, api_key=os.environ.get("CONSUM_JUDGE_API_KEY", ""))
    return Clients(main, ours, judge)
