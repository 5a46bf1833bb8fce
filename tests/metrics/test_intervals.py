import numpy as np
import pytest
from scipy import stats

import des
from des.metrics.intervals import paired, wilson

TRIES = 2_000


def assert_covers(intervals, truth):
    share = np.mean([interval["low"] <= truth <= interval["high"] for interval in intervals])
    assert share == pytest.approx(0.95, abs=4 * np.sqrt(0.95 * 0.05 / len(intervals)))


@pytest.mark.parametrize(("yes", "trials"), [(0, 10), (3, 10), (200, 200), (1, 10**6)])
def test_wilson_agrees_with_scipy(yes, trials):
    expected = stats.binomtest(yes, trials).proportion_ci(method="wilson")
    assert tuple(map(float, wilson(yes / trials, trials))) == pytest.approx(tuple(expected))


def test_a_mean_interval_is_students_or_wilsons():
    values = [1.0, 4.0, 2.5, 8.0]
    assert des.mean_interval(values)[1:] == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))
    assert des.mean_interval([True] * 20)[1] < 0.9
    assert np.isnan(des.mean_interval([1.0])[1])


def test_a_paired_interval_agrees_with_scipy():
    first, second = np.random.default_rng(1).normal(size=(2, 12))
    found, expected = paired(first, second, chance=False), stats.ttest_rel(second, first).confidence_interval()
    assert (found["low"], found["high"]) == pytest.approx(tuple(expected))


def test_paired_chances_cover_and_keep_a_width():
    luck = np.random.default_rng(1).random((TRIES, 500))
    assert_covers([paired(row < 0.5, row < 0.6, chance=True) for row in luck], 0.1)
    same = paired(luck[0] < 0.5, luck[0] < 0.5, chance=True)
    assert same["low"] < same["difference"] == 0 < same["high"]


def test_paired_means_cover_when_runs_lack_values():
    luck = np.random.default_rng(1).random((TRIES, 300))
    pairs = [(np.where(row < 0.5, row, np.nan), np.where(row < 0.8, row, np.nan)) for row in luck]
    assert_covers([paired(*pair, chance=False) for pair in pairs], 0.4 - 0.25)
    assert np.isnan(paired(np.full(5, np.nan), np.ones(5), chance=False)["low"])
