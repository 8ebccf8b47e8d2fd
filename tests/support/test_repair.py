"""Repair's own logic, under a judge that goes by marked words."""

import pytest
from tokenizers import Tokenizer

from consum_core.text.words import word_spans
from consum_core.wire.internal import RepairTask
from consum_core.wire.source import Source
from consum_services.consistency.support.examination import Examination
from consum_services.consistency.support.judging import Finding
from consum_services.consistency.support.repair import Repair

SOURCE = "The mill shut on 4 May. The owner paid 240 staff in full. Ada Brill runs the mill."


@pytest.fixture(scope="module")
def mend(tiny_settings):
    def finding(claim):
        doubts = [(a, b, float(claim[a:b] in ("WRONG", "9,000"))) for a, b in word_spans(claim)]
        fails = "WRONG" in claim or "9,000" in claim or "Eve Tarn left" in claim
        is_filler = claim.endswith(":") or claim in ("Plans", "Costs")
        return Finding(0.01 if fails else 0.99, is_filler=is_filler, doubts=doubts)

    def judge(_, questions):
        return [finding(question.claim) for question in questions]

    judge.tokenizer = Tokenizer.from_file(f"{tiny_settings['nli_model']}/tokenizer.json")

    def run(summary, source=SOURCE, least=0.5, **task):
        documents = [source] if isinstance(source, str) else source
        examination = Examination(Source(documents), judge, least, None, cited=False)
        return Repair(examination, RepairTask(metric="support", summary=summary, **task), 0.5).run()

    return run


@pytest.mark.parametrize(
    ("summary", "mended"),
    [
        ("The owner paid 9,000 staff in full.", "The owner paid 240 staff in full."),
        ("Ada Brill won the race, followed by WRONG.", "Ada Brill won the race."),
        ("The owner paid 240 WRONG staff in full.", "The owner paid 240 staff in full."),
        ("The mill shut on 4 May, which was WRONG.", "The mill shut on 4 May."),
        ("The mill shut. Sales were WRONG. Staff left.", "The mill shut. Staff left."),
        ("Sales were WRONG.", ""),
        ("The firm hired WRONG nurses. They start in May.", ""),
        ("Ada Brill won. Brill is WRONG. She left.", "Ada Brill won. She left."),
        ("Ada Brill is WRONG. But her mill shut.", "Ada Brill's mill shut."),
        ("Ada Brill won. Eve Tarn is WRONG. She left.", "Ada Brill won."),
        (
            "Ada Brill won. Eve Tarn is WRONG. The board then fired her.",
            "Ada Brill won. The board then fired Eve Tarn.",
        ),
        ("Sales were WRONG. As a result, the mill shut.", "The mill shut."),
        ("Sales were WRONG. But iPhones sold.", "iPhones sold."),
        ("Sales were WRONG. This hurt the mill. Staff left.", "Staff left."),
        ("Sales were WRONG. This year the mill shut.", "This year the mill shut."),
        (
            "1. A mill shut.\n2. Sales were WRONG.\n3. Staff left.",
            "1. A mill shut.\n2. Staff left.",
        ),
        ("A mill 🏭 shut.\n\nSales were WRONG.\n\nStaff left.", "A mill 🏭 shut.\n\nStaff left."),
        ("## Costs\n- Sales were WRONG\n\n## Plans\n- Staff leave", "## Plans\n- Staff leave"),
        ("Staff left.\n\nRisks:\n- Sales were WRONG", "Staff left."),
        ("Staff left.\n\n| Who | What |\n|---|---|\n| Bo | WRONG |", "Staff left."),
        (
            "| Who | Paid |\n|---|---|\n| Bo | WRONG |\n| Cy | in full |",
            "| Who | Paid |\n|---|---|\n| Cy | in full |",
        ),
        ("<p>Staff left.</p><ul><li>Sales were WRONG.</li></ul>", "<p>Staff left.</p>"),
        ("<p>Staff left. Sales were <b>WRONG</b>.</p>", "<p>Staff left.</p>"),
    ],
)
def test_a_repair_mends_or_leaves_nothing_dangling(mend, summary, mended):
    repaired = mend(summary)
    assert repaired.summary == mended
    assert all(claim.verdict == "supported" for claim in repaired.result.claims)
    assert all(summary[slice(*edit.span)] == edit.before for edit in repaired.edits)


def test_all_that_went_is_listed_and_a_lost_subject_is_told(mend):
    repaired = mend("Sales were WRONG. This hurt the mill. Staff left.")
    assert [claim.text for claim in repaired.removed] == [
        "Sales were WRONG.",
        "This hurt the mill.",
    ]
    assert repaired.lost_subject
    assert not mend("Staff left. Sales were WRONG.").lost_subject


def test_a_failing_opening_gives_way_to_another_lead(mend):
    leads = ["The WRONG mill is no more.", "Production has ended for good."]
    repaired = mend("Sales were WRONG. Staff left.", spares=["Ada Brill won."], leads=leads)
    assert repaired.summary == "Production has ended for good. Staff left."


def test_a_generated_sentence_gives_way_to_another_on_its_point(mend):
    spares = ["Ada Brill runs the mill. The owner paid all 240 staff."]
    summary = "The mill shut. WRONG staff paid the owner."
    assert mend(summary, spares=spares).summary == "The mill shut. The owner paid all 240 staff."
    assert mend(summary, spares=[]).summary.endswith("The owner paid 240 staff in full.")
    assert mend(summary, spares=[], max_words=8).summary == "The mill shut."


def test_a_generated_sentence_keeps_its_true_half(mend):
    summary = "Sales fell for a third year, and WRONG staff left."
    assert mend(summary, source="Sales fell.", spares=[]).summary == "Sales fell for a third year."


def test_a_spare_that_the_others_already_say_is_passed_over(mend):
    summary = "The mill shut in May. Staff were paid. Wool sales were WRONG."
    spares = ["Staff of the mill were paid in May.", "Ada Brill won."]
    assert mend(summary, spares=spares).summary.endswith("Staff were paid. Ada Brill won.")


def test_a_spare_that_opens_as_another_sentence_does_is_passed_over(mend):
    first = "The mill shut its doors in May, after ninety years of spinning local wool."
    spares = ["The mill shut its doors in May, and Ada Brill bought four looms.", "Bo won."]
    assert mend(f"{first} Fares are WRONG.", spares=spares).summary == f"{first} Bo won."


def test_only_a_new_opening_may_take_a_summary_far_past_its_length(mend):
    long = "Ada Brill won a prize for her ninety years of work."
    assert mend("Staff left. Fares are WRONG.", spares=[long], words=6).summary == "Staff left."
    assert mend("Fares are WRONG.", spares=[long], words=6).summary == long


def test_a_short_claim_is_mended_from_its_own_evidence_not_its_neighbours(mend):
    source = "The Quillby wool mill shut its doors on 4 May. A bus will replace it soon."
    summary = "The Quillby wool mill shut its doors on 4 May. A WRONG will replace it."
    assert mend(summary, source=source).summary.endswith("A bus will replace it.")


def test_a_gap_goes_to_the_document_that_has_no_sentence(mend):
    documents = ["The mill shut. Ada Brill won a prize.", "The ferry sails daily."]
    spares = ["Ada Brill won a prize.", "The ferry sails daily."]
    repaired = mend("The mill shut. Fares are WRONG.", source=documents, spares=spares)
    assert repaired.summary == "The mill shut. The ferry sails daily."


def test_spares_that_fail_do_not_leave_a_gap_while_others_remain(mend):
    spares = [f"{name} was WRONG." for name in ("Wool", "Coal", "Rent", "Tax")]
    repaired = mend("The mill shut. Fares are WRONG.", spares=[*spares, "Ada Brill won."])
    assert repaired.summary == "The mill shut. Ada Brill won."


def test_the_sources_own_sentence_is_not_held_to_the_writers_threshold(mend):
    asked = {"summary": "WRONG staff paid the owner.", "least": 0.999, "spares": []}
    assert mend(**asked).summary == "The owner paid 240 staff in full."
    assert mend(**asked, quote_threshold=0.999).summary == ""


def test_a_speaker_is_quoted_only_if_nothing_else_is_left(mend):
    source = "Ann: I will shut the mill in May.\nBo: Is that so?"
    quoted = mend("Bo will shut the WRONG mill.", source=source, spares=[])
    assert quoted.summary == 'Ann said: "I will shut the mill in May."'
    kept = mend("Bo will shut the WRONG mill. Bo asked.", source=source, spares=[])
    assert kept.summary == "Bo asked."
