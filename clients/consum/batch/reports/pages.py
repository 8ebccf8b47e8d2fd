"""Fills the templates beside this file, a row at a time."""

import re
from pathlib import Path

import jinja2
from markupsafe import Markup

from consum.batch.reports.inert import markdown
from consum.batch.reports.rows import Rows
from consum.batch.verdicts import LABELS

# XML can't hold these even escaped, and one of them makes CI drop the whole report.
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _printable(value: object) -> object:
    is_plain = isinstance(value, str) and not isinstance(value, Markup)
    return _NOT_IN_XML.sub("\ufffd", str(value)) if is_plain else value


def write_page(template: str, path: Path, rows: Rows) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=jinja2.select_autoescape(["html.jinja", "xml.jinja"]),
        finalize=_printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["md"] = lambda value: markdown(str(value))
    with path.open("w", encoding="utf-8") as file:
        file.writelines(environment.get_template(template).generate(rows=rows, labels=LABELS))
