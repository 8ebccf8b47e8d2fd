import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consum_core.wire.controls import lacking
from consum_core.wire.templates import (
    TAGS,
    Node,
    depth,
    format_template,
    parse_template,
    size,
    tree_similarity,
)
from consum_services.generator.controllable.word_order import word_order

LEEDS = "VERB ( PROPN AUX NOUN ( NUM ADJ ) PUNCT )"
tags = st.sampled_from(TAGS)
nodes = st.recursive(
    st.builds(Node, tags, st.just([])),
    lambda inner: st.builds(Node, tags, st.lists(inner, max_size=3)),
    max_leaves=8,
)
forests = st.lists(nodes, min_size=1, max_size=2)


def test_case_and_spacing_are_free():
    trees = parse_template("verb(Propn aux\n noun(NUM ADJ)punct)")
    assert (format_template(trees), size(trees), depth(trees)) == (LEEDS, 7, 3)


@pytest.mark.parametrize(
    ("template", "fault"),
    [
        ("VERB ( NOUN ( DET )", "the ( at character 6 is never closed"),
        ("VERB ( NOUN ) )", "the ) at character 15 closes nothing"),
        ("( NOUN )", "the ( at character 1 must follow a tag"),
        ("VERB ( NOUN ) ( DET )", "the ( at character 15 must follow a tag"),
        ("VERB ( )", "the ) at character 8 closes empty brackets"),
        ("VERB ( NN )", "'NN' at character 8 is not one of ADJ"),
        ("VERB </s>", "'</s>' at character 6 is not one of"),
        (" ", "it has no tag"),
        ("X ( " * 101, "the tag at character 401 is past the limit of 100"),
    ],
)
def test_a_fault_is_pointed_at(template, fault):
    with pytest.raises(ValueError) as refusal:
        parse_template(template)
    assert fault in str(refusal.value)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(forests, forests)
def test_templates_round_trip_and_similarity_is_symmetric(first, second):
    assert parse_template(format_template(first)) == first
    assert tree_similarity(first, second) == tree_similarity(second, first)
    assert (tree_similarity(first, second) == 1) == (first == second)


def test_similarity_counts_edits():
    one_gone_one_renamed = parse_template("VERB ( PRON AUX NOUN ( NUM ) PUNCT )")
    assert tree_similarity(parse_template(LEEDS), one_gone_one_renamed) == pytest.approx(5 / 7)


def test_a_keyword_counts_only_as_whole_words():
    text = "O’Dell's New\nYork fund paid 1,500 artists (C++) 2.5m."
    present = ["o'dell", "new york", "1,500", "C++", "FUND"]
    absent = ["art", "500", "1", "2", "York fun", "p.id"]
    assert lacking(text, present + absent) == absent


@pytest.mark.parametrize(
    ("template", "order"),
    [
        (LEEDS, "PROPN AUX VERB NUM ADJ NOUN PUNCT"),
        ("VERB ( PRON ADP ( NOUN ( DET ) ) PUNCT )", "PRON VERB ADP DET NOUN PUNCT"),
        ("NOUN ( DET VERB ( PART NOUN ) )", "DET NOUN PART VERB NOUN"),
    ],
)
def test_heads_are_put_where_english_has_them(template, order):
    assert word_order(parse_template(template)) == order.split()
