"""Scores every labelled summary with one metric after another."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from consum._calibration import read_labelled
from consum._client import Client
from consum.batch.records import ALL, Record, digest
from consum.batch.run import checked_options
from consum.batch.sources import Source
from consum.batch.workers import OnTally, Pace
from consum_core.wire.errors import InvalidRequest
from consum_lab.comparison import layout
from consum_lab.comparison.results import Results, Scored
from consum_lab.runs.measuring import Clients, Measurer, NotStored
from consum_lab.runs.runner import Runner
from consum_lab.runs.store import Score


class Comparison:
    """`measure` each of the `metrics`, then `results`. It works document by document."""

    def __init__(
        self,
        client: Client,
        source: Source,
        folder: Path,
        metrics: Sequence[str],
        pace: Pace | None = None,
        read_only: bool = False,
    ) -> None:
        self.metrics = list(dict.fromkeys(metrics))
        checked_options("score", {"metrics": self.metrics})
        self._examples = read_labelled(source)
        _check_labels([example.consistent for example in self._examples], "needs")
        self._summaries: dict[str, list[str]] = defaultdict(list)
        for example in self._examples:
            self._summaries[example.document].append(example.summary)
        shard = None if read_only else ALL
        self._runner = Runner(Clients(client), source, folder, layout.TABLES, shard, pace)

    def check_metrics(self) -> None:
        for metric in self.metrics:
            if self._runner.look_up([metric]) == "references":
                detail = f"{metric} reads references, and a labelled file has only documents"
                raise InvalidRequest(detail, field="metrics")

    def measure(self, metric: str, on_progress: OnTally = lambda _: None) -> int:
        """-> the number of documents that failed"""
        records = list(map(_record, self._summaries))
        if _name(metric) not in self._runner.store.signatures:
            self._warm_up(metric)
        return self._runner.stage(lambda: records, partial(self._score, metric), on_progress).failed

    def results(self) -> Results:
        """Over the documents that every metric has scored, so that all are judged alike."""
        by_document: dict[str, dict[str, dict[str, Score]]] = {}
        for document in self._summaries:
            reader = self._runner.reader(record := _record(document))
            try:
                by_document[document] = {m: self._score(m, record, reader) for m in self.metrics}
            except NotStored:
                continue
        rows = [
            Scored(position, example, {m: of[example.summary] for m, of in scores.items()})
            for position, example in enumerate(self._examples, 1)
            if (scores := by_document.get(example.document))
        ]
        _check_labels([row.example.consistent for row in rows], "is not yet scored for")
        stored = self._runner.store.signatures
        signatures = {metric: stored[_name(metric)] for metric in self.metrics}
        return Results(rows, signatures, left_out=len(self._examples) - len(rows))

    def close(self) -> None:
        self._runner.close()

    def _warm_up(self, metric: str) -> None:
        """Keeps loading out of the first document's seconds."""
        client, text = self._runner.clients.main, "The bridge opened in May."
        self._runner.workers.call(lambda: client.score([text], document=text, metrics=[metric]))

    def _score(self, metric: str, record: Record, measurer: Measurer) -> dict[str, Score]:
        document = record.fields["document"]
        return measurer.scored(_name(metric), metric, self._summaries[document], document=document)


def _record(document: str) -> Record:
    """Named by its text, so that rows can be added, sorted or labelled anew between runs."""
    return Record(f"{document[:40]}… {digest(document)}", {"document": document})


def _name(metric: str) -> str:
    return f"{metric}/document"


def _check_labels(consistent: Sequence[bool], lack: str) -> None:
    if len(set(consistent)) < 2:
        raise InvalidRequest(f"{lack} both consistent (1) and inconsistent (0) rows", field="label")
