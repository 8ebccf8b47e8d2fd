"""A metric that scores the parts of each claim, and a summary by the mean of all its parts."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from statistics import fmean
from typing import ClassVar, NamedTuple, TypeVar

from consum_core.settings.limits import CHARS_PER_TOKEN
from consum_core.text.claims import extract_claims
from consum_core.text.sentences import split_long, trimmed
from consum_core.wire.api import MetricResult
from consum_core.wire.errors import Unavailable
from consum_core.wire.internal import ScoreTask
from consum_core.wire.signature import Signature, signature
from consum_lab.metrics.parts.budget import Budget
from consum_lab.metrics.settings import StudyMetricSettings
from consum_services.consistency.work import check_work
from consum_services.runtime.job import current_job
from consum_services.runtime.models.layers import Weights
from consum_services.runtime.models.loader import model_key
from consum_services.runtime.nli.engine import NliEngine
from consum_services.runtime.plugins import Metric

T = TypeVar("T")
Item = TypeVar("Item")
MAX_TOKENS = 512
MAX_CLAIM_CHARS = 600


class Finding(NamedTuple):
    scores: list[float]
    """One for each part of the claim: an arc, a fact, a question, or all of it."""
    truncated: bool = False


class StudyMetric(Metric):
    config: StudyMetricSettings
    models: ClassVar[Mapping[str, str]]
    """By its name in the signature, the setting of each model."""
    reads_whole_summary: ClassVar[bool] = False
    """Otherwise each sentence is a claim."""

    @abstractmethod
    def assess(self, claims: list[str], document: str) -> list[Finding]:
        """One finding per claim, which must not depend on the other claims."""

    def signature(self) -> Signature:
        models = {role: self.model_signature(role) for role in self.models}
        return signature(self.name, version=1, published=False, **models)

    def model_signature(self, role: str) -> str:
        setting = self._setting(role)
        on_gpu = self.runtime.on_gpu(setting).values()
        return ",".join([self.runtime.identity(setting), self.runtime.precision(setting), *on_gpu])

    def score(self, task: ScoreTask) -> list[MetricResult]:
        stated = task.claims or [self._statements(summary) for summary in task.summaries]
        claims = [[piece for text in texts for piece in self._pieces(text)] for texts in stated]
        distinct = list(dict.fromkeys(claim for own in claims for claim in own))
        findings = self.assess(distinct, task.document) if distinct else []
        found = dict(zip(distinct, findings, strict=True))
        return [_result([found[claim] for claim in own]) for own in claims]

    def borrow(self, role: str, load: Callable[[Weights], T]) -> AbstractContextManager[T]:
        """One at a time. After the block it may be dropped to make room for another, unless it is
        the shared NLI model or that of a default metric."""
        runtime, settings, setting = self.runtime, self.settings, self._setting(role)
        weights = runtime.weights(setting)
        key = model_key(weights, load)
        defaults = (settings.consistency, *settings.metrics, *settings.warm)
        if setting == "nli_model" or self.name in defaults or runtime.has(key):
            return nullcontext(runtime.model(setting, load))
        limit_gb = self.config.study_memory_gb
        budget = runtime.once(Budget, lambda: Budget(round(limit_gb * 1e9)))
        with runtime.checkpoint(setting) as checkpoint:
            size = checkpoint.weight_count * weights.dtype.itemsize
        if size > budget.capacity:
            raise Unavailable(
                f"The model {checkpoint.name} takes {size / 1e9:.3g} GB in "
                f"{runtime.precision(setting)}, and CONSUM_STUDY_MEMORY_GB is {limit_gb:g}. "
                f"Raise it, or set CONSUM_{setting.upper()} to a smaller model."
            )
        return budget.borrow(key, size, lambda: runtime.load(setting, weights, load))

    def borrow_nli(self) -> AbstractContextManager[NliEngine]:
        return self.borrow("nli", self.runtime.load_nli)

    def check_work(self, passes: float, chars: float) -> None:
        """Refuses `passes` over texts of that length, if they are too much for one request."""
        check_work(self.settings, passes * chars / CHARS_PER_TOKEN)

    def _setting(self, role: str) -> str:
        own = self.models[role]
        return own if getattr(self.config, own) else "nli_model"

    def _statements(self, summary: str) -> list[str]:
        sentences = [claim.text for claim in extract_claims(summary)]
        return [summary] if sentences and self.reads_whole_summary else sentences

    def _pieces(self, text: str) -> list[str]:
        """Each on one line, as spaCy reads it."""
        line = " ".join(text.split())
        if self.reads_whole_summary:
            return [line]
        return [piece.text for piece in split_long(trimmed(line, 0, len(line)), MAX_CLAIM_CHARS)]


def each(step: Callable[[Item], T], items: Sequence[Item], stage: str = "score") -> list[T]:
    """`map`, with progress and a chance to cancel."""
    job, done = current_job(), []
    for item in items:
        job.raise_if_cancelled()
        done.append(step(item))
        job.report(stage, len(done), len(items))
    return done


def _result(findings: list[Finding]) -> MetricResult:
    scores = [score for finding in findings for score in finding.scores]
    truncated = any(finding.truncated for finding in findings)
    return MetricResult(score=fmean(scores) if scores else None, truncated=truncated)
