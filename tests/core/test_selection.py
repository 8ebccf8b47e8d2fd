import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consum_core.selection import select, z_scores


def test_z_scores_use_the_sample_standard_deviation():
    assert z_scores([1, 2, 3], sd_floor=0) == pytest.approx([-1, 0, 1])


def test_the_floor_keeps_a_negligible_spread_from_being_a_full_vote():
    assert z_scores([0.991, 0.993], sd_floor=0.02) == pytest.approx([-0.05, 0.05])


@pytest.mark.parametrize("scores", [[0.4], [0.1, 0.1, 0.1]])
def test_a_pool_without_spread_has_z_zero(scores):
    assert z_scores(scores, sd_floor=0) == [0] * len(scores)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(-1, 1), min_size=1), st.sampled_from([0, 0.02]))
def test_z_scores_are_finite_and_keep_the_order(scores, floor):
    z = z_scores(sorted(scores), floor)
    assert all(map(math.isfinite, z))
    assert z == sorted(z)


@pytest.mark.parametrize(
    ("finals", "eligible", "selected"),
    [
        ([0, 2, 1], [True, True, True], 1),
        ([0, 2, 1], [True, False, True], 2),
        ([0, 2, 1], [False, False, False], 1),
        ([0, 1, 1], [True, True, True], 1),
    ],
)
def test_the_best_eligible_candidate_wins(finals, eligible, selected):
    assert select(finals, eligible) == selected
