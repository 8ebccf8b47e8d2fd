"""The settings of all installed plugins."""

from consum_core.settings import Settings
from consum_services import installed
from consum_services.runtime.models.loader import Runtime


def variables():
    groups = [Settings, *installed.config_classes(Runtime(Settings()))]
    return {f"CONSUM_{name.upper()}" for group in groups for name in group.model_fields}


def models_to_pull(study=False, **settings):
    """By their setting."""
    wanted = installed.model_settings(Runtime(Settings(**settings)), study)
    return {name: (dict(each.settings) | dict(each.config))[name] for each, name in wanted}
