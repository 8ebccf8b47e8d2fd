import io

import numpy as np
import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from consum_lab.runs import report
from consum_lab.runs.statistics import Bootstrap


def test_intervals_and_p_values_agree_with_the_normal_approximation():
    random = np.random.default_rng(0)
    difficulty, noise = random.normal(40, 10, 400), random.normal(0, 1, 400)
    noise = (noise - noise.mean()) / noise.std()  # So the difference's standard error is 0.05.
    bootstrap = Bootstrap({"a": difficulty + noise + 0.098, "b": difficulty, "c": difficulty})
    assert bootstrap.difference("a", "b") == pytest.approx((0.098, 0, 0.196), abs=0.006)
    assert bootstrap.p_value("a", "b") == pytest.approx(0.05, abs=0.01)
    assert bootstrap.p_value("b", "c") == 1
    _, low, high = bootstrap.estimate("b")
    assert high - low == pytest.approx(2 * 1.96 * difficulty.std() / 20, rel=0.05)


def test_no_csv_cell_is_a_formula_and_numbers_stay_numbers(tmp_path):
    report.write_csv(path := tmp_path / "t.csv", [["=1", " +1", "-a", "@a", "\tb", "a;=1", -4.1]])
    assert path.read_text() == '"\'=1","\' +1","\'-a","\'@a","\'\tb","a;=1",-4.1\n'


def test_text_stays_text_in_every_rendering():
    text = "<b>a|b</b> [red]*c*[/red] [d](e) \x1b[2J"
    section = report.Section(text, [["", "x"], [text, "1"]], [text])
    markdown = MarkdownIt().enable("table").render(report.to_markdown(text, [section]))
    for page in (report.to_html(text, [section]), markdown):
        assert page.count("&lt;b&gt;a|b&lt;/b&gt; [red]*c*[/red] [d](e)") >= 4
    report.print_section(section, Console(file=(screen := io.StringIO()), width=200))
    assert screen.getvalue().count("[red]*c*[/red]") == 3
    assert "\x1b" not in screen.getvalue()


def test_a_narrow_terminal_cuts_no_number():
    cells = [f"{n}.25 [-1.00, +3.00]" for n in range(10, 19)]
    section = report.Section("", [["", *"abcdefghi"], ["A long label. " * 6, *cells]])
    report.print_section(section, Console(file=(screen := io.StringIO()), width=66))
    assert all(cell in screen.getvalue() for cell in cells)


def test_an_item_counts_as_often_as_it_has_observations():
    sums, sizes = {"a": [3, 0, 0], "b": [0, 5, 0]}, {"a": [3, 1, 0], "b": [0, 2, 0]}
    bootstrap = Bootstrap(sums, sizes=sizes)
    assert bootstrap.estimate("a") == (0.75, 0, 1)
    assert bootstrap.estimate("b") == (2.5, 2.5, 2.5)
    assert bootstrap.difference("b", "a", times=2).mean == 1
