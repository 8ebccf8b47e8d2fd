"""Requests that reach the decoding engine at the same time."""

import threading
from concurrent.futures import ThreadPoolExecutor

from tests.servers import wait_until

from consum_core.settings import Settings
from consum_services.generator.bart.settings import BartSettings
from consum_services.runtime.decoding.engine import DecodingEngine
from consum_services.runtime.job import Job, running_job
from consum_services.runtime.models.loader import Runtime


class Recorded:
    """A search that keeps the scores that it is given."""

    def __init__(self, search):
        self._search, self.seen = search, []

    def __getattr__(self, name):
        return getattr(self._search, name)

    def advance(self, log_probs):
        self.seen.append(log_probs.clone())
        self._search.advance(log_probs)


def load_engine(tiny_settings, **settings):
    runtime = Runtime(Settings(**tiny_settings, **settings)).configured(BartSettings)
    return runtime, runtime.model("bart_model", DecodingEngine)


def decode_together(runtime, engine, requests, jobs=None):
    """Queues each (source, searches, rules) in order while the worker is busy. -> their futures"""
    busy, futures = threading.Event(), []
    runtime.worker.submit(busy.wait)

    def decode(job, source, searches, rules):
        running_job.set(job)
        engine.decode(engine.tokenizer.encode(source).ids, searches, rules, runtime.worker)

    with ThreadPoolExecutor(len(requests)) as threads:
        try:
            for request, job in zip(requests, jobs or [Job() for _ in requests], strict=True):
                futures.append(threads.submit(decode, job, *request))
                wait_until(lambda: len(engine._scheduler._waiting) == len(futures))
        finally:
            busy.set()
    return futures
