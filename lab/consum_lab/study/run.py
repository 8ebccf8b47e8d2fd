"""Measures what the store lacks, one model at a time, and derives the results from the store."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from consum._client import Client
from consum._settings_errors import readable_settings_errors
from consum.batch.journal import Conflict
from consum.batch.records import ALL, DOCUMENT, GOLD, Record, read_records
from consum.batch.sources import Source
from consum.batch.workers import OnTally, Pace, Tally, Workers
from consum_core.wire.errors import ConsumError, InvalidRequest
from consum_lab.extras import require
from consum_lab.runs.measuring import Clients, Measurer, NotStored
from consum_lab.runs.runner import Runner, Work
from consum_lab.study import layout
from consum_lab.study.cases import Case, Pool
from consum_lab.study.document import Document
from consum_lab.study.plan import MIN_POOL, Plan
from consum_lab.study.probes import HIDE, PROBES, REFILL
from consum_lab.study.references import parser_signature, read_reference
from consum_lab.study.results import Results

logger = logging.getLogger("consum.study")
OnStage = Callable[[str], AbstractContextManager[OnTally]]
"""Takes a stage's name, and gives what is to be told of its progress."""


class Study:
    """`measure`, then `results`. With `read_only` it can look in on a study that is under way.

    The probes run in this process, where `settings` override the environment.
    """

    def __init__(
        self,
        client: Client,
        source: Source,
        folder: Path,
        plan: Plan | None = None,
        pace: Pace | None = None,
        read_only: bool = False,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        require("lab", "The study's report", "matplotlib")
        self._plan = plan or Plan()
        self._settings = settings or {}
        self._pool = cache(self._read_pool)
        shard = None if read_only else ALL
        self._runner = Runner(Clients(client), source, folder, layout.TABLES, shard, pace)

    def measure(self, on_stage: OnStage = lambda _: nullcontext(lambda _: None)) -> int:
        """A row that fails is logged, and the study goes on. -> the number of such rows"""
        self._runner.failed.clear()
        self._check_before_any_work()
        with on_stage("Choosing documents") as on_progress:
            records = self._choose(on_progress)
        cases = {r.key: self._document(r).cases(i, self._pool) for i, r in enumerate(records)}

        self._stage("Writing summaries", on_stage, records, partial(self._write, cases))
        written = [record for record in records if record.key not in self._runner.failed]
        for metric in self._plan.chosen_metrics:
            self._stage(metric, on_stage, written, partial(self._score, cases, metric))
        if probed := list(self._good_records(self._plan.probed_rows)):
            self._probe(probed, on_stage)
        return len(self._runner.failed)

    def results(self) -> Results:
        """Asks no model. Each figure is over the documents that have it so far."""
        results, used = Results(self._plan), dict[str, None]()
        for record in self._records():
            if len(results.documents) == self._plan.documents:
                break
            measurer = self._runner.reader(record)
            try:
                document = Document(record, self._plan, measurer)
                if reason := document.why_not_studied():
                    results.left_out.append((record.id, reason))
                else:
                    cases = document.cases(len(results.documents), self._pool)
                    results.add(record.id, cases, document.stored_trials(cases))
                    results.was_cut.update(sorted(measurer.was_cut))
            except Conflict:
                raise
            except (NotStored, InvalidRequest):
                results.left_out.append((record.id, "a bad row, failed, or not yet done"))
            used |= measurer.used
        for record in self._good_records(self._plan.probed_rows):
            for name in PROBES:
                if (found := self._runner.store.value(record, name)) is not None:
                    results.probes.setdefault(name, {})[record.id] = found
        stored = self._runner.store.signatures
        results.signatures = {n: stored[n] for n in [*used, *results.probes] if n in stored}
        if not results.metrics:
            raise InvalidRequest("No summary of these documents has one of these scores yet.")
        return results

    def close(self) -> None:
        self._runner.close()

    def _check_before_any_work(self) -> None:
        if (rows := sum(1 for _ in self._good_records(MIN_POOL))) < MIN_POOL:
            raise InvalidRequest(
                f"has {rows} usable rows, and the study needs {MIN_POOL} or more, since it takes "
                "words and templates from other rows. To study fewer, give --documents",
                field=str(self._runner.source.location),
            )
        self._runner.store.expect(
            "cases", signature=parser_signature(), options={"seed": self._plan.seed}
        )
        self._runner.look_up(self._plan.needed_metrics)

    def _choose(self, on_progress: OnTally) -> list[Record]:
        """The first that can be studied, in the input's order."""
        wanted, kept = self._plan.documents, dict[str, Record]()
        order: list[str] = []

        def until_enough() -> Iterator[Record]:
            for record in self._records():
                if len(kept) >= wanted:
                    return
                order.append(record.key)
                yield record

        on_progress(Tally(total=wanted))
        outcomes = self._runner.workers.run(
            lambda r: self._document(r).why_not_studied(), until_enough()
        )
        for record, outcome in outcomes:
            if isinstance(outcome, ConsumError):
                self._runner.fail(record, outcome)
            elif outcome is None:
                kept[record.key] = record
            on_progress(Tally(total=wanted, done=min(len(kept), wanted)))
        if not kept:
            raise InvalidRequest(
                "has no document to study. One needs a short reference summary with 4 or more "
                "nouns, names or numbers, which passes the filter (--filter, --threshold)",
                field=str(self._runner.source.location),
            )
        if len(kept) < wanted:
            logger.warning("Only %d documents can be studied, not %d.", len(kept), wanted)
        return [kept[key] for key in dict.fromkeys(order) if key in kept][:wanted]

    def _write(
        self, cases: Mapping[str, Mapping[str, Case | None]], record: Record, measurer: Measurer
    ) -> None:
        document = Document(record, self._plan, measurer)
        for case in cases[record.key].values():
            document.summary(case)

    def _score(
        self,
        cases: Mapping[str, Mapping[str, Case | None]],
        metric: str,
        record: Record,
        measurer: Measurer,
    ) -> None:
        document = Document(record, self._plan, measurer)
        scored = (c for name, c in cases[record.key].items() if self._plan.scores(metric, name))
        document.scores(metric, map(document.summary, scored))

    def _probe(self, records: list[Record], on_stage: OnStage) -> None:
        @cache
        def probes() -> Mapping[str, Callable[[str], tuple[object, str]]]:
            from consum._wiring import new_runtime
            from consum_lab.probes import Probes

            with readable_settings_errors():
                probes = Probes(new_runtime(dict(self._settings)))
            return {REFILL: probes.refill, HIDE: probes.hide}

        def work(name: str, record: Record, measurer: Measurer) -> None:
            text = record.fields[PROBES[name]]
            measurer.computed(name, lambda: probes()[name](text))

        for name in PROBES:
            self._stage(name, on_stage, records, partial(work, name), Workers(Pace(1)))

    def _stage(
        self,
        name: str,
        on_stage: OnStage,
        records: list[Record],
        work: Work,
        workers: Workers | None = None,
    ) -> None:
        with on_stage(name) as on_progress:
            self._runner.stage(lambda: records, work, on_progress, workers)

    def _read_pool(self) -> Pool:
        golds = (record.fields["gold"] for record in self._good_records(self._plan.pool))
        return Pool(map(read_reference, golds), self._plan.seed)

    def _records(self) -> Iterator[Record]:
        return read_records(self._runner.source, {"document": DOCUMENT, "gold": GOLD})

    def _good_records(self, count: int) -> Iterator[Record]:
        return islice((record for record in self._records() if not record.fault), count)

    def _document(self, record: Record) -> Document:
        return Document(record, self._plan, self._runner.measurer(record))
