"""Requests that share the decoder's steps."""

from dataclasses import replace

import pytest
import torch
from tests.runtime.decoding_together import Recorded, decode_together, load_engine
from tests.samples import ARTICLE

from consum_services.runtime.decoding.bart import LeanBart
from consum_services.runtime.decoding.beam import BeamSearch
from consum_services.runtime.decoding.sampling import SamplingSearch, Truncation
from consum_services.runtime.job import Cancelled, Job

SOURCES = ARTICLE.split("\n\n")[:3]


@pytest.fixture(scope="module")
def loaded(tiny_settings):
    return load_engine(tiny_settings)


def requests_for(engine):
    """The first is the longest."""
    requests = []
    for index, source in enumerate(SOURCES):
        rules = replace(engine.rules, min_length=20 - 6 * index, max_length=20 - 4 * index)
        sampling = SamplingSearch(rules, Truncation(top_k=20), index, range(5))
        requests.append((source, [Recorded(BeamSearch(rules, 3, 2, 1.0)), sampling], rules))
    return requests


def results(request):
    return [search.results for search in request[1]]


def decoded_alone(runtime, engine):
    requests = requests_for(engine)
    for request in requests:
        decode_together(runtime, engine, [request])[0].result()
    return requests


def watching_jobs():
    """-> a job for each source, and the (source, stage, done) that they report"""
    log = []
    jobs = [Job(lambda p, i=i: log.append((i, p.stage, p.done))) for i in range(len(SOURCES))]
    return jobs, log


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_request_gets_the_same_tokens_alone_and_beside_others(tiny_settings, precision):
    runtime, engine = load_engine(tiny_settings, precision=precision)
    together = requests_for(engine)
    assert not any(future.exception() for future in decode_together(runtime, engine, together))
    for beside, alone in zip(together, decoded_alone(runtime, engine), strict=True):
        assert results(beside) == results(alone)
        torch.testing.assert_close(beside[1][0].seen, alone[1][0].seen)


def test_requests_join_and_leave_between_steps_and_report_their_own(loaded):
    jobs, log = watching_jobs()
    decode_together(*loaded, requests_for(loaded[1]), jobs)
    assert log[:5] == [
        (0, "read", 0),
        (0, "decode", 1),
        (1, "read", 0),
        (0, "decode", 2),
        (1, "decode", 1),
    ]
    assert log[-1] == (0, "decode", 19)


def test_a_request_waits_while_the_cache_is_full(tiny_settings):
    runtime, engine = load_engine(tiny_settings, decoding_cache_bytes=1)
    jobs, log = watching_jobs()
    futures = decode_together(runtime, engine, requests_for(engine), jobs)
    assert not any(future.exception() for future in futures)
    served = [index for index, _, _ in log]
    assert served == sorted(served)


def test_a_cancelled_request_stops_at_once_whether_it_runs_or_waits(tiny_settings):
    runtime, engine = load_engine(tiny_settings, decoding_cache_bytes=1)
    requests, (jobs, log) = requests_for(engine), watching_jobs()

    def leave_at_the_third_step(progress):
        jobs[0].cancelled = jobs[2].cancelled = progress.done == 3

    jobs[0].on_progress = leave_at_the_third_step
    running, other, waiting = decode_together(runtime, engine, requests, jobs)
    assert isinstance(running.exception(), Cancelled)
    assert isinstance(waiting.exception(), Cancelled)
    assert len(requests[0][1][0].seen) == 3
    assert {index for index, _, _ in log} == {1}
    assert other.exception() is None


@pytest.mark.parametrize("fault", ["source", "search", "model"])
def test_a_failure_ends_only_the_request_at_fault(loaded, fault):
    requests = requests_for(loaded[1])
    source, searches, rules = requests[1]
    if fault == "source":
        source = ARTICLE * 3
    elif fault == "search":
        searches[0].advance = lambda log_probs: log_probs[99]
    else:
        rules = replace(rules, decoder_start_token_id=10**6)
        searches = [BeamSearch(rules, 1, 2)]
    requests[1] = source, searches, rules
    futures = decode_together(*loaded, requests)
    assert [bool(future.exception()) for future in futures] == [False, True, False]
    alone = decoded_alone(*loaded)
    assert list(map(results, requests[::2])) == list(map(results, alone[::2]))


def test_a_step_that_runs_out_of_memory_is_taken_again_for_each_request(loaded, monkeypatch):
    alone, step, failures = decoded_alone(*loaded), LeanBart.step, []

    def step_in_little_memory(model, ids, *others):
        logits = step(model, ids, *others)
        if len(ids) > 11:
            failures.append(len(ids))
            raise MemoryError
        return logits

    monkeypatch.setattr(LeanBart, "step", step_in_little_memory)
    requests = requests_for(loaded[1])
    decode_together(*loaded, requests)
    assert failures
    assert list(map(results, requests)) == list(map(results, alone))


def test_no_caller_is_left_waiting_when_the_process_exits(tiny_settings):
    runtime, engine = load_engine(tiny_settings, decoding_cache_bytes=1)
    jobs = [Job(lambda _: runtime.worker._thread.shutdown(wait=False)), Job(), Job()]
    futures = decode_together(runtime, engine, requests_for(engine), jobs)
    assert [type(future.exception()) for future in futures] == [RuntimeError] * 3
