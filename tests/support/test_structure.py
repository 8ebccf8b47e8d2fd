"""How sources and summaries are parsed. No model is needed."""

import pytest
from hypothesis import given, settings
from tests.support.strategies import seeded, with_words

from consum_core.text.words import plain
from consum_core.wire.source import Source, lines
from consum_services.consistency.support.claims import statements


def read(document):
    return lines(Source([document]).units)


@pytest.mark.parametrize(
    "table",
    [
        "| Region | Churn |\n|---|---|\n| North | 3.1% |\n| South | 6.4% |",
        "Region | Churn\n--- | ---\nNorth | 3.1%\nSouth | 6.4%",
        "Region,Churn\r\nNorth,3.1%\r\nSouth,6.4%\r\n",
        "Region;Churn\nNorth;3.1%\nSouth;6.4%",
        "Region\tChurn\nNorth\t3.1%\nSouth\t6.4%",
        "<table><tr><th>Region</th><th>Churn</th></tr><tr><td>North</td><td>3.1%</td></tr>"
        "<tr><td>South<td><b>6.4%</b></tr></table>",
    ],
)
def test_a_cell_is_read_with_its_column(table):
    assert read(table)[1:] == ["Region: North; Churn: 3.1%.", "Region: South; Churn: 6.4%."]


def test_prose_with_commas_is_no_table():
    prose = "First, it rained.\nThen, it cleared.\nLast, it snowed."
    assert " ".join(read(prose)) == prose.replace("\n", " ")


def test_json_is_read_as_words_and_quoted_as_it_stands():
    record = '{"name": "Caf\\u00e9 Bo", "perks": {"OutdoorSeating": true, "music": null}}'
    source = Source([record])
    assert read(record) == ["name: Café Bo.", "perks: Outdoor Seating: yes. music: unknown."]
    assert source.quote(source.units[1:2])[0].text == '"OutdoorSeating": true'


@pytest.mark.parametrize("struck", ["~~not~~", "<del>not</del>", "<s>not</s>"])
def test_struck_text_is_not_read(struck):
    assert read(f"The keeper is {struck} liable.") == ["The keeper is liable."]


def test_what_only_looks_like_markup_stays():
    assert read("It holds if a<b and c>d.") == ["It holds if a<b and c>d."]
    assert plain("<p>A **bold** [link](x.html)\x00 &amp; a <b> tag .</p>") == (
        "A bold link & a <b> tag."
    )
    assert plain("10⁶ cells in 5½ ml") == "10^6 cells in 5.5 ml"
    assert plain(entity := f"&#{'1' * 5000};") == entity


def test_a_claim_has_its_heading_or_the_sentence_before_it():
    summary = (
        "<think>Hm.</think>\n# Mill Shuts\n\nAda left. She is ill.\n\n## Approved\n- A bus\n- A van"
    )
    assert [(found.words, found.context) for found in statements(summary)] == [
        ("", ()),
        ("Mill Shuts", ()),
        ("Ada left.", ("Mill Shuts",)),
        ("She is ill.", ("Ada left.",)),
        ("Approved", ()),
        ("A bus", ("Approved",)),
        ("A van", ("Approved",)),
    ]


def test_a_citation_belongs_to_the_sentence_before_it():
    found = statements("It rained [1]. It cleared. [2][3] It froze [1, 3].", "Why?", cited=True)
    assert [(one.words, one.cites) for one in found] == [
        ("It rained.", (0,)),
        ("It cleared.", (1, 2)),
        ("It froze.", (0, 2)),
    ]
    assert all(one.context[0] == "Why?" for one in found)
    assert statements("It rained [1].")[0].cites == ()


@settings(seeded, max_examples=200)
@given(text=with_words)
def test_parts_are_in_order_and_stand_where_they_say(text):
    found = statements(text, cited=True)
    assert all(text[slice(*one.span)] == one.text for one in found)
    assert [one.span for one in found] == sorted(one.span for one in found)
    source = Source([text, text])
    assert {unit.document for unit in source.units} == {0, 1}
    assert all(quote.text for quote in source.quote(source.units))
