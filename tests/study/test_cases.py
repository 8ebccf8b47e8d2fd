import pytest
from tests.study.samples import rows

from consum_core.wire.controls import Controls
from consum_lab.study.cases import Pool
from consum_lab.study.conditions import MASK, REPLACE
from consum_lab.study.references import document_templates, read_reference


def cases_of(row, position=0, seed=0):
    pool = Pool((read_reference(other["summary"]) for other in rows()), seed)
    return pool.cases(read_reference(row["summary"]), row["document"], row["summary"], position)


def test_edits_are_nested_and_keep_the_part_of_speech():
    row = rows()[0]
    cases = cases_of(row)
    upper = cases["upper-bound"]
    assert sorted(upper.keywords) == ["Leeds", "council", "libraries", "two"]
    tags = {w: t for other in rows() for w, t in read_reference(other["summary"]).keywords.items()}
    for n, (mask, replace) in enumerate(zip(MASK, REPLACE, strict=True), start=1):
        swaps = cases[replace].swaps
        assert (len(swaps), swaps) == (n, cases["replace-3"].swaps[:n])
        assert all(tags[s.old] == tags[s.new] and s.new not in row["document"] for s in swaps)
        new = {swap.old: swap.new for swap in swaps}
        assert cases[replace].keywords == [new.get(word, word) for word in upper.keywords]
        assert cases[mask].keywords == [word for word in upper.keywords if word not in new]
        assert cases[mask].template == cases[replace].template == upper.template
    assert cases == cases_of(row) != cases_of(row, seed=1)
    assert all(Controls(**case.controls).boost is False for case in cases.values())


def test_no_replacement_is_in_the_document_in_any_form():
    row = rows()[0]
    others = " ".join(other["summary"] for other in rows()[1:-1]).upper()
    cases = cases_of(row | {"document": f"{row['document']} {others} A hall."})
    assert {swap.new for swap in cases["replace-3"].swaps} == {"Boston", "church", "twenty"}
    cases = cases_of(row | {"document": f"{others} Churches and a hall in Boston."})
    assert [name for name in REPLACE if name in cases] == ["replace-1"]


def test_a_fixed_template_is_of_its_group_and_never_the_own():
    cases = cases_of(rows()[0])
    assert cases["modifiers-1"].template == read_reference(rows()[1]["summary"]).template
    assert "clause-es" not in cases
    assert cases["upper-bound"].template not in {cases[n].template for n in ("fixed", "clause-svo")}


@pytest.mark.parametrize(
    ("sentence", "group"),
    [
        ("There is a crack in the hull.", "clause-es"),
        ("The ferry was sold by the council.", "clause-ps"),
        ("The council gave the crew a medal.", "clause-sviodo"),
        ("Engineers said that the hull had cracked.", "clause-svnc"),
        ("The council wants to sell the ferry.", "clause-svi"),
        ("The council sold a ferry that had cracked.", "clause-svac"),
        ("The ferry is old.", "clause-slvsc"),
        ("The council sold the ferry.", "clause-svo"),
        ("The council quickly sold the old red ferry.", "modifiers-3"),
        ("The council sold the ferry of the town.", "depth-4"),
    ],
)
def test_groups(sentence, group):
    assert group in read_reference(sentence).groups


@pytest.mark.parametrize(
    ("summary", "reason"),
    [
        ("It sank.", "under 4 keywords"),
        ("A ferry sank. " * 40, "too long"),
        ("A" * 9999, "too long"),
    ],
)
def test_a_reference_that_the_generator_could_not_take_is_unusable(summary, reason):
    assert reason in read_reference(summary).unusable


def test_document_templates_come_from_the_sentences_with_most_keywords():
    document = "It rained. " * 6 + "The ferry " + "and the old bus " * 30 + "sank. The ferry sank."
    templates = document_templates(document, ["ferry"])
    assert templates == ["VERB ( NOUN ( DET ) PUNCT )", *["VERB ( PRON PUNCT )"] * 4]
