"""Plugins that a test can hold in mid-request. They stand in the real services, as a user's do."""

import os
import time
import uuid
from pathlib import Path

from consum_core.wire.api import MetricResult, Usage
from consum_core.wire.internal import Pool
from consum_core.wire.signature import signature
from consum_services.runtime.job import Cancelled, current_job
from consum_services.runtime.plugins import Generator, Metric


class _Gated:
    def signature(self):
        return signature(self.name, version=int((_folder() / "version").read_text()))

    def pass_gate(self, text):
        """Waits while the gate is shut, and leaves a file for each thing that happens."""
        if "CRASH" in text:
            raise ValueError(text)
        if current_job().no_store:
            self._mark("no_store")
        self._mark("started")
        try:
            while (_folder() / f"{self.name}.shut").exists():
                current_job().raise_if_cancelled()
                time.sleep(0.01)
        except Cancelled:
            self._mark("cancelled")
            raise

    def _mark(self, event):
        (_folder() / f"{self.name}.{event}.{uuid.uuid4().hex}").touch()


class GatedGenerator(_Gated, Generator):
    def generate(self, task):
        self.pass_gate(task.document)
        sentences = [task.document, "A bus will run."]
        return Pool(candidates=sentences, references=[], usage=Usage(prompt_tokens=7))


class GatedMetric(_Gated, Metric):
    def score(self, task):
        self.pass_gate(task.document)
        return [MetricResult(score=len(summary)) for summary in task.summaries]


def _folder():
    return Path(os.environ["GATES"])
