"""The table and files of a comparison's report."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from consum_core.wire.calibration import Accuracy
from consum_lab.comparison.results import RESAMPLES, Results
from consum_lab.runs import report
from consum_lab.runs.report import Section
from consum_lab.runs.statistics import MIN_ITEMS_TO_TEST

TITLE = "ConSUM metric comparison"


def headline(results: Results) -> list[Section]:
    first, consistent = results.metrics[0], int(results.consistent.sum())
    table = [["", "AUC", f"less {first}'s", "fitted", "own verdict", "seconds"]]
    for metric in results.metrics:
        table.append(
            [
                metric,
                f"{results.auc(metric):.3f}",
                "" if metric == first else f"{results.auc(metric, less=first):+.3f}",
                _accuracy(results.fitted(metric)),
                _accuracy(results.own(metric)),
                f"{fmean(row.scores[metric].seconds for row in results.rows):.2f}",
            ]
        )
    title = (
        f"{consistent:,} consistent and {len(results.rows) - consistent:,} inconsistent summaries "
        f"of {results.document_count:,} documents"
    )
    return [Section(title, table, list(_notes(results)))]


def write_files(results: Results, folder: Path) -> None:
    sections = [*headline(results), report.signature_section(results.signatures)]
    tables = {name: rows(results) for name, rows in TABLES.items()}
    report.write_report(folder, TITLE, sections, tables)


def _accuracy(accuracy: Accuracy | None) -> str:
    if not accuracy:
        return ""
    return f"{accuracy.balanced_accuracy:.1%} ({accuracy.false_alarms:.0%}, {accuracy.misses:.0%})"


def _notes(results: Results) -> Iterator[str]:
    yield (
        "AUC is the chance that a consistent summary scores above an inconsistent one. Intervals "
        f"are 95%, over {RESAMPLES:,} resamples of the documents."
    )
    yield (
        "fitted and own verdict are balanced accuracy (false alarms, misses). The first has each "
        "summary's threshold fitted to other documents. seconds are for one summary."
    )
    if results.document_count < MIN_ITEMS_TO_TEST:
        yield f"Below {MIN_ITEMS_TO_TEST} documents, intervals are too narrow to test by."
    if results.left_out:
        yield f"Summaries left out throughout, as failed or not yet done: {results.left_out:,}."
    for metric in results.metrics:
        scores = [row.scores[metric] for row in results.rows]
        if unscored := sum(score.score is None for score in scores):
            yield f"{metric} found nothing to score in {unscored:,}, which rank with its worst."
        if cut := sum(score.truncated for score in scores):
            yield f"{metric} did not read all of the text for {cut:,}."


def _scores_csv(results: Results) -> Iterator[Sequence[object]]:
    yield "row", "label", *results.metrics, "summary"
    for position, example, scores in results.rows:
        numbers = (scores[metric].score for metric in results.metrics)
        yield position, int(example.consistent), *numbers, example.summary


TABLES = {"scores.csv": _scores_csv}
