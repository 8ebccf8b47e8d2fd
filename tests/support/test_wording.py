"""The checks that need no model."""

import pytest

from consum_core.text.grammar import clauses, without_frame
from consum_core.text.words import plain
from consum_services.consistency.support.conflicts import find_conflict
from consum_services.consistency.support.pronouns import readings
from consum_services.consistency.support.quantities import quantities

SOURCE = [
    "Ana Ruiz paid Bo Lind $1.5m for 12 acres on Monday.",
    "The buyer thanked the seller after the sale.",
    "Cy, Di and Ed did not sign the deed.",
]


@pytest.mark.parametrize(
    ("claim", "conflict"),
    [
        ("Ana Ruiz paid Bo Lind $1.5bn for 12 acres on Monday.", "number"),
        ("Ana Ruiz paid Bo Lind $1.5m for 12 hectares on Monday.", "number"),
        ("Ana Ruiz paid Bo Lind $1.5m for 12 acres on Friday.", "name"),
        ("Eva Marsh paid Bo Lind $1.5m for 12 acres.", "name"),
        ("The seller thanked the buyer after the sale.", "roles"),
        ("The buyer never thanked the seller after the sale.", "negation"),
        ("Cy, Di and Ed signed the deed.", "negation"),
        ("Ana Ruiz paid Bo Lind 1,500,000 dollars for twelve acres on Monday.", None),
        ("Ruiz paid Lind about $1.4m for 12 acres.", None),
        ("The seller was thanked by the buyer after the sale.", None),
        ("Ed, Di and Cy didn't sign the deed.", None),
        ("Cy, Di and Ed refused to sign the deed.", None),
    ],
)
def test_conflicts(claim, conflict):
    assert find_conflict(claim, SOURCE) == conflict


def test_exchanged_names_conflict():
    assert find_conflict("Bo Lind paid Ana Ruiz $1.5m for 12 acres on Monday.", SOURCE)


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("£2.5bn", 2.5e9, "£"),
        ("twenty-one per cent", 21, "%"),
        ("a million euros", 1e6, "€"),
        ("1,200 kilometers", 1200, "km"),
        ("a 5-year plan", 5, "year"),
    ],
)
def test_quantities(text, value, unit):
    assert [(found.value, found.unit) for found in quantities(text)] == [(value, unit)]


@pytest.mark.parametrize(
    ("earlier", "claim", "reading"),
    [
        ("Police arrested Bo Lind in Oslo.", "He was fined.", "Bo Lind was fined."),
        ("Ana Ruiz, 40, resigned.", "Her deputy stays.", "Ana Ruiz's deputy stays."),
        ("The mill was inspected.", "It will close.", "The mill will close."),
        ("The mill was inspected.", "They will strike.", "They will strike."),
        ("The mill was inspected.", "It is unclear why.", "It is unclear why."),
    ],
)
def test_a_pronoun_gets_its_subject(earlier, claim, reading):
    assert readings([earlier, claim])[1][0] == reading


def test_clauses_carry_their_subject():
    assert clauses("The council closed the pool and promised a new gym.") == [
        "The council closed the pool.",
        "The council promised a new gym.",
    ]
    assert len(clauses("The council closed the pool and the gym on Friday.")) == 1


def test_markup_goes_unless_it_is_talked_about():
    assert plain("<p>A **bold** [link](x.html)\x00 &amp; a <b> tag .</p>") == (
        "A bold link & a <b> tag."
    )


def test_an_order_of_events_is_not_split_away():
    assert len(clauses("The firm closed the plant, after the workers went on strike.")) == 1


def test_only_a_neutral_frame_is_dropped():
    assert without_frame("The article notes that it rained.") == "It rained."
    assert without_frame("The article denies that it rained.").startswith("The article denies")


def test_numbers_keep_their_value():
    assert plain("10⁶ cells in 5½ ml") == "10^6 cells in 5.5 ml"
    assert plain(entity := f"&#{'1' * 5000};") == entity
