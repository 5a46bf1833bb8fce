import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from des.metrics import quantiles as module
from des.metrics.quantiles import LEVELS, order_statistics, quantiles

SHAPES = {
    "smooth": lambda rng, n: rng.normal(size=n),
    "tied": lambda rng, n: rng.poisson(1, n),
    "constant": lambda rng, n: np.full(n, 3.0),
    "yes or no": lambda rng, n: rng.random(n) < 0.95,
    "heavy-tailed": lambda rng, n: rng.pareto(0.1, n),
    "rising": lambda rng, n: np.arange(n),
    "gappy": lambda rng, n: np.where(rng.random(n) < 0.7, np.nan, rng.exponential(size=n)),
}


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [7, 1_000, 40_001])
def test_passes_over_parts_give_the_quantiles_of_pandas(shape, size, monkeypatch):
    monkeypatch.setattr(module, "_FITS", 10)
    values = SHAPES[shape](np.random.default_rng(1), size)
    parts, series = np.array_split(values, 31), pd.Series(values, dtype=float)
    found = quantiles(lambda: parts, series.count())
    expected = series.quantile(list(LEVELS.values())).tolist()
    assert [found[name] for name in LEVELS] == pytest.approx(expected, rel=1e-12, nan_ok=True)
    ranks = np.arange(0, series.count(), 97)
    assert order_statistics(lambda: parts, ranks).tolist() == np.sort(series)[ranks].tolist()


@pytest.mark.parametrize("count", [1, 5, 6, 72, 300, 368, 10_000, 499_999])
def test_bounds_are_the_binomial_order_statistics(count):
    found = quantiles(lambda: [np.arange(1.0, count + 1)], count)
    for name, level in LEVELS.items():
        low, high = stats.binom.ppf([0.025, 0.975], count, level) + np.array([0, 1])
        expected = [rank if 1 <= rank <= count else np.nan for rank in (low, high)]
        assert [found[f"{name}_low"], found[f"{name}_high"]] == pytest.approx(expected, nan_ok=True)


def test_no_values_give_no_quantiles():
    assert np.isnan(list(quantiles(lambda: [np.array([np.nan])], 0).values())).all()


def test_many_small_parts_need_far_less_memory_than_their_values():
    def passes():
        rng = np.random.default_rng(1)
        return (rng.random(1_000) for _ in range(4_000))

    tracemalloc.start()
    quantiles(passes, 4_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 4_000_000 / 2
