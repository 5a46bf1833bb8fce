import numpy as np
import pandas as pd
import pytest
from scipy import stats

import des

MEASURES = ["efficiency", "envy", "pareto_optimal", "stable_distance"]


def as_rows(games):
    run, seat = np.indices(np.shape(games)).reshape(2, -1)
    return pd.DataFrame({"run": run, "seat": seat + 1, "utility": np.ravel(games), "gift_steals": seat})


def test_gini_by_its_definition():
    values = np.random.default_rng(0).exponential(size=9)
    assert des.fairness.gini(values) == pytest.approx(np.abs(values[:, None] - values).sum() / (2 * 81 * values.mean()))
    assert des.fairness.gini([0, 0]) == des.fairness.gini([0.1] * 7) == 0


def test_a_summary_by_hand():
    found = des.fairness.summary(as_rows([[1, 3], [2, 2], [0, 4]]))["mean"].to_dict()
    expected = {"utility": 2, "utility_per_turn": 1.25, "gini": 0.25, "pooled_gini": 13 / 36}
    assert found == pytest.approx(expected | {"seat_gap": 2, "seat_gini": 0.25, "worst_seat": 1})


def test_seats_from_rows_are_the_results_table():
    result = des.run(des.WhiteElephant(players=3, guests=["A", "B", "C"]), 500, 1)
    table = result.table("seats").drop(columns="guest")
    pd.testing.assert_frame_equal(des.fairness.seats(result.rows("seats"))[table.columns], table)


@pytest.mark.slow
@pytest.mark.parametrize("means", [[1] * 12, [1, 1, 1.5]], ids=["equal seats", "one better seat"])
def test_intervals_between_seats_cover_the_truth(means):
    rng, trials = np.random.default_rng(0), 150
    truth = [np.ptp(means), des.fairness.gini(means), min(means)]
    covered = np.zeros(3)
    for _ in range(trials):
        found = des.fairness.between_seats(
            as_rows(rng.random((100, 1)) * 2 * rng.exponential(means, (100, len(means))))
        )
        covered += (found["low"] <= truth) & (found["high"] >= truth)
    assert covered.min() >= stats.binom.ppf(1e-4, trials, 0.95)


def test_the_regressions_interval_counts_games_and_not_rows():
    """Every seat of a game shares one error, so the rows say no more than the games do."""
    rng, trials, covered = np.random.default_rng(0), 100, 0
    for _ in range(trials):
        error = rng.normal(size=(60, 1))
        sizes = [as_rows(2 + 0.5 * np.arange(1, n + 1) - 0.1 * n + error).assign(players=n) for n in (10, 20)]
        fit = des.fairness.regression(pd.concat(sizes))
        assert fit.loc[["players", "seat"], "estimate"].tolist() == pytest.approx([-0.1, 0.5])
        covered += fit.at["intercept", "low"] <= 2 <= fit.at["intercept", "high"]
    assert stats.binom.ppf(1e-4, trials, 0.95) <= covered


def test_one_game_has_figures_but_no_interval():
    found = des.fairness.summary(as_rows([[1, 3]]))
    assert found["mean"].notna().all() and found[["low", "high"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("function", "given", "words"),
    [
        ("summary", pd.DataFrame(), "a row for each game"),
        ("summary", pd.concat([as_rows([[1, 2]]), as_rows([[1]])]), "each seat once"),
        ("regression", as_rows([[1, 2]]), 'no "players" column'),
        ("regression", as_rows([[1, 2]]).assign(players=2), "two party sizes"),
        ("gini", [1, -1], "negative"),
    ],
)
def test_wrong_rows(function, given, words):
    with pytest.raises(des.InputError, match=words):
        getattr(des.fairness, function)(given)


@pytest.mark.parametrize("values", [[1, 2, 3], [0, 0, 0]])
def test_when_all_agree_every_outcome_is_efficient_and_stable(values):
    result = des.run(des.WhiteElephant(players=3, tastes={"values": values}, measures=MEASURES), 50, 1)
    assert result.summary().loc[["efficiency", "pareto_optimal", "stable_distance"], "mean"].tolist() == [1, 1, 0]
    assert result.chances == ["pareto_optimal"]
