import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from consum_services.runtime.job import Cancelled, Job, running_job
from consum_services.runtime.models.worker import Worker
from consum_services.runtime.nli.batcher import Batcher


def run_together(forward, requests, batch_tokens, jobs=None):
    """Queues the requests in order while the worker is busy. -> their futures, and the batches"""
    worker, busy, batches = Worker(), threading.Event(), []
    batcher = Batcher(lambda batch: batches.append(batch) or forward(batch), worker, batch_tokens)
    worker.submit(busy.wait)

    def request(items, job):
        running_job.set(job)
        return batcher.run(items)

    with ThreadPoolExecutor(len(requests)) as threads:
        futures = []
        for items, job in zip(requests, jobs or [Job() for _ in requests], strict=True):
            futures.append(threads.submit(request, items, job))
            while sum(map(len, batcher._waiting.values())) < len(futures):
                time.sleep(0.001)
        busy.set()
    return futures, batches


def upper(batch):
    return [item.upper() for item in batch]


def test_requests_share_batches_within_the_token_budget():
    futures, batches = run_together(upper, [["aaa", "b"], ["cc", "dddd"]], batch_tokens=6)
    assert [future.result() for future in futures] == [["AAA", "B"], ["CC", "DDDD"]]
    assert batches == [["b", "aaa", "cc"], ["dddd"]]


def test_a_small_request_overtakes_a_large_one():
    _, batches = run_together(upper, [["large"] * 50, ["small"]], batch_tokens=5)
    assert batches[0] == ["small"]


def test_small_jobs_take_turns_with_others_whatever_is_due():
    requests, jobs = [["a"] * 4, ["b"] * 4, ["s"] * 6], [Job(), Job(), Job(small=True)]
    _, batches = run_together(upper, requests, batch_tokens=4, jobs=jobs)
    assert list(map("".join, batches)) == ["ssss", "aaaa", "ss", "bbbb"]


def test_a_failing_batch_is_split_and_fails_only_the_request_at_fault():
    def forward(batch):
        if len(batch) > 2 or "bad" in batch:
            raise MemoryError
        return upper(batch)

    (good, bad), _ = run_together(forward, [["a", "b", "c"], ["d", "bad"]], batch_tokens=99)
    assert good.result() == ["A", "B", "C"]
    with pytest.raises(MemoryError):
        bad.result()


def test_an_abandoned_request_is_skipped():
    jobs = [Job(cancelled=True), Job()]
    (abandoned, _), batches = run_together(upper, [["a"], ["b"]], batch_tokens=9, jobs=jobs)
    assert batches == [["b"]]
    assert isinstance(abandoned.exception(), Cancelled)


def test_a_caller_who_leaves_while_a_batch_is_filled_does_not_stall_the_next():
    job = Job()

    class Leaving(str):
        def __len__(self):
            job.cancelled = threading.current_thread().name.startswith("consum-models")
            return 1

    (_, later), _ = run_together(upper, [[Leaving("a")], ["b"]], batch_tokens=1, jobs=[job, Job()])
    assert later.result() == ["B"]
