"""A run's stored rows, joined with their input, in the form that every report shows."""

import json
import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from consum.batch.journal import Line
from consum.batch.records import Record, scratch_database
from consum.batch.verdicts import LABELS, RowVerdict, Verdicts, deciding, verdict_of
from consum_core.wire.api import Claim, Edit, MetricResult, SummarizeResponse


@dataclass
class Text:
    """One summary. An error row has an empty one."""

    text: str
    verdict: RowVerdict
    score: float | None = None
    claims: Sequence[Claim] = ()
    skipped: Sequence[str] = ()
    edits: Sequence[Edit] = ()
    omitted: Sequence[str] = ()
    scores: Mapping[str, float | None] = field(default_factory=dict)
    """Of the further metrics."""

    @property
    def failing(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.verdict != "supported"]

    def marked(self) -> Iterator[tuple[str, bool]]:
        """The text in pieces, and whether each is wrong. A claim with no such words is, whole."""
        spans = (span for c in self.failing if c.span for span in c.wrong or [c.span])
        position = 0
        for start, end in sorted(spans):
            if end > position:
                yield self.text[position:start], False
                yield self.text[max(position, start) : end], True
                position = end
        yield self.text[position:], False


@dataclass
class Row:
    id: str | int
    verdict: RowVerdict
    question: str
    texts: list[Text]
    notes: list[str]
    """Its error, or its warnings."""
    columns: dict[str, object]

    @property
    def score(self) -> float | None:
        """Of its weakest summary that has the row's verdict."""
        scores = (text.score for text in self.texts if text.verdict == self.verdict)
        return min((score for score in scores if score is not None), default=None)


class Rows:
    """They are sorted on disk, so that memory does not follow their number."""

    def __init__(self, title: str, records: Iterable[Record], lines: Iterable[Line]) -> None:
        self.title = title
        self.verdicts = Verdicts()
        self.metrics: dict[str, None] = {}
        self.columns: dict[str, None] = {}
        self.signatures: dict[str, None] = {}
        self._sorted = scratch_database()
        self._sorted.execute("CREATE TABLE inputs (id PRIMARY KEY, position, asked)")
        self._sorted.execute("CREATE TABLE rows (position, badness, score, row)")
        for position, record in enumerate(records):
            asked = {name: record.fields.get(name) for name in ("question", "summary")}
            # A bad row may have the id of a good one.
            insert = f"INSERT OR {'IGNORE' if record.fault else 'REPLACE'} INTO inputs"
            values = record.key, position, json.dumps(asked)
            self._sorted.execute(f"{insert} VALUES (?, ?, ?)", values)
        for line in lines:
            self._add(line)

    def in_input_order(self) -> Iterator[Row]:
        return self._ordered("position")

    def worst_first(self) -> Iterator[Row]:
        return self._ordered("badness, score, position")

    def close(self) -> None:
        self._sorted.close()

    def _ordered(self, order: str) -> Iterator[Row]:
        stored = self._sorted.execute(f"SELECT row FROM rows ORDER BY {order}")
        return (pickle.loads(row) for [row] in stored)

    def _add(self, line: Line) -> None:
        select = "SELECT position, asked FROM inputs WHERE id = ?"
        position, asked = self._sorted.execute(select, [str(line["id"])]).fetchone() or (-1, "{}")
        row = _row(line, json.loads(asked))
        self.verdicts[row.verdict] += 1
        self.columns |= dict.fromkeys(row.columns)
        self.metrics |= {name: None for text in row.texts for name in text.scores}
        signed = [line, *(result for each in line.get("results", ()) for result in each.values())]
        self.signatures |= {part["signature"]: None for part in signed if "signature" in part}
        values = position, [*LABELS].index(row.verdict), row.score, pickle.dumps(row)
        self._sorted.execute("INSERT INTO rows VALUES (?, ?, ?, ?)", values)


def _row(line: Line, asked: Mapping[str, Any]) -> Row:
    notes = list(line.get("warnings", ()))
    if "error" in line:
        texts, notes = [Text("", "error")], [line["error"]["detail"]]
    elif "results" in line:
        texts = list(map(_scored, asked["summary"], line["results"]))
    else:
        response = SummarizeResponse.model_validate(line)
        texts = [_summarized(response)]
        if response.coverage < 1:
            notes.append(f"The generator read {int(100 * response.coverage)}% of the document.")
        if response.summary is None:
            notes.append("Withheld: no candidate was fully supported.")
    question = asked.get("question") or line.get("options", {}).get("question") or ""
    columns = {name: _cell(value) for name, value in line.get("columns", {}).items()}
    return Row(line["id"], verdict_of(line), question, texts, notes, columns)


def _cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def _scored(summary: str, results: Mapping[str, dict[str, Any]]) -> Text:
    chosen = deciding(results)
    check = MetricResult.model_validate(chosen)
    points = (point for result in results.values() for point in result.get("points") or ())
    return Text(
        summary,
        check.verdict or "unchecked",
        None if check.verdict == "no_claims" else check.score,
        check.claims or (),
        [part.text for part in check.skipped or ()],
        omitted=[point["text"] for point in points if not point["covered"]],
        scores={name: other["score"] for name, other in results.items() if other is not chosen},
    )


def _summarized(response: SummarizeResponse) -> Text:
    return Text(
        response.summary or "",
        response.status,
        min((claim.score for claim in response.claims), default=None),
        response.claims,
        [part.text for part in response.skipped],
        response.edits,
        [point.text for point in response.omitted or ()],
        {name: result.score for name, result in response.scores.items()},
    )
