"""Tables, lists and figures, as terminal text, Markdown, CSV or a page that needs no network."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

import jinja2
from rich import box, table
from rich.console import Console

from consum.batch.reports.inert import markdown, one_line, write_csv
from consum_core.wire.errors import InvalidRequest

PAGE, MARKDOWN = "report.html", "report.md"
_WRAP_LABELS_AT = 32


@dataclass
class Section:
    title: str
    table: Sequence[Sequence[str]] = ()
    """The header, then the rows."""
    notes: Sequence[str] = ()
    figures: dict[str, bytes] = field(default_factory=dict)
    """SVG, by description. Only the page shows them."""


def signature_section(signatures: Mapping[str, str]) -> Section:
    return Section("Signatures", notes=[f"{name}: {text}" for name, text in signatures.items()])


def check_input_is_spared(input: str | Path, folder: Path, tables: Iterable[str]) -> None:
    for name in (PAGE, MARKDOWN, *tables):
        if (folder / name).resolve() == Path(input).resolve():
            detail = "would be overwritten by the report: give another --output"
            raise InvalidRequest(detail, field=str(input))


def write_report(
    folder: Path,
    title: str,
    sections: Sequence[Section],
    tables: Mapping[str, Iterable[Sequence[object]]],
) -> None:
    """`tables` are CSV files, by name."""
    (folder / MARKDOWN).write_text(to_markdown(title, sections), encoding="utf-8")
    (folder / PAGE).write_text(to_html(title, sections), encoding="utf-8")
    for name, rows in tables.items():
        write_csv(folder / name, rows)


def print_section(section: Section, console: Console) -> None:
    console.print(f"\n{one_line(section.title)}", style="bold", markup=False)
    if section.table:
        header, *rows = [list(map(one_line, row)) for row in section.table]
        widths = [max(map(len, column)) + 2 for column in zip(header, *rows, strict=True)]
        widths[0] = min(widths[0], _WRAP_LABELS_AT)
        for columns in _fitting(widths, console.width):
            grid = table.Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
            for index in columns:
                grid.add_column(
                    header[index], justify="right" if index else "left", no_wrap=index > 0
                )
            for row in rows:
                grid.add_row(*(row[index] for index in columns))
            console.print(grid, markup=False, highlight=False)
    for note in section.notes:
        console.print(f"- {one_line(note)}", markup=False, highlight=False, soft_wrap=True)


def _fitting(widths: Sequence[int], available: int) -> list[list[int]]:
    """A wide table is printed in parts, each with the first column, so that no number is cut."""
    parts = [[0]]
    for index in range(1, len(widths)):
        if len(parts[-1]) > 1 and sum(widths[i] for i in [*parts[-1], index]) + 1 > available:
            parts.append([0])
        parts[-1].append(index)
    return parts


def to_markdown(title: str, sections: Iterable[Section]) -> str:
    blocks = [f"# {markdown(title)}"]
    for section in sections:
        lines = [f"| {' | '.join(map(markdown, row))} |" for row in section.table]
        if lines:
            lines.insert(1, "|---|" + "--:|" * (len(section.table[0]) - 1))
        notes = [f"- {markdown(note)}" for note in section.notes]
        blocks += [f"## {markdown(section.title)}", "\n".join(lines), "\n".join(notes)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def to_html(title: str, sections: Iterable[Section]) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    template = files(__package__).joinpath("report.html.jinja").read_text(encoding="utf-8")
    return environment.from_string(template).render(title=title, sections=sections)
