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


def test_a_difference_of_chances_keeps_its_width_when_some_runs_have_no_value():
    luck, missing = np.random.default_rng(1).random((2, 400, 200))
    pairs = [
        [np.where(gone < 0.1, np.nan, row < p) for p in (0.99, 0.995)] for row, gone in zip(luck, missing, strict=True)
    ]
    found = [paired(*pair, chance=True) for pair in pairs]
    assert np.mean([row["low"] <= 0.005 <= row["high"] for row in found]) >= 0.95 - 3.5 * np.sqrt(0.95 * 0.05 / 400)


def test_a_difference_of_chances_is_agresti_and_mins():
    first, second = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], [30, 9, 2, 19], axis=1)
    centre, half = 7 / 62, stats.norm.isf(0.025) * np.sqrt(12 - 7**2 / 62) / 62
    found = paired(first, second, chance=True)
    assert (found["low"], found["high"]) == pytest.approx((centre - half, centre + half))


def test_a_difference_of_ratios_of_totals_covers():
    rng = np.random.default_rng(1)
    crowds, noise = rng.choice([1, 3], (400, 200)), rng.normal(size=(400, 200))
    # Weighted by the crowd, its own mean is 2.5.
    found = [paired(x, x + 0.2 * n, chance=False, weights=(n, n)) for n, x in zip(crowds, noise, strict=True)]
    assert_covers(found, 0.2 * 2.5)
