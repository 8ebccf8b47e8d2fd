"""The sections and files of an evaluation's report."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from consum_lab.evaluation import columns, published
from consum_lab.evaluation.columns import Column
from consum_lab.evaluation.results import BASELINES, LEVEL, Results
from consum_lab.evaluation.systems import SWEEP_WEIGHTS, Served, System
from consum_lab.runs import report
from consum_lab.runs.report import Section
from consum_lab.runs.statistics import MIN_ITEMS_TO_TEST, RESAMPLES, Estimate

TITLE = "ConSUM evaluation"
DEPARTURES = "Where this run departs from the paper"


def headline(results: Results) -> list[Section]:
    """What the terminal shows. Intervals for all of the paper's rows would fill many screens."""
    differences = _differences(results)
    if differences and results.plan.needs_pool:
        shown = {"", *(s.label for s in results.plan.systems if isinstance(s, Served))}
        rows = [row for row in differences.table if row[0] in shown]
        differences = Section(differences.title, rows) if rows[1:] else None
    sections = [_means(results), differences, _sweep(results)]
    return [section for section in sections if section]


def write_files(results: Results, folder: Path) -> None:
    from consum_lab.runs import plots

    intervals, differences, sweep = _intervals(results), _differences(results), _sweep(results)
    intervals.figures["Means and intervals"] = plots.interval_panels(
        _panels(results, results.estimate)
    )
    if differences:
        panels = _panels(results, lambda row, column: _difference(results, row, column))
        differences.figures[differences.title] = plots.interval_panels(panels, line_at=0)
    if sweep:
        sweep.figures[sweep.title] = plots.lines(SWEEP_WEIGHTS, _sweeps(results), "weight")
    departures = published.departures(
        results.plan, results.signatures, len(results.articles), results.with_own
    )
    optional = [_means(results), differences, intervals, sweep, _beside_published(results)]
    sections = [section for section in optional if section]
    sections += [
        Section(DEPARTURES, notes=[*departures]),
        report.signature_section(results.signatures),
    ]
    tables = {name: rows(results) for name, rows in TABLES.items()}
    report.write_report(folder, TITLE, sections, tables)


def _grid(results: Results, cell: Callable[[System, Column], str]) -> list[list[str]]:
    """Without the rows that have no cell."""
    chosen = results.plan.chosen_columns
    rows = [[s.label, *(cell(s, column) for column in chosen)] for s in results.plan.systems]
    return [["", *(column.name for column in chosen)], *(row for row in rows if any(row[1:]))]


def _means(results: Results) -> Section:
    def cell(system: System, column: Column) -> str:
        if not (estimate := results.estimate(system.label, column)):
            return ""
        if results.optimises(system, column):
            return f"{estimate.mean:.2f}†"
        return f"{estimate.mean:.2f}{_mark(set(results.beaten_baselines(system, column)))}"

    table = _grid(results, cell)
    title = f"Means over {len(results.articles):,} articles"
    return Section(title, table, list(_notes(results, table)))


def _mark(beaten: set[str]) -> str:
    baseline, *rerankers = BASELINES
    if beaten.issuperset(rerankers):
        return "a" if baseline in beaten else "r"
    return "b" if baseline in beaten else ""


def _notes(results: Results, table: Sequence[Sequence[str]]) -> Iterator[str]:
    if results.left_out:
        yield f"Articles left out of every row, as failed or not yet done: {results.left_out:,}."
    if any("†" in cell for row in table for cell in row):
        yield "† The row selects by this metric, so the figure is no evidence of quality."
    if len(results.articles) < MIN_ITEMS_TO_TEST:
        yield f"Below {MIN_ITEMS_TO_TEST} articles, intervals are too narrow to test by."
    elif results.baselines:
        yield (
            "Better than: a, Baseline, FENICE-0.0 and FIZZ-0.0; b, Baseline; r, the other two "
            f"(paired bootstrap, {RESAMPLES:,} resamples, two-sided, p < {LEVEL:.4f})."
        )
    yield from (columns.MEANINGS[name] for name in table[0] if name in columns.MEANINGS)
    if results.was_cut:
        counts = ", ".join(f"{name} {count:,}" for name, count in results.was_cut.items())
        yield f"Articles in which a token limit cut a text: {counts}."


def _intervals(results: Results) -> Section:
    grid = _grid(results, lambda system, c: _interval(results.estimate(system.label, c), ".2f"))
    return Section("Means, with 95% intervals", grid)


def _differences(results: Results) -> Section | None:
    grid = _grid(results, lambda s, c: _interval(_difference(results, s.label, c), "+.2f"))
    title = f"Paired differences from {results.plan.reference_row}, with 95% intervals"
    return Section(title, grid) if grid[1:] else None


def _difference(results: Results, row: str, column: Column) -> Estimate | None:
    found = results.compare(row, results.plan.reference_row or row, column)
    return found[0] if found else None


def _interval(estimate: Estimate | None, form: str) -> str:
    return format(estimate, form) if estimate else ""


def _panels(
    results: Results, find: Callable[[str, Column], Estimate | None]
) -> dict[str, dict[str, Estimate]]:
    rows = [system.label for system in results.plan.systems]
    return {
        column.name: {row: estimate for row in rows if (estimate := find(row, column))}
        for column in results.plan.chosen_columns
    }


def _sweeps(results: Results) -> dict[str, Sequence[float]]:
    ours = results.sweeps()
    metrics = {label.split()[0] for label in ours}
    return {
        **ours,
        **{f"{m}, published": row for m, row in published.SWEEP.items() if m in metrics},
    }


def _sweep(results: Results) -> Section | None:
    rows = [[label, *(f"{x:.2f}" for x in row)] for label, row in _sweeps(results).items()]
    note = (
        "The mean of the paper's columns, each scaled from 0 at its worst weight to 100 at its "
        "best. The paper does not define its own scale, so compare the shapes."
    )
    header = ["weight", *map(str, SWEEP_WEIGHTS)]
    return Section("The weight of consensus", [header, *rows], [note]) if rows else None


def _beside_published(results: Results) -> Section | None:
    pool = results.signatures.get("pool")
    generator = "Llama-3" if pool and pool.name == "llm" else "BART"

    def cell(system: System, column: Column) -> str:
        theirs = published.TABLES[generator].get(system.label)
        ours = results.estimate(system.label, column)
        if not (theirs and ours and column in columns.PAPER_COLUMNS):
            return ""
        figure = theirs[columns.PAPER_COLUMNS.index(column)]
        return f"{ours.mean:.2f} / {'–' if figure is None else f'{figure:.2f}'}"

    grid = _grid(results, cell)
    filled = [[*column] for column in zip(*grid, strict=True) if any(column[1:])]
    table = list(zip(*filled, strict=True))
    return Section(f"Ours / published for {generator}", table) if table else None


def _table_csv(results: Results) -> Iterator[Sequence[object]]:
    yield "row", "column", "mean", "low", "high", "articles", "optimised", "in_sweep_only"
    shown = {system.label for system in results.plan.systems}
    for system in results.plan.measured_systems:
        for column in results.plan.chosen_columns:
            if estimate := results.estimate(system.label, column):
                marks = int(results.optimises(system, column)), int(system.label not in shown)
                yield system.label, column.name, *estimate, len(results.articles), *marks


def _differences_csv(results: Results) -> Iterator[Sequence[object]]:
    yield "row", "against", "column", "difference", "low", "high", "p"
    for other in dict.fromkeys(filter(None, [results.plan.reference_row, *results.baselines])):
        for system in results.plan.systems:
            for column in results.plan.chosen_columns:
                if found := results.compare(system.label, other, column):
                    yield system.label, other, column.name, *found[0], found[1]


def _articles_csv(results: Results) -> Iterator[Sequence[object]]:
    names = [column.name for column in results.plan.chosen_columns]
    yield "id", "row", *names, "summary"
    for article_id, article in results.articles.items():
        for row in (system.label for system in results.plan.systems):
            cells = (article.cells.get((row, name)) for name in names)
            yield article_id, row, *cells, article.summaries.get(row)


TABLES = {
    "table.csv": _table_csv,
    "differences.csv": _differences_csv,
    "articles.csv": _articles_csv,
}
