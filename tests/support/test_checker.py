"""What the checker keeps between the calls of one request."""

import pytest
from tests import tiny_models
from tests.samples import NOTICE, TRUE_SUMMARY

from consum._wiring import new_runtime
from consum_core.wire.internal import ScoreTask
from consum_services.consistency.support.metric import Support
from consum_services.consistency.support.network import Network
from consum_services.runtime.job import Job, running_job


@pytest.mark.parametrize(
    ("scopes", "no_store", "passes"), [("aa", False, 1), ("ab", False, 2), ("aa", True, 2)]
)
def test_only_the_same_request_reuses_a_finding_and_only_if_it_may_store(
    scopes, no_store, passes, tiny_settings, tmp_path, monkeypatch
):
    adapter = tiny_models.save_lora(tmp_path / "a", "checker", tiny_settings["support_model"])
    support = Support("support", new_runtime(tiny_settings | {"support_adapter": adapter}))
    calls, network = [], Network.__call__
    monkeypatch.setattr(Network, "__call__", lambda *given: calls.append(1) or network(*given))
    task = ScoreTask(metric="support", summaries=[TRUE_SUMMARY]).about([NOTICE], False)
    results = []
    for scope in scopes:
        token = running_job.set(Job(lambda _: None, no_store=no_store, scope=scope))
        results.append(support.score(task))
        running_job.reset(token)
    assert (len(calls), results[0]) == (passes, results[1])
