"""`consum train`"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from consum.cli import options, runs
from consum_lab.training.controllable.recipe import Recipe

if TYPE_CHECKING:
    from consum.batch import Source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    runs.add_input_options(parser, ["document", "summary"])
    add = parser.add_argument
    add("--output", "-o", required=True, type=Path, metavar="DIR", help="the adapter's folder")
    add("--start-from", type=Path, metavar="DIR", help="go on from this adapter's weights")
    add = parser.add_argument_group("recipe").add_argument
    for name, field in Recipe.model_fields.items():
        kind = float if field.annotation is float else int
        purpose = f"{field.description} (default: {field.default})"
        add(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=purpose)


def run(arguments: argparse.Namespace) -> int:
    from pydantic import ValidationError

    from consum._settings_errors import readable_settings_errors
    from consum._wiring import new_runtime
    from consum.cli.progress import show_progress
    from consum_core.wire.errors import InvalidRequest
    from consum_lab.training.controllable.start import train_adapter

    try:
        recipe = Recipe(**options.given(arguments, Recipe.model_fields))
    except ValidationError as error:
        raise InvalidRequest.from_validation(error.errors()[0]) from None
    source, output = runs.read_source(arguments), arguments.output
    rows = sum(1 for _ in _pairs(source))  # So that a bad row is met before any work.
    with readable_settings_errors(), show_progress() as on_progress:
        card = train_adapter(
            new_runtime({}), _pairs(source), output, recipe, arguments.start_from, on_progress
        )
    if unused := rows - card.pairs - recipe.hold_out:
        print(f"Left out {unused:,} summaries: under 5 words or over 64 tokens.", file=sys.stderr)
    print(f"Trained on {card.pairs:,} pairs, each read to {recipe.source_tokens} tokens.")
    if card.held_out_loss is not None:
        print(f"Cross-entropy on {recipe.hold_out:,} held-out pairs: {card.held_out_loss:.4f}")
    print(f"To use it: CONSUM_CONTROLLABLE_ADAPTER={output}")
    return 0


def _pairs(source: "Source") -> Iterator[tuple[str, str]]:
    from consum.batch.records import DOCUMENT, GOLD, read_records

    for record in read_records(source, {"document": DOCUMENT, "summary": GOLD}):
        fields, _ = record.load()
        yield fields["document"], fields["summary"]
