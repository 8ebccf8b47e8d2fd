import pytest

from consum_core.settings import Settings
from consum_core.wire.internal import ScoreTask
from consum_services.consistency import app as consistency
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.plugins import Registry
from consum_services.utility import app as utility


@pytest.fixture
def load(tiny_settings):
    """A metric by name, with the tiny NLI model unless the settings name another."""

    def load_metric(name, **settings):
        runtime = Runtime(Settings(**tiny_settings | settings))
        return Registry("consum.none", consistency.METRICS | utility.METRICS, runtime)[name]

    return load_metric


@pytest.fixture(scope="session")
def score():
    return lambda metric, *summaries, **task: metric.score(
        ScoreTask(metric=metric.name, summaries=summaries, **task)
    )
