"""BERTScore with its real default model."""

import pytest
from tests.samples import FALSE_SUMMARY, NOTICE, TRUE_SUMMARY

from consum_core.wire.errors import Unavailable

TOO_LONG = "The ferry is late. " * 120


def test_matches_the_reference_implementation_and_marks_cut_texts(load, score):
    metric = load("bertscore")
    results = score(metric, TRUE_SUMMARY, FALSE_SUMMARY, NOTICE, TOO_LONG, references=[NOTICE])
    # From bert-score 0.3.13 with roberta-base, under transformers 4.56.2.
    expected = [0.935847, 0.953496, 1.0, 0.734614]
    assert [result.score for result in results] == pytest.approx(expected, abs=1e-5)
    assert [result.truncated for result in results] == [False, False, False, True]
    [both] = score(metric, TRUE_SUMMARY, references=[NOTICE, TRUE_SUMMARY])
    assert both.score == pytest.approx((expected[0] + 1) / 2, abs=1e-5)
    assert metric.signature().endswith("|layer:10|precision:float32|published:no")


def test_another_model_is_read_at_its_last_layer_or_the_one_set(load, score, tiny_settings):
    def at(layer):
        options = {"bertscore_model": tiny_settings["nli_model"], "bertscore_layer": layer}
        return score(load("bertscore", **options), TRUE_SUMMARY, references=[NOTICE])[0].score

    assert at(None) == at(2) != at(1)
    with pytest.raises(Unavailable, match="CONSUM_BERTSCORE_LAYER"):
        at(3)
