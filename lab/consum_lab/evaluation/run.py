"""Measures what the store lacks, and derives the results from the store."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from consum.batch.journal import Conflict
from consum.batch.records import ALL, DOCUMENT, GOLD, OWN_POOL, Record, Shard, read_records
from consum.batch.run import check_apart
from consum.batch.sources import Source
from consum.batch.workers import OnTally, Pace, Tally, Workers
from consum_core.wire.errors import ConsumError, InvalidRequest
from consum_core.wire.signature import Signature
from consum_lab.evaluation import layout, published, report
from consum_lab.evaluation.assessment import assess
from consum_lab.evaluation.measuring import Clients, Measurer, NotStored
from consum_lab.evaluation.plan import Plan
from consum_lab.evaluation.results import Results
from consum_lab.evaluation.store import Store

logger = logging.getLogger("consum.evaluation")

_FIELDS = {"document": DOCUMENT, "gold": GOLD, **OWN_POOL}
_SAMPLE = {
    "document": "The town's new bridge opened in May. It cost less than the council had planned. "
    "Buses will cross it from June, and the old ferry will stop running in the autumn.",
    "gold": "A new bridge opened in May.",
    "candidates": ["The bridge opened in May.", "The ferry will stop."],
    "references": ["Buses will cross the bridge."],
}


class Evaluation:
    """`departures`, then `measure`, then `results`. Each can also be called alone.

    With `shard=None` it only reads the store, and so can look in on a run that is under way.
    """

    def __init__(
        self,
        clients: Clients,
        source: Source,
        folder: Path,
        plan: Plan,
        shard: Shard | None = ALL,
        pace: Pace | None = None,
    ) -> None:
        if source.is_data_set and not source.split:
            source = replace(source, split="test")
        check_apart(source, folder)
        report.check_input_is_spared(source.location, folder, layout.TABLES)
        self._clients = clients
        self._source = source
        self._plan = plan
        self._shard = shard or ALL
        self._workers = Workers(pace or Pace(concurrency=1))
        self._store = Store(folder, shard)

    def departures(self) -> list[str]:
        """If there is work to do, this loads every model that it needs, on a short sample."""
        total = with_own = 0
        for record in self._records():
            total += 1
            with_own += bool(record.fields.keys() & OWN_POOL.keys())
        stored, pending = self._derive()
        signatures = stored.signatures
        for own in {
            frozenset(record.fields) for record in self._among(pending) if not record.fault
        }:
            signatures |= self._try_sample(own)
        return list(published.departures(self._plan, signatures, total, with_own))

    def measure(self, on_progress: OnTally = lambda _: None) -> Tally:
        """An article that fails is logged and counted, and the run goes on."""

        def work(record: Record) -> None:
            fields, _ = record.load()
            assess(fields, self._plan, Measurer(record, self._store, self._clients, self._workers))

        stored, pending = self._derive()
        tally = Tally(total=len(stored.articles) + stored.left_out, skipped=len(stored.articles))
        on_progress(tally)
        for record, outcome in self._workers.run(work, self._among(pending)):
            if isinstance(outcome, ConsumError):
                logger.warning("Article %r failed: %s", record.id, outcome)
            tally.failed += outcome is not None
            tally.done += outcome is None
            on_progress(tally)
        return tally

    def results(self) -> Results:
        results, _ = self._derive()
        if not results.articles:
            raise InvalidRequest("No article has all of these rows and columns yet.")
        return results

    def close(self) -> None:
        self._store.close()

    def _records(self) -> Iterator[Record]:
        return (
            record for record in read_records(self._source, _FIELDS) if record.key in self._shard
        )

    def _among(self, keys: set[str]) -> Iterator[Record]:
        return (record for record in self._records() if record.fault or record.key in keys)

    def _derive(self) -> tuple[Results, set[str]]:
        """Asks no model. -> the results of the articles that are whole, and the others' keys"""
        results, pending = Results(self._plan, self._clients), set()
        for record in self._records():
            try:
                fields, _ = record.load()
                measurer = Measurer(record, self._store, self._clients, workers=None)
                results.articles[record.id] = assess(fields, self._plan, measurer)
            except Conflict:
                raise
            except (NotStored, InvalidRequest):
                results.left_out += 1
                if not record.fault:  # It may bear the id of a row that is done.
                    pending.add(record.key)
                continue
            results.signatures |= {name: self._store.signatures[name] for name in measurer.used}
            results.was_cut.update(sorted(measurer.was_cut))
            results.with_own += bool(fields.keys() & OWN_POOL.keys())
        return results, pending

    def _try_sample(self, fields: frozenset[str]) -> dict[str, Signature]:
        """Also keeps loading out of the first article's seconds. -> signatures, by measurement"""
        sample = Record("sample", {name: _SAMPLE[name] for name in fields})
        small = replace(self._plan, num_candidates=2, num_references=1)
        with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder), ALL)) as scratch:
            assess(sample.fields, small, Measurer(sample, scratch, self._clients, self._workers))
        for name, signature in scratch.signatures.items():
            self._store.expect(name, signature=signature)
        return scratch.signatures
