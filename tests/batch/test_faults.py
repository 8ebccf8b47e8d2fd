import threading
import time

import pytest
from tests.batch.files import HASTY, ids_in, numbered, read_jsonl, write_jsonl

import consum
from consum.batch import Pace, run_batch


@pytest.fixture
def source(tmp_path):
    return write_jsonl(tmp_path / "input.jsonl", numbered(12))


def test_retry_after_is_waited_out(client, gateway, source, output):
    arrivals = []

    def fault(_):
        arrivals.append(time.monotonic())
        return (429, {"Retry-After": 1}) if len(arrivals) == 1 else None

    gateway.fault = fault
    assert run_batch(client, source, output, pace=HASTY).done == 12
    assert arrivals[1] - arrivals[0] >= 1


def test_passing_faults_are_retried_and_a_429_uses_up_no_retry(client, gateway, source, output):
    statuses = iter([429, 503, 429, 429, 500, 429])
    gateway.fault = lambda _: (status := next(statuses, None)) and (status, {})
    assert run_batch(client, source, output, pace=HASTY).done == 12
    assert len(gateway.requests) == 18


def test_a_lasting_fault_is_an_error_row_that_the_next_run_replaces(
    client, gateway, source, output
):
    gateway.fault = lambda body: (503, {}) if "Notice 0 " in body["document"] else None
    assert run_batch(client, source, output, pace=HASTY).failed == 1
    failed, *results = read_jsonl(output)
    assert (failed["id"], failed["error"]["status"], len(gateway.requests)) == ("n0", 503, 14)
    gateway.fault = lambda _: None
    assert run_batch(client, source, output, pace=HASTY).done == 1
    *kept, mended = read_jsonl(output)
    assert (kept, mended["summary"]) == (results, "Notice 0 is about the ferry.")


def test_rows_that_look_like_an_outage_cannot_block_the_rest(client, gateway, source, output):
    poison = {row["document"] for row in numbered(3)}
    gateway.fault = lambda body: (503, {}) if body["document"] in poison else None
    with pytest.raises(consum.Unavailable, match="3 rows in a row went unserved"):
        run_batch(client, source, output, pace=HASTY)
    assert ids_in(output) == ["n0", "n1", "n2"]
    tally = run_batch(client, source, output, pace=HASTY)
    assert (tally.done, tally.failed, len(ids_in(output))) == (9, 3, 12)


def test_what_would_fail_every_row_stops_the_run(client, gateway, source, output):
    with pytest.raises(consum.InvalidRequest, match=r"^weight: "):
        run_batch(client, source, output, weight=7)
    gateway.fault = lambda _: (401, {})
    with pytest.raises(consum.Unauthorized):
        run_batch(client, source, output, pace=HASTY)
    assert (len(gateway.requests), read_jsonl(output)) == (1, [])


def test_concurrency_is_reached_and_never_passed(client, gateway, source, output):
    together, written = threading.Barrier(3), []

    def fault(_):
        written.append(len(gateway.requests) - output.read_bytes().count(b"\n"))
        together.wait(60)

    gateway.fault = fault
    assert run_batch(client, source, output, pace=Pace(concurrency=3, retries=0)).done == 12
    assert max(written) == 3
