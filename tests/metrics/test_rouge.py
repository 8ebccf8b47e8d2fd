"""ROUGE against rouge-score's own scorer."""

from statistics import fmean

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from tests.samples import ARTICLE, NOTICE

# Few distinct words give many equally long subsequences, and ROUGE-Lsum depends on which is taken.
TEXTS = st.lists(st.sampled_from(["a ", "b ", "C ", "d-4. ", "\n", "é", "雨"]), max_size=90).map(
    "".join
)


@pytest.mark.parametrize("name", ["rouge1", "rouge2", "rougeL", "rougeLsum"])
def test_equals_the_library(load, score, name):
    metric, library = load(name), RougeScorer([name])

    @settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
    @given(TEXTS, st.lists(TEXTS, min_size=1, max_size=3))
    @example(ARTICLE[:900], [ARTICLE[500:1500], NOTICE])
    def check(summary, references):
        [result] = score(metric, summary, references=references)
        assert result.score == fmean(library.score(r, summary)[name].fmeasure for r in references)

    check()
