"""Scores each claim against its source, and a summary by its weakest claim."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path

from consum_core.wire.api import MetricResult
from consum_core.wire.internal import CheckTask, Repaired, RepairTask, ScoreTask
from consum_core.wire.signature import REQUESTED_THRESHOLD, Signature, signature
from consum_core.wire.source import Source
from consum_services.consistency.support.checker import Checker
from consum_services.consistency.support.claims import Statement, given_statements, statements
from consum_services.consistency.support.examination import Examination, result
from consum_services.consistency.support.judging import Judge
from consum_services.consistency.support.repair import Repair
from consum_services.consistency.support.settings import SupportSettings
from consum_services.consistency.support.threshold import calibrated_threshold
from consum_services.consistency.support.untrained import UntrainedJudge
from consum_services.consistency.work import check_work
from consum_services.runtime.job import current_job
from consum_services.runtime.models.adapters import Lora, adapter_for
from consum_services.runtime.plugins import Metric

SHIPPED = Path(__file__).with_name("adapter")
_TOKENS_PER_CLAIM = 700
"""Its own, and its share of the passages that are read for it."""


class Support(Metric):
    config: SupportSettings
    reads_documents = True

    def signature(self) -> Signature:
        return self._signature(self._threshold)

    def score(self, task: ScoreTask) -> list[MetricResult]:
        cited = bool(task.spans)
        if task.claims is None:
            texts = [statements(summary, task.question, cited) for summary in task.summaries]
        else:
            pairs = zip(task.claims, task.summaries, strict=True)
            texts = [given_statements(*pair, task.question, cited) for pair in pairs]
        self._check_work(texts)
        with self.judge() as judge:
            results = map(result, self.examination(task, judge).check(texts))
        signed = {"signature": self._signature(self._threshold, task.threshold)}
        return [unsigned.model_copy(update=signed) for unsigned in results]

    def repair(self, task: RepairTask) -> Repaired:
        with self.judge() as judge:
            repaired = Repair(self.examination(task, judge), task, self._threshold).run()
        return repaired.model_copy(update={"signature": self.signature()})

    def examination(self, task: CheckTask, judge: Judge) -> Examination:
        threshold = task.threshold or self._threshold
        return Examination(
            Source(task.documents), judge, threshold, task.question, bool(task.spans)
        )

    @contextmanager
    def judge(self) -> Iterator[Judge]:
        runtime, job = self.runtime, current_job()
        if not self._adapter:
            yield UntrainedJudge(runtime.nli("support_model"))
            return
        weights = runtime.weights("support_model")
        load = partial(Checker, adapter=self._adapter, worker=runtime.worker)
        key = weights.checkpoint.source, weights.precision, self._adapter.identity
        checker = runtime.once(key, lambda: runtime.load("support_model", weights, load))
        try:
            yield checker
        finally:
            if job.no_store or not job.scope:
                checker.forget(job.scope)

    def _check_work(self, texts: Sequence[Sequence[Statement]]) -> None:
        pieces = {(p, s.context) for text in texts for s in text for p in s.pieces}
        check_work(self.settings, len(pieces) * _TOKENS_PER_CLAIM)

    @cached_property
    def _adapter(self) -> Lora | None:
        with self.runtime.checkpoint("support_model") as checkpoint:
            return adapter_for(checkpoint, "checker", self.config.support_adapter, SHIPPED)

    @cached_property
    def _threshold(self) -> float:
        if path := self.config.support_calibration:
            return calibrated_threshold(path, self._signature(0))
        return self.config.support_threshold

    def _signature(self, threshold: float, requested: float | None = None) -> Signature:
        options: dict[str, object] = {
            "nli": self.runtime.identity("support_model"),
            "adapter": self._adapter.identity if self._adapter else "none",
            "precision": self.runtime.precision("support_model"),
            **self.runtime.on_gpu("support_model"),
            "threshold": threshold,
            **({REQUESTED_THRESHOLD: requested} if requested else {}),
        }
        return signature(self.name, version=2, published=False, **options)
