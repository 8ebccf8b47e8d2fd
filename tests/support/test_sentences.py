import textwrap
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.support.strategies import messy_text, seeded

from consum_core.text.claims import extract_claims
from consum_core.text.sentences import Sentence, split_long, split_sentences

PROSE = [
    "The harbour board of Port Selwyn has hired Captain Imogen Thale from Northern Ferries.",
    "She starts on 3 March and will earn 52,000 pounds.",
    "Mayor Otto Brandvold called her the best of 40 candidates in Selwyn County.",
]


def texts(sentences):
    return [sentence.text for sentence in sentences]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Pump No. 7 failed.", "Orrin Bros. Ltd. will pay approx. 40 euros."],
        ["Dr. J. K. Osei met Sen. Vance at 5 p.m. ET.", "It cost $3.5m."],
        ["They moved to the U.S.", "The trip was long."],
        ["It runs on ASP.NET and Node.js.", "Nobody minds."],
        ["It was retired in May.", "Engineers found cracks."],
        ["the vote passed .", "turnout was low ."],
    ],
)
def test_abbreviations_decimals_and_initials_end_no_sentence(sentences):
    assert texts(split_sentences(" ".join(sentences))) == sentences


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_hard_wrap_at_any_width_ends_no_sentence(newline):
    for width in range(30, 121):
        wrapped = newline.join(textwrap.wrap(" ".join(PROSE), width))
        assert [" ".join(text.split()) for text in texts(extract_claims(wrapped))] == PROSE, width


@pytest.mark.parametrize(
    "layout",
    [
        "Sure! Here's a summary of the article in 40 words:\n\n- {}\n- {}",
        "Here is a short summary of the report on the pool: {}\n\n{}\n\nI hope this helps!",
        "## Pool news\n1. {}\n2. {}\n\nLet me know if you need more details.",
        "**Key points**\n• {}\n• {}",
        "Repairs at the Town Pool\n\nFindings:\n* {}\n* {}",
        "<h1>Pool news</h1><ul><li>{}</li><li>{}</li></ul>",
        "{}\n{}",
    ],
)
def test_only_statements_are_claims(layout):
    items = ["The pool closed on Friday", "Ana Ruiz will lead the repairs"]
    assert texts(extract_claims(layout.format(*items))) == items


@pytest.mark.parametrize(
    "summary",
    [
        "Sure, the company lost money.",
        "The firm lost $5m for three reasons:",
        "Ana Ruiz Resigns",
        "The summary judgment was reversed.",
        "The contract is certainly free.",
        "Ruiz was arrested:",
    ],
)
def test_a_statement_is_not_mistaken_for_a_lead_in(summary):
    assert texts(extract_claims(summary)) == [summary]


@pytest.mark.parametrize(
    ("heading", "claims"),
    [
        ("**Mayor Ruiz was arrested**", ["**Mayor Ruiz was arrested**"]),
        ("## Ferry sinks, killing 40 passengers", ["Ferry sinks, killing 40 passengers"]),
        ("## Decision\n\nBudget rejected", ["Budget rejected"]),
        ("Cost\n\n$9 million", ["$9 million"]),
        ("## Topics discussed at the meeting", []),
        ("## Top 5 risks of 2024", []),
        ("## Lessons learned", []),
    ],
)
def test_a_heading_is_a_claim_only_if_it_states_something(heading, claims):
    body = "The council met on Monday."
    assert texts(extract_claims(f"{heading}\n\n{body}")) == [*claims, body]


def test_a_short_first_item_is_no_heading():
    assert texts(extract_claims("Sales fell\nCosts rose")) == ["Sales fell", "Costs rose"]


@seeded
@given(messy_text)
def test_sentences_hold_all_the_text_in_order(text):
    sentences = split_sentences(text)
    assert all(text[s.start : s.end] == s.text == s.text.strip() != "" for s in sentences)
    assert "".join("".join(texts(sentences)).split()) == "".join(text.split())


@seeded
@given(messy_text, st.integers(1, 30))
def test_a_long_sentence_is_split_and_loses_nothing(text, max_chars):
    pieces = split_long(Sentence(text, 0, len(text)), max_chars)
    assert all(text[p.start : p.end] == p.text and len(p.text) <= max_chars for p in pieces)
    assert "".join("".join(texts(pieces)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    "unit", ["word ", "a", "Ab cd. ", "Ab cd\n", '"(a. ', "<p>", " ", "-", "1"]
)
def test_time_is_linear(unit):
    def seconds(characters):
        text = "It began " + unit * (characters // len(unit)) + " and ended"
        start = time.process_time()
        for sentence in extract_claims(text):
            split_long(sentence, 400)
        return time.process_time() - start

    # One collection of a heap full of models would outweigh the work.
    assert min(seconds(200_000) for _ in range(2)) < 30 * seconds(20_000) + 0.2
