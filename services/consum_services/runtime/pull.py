"""Downloads every model that the settings name, for use with no network."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from consum_core.api import Progress
from consum_core.errors import Unavailable
from consum_core.settings import Settings
from consum_services.runtime.job import watched
from consum_services.runtime.models import Runtime


class Pulled(NamedTuple):
    folders: dict[str, Path]
    """By the model's name and revision."""
    failures: list[str]


def model_settings(settings: Settings) -> list[str]:
    """The names of the settings whose model some request could load."""
    named = [name for name, value in settings if name.endswith("_model") and value]
    return [name for name in named if name != "llm_model"]  # That one is on another server.


def pull(runtime: Runtime, on_progress: Callable[[Progress], object]) -> Pulled:
    """A model that can't be had does not stop the others."""
    pulled = Pulled({}, [])
    with watched("pull", on_progress):
        for setting in model_settings(runtime.settings):
            try:
                pulled.folders[runtime.identity(setting)] = runtime.download(setting)
            except Unavailable as error:
                pulled.failures.append(str(error))
    return pulled
