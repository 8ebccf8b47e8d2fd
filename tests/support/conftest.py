import pytest

from consum_core.settings import Settings
from consum_core.wire.internal import ScoreTask
from consum_services.consistency.support.metric import Support
from consum_services.runtime.models.loader import Runtime


@pytest.fixture(scope="session")
def new_checker():
    """-> check(document, *summaries), which gives a result for each summary"""

    def make(**settings):
        support = Support("support", Runtime(Settings(**settings)))

        def check(document, *summaries, claims=None):
            task = ScoreTask(
                metric="support", document=document, summaries=summaries, claims=claims
            )
            return support.score(task)

        check.signature = support.signature
        return check

    return make


@pytest.fixture(scope="package")
def check(new_checker):
    """With the trained checker."""
    return new_checker(profile="quick")


@pytest.fixture(scope="session")
def tiny_check(new_checker, tiny_settings):
    return new_checker(**tiny_settings)
