"""`mnli-doc` is left out, for the size of its model."""

import pytest
from tests.samples import NOTICE
from tests.servers import require_english

NAMES = ["arc-nli", "summac-zs", "anli-deberta", "cloze-mlm", "qa-f1", "qa-nli", "flan-judge"]


@pytest.mark.parametrize("name", NAMES)
def test_a_wrong_keyword_scores_lower(real, name):
    require_english()
    summaries = [f"{who} found cracks in the hull." for who in ("Engineers", "Tourists")]
    right, wrong = real.score(name, *summaries, document=NOTICE)
    assert right.score > wrong.score
