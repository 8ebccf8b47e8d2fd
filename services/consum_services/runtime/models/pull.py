"""Downloads every model that the settings name, for use with no network."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from consum_core.settings import Settings
from consum_core.settings.study_metrics import StudyMetricSettings
from consum_core.wire.api import Progress
from consum_core.wire.errors import Unavailable
from consum_services.runtime.job import watched
from consum_services.runtime.models.loader import Runtime


class Pulled(NamedTuple):
    folders: dict[str, Path]
    """By the model's name and revision."""
    failures: list[str]


def model_settings(settings: Settings, study: bool = False) -> list[str]:
    """The names of the settings whose model some request could load. Those of the study's
    metrics count only with `study`, or where they are set: they come to 3 GB."""
    left_out = {"llm_model"}  # That one is on another server.
    if not study:
        left_out |= StudyMetricSettings.model_fields.keys() - settings.model_fields_set
    named = [name for name, value in settings if name.endswith("_model") and value]
    return [name for name in named if name not in left_out]


def pull(
    runtime: Runtime, on_progress: Callable[[Progress], object], study: bool = False
) -> Pulled:
    """A model that can't be had does not stop the others."""
    pulled = Pulled({}, [])
    with watched("pull", on_progress):
        for setting in model_settings(runtime.settings, study):
            try:
                pulled.folders[runtime.identity(setting)] = runtime.download(setting)
            except Unavailable as error:
                pulled.failures.append(str(error))
    return pulled
