import json
from functools import reduce
from operator import add

import numpy as np
import pandas as pd
import pytest

import des
from des.metrics.estimates import Estimates
from des.metrics.sums import RunningSums


def test_merged_chunks_give_the_moments_of_pandas():
    rng = np.random.default_rng(1)
    runs = pd.DataFrame({"large": 1e9 + rng.normal(size=900), "yes": rng.random(900) < 0.3, "gappy": rng.random(900)})
    runs.loc[(runs.index < 50) | (runs["gappy"] < 0.5), "gappy"] = np.nan
    parts = [runs[:1], runs[1:40], runs[40:500].iloc[:, ::-1], runs[500:]]
    batches = [des.Batch({name: part[name].to_numpy() for name in part}, chances=frozenset({"yes"})) for part in parts]
    estimates = Estimates(reduce(add, map(RunningSums.of, batches)))
    for name, column in runs.items():
        found = estimates.metric(name)
        assert (found["mean"], found["low"], found["high"]) == pytest.approx(des.mean_interval(column.dropna()), 1e-12)
        assert (found["sd"], found["runs"]) == pytest.approx((column.std(), column.count()))


def test_a_constant_is_exact():
    sums = RunningSums.of(des.Batch({"cost": np.full(7, 0.1)}))
    assert Estimates(sums + sums).metric("cost") == {"mean": 0.1, "low": 0.1, "high": 0.1, "sd": 0, "runs": 14}


def test_chunks_with_other_figures_are_refused():
    with pytest.raises(des.ModelError, match="same figures"):
        RunningSums.of(des.Batch({"a": np.ones(1)})) + RunningSums.of(des.Batch({"b": np.ones(1)}))


def ratio_table(part, whole, **options):
    table = des.Table({"row": np.arange(len(part))}, {"part": part, "whole": whole}, {"part": "whole"}, **options)
    sums = RunningSums.of(des.Batch({}, {"rows": table}))
    return Estimates(RunningSums.from_json(json.loads(json.dumps(sums.as_json())))).frames["rows"]


@pytest.mark.parametrize("dtype", [float, np.int8, bool])
def test_a_ratios_interval_covers(dtype):
    """Each row is a trial. Narrow types must not overflow when a part is added to its whole."""
    rng, rows = np.random.default_rng(1), 2_000
    whole = rng.integers(0, 2 if dtype is bool else 120, (rows, 400))
    frame = ratio_table(rng.binomial(whole, 0.4).astype(dtype), whole.astype(dtype))
    covered = (frame["part_low"] <= 0.4) & (frame["part_high"] >= 0.4)
    assert covered.mean() == pytest.approx(0.95, abs=4 * np.sqrt(0.95 * 0.05 / rows))


def test_an_unseen_share_is_not_known_to_be_zero_and_an_empty_row_is_dropped():
    frame = ratio_table(np.zeros((2, 50)), np.array([[2] * 50, [0] * 50]), shares=frozenset({"part"}))
    assert frame["row"].tolist() == [0]
    assert frame["part"][0] == frame["part_low"][0] == 0 < frame["part_high"][0]


def test_a_number_is_a_chance_only_if_it_is_not_always_1():
    def sums(*values):
        metrics = {"number": np.array(values, float), "yes": np.array(values, bool)}
        return RunningSums.of(des.Batch(metrics, chances=frozenset({"yes"}), zero_or_one=frozenset({"number"})))

    assert sums(1, 1).chances == ["yes"] and Estimates(sums(1, 1)).metric("number")["low"] == 1
    assert (sums(1, 1) + sums(0)).chances == sums(0, 0).chances == ["number", "yes"]


def test_a_batchs_limits_confine_its_intervals():
    values = np.array([0.1, 0.9])
    table = des.Table({"row": [1]}, {"busy": values[None]}, limits={"busy": (0, 1)})
    sums = RunningSums.of(des.Batch({"wait": values}, {"rows": table}, limits={"wait": (0, np.inf)}))
    estimates = Estimates(RunningSums.from_json(json.loads(json.dumps((sums + sums).as_json()))))
    assert estimates.metric("wait")["low"] == 0 and estimates.metric("wait")["high"] > 1
    assert estimates.frames["rows"].iloc[0].tolist() == [1, 0.5, 0, 1]
