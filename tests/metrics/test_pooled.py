import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from des.metrics.pooled import Pooled, Sample
from des.metrics.pooled_figures import PERCENTILES, figure, table


def pooled(runs, first=0):
    return Pooled.of({run: {("x", "all"): Sample.of(np.array(x, float))} for run, x in enumerate(runs, first)})


@pytest.mark.slow
@given(st.lists(st.lists(st.floats(0, 1e12), max_size=20), min_size=2, max_size=5), st.sampled_from([1, -1]))
def test_a_percentile_is_within_1_percent_however_the_runs_are_put_together(runs, sign):
    runs = [np.multiply(sign, run) for run in runs]
    values, whole = np.concatenate(runs), pooled(runs)
    saved = Pooled.from_json(json.loads(json.dumps(pooled(runs[1:], 1).as_json())))
    for column, level in PERCENTILES.items():
        truth = np.quantile(values, level) if len(values) else np.nan
        for each in whole, pooled(runs[:1]) + saved:
            assert figure(each, "x", "all", column).value == pytest.approx(truth, rel=0.01, nan_ok=True)


def test_the_intervals_treat_runs_as_independent_and_not_values():
    """Each run's values all lie near one draw from an exponential distribution, whose 90th percentile is log 10."""
    rng, seeds = np.random.default_rng(1), 150
    held = 0
    for _ in range(seeds):
        runs = rng.exponential(size=(100, 1)) * rng.uniform(0.999, 1.001, (100, 20))
        low, high = figure(pooled(runs), "x", "all", "p90").interval()
        held += low <= np.log(10) <= high
        assert high - low > 0.3
    assert held / seeds == pytest.approx(0.95, abs=3 * np.sqrt(0.95 * 0.05 / seeds))


def test_memory_does_not_grow_with_the_runs():
    rng = np.random.default_rng(1)
    few, many = (pooled(rng.uniform(1, 2, (runs, 100))).pools["x", "all"] for runs in (64, 1000))
    assert few.counts.shape == many.counts.shape


def test_one_run_has_no_interval_and_a_constant_is_exact():
    assert table(pooled([[1, 2, 3]])).filter(regex="_low|_high").isna().all(axis=None)
    assert set(table(pooled([[7.3, 7.3]] * 3)).filter(regex="^(mean|p)").iloc[0].round(12)) == {7.3}
