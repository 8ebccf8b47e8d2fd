"""Results are cached and compared under their signature, so they may change only with it."""

import pytest
from tests.snapshots import record
from tests.snapshots.cases import CASES, Bench

from consum._wiring import new_runtime
from consum_services.installed import SERVICES


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    with Bench(tmp_path_factory.mktemp("snapshots")) as bench:
        yield bench


@pytest.mark.parametrize("name", CASES)
def test_a_result_changes_only_with_its_signature(bench, name):
    new, old = record.take(name, bench), record.stored(name)
    assert not record.needs_new_version(new, old), "The result changed: raise its version."
    assert old and new["signature"] == old["signature"], f"Run: python -m {record.__name__} {name}"


def test_every_plugin_has_a_case():
    runtime = new_runtime({})
    assert {name for service in SERVICES.values() for name in service.plugins(runtime).names} <= {
        *CASES
    }


def test_a_changed_score_is_recorded_only_once_its_version_rises(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "RECORDED", tmp_path)
    assert record.record("some", {"signature": "some|v:1", "values": [[0.5]]})
    assert record.record("some", {"signature": "some|v:1", "values": [[0.50001]]})
    assert not record.record("some", {"signature": "some|v:1", "values": [[0.501]]})
    assert record.stored("some")["values"] == [[0.5]]
    assert record.record("some", {"signature": "some|v:2", "values": [[0.501]]})
    assert record.stored("some")["values"] == [[0.501]]
