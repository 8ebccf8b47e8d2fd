"""Summarizes or scores every row of an input, into one JSON Lines file."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from consum._client import Client
from consum.batch.journal import Line
from consum.batch.output import Output
from consum.batch.records import (
    ALL,
    DOCUMENT,
    OWN_POOL,
    SUMMARY,
    Field,
    Record,
    Shard,
    read_records,
)
from consum.batch.reports import check_report, write_reports
from consum.batch.sources import Source
from consum.batch.workers import OnTally, Pace, Tally, Workers
from consum_core.wire.api import Request, Response, ScoreRequest, SummarizeRequest
from consum_core.wire.errors import ConsumError, InvalidRequest

Task = Literal["summarize", "score"]
_FIELDS: dict[Task, dict[str, Field]] = {
    "summarize": {"document": DOCUMENT, **OWN_POOL},
    "score": {
        "summary": SUMMARY._replace(spare_names=("answer", "response")),
        "document": DOCUMENT._replace(required=False),
        "contexts": Field(
            ("contexts", "retrieved_contexts"),
            spare_names=("context",),
            is_list=True,
            instead_of="document",
        ),
        "question": Field(("question",), spare_names=("user_input",)),
        "references": Field(("references", "reference", "highlights", "gold"), is_list=True),
    },
}
_NO_PASSAGE = "(empty)"
"""Stands for a blank passage, so that `[3]` still cites the third; and for none at all, so that a
refusal counts as one, and anything else is unsupported."""


def run_batch(
    client: Client,
    source: Source | str | Path,
    output: str | Path,
    *,
    task: Task = "summarize",
    shard: Shard = ALL,
    pace: Pace | None = None,
    on_progress: OnTally = lambda _: None,
    reports: Iterable[str | Path] = (),
    keep: Collection[str] | None = None,
    **options: Any,
) -> Tally:
    """Resumes `output` if it exists. `options` are fields of each request, such as `metrics`.
    `keep` names the input's columns to pass through: by default, all that are not read.

    A bad row is written as an error and counted. What would fail every row is raised.
    """
    source = source if isinstance(source, Source) else Source(source)
    output = Path(output)
    options = checked_options(task, options)
    check_apart(source, output)
    report_paths = list(map(Path, reports))
    for path in report_paths:
        check_apart(source, path)
        check_report(path, output)
    workers = Workers(pace or Pace())

    def records() -> Iterator[Record]:
        every = read_records(source, _FIELDS[task], documents_repeat=task == "score", keep=keep)
        return (record for record in every if record.key in shard)

    def pending() -> Iterator[Record]:
        # Earlier failures come last, so that they can never keep the rest from their turn.
        for failed in (False, True) if rows.had_errors else (False,):
            yield from (
                record
                for record in records()
                if not rows.is_done(record) and rows.failed_before(record) == failed
            )

    def work(record: Record) -> Line:
        fields, warnings = record.load()
        reply = workers.call(lambda: _ask(client, task, options | fields))
        notes = {"warnings": warnings} if warnings else {}
        return reply.model_dump(mode="json") | notes | {"input": record.digest}

    with closing(Output(output, task, options)) as rows:
        tally = rows.resume(records())
        on_progress(tally)
        for record, outcome in workers.run(work, pending()):
            rows.write(record, outcome)
            if isinstance(outcome, ConsumError):
                tally.failed += 1
                tally.first_error = tally.first_error or f"id {record.id!r}: {outcome}"
            else:
                tally.done += 1
            on_progress(tally)
        if report_paths:
            write_reports(report_paths, Path(source.location).name, records(), rows)
    return tally


def checked_options(task: Task, options: Mapping[str, Any]) -> dict[str, Any]:
    """Refuses a bad option once, and not for every row. -> the options, as JSON gives them back"""
    kind: type[Request] = SummarizeRequest if task == "summarize" else ScoreRequest
    stand_in: dict[str, Any] = {"document": "A"} if task == "summarize" else {"summaries": ["A"]}
    try:
        request = kind.model_validate({**options, **stand_in})
    except ValidationError as error:
        raise InvalidRequest.from_validation(error.errors()[0]) from None
    return request.model_dump(mode="json", include=set(options) - set(stand_in))


def check_apart(source: Source, output: Path) -> None:
    if output.resolve().is_relative_to(Path(source.location).resolve()):
        raise InvalidRequest("must lie outside the input", field=str(output))


def _ask(client: Client, task: Task, fields: dict[str, Any]) -> Response:
    if task == "summarize":
        return client.summarize(**fields)
    if "contexts" in fields:
        passages = fields.pop("contexts") or [""]
        fields["documents"] = [p if any(map(str.isalnum, p)) else _NO_PASSAGE for p in passages]
    return client.score(fields.pop("summary"), **fields)
