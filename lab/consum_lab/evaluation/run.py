"""Measures what the store lacks, and derives the results from the store."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from consum.batch.journal import Conflict
from consum.batch.records import ALL, DOCUMENT, GOLD, OWN_POOL, Record, Shard, read_records
from consum.batch.sources import Source
from consum.batch.workers import OnTally, Pace, Tally
from consum_core.wire.errors import InvalidRequest
from consum_core.wire.signature import Signature
from consum_lab.evaluation import layout, published
from consum_lab.evaluation.assessment import Assessment, assess
from consum_lab.evaluation.plan import Plan
from consum_lab.evaluation.results import Results
from consum_lab.extras import require
from consum_lab.runs.measuring import Clients, Measurer, NotStored
from consum_lab.runs.runner import Runner
from consum_lab.runs.store import Store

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
        require("lab", "The evaluation's report", "matplotlib")
        self._shard = shard or ALL
        self._runner = Runner(clients, source, folder, layout.TABLES, shard, pace)
        self._asked = plan
        self._is_reading = shard is None

    def departures(self) -> list[str]:
        """If there is work to do, this loads every model that it needs, on a short sample."""
        total = with_own = 0
        for record in self._records():
            total += 1
            with_own += bool(record.fields.keys() & OWN_POOL.keys())
        stored, pending = self._derive()
        signatures = stored.signatures
        to_do = (r for r in self._records() if r.key in pending and not r.fault)
        for own in {frozenset(record.fields) for record in to_do}:
            signatures |= self._try_sample(own)
        return list(published.departures(self._plan, signatures, total, with_own))

    def measure(self, on_progress: OnTally = lambda _: None) -> Tally:
        """An article that fails is logged and counted, and the run goes on."""
        return self._runner.stage(self._records, self._assess, on_progress)

    def results(self) -> Results:
        results, _ = self._derive()
        if not results.articles:
            raise InvalidRequest("No article has all of these rows and columns yet.")
        return results

    def close(self) -> None:
        self._runner.close()

    @cached_property
    def _plan(self) -> Plan:
        """With what each further column's metric reads, from the store or else from the server."""

        def reads_gold(metric: str) -> bool:
            for against in ("gold", "document"):
                if f"{metric}/{against}" in self._runner.store.signatures:
                    return against == "gold"
            return not self._is_reading and self._runner.look_up([metric]) == "references"

        further = filter(reads_gold, self._asked.further_metrics)
        return replace(self._asked, against_gold=tuple(further))

    def _assess(self, record: Record, measurer: Measurer) -> Assessment:
        fields, _ = record.load()
        return assess(fields, self._plan, measurer)

    def _records(self) -> Iterator[Record]:
        return (
            record
            for record in read_records(self._runner.source, _FIELDS)
            if record.key in self._shard
        )

    def _derive(self) -> tuple[Results, set[str]]:
        """Asks no model. -> the results of the articles that are whole, and the others' keys"""
        results, pending = Results(self._plan, self._runner.clients), set()
        for record in self._records():
            measurer = self._runner.reader(record)
            try:
                results.articles[record.id] = self._assess(record, measurer)
            except Conflict:
                raise
            except (NotStored, InvalidRequest):
                results.left_out += 1
                if not record.fault:  # It may bear the id of a row that is done.
                    pending.add(record.key)
                continue
            results.signatures |= {
                name: self._runner.store.signatures[name] for name in measurer.used
            }
            results.was_cut.update(sorted(measurer.was_cut))
            results.with_own += bool(record.fields.keys() & OWN_POOL.keys())
        return results, pending

    def _try_sample(self, fields: frozenset[str]) -> dict[str, Signature]:
        """Also keeps loading out of the first article's seconds. -> signatures, by measurement"""
        sample = Record("sample", {name: _SAMPLE[name] for name in fields})
        small = replace(self._plan, num_candidates=2, num_references=1)
        with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder), ALL)) as scratch:
            assess(
                sample.fields,
                small,
                Measurer(sample, scratch, self._runner.clients, self._runner.workers),
            )
        for name, signature in scratch.signatures.items():
            self._runner.store.expect(name, signature=signature)
        return scratch.signatures
