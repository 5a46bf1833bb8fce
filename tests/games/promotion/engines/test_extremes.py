"""Intervals allow for rare prizes, and stay within what is possible."""

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import stats

import des
from benchmarks.rare_prize import BY_SEGMENT, CASES, GAME, measure
from tests.games.promotion.games import promotions, small

pytestmark = pytest.mark.filterwarnings("ignore::des.ResultWarning")


def run(game=GAME, runs=300, seed=1, **options):
    return des.run(game, runs, seed, workers=1, **options)


@pytest.fixture(scope="module")
def unlucky():
    """A seed under which no jackpot falls in 1,000 runs."""
    games = GAME, BY_SEGMENT
    return next(seed for seed in range(99) if all(run(game, 1_000, seed).values("cost").max() < 99 for game in games))


def holds(row, truth, name=""):
    prefix = name and f"{name}_"
    return row[f"{prefix}low"] - 1e-9 <= truth <= row[f"{prefix}high"] + 1e-9


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_intervals_hold_a_rare_prize(case):
    seeds = 15
    assert measure(case, seeds)[0] * seeds >= stats.binom.ppf(0.001, seeds, 0.95)


def test_an_unseen_prize_adds_its_exact_mean_to_the_interval_alone(unlucky):
    with pytest.warns(des.ResultWarning, match='"Jackpot" was won in no run.* it adds 2.00.* 150,000 runs'):
        result = run(seed=unlucky)
    cost, (mean, low, high) = result.summary().loc["cost"], des.mean_interval(result.values("cost"))
    assert (cost["mean"], cost["low"], cost["high"]) == pytest.approx((mean, low, high + 2), abs=0.03)
    assert result.so_far("cost").iloc[-1].tolist() == pytest.approx([300, cost["mean"], cost["low"], cost["high"]])
    assert (result.so_far("cost")["high"] > result.so_far("cost")["mean"] + 2).all()


@pytest.mark.parametrize("game", [GAME, BY_SEGMENT, GAME.vary({"prizes.Jackpot.limit": 1})])
def test_every_table_allows_for_it(game, unlucky):
    result = run(game, 1_000, unlucky)
    days, jackpot, piece = result.table("days"), result.table("prizes").iloc[1], result.table("pieces").iloc[2]
    assert jackpot["wins"] == 0 and result.warnings
    assert holds(days.iloc[0], 6, "cost") and holds(days.iloc[1], 12, "cost") and days["cost_high"][1] < 13
    assert holds(jackpot, 2, "cost") and holds(jackpot, 2e-4, "wins") and holds(piece, 2e-4, "issued")
    assert holds(result.table("players").set_index("pieces").loc[4], 2.4, "prize")


def test_the_sponsor_pays_a_prizes_cost_and_a_player_gets_its_value(unlucky):
    game = BY_SEGMENT.vary({"prizes.Jackpot.cost": 5_000, "players.segments.1.name": "Regulars"})
    result = run(game, 1_000, unlucky)
    assert result.summary().loc["cost", "high"] == pytest.approx(des.mean_interval(result.values("cost"))[2] + 1, 0.01)
    for row in result.table("segments").iloc[0], result.table("players").set_index("pieces").loc[4]:
        assert row["prize_high"] > row["prize"] + 0.4


def test_a_prize_of_unknown_rate_gets_garwoods_bound_even_when_reopened(tmp_path):
    prizes = [{"name": "Never", "value": 1_000, "rule": lambda draw: 0}]
    result = run(GAME.vary({"prizes": prizes}), 50, out=tmp_path)
    for found in result, des.open(tmp_path):
        assert found.summary().loc["cost", "high"] == pytest.approx(1_000 * -np.log(0.025) / 50)
        assert "may add up to 73.78" in found.warnings[0]


def test_a_prize_that_is_nearly_always_won_may_cost_less():
    changes = {"prizes": [], "grand_prize": {"value": 1_000, "needs": ["Small"], "guaranteed": False}}
    result = run(GAME.vary(changes), 30)
    cost = result.summary().loc["cost"]
    assert cost["mean"] == cost["high"] == 1_000 and 996 < cost["low"] <= 1_000 * (1 - 0.75**20)
    assert "was won in every run" in result.warnings[0]


@pytest.mark.parametrize("changes", [{"prizes.Jackpot.limit": 0}, {"prizes.Jackpot.needs": ["Jackpot"] * 5}])
def test_a_prize_that_cannot_be_won_adds_nothing(changes):
    result = run(GAME.vary(changes))
    assert result.summary().loc["cost", "high"] == pytest.approx(des.mean_interval(result.values("cost"))[2])
    assert not result.warnings


@pytest.mark.parametrize("game", [GAME, BY_SEGMENT])
def test_a_rare_prize_that_both_games_share_cancels(game, unlucky):
    dearer = game.vary({"prizes.Small.value": 3})
    row = des.compare(game, dearer, runs=300, seed=unlucky, workers=1).iloc[0]
    plain = des.mean_interval(run(dearer, seed=unlucky).values("cost") - run(game, seed=unlucky).values("cost"))
    assert (row["difference"], row["low"], row["high"]) == pytest.approx(plain)


@pytest.mark.parametrize(("table", "column", "truth"), [("days", "cost", -1), ("players", "prize", -0.2)])
def test_differences_of_tables_allow_for_it(table, column, truth, unlucky):
    frame = des.compare(
        GAME, GAME.vary({"prizes.Jackpot.value": 5_000}), runs=300, seed=unlucky, table=table, workers=1
    )
    row = frame[frame["metric"] == column].iloc[-1]
    assert row["difference"] == row["high"] == 0 and 1.1 * truth < row["low"] <= truth


def test_an_ordinary_game_keeps_its_width():
    result = run(small(), 2_000)
    assert result.summary().loc["cost", ["mean", "low", "high"]].tolist() == pytest.approx(
        des.mean_interval(result.values("cost"))
    )
    assert not result.warnings


@pytest.mark.slow
@pytest.mark.parametrize("runs", [2, 3, 8])
def test_no_bound_is_impossible(runs):
    game, printed = small(), small().print_order
    for seed in range(12):
        result = run(game, runs, seed)
        summary, prizes = result.summary(), result.table("prizes")
        for frame in summary, *map(result.table, result.tables):
            assert not (frame.filter(regex="low$") < 0).any(axis=None)
        assert summary.loc["winless_share", "high"] <= 1
        assert not summary.loc["grand_prize_day", "low"] < 1 and not summary.loc["grand_prize_day", "high"] > 6
        assert prizes["wins_high"][0] <= 12 and prizes["cost_high"][2] <= 500
        assert (result.table("pieces")["issued_high"] <= list(printed.values())).all()
        change = des.compare(game, game.vary({"players.pacing": "early"}), runs=runs, seed=seed).set_index("metric")
        for metric, most in ("grand_prize_day", 5), ("winless_share", 1):
            assert not (change.loc[metric, ["low", "high"]].abs() > most).any()


@pytest.mark.slow
@settings(max_examples=20)
@given(promotions())
def test_limits_never_cut_off_a_run_and_bounds_hold_their_mean(game):
    result, batch = run(game, 12), game.simulator("compiled")(1, range(12))
    figures = {(None, name): values[None] for name, values in batch.metrics.items()}
    for name, table in batch.tables.items():
        figures |= {(name, column): values for column, values in table.columns.items() if column not in table.per}
    for figure, values in figures.items():
        least, most = result.estimates.limits(*figure)
        assert not np.any((least - 1e-6 > values.T) | (most + 1e-6 < values.T)), figure
    for frame in map(result.table, result.tables):
        for name in (column for column in frame if f"{column}_low" in frame):
            present = frame.dropna(subset=f"{name}_low")
            assert present[name].between(present[f"{name}_low"] - 1e-9, present[f"{name}_high"] + 1e-9).all(), name
            assert np.isfinite(present[f"{name}_high"]).all()
