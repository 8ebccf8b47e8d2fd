"""ROUGE (Lin, 2004): F1 without stemming, exactly as rouge-score gives it.

Words and F1 are that library's. Its subsequence table, which it fills cell by cell in Python, is
replaced, and a text is tokenized once however many pairs it is in.
"""

from abc import abstractmethod
from collections import Counter
from statistics import fmean
from typing import Generic, TypeVar

from rouge_score.scoring import fmeasure
from rouge_score.tokenize import tokenize

from consum_core.wire.api import MetricResult
from consum_core.wire.internal import ScoreTask
from consum_core.wire.signature import Signature, signature
from consum_services.runtime.job import current_job
from consum_services.runtime.plugins import Metric
from consum_services.utility.subsequence import SubsequenceFinder

Text = TypeVar("Text")
Words = tuple[str, ...]


class Rouge(Metric, Generic[Text]):
    pair_cost = 0.02

    def signature(self) -> Signature:
        return signature(self.name, version=1, published=True, measure="f1", stem=False)

    def score(self, task: ScoreTask) -> list[MetricResult]:
        references = [self._read(text) for text in task.references]
        return [
            MetricResult(score=fmean(self._f1(summary, reference) for reference in references))
            for summary in map(self._read, task.summaries)
        ]

    def _f1(self, summary: Text, reference: Text) -> float:
        current_job().raise_if_cancelled()
        hits, *sizes = self._overlap(summary, reference)
        return float(fmeasure(*(hits / max(size, 1) for size in sizes)))

    @abstractmethod
    def _read(self, text: str) -> Text: ...

    @abstractmethod
    def _overlap(self, summary: Text, reference: Text) -> tuple[int, int, int]:
        """-> the units that both have, the summary's, and the reference's"""


class RougeN(Rouge[Counter[Words]]):
    def _read(self, text: str) -> Counter[Words]:
        words, n = tokenize(text, stemmer=None), int(self.name.removeprefix("rouge"))
        return Counter(zip(*(words[start:] for start in range(n)), strict=False))

    def _overlap(self, summary: Counter[Words], reference: Counter[Words]) -> tuple[int, int, int]:
        return (summary & reference).total(), summary.total(), reference.total()


class RougeL(Rouge[list[Words]]):
    """`rougeLsum` takes each line as a sentence; for `rougeL` the whole text is one."""

    def _read(self, text: str) -> list[Words]:
        lines = text.split("\n") if self.name == "rougeLsum" else [text]
        return [tuple(tokenize(line, stemmer=None)) for line in lines]

    def _overlap(self, summary: list[Words], reference: list[Words]) -> tuple[int, int, int]:
        finders = [SubsequenceFinder(line) for line in set(summary)]
        matched = Counter[str]()
        for line, repeats in Counter(reference).items():
            current_job().raise_if_cancelled()
            union = {index for finder in finders for index in finder.common(line)}
            matched.update([line[index] for index in union] * repeats)
        available = Counter(word for line in summary for word in line)
        return (matched & available).total(), available.total(), sum(map(len, reference))
