"""The expected values are SciPy 1.17's: `t.ppf`, `ttest_1samp` and `ttest_ind(equal_var=False)`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.features.experiment.intervals import Interval, critical_t, difference_interval, mean_interval

SAMPLE = [14, 16, 15, 19, 12]
CRITICAL = {1: 12.706205, 1.3: 7.500529, 2: 4.302653, 4: 2.776445, 7.5: 2.33304, 30: 2.042272, 198: 1.972017}
totals = st.lists(st.integers(4, 20), min_size=1, max_size=30)


def test_critical_values():
    assert {freedom: critical_t(freedom) for freedom in CRITICAL} == pytest.approx(CRITICAL, abs=2e-6)


def test_a_mean():
    assert mean_interval(SAMPLE).bounds == pytest.approx((11.986032, 18.413968))


@pytest.mark.parametrize(
    ("baseline", "bounds"),
    [([11, 12, 12, 10, 13, 11, 12], (0.470164, 6.786979)), ([12] * 4, (-0.013968, 6.413968))],
)
def test_a_difference(baseline, bounds):
    assert difference_interval(SAMPLE, baseline).bounds == pytest.approx(bounds, abs=1e-6)


def test_one_run_or_runs_that_agree_claim_no_certainty():
    assert mean_interval([4]) == mean_interval([4] * 9) == Interval(4)
    assert mean_interval([0.1] * 7).bounds is None
    assert difference_interval([4] * 9, [3] * 9) == difference_interval([4], [2, 4]) == Interval(1)


@given(totals, totals)
def test_swapping_the_conditions_mirrors_the_difference(first, second):
    there, back = difference_interval(first, second), difference_interval(second, first)
    assert there.centre == -back.centre
    assert list(there.bounds or ()) == pytest.approx([-bound for bound in reversed(back.bounds or ())])
