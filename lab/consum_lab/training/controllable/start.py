"""Checks what a training run needs, and starts it."""

from collections.abc import Callable, Iterable
from pathlib import Path

from consum_core.wire.api import Progress
from consum_core.wire.errors import InvalidRequest
from consum_lab.extras import require
from consum_lab.training.controllable.recipe import Card, Recipe
from consum_services.generator.controllable.adapter import CARD, Adapter
from consum_services.generator.controllable.settings import ControllableSettings
from consum_services.runtime.job import watched
from consum_services.runtime.models import syntax
from consum_services.runtime.models.loader import Runtime


def train_adapter(
    runtime: Runtime,
    pairs: Iterable[tuple[str, str]],
    output: Path,
    recipe: Recipe,
    start_from: Path | None,
    on_progress: Callable[[Progress], object],
) -> Card:
    require("train", "Training", "peft", "ftfy")
    syntax.english("Training")
    if start_from and not (start_from / CARD).exists():
        raise InvalidRequest("is not a folder that `consum train` wrote", field="--start-from")
    start = Adapter(start_from) if start_from else None
    runtime = runtime.configured(ControllableSettings)
    base = runtime.identity("controllable_model")
    card = Card.read(start_from) if start_from else None
    if card and (card.base_model, card.recipe.rank) != (base, recipe.rank):
        detail = f"has rank {card.recipe.rank}, and adapts {card.base_model}"
        raise InvalidRequest(detail, field="--start-from")

    from consum_lab.training.controllable.run import train

    with watched("controllable", on_progress):
        return train(runtime.weights("controllable_model"), pairs, output, recipe, start)
