"""Options that several commands have."""

import argparse
from collections.abc import Iterable
from typing import Any

import consum

PROFILES = ("quick", "full", "paper")


def add_client_options(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--url", help="a ConSUM server (default: CONSUM_URL, or else this process)")
    where.add_argument("--profile", choices=PROFILES, help="models and defaults, in this process")


def add_check_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--question", metavar="TEXT", help="what your summaries answer")
    add("--threshold", type=float, metavar="SCORE", help="the score at which a claim passes")


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the API's response")


def open_client(arguments: argparse.Namespace, **options: Any) -> "consum.Client":
    return consum.Client(arguments.url, **options, **given(arguments, ["profile"]))


def given(arguments: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """The options that the user set. The rest are left to the server's defaults."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def comma_separated(names: str) -> list[str]:
    return [name.strip() for name in names.split(",")]
