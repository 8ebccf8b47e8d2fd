import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.samples import ARTICLE

from consum_services.generator.fitting.condense import condense, share_kept
from consum_services.generator.fitting.prose import as_prose


def word_counts(texts):
    return [len(text.split()) for text in texts]


def report(sections):
    return "\n\n".join(
        f"Ward {n} has {n % 7} clinics that share one pharmacy. The lunch menu was read out."
        for n in range(sections)
    )


def test_a_document_that_fits_is_unchanged():
    assert condense(ARTICLE, len(ARTICLE.split()), word_counts) == ARTICLE


def test_a_document_just_over_the_budget_keeps_its_opening_whole():
    words = ARTICLE.split()
    assert condense(ARTICLE, len(words) - 10, word_counts).split()[:350] == words[:350]


@pytest.mark.parametrize(("best_first", "words"), [(False, 500), (True, 200)])
def test_every_part_of_a_long_document_contributes(best_first, words):
    condensed = condense(report(1000), 500, word_counts, best_first)
    wards = [int(number) for number in re.findall(r"Ward (\d+)", condensed)]
    assert {ward // 200 for ward in wards} == set(range(5))
    assert 0.9 * words < len(condensed.split()) <= words


def test_a_sentence_keeps_its_speaker():
    turns = [f"Noor: Right. The budget for depot {n} is agreed.\nEli: Fine." for n in range(200)]
    lines = condense("\n".join(turns), 100, word_counts).splitlines()
    assert {line.partition(":")[0] for line in lines if "budget" in line} == {"Noor"}


@settings(derandomize=True, deadline=None)
@given(st.text("ab .\n:é🙂", min_size=1, max_size=3000), st.integers(1, 400))
def test_any_text_is_brought_within_the_budget(text, budget):
    condensed = condense(text, budget, lambda texts: [len(t.replace(" ", "")) for t in texts])
    assert condensed == text or len("".join(condensed.split())) <= budget
    assert condensed


def test_a_repeated_footer_counts_once():
    footer = "Confidential draft, prepared for the hospital's trustees and their advisers."
    document = "\n\n".join(f"{paragraph}\n\n{footer}" for paragraph in report(200).split("\n\n"))
    assert condense(document, 300, word_counts).count(footer) <= 1


def test_a_dateline_is_no_speaker():
    document = "PORT ELLIS: " + " ".join(report(50).split())
    assert condense(document, 200, word_counts).count("PORT ELLIS") == 1


def test_markdown_becomes_prose():
    document = "# Release 2\n\n---\n\n- **Dark** mode\n- Faster start!\n\n| Plan | 4 |"
    assert as_prose(document) == "Release 2.\n\nDark mode.\n\nFaster start!\n\nPlan | 4."


@pytest.mark.parametrize("speakers", [[""], ["Project Manager: ", "Industrial Designer: "]])
def test_the_share_kept_is_that_of_the_sentences(speakers):
    pairs = [f"Gate {n} was tested. Pump {n} was oiled." for n in range(100, 300)]
    document = "\n".join(speakers[n % len(speakers)] + pair for n, pair in enumerate(pairs))
    condensed = condense(document, 300, word_counts)
    share = len(condensed.splitlines()) / 400
    assert share_kept(document, condensed) == pytest.approx(share, rel=0.1)
    assert share_kept(document, condense(document, 10**6, word_counts)) == 1


def test_a_sentence_on_the_focus_is_kept_though_it_is_not_central():
    document = f"{report(300)} I saw one otter? {report(300).replace('.', ' again.')}"
    assert "otter" not in condense(document, 200, word_counts)
    assert "otter" in condense(document, 200, word_counts, focus="Were there any otters?")
