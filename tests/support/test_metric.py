"""What holds with any model."""

import pytest
from hypothesis import given, settings
from tests import tiny_models
from tests.samples import NOTICE, TRUE_SUMMARY
from tests.support.strategies import seeded, with_words


@settings(seeded, max_examples=60)
@given(document=with_words, summary=with_words)
def test_spans_are_exact_and_the_weakest_claim_decides(tiny_check, document, summary):
    [result] = tiny_check(document, summary)
    for claim in result.claims:
        assert summary[slice(*claim.span)] == claim.text
        assert all(document[slice(*e.span)] == e.text != "" for e in claim.evidence)
    assert result.score == min((claim.score for claim in result.claims), default=0)
    assert (result.verdict == "supported") == ({c.verdict for c in result.claims} == {"supported"})


@pytest.mark.parametrize(
    "summary", ["# The ferry", "Sure! Here is the summary:", "Key points:\n- "]
)
def test_nothing_checkable_is_never_supported(new_checker, tiny_settings, summary):
    [result] = new_checker(**tiny_settings, support_threshold=1e-9)(NOTICE, summary)
    assert (result.claims, result.score, result.verdict) == ([], 0, "no_claims")
    assert result.skipped


def test_own_claims_have_a_span_only_if_the_summary_holds_them(tiny_check):
    [result] = tiny_check(NOTICE, TRUE_SUMMARY, claims=[["found cracks", "A bus exists."]])
    assert [claim.span for claim in result.claims] == [(10, 22), None]


def test_a_two_label_model_gives_its_own_probability(new_checker, tmp_path):
    scores = []
    for labels in (["0", "1"], ["supported", "unsupported"]):
        folder = tiny_models.save_deberta(tmp_path / labels[0], labels)
        check = new_checker(support_model=folder)
        assert "|adapter:none|" in check.signature()
        scores.append(check("The ferry stopped.", "A bus runs.")[0].score)
    # The same weights, with the other output as "supported".
    assert sum(scores) == pytest.approx(1, abs=1e-3)
    assert scores[0] != pytest.approx(0.5, abs=1e-3)
