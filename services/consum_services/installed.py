"""What the installed plugins of all services have in common: their settings, and their models."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from consum_core.wire.api import Progress
from consum_core.wire.errors import InvalidRequest, Unavailable
from consum_services.consistency import app as consistency
from consum_services.generator import app as generator
from consum_services.generator.controllable import app as controllable
from consum_services.runtime.job import watched
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.settings import PluginSettings
from consum_services.utility import app as utility

SERVICES = {
    "generator": generator,
    "controllable": controllable,
    "consistency": consistency,
    "utility": utility,
}


class Pulled(NamedTuple):
    folders: dict[str, Path]
    """By the model's name and revision."""
    failures: list[str]


def config_classes(runtime: Runtime) -> list[type[PluginSettings]]:
    registries = (service.plugins(runtime) for service in SERVICES.values())
    return list(dict.fromkeys(group for each in registries for group in each.config_classes()))


def check_settings(runtime: Runtime) -> None:
    """So that a plugin's bad setting stops the start, and not its first request."""
    unknown = dict(runtime.settings.model_extra or {})
    for group in config_classes(runtime):
        for name, _ in runtime.configured(group).config:
            unknown.pop(name, None)
    for name in unknown:
        raise InvalidRequest("is not a setting", field=name)


def model_settings(runtime: Runtime, study: bool = False) -> Iterator[tuple[Runtime, str]]:
    """Each setting whose model some request could load, with the runtime that knows it."""
    yield runtime, "nli_model"
    for configured in map(runtime.configured, config_classes(runtime)):
        config = configured.config
        for name, value in config:
            is_wanted = study or config.is_pulled_by_default or name in config.model_fields_set
            if name.endswith("_model") and value and is_wanted:
                yield configured, name


def pull(
    runtime: Runtime, on_progress: Callable[[Progress], object], study: bool = False
) -> Pulled:
    """Downloads the models, for use with no network. One that fails does not stop the others."""
    pulled = Pulled({}, [])
    with watched("pull", on_progress):
        for configured, setting in model_settings(runtime, study):
            try:
                pulled.folders[configured.identity(setting)] = configured.download(setting)
            except Unavailable as error:
                pulled.failures.append(str(error))
    return pulled
