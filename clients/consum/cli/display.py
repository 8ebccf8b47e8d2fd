"""Results, laid out for people."""

import json
import re
from collections.abc import Mapping, Sequence

from pydantic import BaseModel
from rich import box
from rich.console import Console
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from consum_core.wire.api import Claim, MetricResult, ScoreResponse, SummarizeResponse
from consum_core.wire.controls import ControlReport

_COLOURS = {"supported": "green", "repaired": "yellow", "unsupported": "red", "no_claims": "yellow"}
_VERDICTS = {
    "supported": Text("✓ supported", "green"),
    "contradicted": Text("✗ contradicted", "red"),
    "not_mentioned": Text("? not mentioned", "yellow"),
}


def plain(text: str, style: str = "") -> Text:
    """A user's text on one line, with no markup and nothing that a terminal would obey."""
    return Text(re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip(), style)


def print_json(response: BaseModel) -> None:
    print(json.dumps(response.model_dump(mode="json"), indent=2))


def print_summary(response: SummarizeResponse, files: Sequence[str], shows_ranking: bool) -> None:
    console = Console(highlight=False)
    summary = response.summary or "Withheld: no candidate was fully supported."
    text = Text("\n").join(map(plain, summary.splitlines()))
    status = "nothing on the focus" if response.answered is False else response.status
    colour, title = _COLOURS[response.status], f"Summary: {status.replace('_', ' ')}"
    console.print(Panel(text, title=title, title_align="left", border_style=colour))
    if response.coverage < 1:
        share = int(100 * response.coverage)
        console.print(f"The generator read {share}% of the document.", style="yellow")
    if response.lost_subject:
        console.print("The opening was removed: what is left may lack its subject.", style="yellow")
    if response.controls:
        _print_controls(console, response.controls)
    _print_claims(console, "Claims", response.claims, files)
    _print_list(console, "Not checked", [part.text for part in response.skipped])
    edits = [f"{edit.before} → {edit.after or '(removed)'}" for edit in response.edits]
    _print_list(console, "Repaired", edits)
    _print_list(console, "Left out", [point.text for point in response.omitted or ()])
    _print_metrics(console, response.scores)
    if shows_ranking:
        console.print(_candidate_table(response))
    if any(candidate.truncated for candidate in response.candidates):
        console.print("A metric's token limit cut some texts that it ranked.", style="yellow")
    seconds = {stage: f"{ms / 1000:.1f} s" for stage, ms in response.timings_ms}
    footer = (
        "{total}: generate {generate}, then consistency {consistency} and consensus {consensus}"
    )
    console.print(footer.format(**seconds), style="dim")


def print_scores(names: Sequence[str], response: ScoreResponse, files: Sequence[str]) -> None:
    console = Console(highlight=False)
    for name, results in zip(names, response.results, strict=True):
        if len(names) > 1:
            console.rule(plain(name), align="left")
        _print_metrics(console, results)
        for metric, result in results.items():
            _print_claims(console, f"Claims ({metric})", result.claims or [], files)
            _print_list(console, "Not checked", [part.text for part in result.skipped or ()])
            _print_list(console, "Left out", [p.text for p in result.points or () if not p.covered])


def _print_list(console: Console, title: str, items: Sequence[str]) -> None:
    if items:
        console.print(title, style="bold")
        table = Table.grid(padding=(0, 1))
        for item in items:
            table.add_row("-", plain(item))
        console.print(table, "")


def _print_controls(console: Console, report: ControlReport) -> None:
    similarity = report.template_similarity
    rows = [
        ("Keywords", ", ".join(report.keywords), ""),
        ("Not in the summary", ", ".join(report.missing_keywords), "yellow"),
        ("Not in the document", ", ".join(report.absent_keywords), "yellow"),
        ("Template", report.template or "", ""),
        ("Similarity to it", "" if similarity is None else f"{similarity:.2f}", ""),
    ]
    for label, value, style in rows:
        if value:
            console.print(plain(f"{label}: {value}", style))


def _print_metrics(console: Console, results: Mapping[str, MetricResult]) -> None:
    table = Table.grid(padding=(0, 2))
    for name, result in results.items():
        verdict = Text(result.verdict or "", _COLOURS.get(result.verdict or "", ""))
        note = Text("its token limit cut a text" if result.truncated else "", "yellow")
        score = "nothing to score" if result.score is None else f"{result.score:6.3f}"
        table.add_row(plain(name, "bold"), score, verdict, note)
    if results:
        console.print(table)


def _print_claims(
    console: Console, title: str, claims: Sequence[Claim], files: Sequence[str]
) -> None:
    if not claims:
        return
    console.print(f"\n{title}", style="bold")
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for claim in claims:
        table.add_row(_VERDICTS[claim.verdict], f"{claim.score:.2f}", plain(claim.text))
        if wrong := [f"“{words}”" for words in claim.wrong_words]:
            table.add_row("", "", plain(f"Wrong: {', '.join(wrong)}", "red"))
        for evidence in claim.evidence:
            start, end = evidence.span
            file = f"{files[evidence.document]} " if len(files) > 1 else ""
            table.add_row("", "", plain(f"“{evidence.text}” [{file}{start}:{end}]", "dim"))
        table.add_row()
    console.print(table)


def _candidate_table(response: SummarizeResponse) -> Table:
    table = Table(box=box.SIMPLE_HEAD, expand=True, pad_edge=False, collapse_padding=True)
    for heading in ("#", "final", "consensus", "consistency", "eligible"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("candidate", no_wrap=True, overflow="ellipsis", ratio=1)
    for index, candidate in sorted(enumerate(response.candidates), key=lambda pair: -pair[1].final):
        chosen = index == response.selected
        table.add_row(
            f"{'→ ' if chosen else ''}{index}",
            f"{candidate.final:+.2f}",
            f"{'~' * candidate.estimated}{candidate.consensus:.3f}",
            f"{candidate.consistency:.3f}",
            "yes" if candidate.eligible else "no",
            plain(candidate.text),
            style="bold" if chosen else "",
        )
    return table
