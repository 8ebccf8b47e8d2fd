"""A run's rows as a file for people, or for CI. Its name's ending picks the format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from consum.batch.journal import Line
from consum.batch.records import Record
from consum.batch.reports.inert import write_csv
from consum.batch.reports.pages import write_page
from consum.batch.reports.rows import Rows
from consum_core.wire.errors import InvalidRequest


def _table(rows: Rows) -> Iterator[Sequence[object]]:
    """A line for each summary. The input's own columns come last."""
    ours = ["id", "verdict", "score", "question", "summary", "failing_claims", "notes"]
    ours += rows.metrics
    yield [*ours, *(f"input_{name}" if name in ours else name for name in rows.columns)]
    for row in rows.in_input_order():
        for text in row.texts:
            failures = "\n".join(map(str, text.failing))
            yield [
                *(row.id, text.verdict, text.score, row.question, text.text, failures),
                "\n".join(row.notes),
                *map(text.scores.get, rows.metrics),
                *map(row.columns.get, rows.columns),
            ]


_WRITERS: dict[str, Callable[[Path, Rows], None]] = {
    ".html": partial(write_page, "report.html.jinja"),
    ".xml": partial(write_page, "junit.xml.jinja"),
    ".md": partial(write_page, "report.md.jinja"),
    # Without its byte order mark, Excel reads UTF-8 as another encoding.
    ".csv": lambda path, rows: write_csv(path, _table(rows), "utf-8-sig"),
}


def check_report(path: Path, output: Path) -> None:
    """A run can take hours, so a bad name must not wait for its end."""
    if path.suffix.lower() not in _WRITERS or path.is_dir():
        detail = "must be a file that ends in .html, .xml (JUnit), .md or .csv"
        raise InvalidRequest(detail, field=str(path))
    if path.resolve() == output.resolve():
        raise InvalidRequest("is the output too: give the report another name", field=str(path))
    path.parent.mkdir(parents=True, exist_ok=True)


def write_reports(
    paths: Iterable[Path], title: str, records: Iterable[Record], lines: Iterable[Line]
) -> None:
    with closing(Rows(title, records, lines)) as rows:
        for path in paths:
            _WRITERS[path.suffix.lower()](path, rows)
