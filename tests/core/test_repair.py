import pytest

from consum_core.text.claims import extract_claims
from consum_core.text.repair import repairs
from consum_core.wire.api import Claim

THRESHOLD = 0.2


def mend(summary):
    """A sentence with WRONG in it is a clear error, and one with MAYBE is doubtful."""
    claims = []
    for found in extract_claims(summary):
        score = 0.01 if "WRONG" in found.text else 0.3 if "MAYBE" in found.text else 0.9
        verdict = "supported" if score > 0.5 else "not_mentioned"
        claims.append(
            Claim(text=found.text, span=found.span, score=score, verdict=verdict, evidence=[])
        )
    return repairs(summary, claims, THRESHOLD)


@pytest.mark.parametrize(
    ("summary", "ways"),
    [
        ("The mill shut. The owner is WRONG. Staff left.", ["The mill shut. Staff left."]),
        ("The mill shut. The owner is WRONG.", ["The mill shut."]),
        ("The owner is WRONG.", [""]),
        ("The firm hired WRONG nurses. They start in May.", [""]),
        ("Nurses were WRONG. Their ward shut.", ["Nurses' ward shut.", ""]),
        ("The firm bought a WRONG bus. It is red.", [""]),
        ("Ada Brill WRONG met Eve Tarn. She left.", [""]),
        ("Ada Brill won. Brill is WRONG. She left.", ["Ada Brill won. She left."]),
        ("Ada Brill is WRONG. A bus ran. She left.", ["A bus ran. Ada Brill left.", "A bus ran."]),
        ("Sales were WRONG. Both lanes reopen.", ["Both lanes reopen."]),
        ("Sales were WRONG. But iPhones sold.", ["iPhones sold."]),
        (
            "1. The mill shut.\n2. Sales were WRONG.\n3. Staff left.",
            ["1. The mill shut.\n2. Staff left."],
        ),
        ("The mill shut. Staff MAYBE left.", []),
        ("Sales were WRONG. Staff MAYBE left.", ["Staff MAYBE left."]),
        ("Sales were WRONG. However, the mill shut.", ["The mill shut."]),
        ("Sales were WRONG. As a result, the mill shut.", ["The mill shut."]),
        ("Sales were WRONG. This hurt the mill. Staff left.", ["Staff left."]),
        ("Sales were WRONG. This year the mill shut.", ["This year the mill shut."]),
        (
            "Sales were WRONG. It is unclear whether staff left.",
            ["It is unclear whether staff left."],
        ),
        ("Ada Brill is WRONG. She runs the mill.", ["Ada Brill runs the mill.", ""]),
        ("Ada Brill is WRONG. But her mill shut.", ["Ada Brill's mill shut.", ""]),
        ("Ada Brill is WRONG. Police say she fled.", ["Police say Ada Brill fled.", ""]),
        ("The mill is WRONG. In 1990, it shut.", ["In 1990, the mill shut.", ""]),
        ("Police arrested WRONG Brill. She fled. She hid. Staff left.", ["Staff left."]),
        ("Ada Brill won. She is WRONG. She runs the mill.", ["Ada Brill won. She runs the mill."]),
        (
            "Key points:\n- The mill shut\n- Sales were WRONG\n- Staff left",
            ["Key points:\n- The mill shut\n- Staff left"],
        ),
        ("The mill shut.\n\nSales were WRONG.\n\nStaff left.", ["The mill shut.\n\nStaff left."]),
        ("The mill 🏭 shut. Sales were WRONG.\nStaff left.", ["The mill 🏭 shut.\nStaff left."]),
        ("Here is a summary:\n\n- Sales were WRONG.", [""]),
    ],
)
def test_a_repair_leaves_nothing_dangling(summary, ways):
    assert [way.text for way in mend(summary)] == ways


def test_all_that_went_is_listed():
    [way] = mend("Sales were WRONG. This hurt the mill. Staff left.")
    assert [claim.text for claim in way.removed] == ["Sales were WRONG.", "This hurt the mill."]
