"""Works through an input's rows, and makes only the measurements that the store lacks."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from consum.batch.journal import Conflict
from consum.batch.records import Record, Shard
from consum.batch.run import check_apart
from consum.batch.sources import Source
from consum.batch.workers import OnTally, Pace, Tally, Workers
from consum_core.wire.errors import ConsumError, InvalidRequest
from consum_lab.runs import report
from consum_lab.runs.measuring import Clients, Measurer, NotStored
from consum_lab.runs.store import Store

logger = logging.getLogger("consum.lab")
Work = Callable[[Record, Measurer], object]
"""Asks the measurer for all that a stage needs of the row."""


class Runner:
    """`tables` name the report's CSV files. With `shard=None` it only reads the store, and so can
    look in on a run that is under way."""

    def __init__(
        self,
        clients: Clients,
        source: Source,
        folder: Path,
        tables: Iterable[str],
        shard: Shard | None,
        pace: Pace | None,
    ) -> None:
        if source.is_data_set and not source.split:
            source = replace(source, split="test")
        check_apart(source, folder)
        report.check_input_is_spared(source.location, folder, tables)
        self.clients = clients
        self.source = source
        self.workers = Workers(pace or Pace(concurrency=1))
        self.failed: set[str] = set()
        """The keys of the rows that failed, and the faults of those that could not be read."""
        self.store = Store(folder, shard)

    def measurer(self, record: Record) -> Measurer:
        return Measurer(record, self.store, self.clients, self.workers)

    def reader(self, record: Record) -> Measurer:
        """It asks no model, and raises `NotStored`."""
        return Measurer(record, self.store, self.clients, workers=None)

    def stage(
        self,
        records: Callable[[], Iterable[Record]],
        work: Work,
        on_progress: OnTally,
        workers: Workers | None = None,
    ) -> Tally:
        """The rows are read twice: first to learn which are done. One that fails is logged and
        counted, and the stage goes on."""
        done = [self._is_done(record, work) for record in records()]
        pending = (record for record, is_done in zip(records(), done, strict=False) if not is_done)
        tally = Tally(total=len(done), skipped=sum(done))
        on_progress(tally)
        outcomes = (workers or self.workers).run(lambda r: work(r, self.measurer(r)), pending)
        for record, outcome in outcomes:
            if isinstance(outcome, ConsumError):
                self.fail(record, outcome)
                tally.failed += 1
            else:
                tally.done += 1
            on_progress(tally)
        return tally

    def fail(self, record: Record, error: ConsumError) -> None:
        logger.warning("Row %r failed: %s", record.id, error)
        # A row that repeats an id is another row than the one whose id it is.
        self.failed.add(record.fault or record.key)

    def look_up(self, metrics: Sequence[str]) -> str | None:
        """Refuses a name that the server lacks. -> what the first metric reads: `document` or
        `references`"""

        def ask() -> str | None:
            # With nothing to score against, the server finds the names and loads nothing.
            try:
                self.clients.main.score(["A"], metrics=list(metrics))
            except InvalidRequest as error:
                if error.field not in ("document", "references"):
                    raise
                return error.field
            return None

        return self.workers.call(ask)

    def close(self) -> None:
        self.store.close()

    def _is_done(self, record: Record, work: Work) -> bool:
        try:
            work(record, self.reader(record))
        except Conflict:
            raise
        except (NotStored, InvalidRequest):
            return False
        return True
