import pytest
from tests import tiny_models

from consum_core.settings import Settings
from consum_core.wire.internal import ScoreTask
from consum_services.consistency.app import METRICS
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.plugins import Registry


class Bench:
    """The consistency metrics of one process."""

    def __init__(self, **settings):
        self.runtime = Runtime(Settings(**settings))
        self.metrics = Registry("consum.consistency", METRICS, self.runtime)

    def score(self, name, *summaries, **task):
        return self.metrics[name].score(ScoreTask(metric=name, summaries=summaries, **task))


@pytest.fixture(scope="session")
def study_settings(tiny_settings, tmp_path_factory):
    return tiny_settings | tiny_models.save_study_models(tmp_path_factory.mktemp("study"))


@pytest.fixture(scope="session")
def bench(study_settings):
    """With tiny models, and without sharing work between tasks, unless the settings differ."""
    return lambda **settings: Bench(**study_settings | {"cache_bytes": 0} | settings)


@pytest.fixture(scope="session")
def tiny(bench):
    return bench()


@pytest.fixture(scope="module")
def real():
    return Bench()
