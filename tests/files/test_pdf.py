import io
import textwrap

import pytest
from benchmarks.pdf.content import expected, report
from benchmarks.pdf.producers import LAYOUTS, reportlab
from reportlab.pdfgen.canvas import Canvas
from tests.samples import NOTICE

from consum_core.files.converter import convert
from consum_core.files.pdf.hyphens import Joiner

LINES = textwrap.wrap(NOTICE, 34)


class Sheet(Canvas):
    def __init__(self):
        super().__init__(content := io.BytesIO())
        self.content = content

    def write(self, lines, x=72, y=700, size=11, step=14):
        self.setFont("Helvetica", size)
        for number, line in enumerate(lines):
            self.drawString(x, y - step * number, line)

    def row(self, cells, y):
        for column, cell in enumerate(cells):
            self.write([cell], 72 + 110 * column, y)

    def read(self):
        self.save()
        return convert(self.content.getvalue(), "pdf", 10**6).text


@pytest.fixture
def sheet():
    return Sheet()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_sentence_and_row_of_a_report_is_intact(layout, tmp_path):
    sections = report(len(layout), 6, "tables" in layout)
    text = convert(reportlab(sections, layout, tmp_path), "pdf", 10**6).text
    text = " ".join(text.replace("|", " ").split())
    assert [s for s in expected(sections) if " ".join(s.split()) not in text] == []
    assert "ferry review" not in text


@pytest.mark.parametrize(
    ("above", "below", "text"),
    [
        ("10–", "15 weeks", "10–15 weeks"),
        ("a 12-", "week plan", "a 12-week plan"),
        ("non-", "European", "non-European"),
        ("depre-", "ciation", "depreciation"),
        ("cost-", "effective", "cost-effective"),
        ("short-", "and long", "short- and long"),
        ("Thacker-", "line", "Thackerline"),
        ("re-", "sign", "re-sign"),
        ("it fell -", "sadly", "it fell - sadly"),
    ],
)
def test_a_hyphen_at_a_lines_end(above, below, text):
    assert Joiner(["They re-sign."]).join([above, below]) == text


def test_columns_that_are_drawn_a_line_at_a_time(sheet):
    lines = textwrap.wrap(text := " ".join([NOTICE] * 3), 34)
    half = len(lines) // 2 + 1
    for number in range(half):
        sheet.write(lines[number : number + 1], 72, 700 - 14 * number)
        sheet.write(lines[half + number :][:1], 300, 700 - 14 * number)
    assert sheet.read().split() == text.split()


@pytest.mark.parametrize(("x", "step"), [(40, 14), (400, 14), (40, 26)])
def test_line_numbers_go_wherever_they_are_drawn(sheet, x, step):
    sheet.write([str(number + 98) for number in range(len(LINES))], x, size=8, step=step)
    sheet.write(LINES, step=step)
    assert sheet.read() == NOTICE


def test_line_numbers_that_were_typed_go_too(sheet):
    sheet.write([f"{number} {line}" for number, line in enumerate(LINES, start=8)])
    assert sheet.read() == NOTICE


def test_numbered_rows_keep_their_numbers_from_page_to_page(sheet):
    rows = [[str(number), "Hull repairs", f"{number * 7}"] for number in range(1, 13)]
    for page in range(3):
        for number, row in enumerate(rows[4 * page : 4 * page + 4]):
            sheet.row(row, 790 - 24 * number)
        sheet.showPage()
    assert sheet.read() == "\n".join(f"| {' | '.join(row)} |" for row in rows)


def test_an_empty_cell_keeps_its_column(sheet):
    for number, row in enumerate([["Part", "2024", "2025"], ["Hull", "", "40"]]):
        sheet.row(row, 700 - 14 * number)
    assert sheet.read() == "| Part | 2024 | 2025 |\n| Hull |  | 40 |"


@pytest.mark.parametrize("rest", ["stop in March.", "Kelby in March.", "40 times in March."])
def test_a_sentence_runs_on_past_a_footnote_and_a_lone_head(sheet, rest):
    start = ["The council said on Monday that the", "old ferry would not be sailing to or"]
    sheet.write(start, y=120)
    sheet.write(["1 As of May."], y=80, size=8)
    sheet.showPage()
    sheet.write(["Ferry review"], y=800, size=9)
    sheet.write([rest], y=760)
    assert sheet.read().startswith(f"{' '.join(start)} {rest}\n\n1 As of May.")


def test_what_is_not_seen_is_not_read(sheet):
    sheet.write(["Seen."])
    sheet.write(["Off the page."], x=900, y=680)
    sheet.write(["Tiny."], y=660, size=0.5)
    sheet.write(["Redacted."], y=640)
    sheet.rect(70, 636, 80, 15, fill=1)
    sheet.setFillColor("navy")
    sheet.rect(70, 590, 200, 30, fill=1)
    sheet.setFillColor("white")
    sheet.write(["On white.", "On navy."], y=620 + 8, step=28)
    sheet.setFillColor("grey")
    sheet.rotate(45)
    sheet.write(["DRAFT"], 400, 100, size=60)
    assert sheet.read() == "Seen.\n\nOn navy."


def test_a_turned_page_is_read(sheet):
    sheet.rotate(90)
    sheet.write(LINES, y=-100)
    assert sheet.read() == NOTICE


def test_a_filled_form_gives_its_values(sheet):
    sheet.write(["Inspector:", "Safe to use", "Withdrawn"], x=100, step=30)
    sheet.acroForm.textfield(name="who", value="Ann Lee", x=170, y=696, height=16)
    for name, y in (("safe", 668), ("withdrawn", 638)):
        sheet.acroForm.checkbox(name=name, checked=name == "withdrawn", x=72, y=y, size=12)
    sheet.showPage()
    assert sheet.read() == "Inspector: Ann Lee\n\n☐ Safe to use\n\n☒ Withdrawn"


def with_margins(sheet, rows, y, size=11):
    for row in rows:
        for column, piece in enumerate(row.split("\t")):
            sheet.write([piece], 72 + 350 * column, y, size)
        sheet.write(LINES, y=500)
        sheet.showPage()
    return sheet.read()


@pytest.mark.parametrize(("y", "size"), [(790, 11), (50, 11), (20, 8)])
@pytest.mark.parametrize(
    ("row", "numbers"),
    [
        ("Invoice {n}", range(4100, 4103)),
        ("Invoice {n}", range(1, 4)),
        ("{n}", range(4100, 4103)),
        ("Ticket\t{n}", range(41, 44)),
        ("Invoice {n} is overdue\tPage {page}", range(4100, 4103)),
        ("Invoice {n}\tPage {page}", [4100, 4100, 4101, 4101, 4101, 4102]),
    ],
)
def test_a_number_that_rises_with_the_page_is_not_the_pages(sheet, row, numbers, y, size):
    rows = [row.format(n=n, page=page) for page, n in enumerate(numbers, start=1)]
    words = with_margins(sheet, rows, y, size).split()
    assert [n for n in numbers if str(n) not in words] == []


@pytest.mark.parametrize(
    ("row", "first"),
    [
        ("- {} -", 1),
        ("Review 2024\t{}", 1),
        ("{} | Review", 2),
        ("Review, page {} of 300", 212),
        ("Review\t{}/3", 1),
    ],
)
def test_a_head_with_the_pages_number_goes(sheet, row, first):
    rows = [row.format(first + page) for page in range(3)]
    assert with_margins(sheet, rows, 790).split() == NOTICE.split() * 3
