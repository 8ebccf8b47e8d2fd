"""`consum train`"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel, ValidationError

from consum.cli import options, runs
from consum_lab.training.controllable.recipe import Recipe

if TYPE_CHECKING:
    from consum.batch import Source


_WRITER_RECIPE = (
    "With --writer: only epochs (2), batch size (2), learning rate (0.0003), warm-up steps (20), "
    "rank and seed."
)
Model = TypeVar("Model", bound=BaseModel)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    runs.add_input_options(parser, ["document", "summary"])
    add = parser.add_argument
    add("--output", "-o", required=True, type=Path, metavar="DIR", help="the adapter's folder")
    add("--writer", action="store_true", help="teach the writer; otherwise, `controllable`")
    add("--start-from", type=Path, metavar="DIR", help="go on from this adapter's weights")
    add = parser.add_argument_group("recipe", _WRITER_RECIPE).add_argument
    for name, field in Recipe.model_fields.items():
        kind = float if field.annotation is float else int
        purpose = f"{field.description} (default: {field.default})"
        add(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=purpose)


def run(arguments: argparse.Namespace) -> int:
    return _train_writer(arguments) if arguments.writer else _train_controllable(arguments)


def _train_writer(arguments: argparse.Namespace) -> int:
    from consum._settings_errors import readable_settings_errors
    from consum._wiring import new_runtime
    from consum.cli.progress import show_progress
    from consum_lab.training.schedule import Schedule
    from consum_lab.training.start import teach_writer

    schedule, pairs = _recipe(Schedule, arguments), list(_pairs(runs.read_source(arguments)))
    with readable_settings_errors(), show_progress() as on_progress:
        taught = teach_writer(
            new_runtime({}), pairs, schedule, arguments.start_from, arguments.output, on_progress
        )
    if unused := len(pairs) - taught:
        detail = "the document is over about 1,500 words, or the summary over about 700"
        print(f"Left out {unused:,} pairs: {detail}.", file=sys.stderr)
    print(f"Trained on {taught:,} pairs. To use it: CONSUM_WRITER_ADAPTER={arguments.output}")
    return 0


def _recipe(kind: type[Model], arguments: argparse.Namespace) -> Model:
    from consum_core.wire.errors import InvalidRequest

    try:
        return kind(**options.given(arguments, Recipe.model_fields))
    except ValidationError as error:
        raise InvalidRequest.from_validation(error.errors()[0]) from None


def _train_controllable(arguments: argparse.Namespace) -> int:
    from consum._settings_errors import readable_settings_errors
    from consum._wiring import new_runtime
    from consum.cli.progress import show_progress
    from consum_lab.training.controllable.start import train_adapter

    recipe = _recipe(Recipe, arguments)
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
