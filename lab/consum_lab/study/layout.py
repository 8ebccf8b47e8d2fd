"""The sections and files of a study's report."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, get_args

from consum_lab.runs import report
from consum_lab.runs.report import Section
from consum_lab.runs.statistics import MIN_ITEMS_TO_TEST, RESAMPLES
from consum_lab.study import findings, misses, probes, published
from consum_lab.study.results import GROUP_ROWS, MAIN_ROWS, Key, Results, Statistic

TITLE = "ConSUM study: which metrics notice an error"


class _View(NamedTuple):
    statistic: Statistic
    title: str
    form: str
    line_at: float | None = None
    note: str = ""


_VIEWS = (
    _View("mean", "Mean score", ".3f"),
    _View("drop", "Paired drop from the upper bound", "+.3f", 0, "* The interval is above 0."),
    _View("detected", "Detection rate", ".0%", 0.5),
    _View("unsupported", "Judged unsupported", ".0%", note="By the metrics that give a verdict."),
)


def headline(results: Results) -> list[Section]:
    """What the terminal shows."""
    sections = [_about(results), misses.detection(results), findings.as_published(results)]
    return [section for section in [*sections, probes.section(results)] if section]


def write_files(results: Results, folder: Path) -> None:
    optional = [
        *headline(results),
        misses.by_kind(results),
        *(_statistic(results, view, MAIN_ROWS, view.title) for view in _VIEWS),
        *(_statistic(results, v, GROUP_ROWS, f"Fixed groups: {v.title.lower()}") for v in _VIEWS),
        _beside_published(results),
        findings.by_every_metric(results),
        report.signature_section(results.signatures),
    ]
    tables = {name: rows(results) for name, rows in TABLES.items()}
    report.write_report(folder, TITLE, [section for section in optional if section], tables)


def _about(results: Results) -> Section:
    def listed(counts: Mapping[str, int]) -> str:
        return "; ".join(f"{name}: {count:,}" for name, count in counts.items())

    plan, trials = results.plan, (t for each in results.documents.values() for t in each.values())
    nulls = Counter(m for trial in trials for m, s in trial.scores.items() if s.score is None)
    counted = {
        "Rows passed over": Counter(reason for _, reason in results.left_out),
        "UNFINISHED. Documents that still lack scores": results.unfinished,
        "Documents for which the pool had no word or template": results.without_case,
        "Summaries with nothing to score, which are left out": nulls,
        "Documents in which a token limit cut a text": results.was_cut,
    }
    notes = [f"{label} ({listed(counts)})." for label, counts in counted.items() if counts]
    if plan.filter:
        notes.append(
            f"Each reference has {plan.threshold} or more by {plan.filter}, which favours that "
            "metric's reference and upper bound."
        )
    notes.append(f"Intervals are 95%, over {RESAMPLES:,} bootstrap resamples of the documents.")
    if len(results.documents) < MIN_ITEMS_TO_TEST:
        notes.append(f"Below {MIN_ITEMS_TO_TEST} documents, they are too narrow to test by.")
    return Section(f"{len(results.documents):,} documents", notes=notes)


def _grid(
    results: Results, rows: Sequence[str], cell: Callable[[str, str], str]
) -> list[list[str]]:
    """Without the rows and the metrics that have no cell."""
    cells = {(metric, row): cell(metric, row) for metric in results.metrics for row in rows}
    metrics = [metric for metric in results.metrics if any(cells[metric, row] for row in rows)]
    lines = ([row, *(cells[metric, row] for metric in metrics)] for row in rows)
    return [["", *metrics], *(line for line in lines if any(line[1:]))]


def _statistic(results: Results, view: _View, rows: Sequence[str], title: str) -> Section | None:
    from consum_lab.runs import plots

    def cell(metric: str, row: str) -> str:
        key: Key = metric, row, view.statistic
        if not (estimate := results.estimate(key)):
            return ""
        is_tested = view.statistic == "drop" and results.count(key)[1] >= MIN_ITEMS_TO_TEST
        return format(estimate, view.form) + "*" * (is_tested and estimate.low > 0)

    grid = _grid(results, rows, cell)
    panels = {
        metric: {row: e for row in rows if (e := results.estimate((metric, row, view.statistic)))}
        for metric in grid[0][1:]
    }
    if not panels:
        return None
    figures = {title: plots.interval_panels(panels, view.line_at)}
    return Section(title, grid, [view.note] if view.note else [], figures)


def _beside_published(results: Results) -> Section | None:
    def cell(metric: str, row: str) -> str:
        ours, theirs = results.estimate((metric, row, "mean")), published.MEANS.get((metric, row))
        return f"{ours.mean:.3f} / {theirs:.3f}" if ours and theirs is not None else ""

    header, *rows = _grid(results, [*MAIN_ROWS, *GROUP_ROWS], cell)
    header = [" / ".join(filter(None, [m, published.STANDS_IN_FOR.get(m)])) for m in header]
    note = "Ours are stand-ins with other models, so compare the order of the rows, not the values."
    return Section("Mean score, ours / published", [header, *rows], [note]) if rows else None


def _table_csv(results: Results) -> Iterator[Sequence[object]]:
    yield "metric", "condition", "statistic", "value", "low", "high", "summaries", "documents"
    for metric in results.metrics:
        for row in (*MAIN_ROWS, *GROUP_ROWS):
            for statistic in get_args(Statistic):
                key: Key = metric, row, statistic
                if estimate := results.estimate(key):
                    yield *key, *estimate, *results.count(key)


def _summaries_csv(results: Results) -> Iterator[Sequence[object]]:
    yield "id", "condition", *results.metrics, "keywords", "template", "summary"
    for id, trials in results.documents.items():
        for name, (case, text, scores) in trials.items():
            cells = (scores[m].score if m in scores else None for m in results.metrics)
            controls = ("; ".join(case.keywords), case.template) if case else (None, None)
            yield id, name, *cells, *controls, text


def _left_out_csv(results: Results) -> Iterator[Sequence[object]]:
    yield "id", "reason"
    yield from results.left_out


TABLES = {
    "table.csv": _table_csv,
    "summaries.csv": _summaries_csv,
    "misses.csv": misses.csv_rows,
    "findings.csv": findings.csv_rows,
    "probes.csv": probes.csv_rows,
    "left_out.csv": _left_out_csv,
}
