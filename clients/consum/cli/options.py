"""Options that several commands have."""

import argparse
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import consum

PROFILES = ("quick", "full", "paper")
_THRESHOLD = "CONSUM_SUPPORT_THRESHOLD"


def add_client_options(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--url", help="a ConSUM server (default: CONSUM_URL, or else this process)")
    where.add_argument("--profile", choices=PROFILES, help="models and defaults, in this process")


def add_check_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--question", metavar="TEXT", help="what your summaries answer")
    add_threshold_option(parser)


def add_threshold_option(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--threshold", type=float, metavar="SCORE", help="the score at which a claim passes")


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the API's response")


def open_client(arguments: argparse.Namespace, **options: Any) -> "consum.Client":
    return consum.Client(**client_options(arguments), **options)


def client_options(arguments: argparse.Namespace) -> dict[str, Any]:
    name = _threshold_variable(arguments)
    if name and not (name == _THRESHOLD and "threshold" in arguments):
        print(f"consum: {name} has no effect here: set it on the server", file=sys.stderr)
    return {"url": arguments.url, **given(arguments, ["profile"])}


def threshold_option(arguments: argparse.Namespace) -> dict[str, Any]:
    """A server can't see this process's variable, so it goes with each request."""
    from consum_core.wire.errors import InvalidRequest

    if _threshold_variable(arguments) != _THRESHOLD:
        return given(arguments, ["threshold"])
    with suppress(ValueError):
        if 0 < (threshold := float(os.environ[_THRESHOLD])) <= 1:
            return {"threshold": threshold}
    raise InvalidRequest("must be a number above 0, and at most 1", field=_THRESHOLD)


def _threshold_variable(arguments: argparse.Namespace) -> str | None:
    """The one that would set the threshold, were it not for a server."""
    url = os.environ.get("CONSUM_URL") if arguments.url is None else arguments.url
    if not url or getattr(arguments, "threshold", None) is not None:
        return None
    return next(filter(os.environ.get, ["CONSUM_SUPPORT_CALIBRATION", _THRESHOLD]), None)


def given(arguments: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """The options that the user set. The rest are left to the server's defaults."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def comma_separated(names: str) -> list[str]:
    return [name.strip() for name in names.split(",")]
