"""The rows that `consum batch` writes, and what an earlier run left of them."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from consum.batch.journal import Agreement, Conflict, Format, Journal, Line, read_lines
from consum.batch.records import Record, scratch_database
from consum.batch.verdicts import Verdicts, verdict_of
from consum.batch.workers import Tally
from consum_core.wire.errors import ConsumError
from consum_core.wire.signature import Signature

FORMAT = Format("consum-batch", 1)
"""docs/batch.md describes it. Every later release must read it."""


class Output:
    def __init__(self, path: Path, task: str, options: Mapping[str, Any]) -> None:
        self._journal = Journal(path, FORMAT)
        # A deadline decides whether a row is done, but not what it says.
        deciding = {name: value for name, value in options.items() if name != "deadline_ms"}
        self._job = {"task": task, "options": deciding}
        self._agreement = Agreement(path)
        self._earlier = scratch_database()
        self._earlier.execute("CREATE TABLE results (id PRIMARY KEY, input, met) WITHOUT ROWID")
        self._earlier.execute("CREATE TABLE errors (id PRIMARY KEY) WITHOUT ROWID")
        self.had_errors = False
        self._verdicts = Verdicts()

    def resume(self, records: Iterable[Record]) -> Tally:
        """Checks the stored rows against the input, and only then touches the file."""
        self._read_earlier_rows()
        tally = Tally(verdicts=self._verdicts)
        for record in records:
            tally.total += 1
            if stored := self._stored_input(record):
                if stored != record.digest:
                    raise self._conflict(f"holds a result for {record.id!r}, whose input changed")
                self._earlier.execute("UPDATE results SET met = 1 WHERE id = ?", [record.key])
                tally.skipped += 1
        for [key] in self._earlier.execute("SELECT id FROM results WHERE NOT met"):
            raise self._conflict(f"holds {key!r}, which is not in this input, limit and shard")
        self._journal.resume(keep=lambda row: "error" not in row)
        return tally

    def is_done(self, record: Record) -> bool:
        return self._stored_input(record) is not None

    def failed_before(self, record: Record) -> bool:
        found = self._earlier.execute("SELECT 1 FROM errors WHERE id = ?", [record.key])
        return found.fetchone() is not None

    def write(self, record: Record, outcome: Line | ConsumError) -> None:
        row: Line = {"id": record.id} | ({"columns": record.columns} if record.columns else {})
        if isinstance(outcome, ConsumError):
            row["error"] = outcome.to_problem().model_dump(exclude_none=True)
        else:
            self._agreement.check(_signatures(outcome))
            row |= outcome | self._job
        self._journal.append(row)
        self._verdicts[verdict_of(row)] += 1

    def __iter__(self) -> Iterator[Line]:
        return (row for _, row in read_lines(self._journal.path, FORMAT))

    def close(self) -> None:
        self._earlier.close()
        self._journal.close()

    def _read_earlier_rows(self) -> None:
        for row in self:
            key = str(row["id"])
            if "error" in row:
                self.had_errors = True
                self._earlier.execute("INSERT OR IGNORE INTO errors VALUES (?)", [key])
                continue
            self._agreement.check({name: row[name] for name in self._job} | _signatures(row))
            insert = "INSERT OR IGNORE INTO results VALUES (?, ?, 0)"
            if not self._earlier.execute(insert, [key, row["input"]]).rowcount:
                raise self._conflict(f"holds {key!r} twice")
            self._verdicts[verdict_of(row)] += 1
        self._agreement.check(self._job)

    def _stored_input(self, record: Record) -> str | None:
        found = self._earlier.execute("SELECT input FROM results WHERE id = ?", [record.key])
        return None if record.fault else next((str(stored) for [stored] in found), None)

    def _conflict(self, reason: str) -> Conflict:
        return Conflict(self._journal.path, reason)


def _signatures(row: Line) -> dict[str, str]:
    signatures = {
        f"{metric} signature": result["signature"]
        for results in row.get("results", [row.get("scores", {})])
        for metric, result in results.items()
    }
    if whole := Signature(row.get("signature", "")):
        signatures |= {f"{part.name} signature": part for part in whole.parts[1:]}
        # A row that brings its own texts is signed as such, so it is compared with its like.
        signatures[" for own ".join(["signature", *whole.own_texts])] = whole.comparable()
    return signatures
