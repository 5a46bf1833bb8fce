"""A reforecast whose pace is rising or falling, and what it says of the turnout and of an empty pool."""

import re

import numpy as np
import pytest

import des
from benchmarks.reforecast_coverage import handed_out
from des.games.promotion.engines.pace.evidence import Evidence
from des.games.promotion.rules.rows import rows_of
from tests.present.fronts import console_text

pytestmark = pytest.mark.filterwarnings("ignore::des.ResultWarning")

DAY = np.arange(28)
SEGMENT = {"count": 500, "visit_chance": 0.3, "pieces_per_visit": 2}
RISING, FALLING, WEEKLY = 0.15 + 0.02 * DAY, 0.6 * 0.9**DAY, np.resize([0.15] * 5 + [0.6] * 2, 28)


def game_of(players=None, **keys):
    keys = {"pool": {"unlimited": True}, "prizes": [{"name": "Cash", "needs": ["C"], "value": 1}]} | keys
    return des.Promotion(days=28, pieces={"A": 5, "B": 3, "C": 2}, players=players or {"segments": [SEGMENT]}, **keys)


def visits(chance, players=500, seed=1):
    """[player, day]: tickets."""
    return 2 * (np.random.default_rng(seed).random((players, 28)) < chance)


def actuals(tickets):
    return handed_out(tickets, False, np.random.default_rng(1))


def reforecast(game, tickets, day):
    return des.reforecast(game, actuals(tickets[:, :day]), day, 200, 1, workers=1)


def players_from(source):
    player, day = np.nonzero(visits(0.3, seed=2))
    history = {"ids": np.arange(500).astype(str), "player": player, "day": day + 1, "pieces": 0 * day + 2}
    table = {"earning": {17: 500}, "daily_limit": 4}
    return {"segments": {"segments": [SEGMENT]}, "earning": table, "history": {"history": history}}[source]


@pytest.mark.parametrize("source", ["segments", "earning", "history"])
@pytest.mark.parametrize(("chance", "word"), [(RISING, "rising"), (FALLING, "falling")], ids=["rising", "falling"])
def test_a_trend_is_named_and_the_interval_holds_both_its_going_on_and_its_levelling_off(source, chance, word):
    """Each day has just the visits that are due, since a 90% interval may miss a world that was left to chance."""
    tickets = 2 * np.random.default_rng(1).permuted(np.arange(500)[:, None] < 500 * chance, axis=0)
    outlook = reforecast(game_of(players_from(source)), tickets, 10)
    wanted = outlook.result.summary().loc["pieces_wanted"]
    so_far = tickets[:, :10].sum()
    for rest in chance[10:].sum(), 18 * chance[9]:
        assert wanted["p05"] < so_far + 1000 * rest < wanted["p95"]
    assert f"The pace is {word}" in outlook.pace
    assert not outlook.warnings


def test_a_rise_in_the_pieces_a_visit_goes_on_though_everyone_visits_daily():
    tickets = (3 * 1.04**DAY + np.random.default_rng(1).random((100, 28))).astype(int)
    game = game_of({"segments": [{"count": 100, "visit_chance": 1, "pieces_per_visit": 3}]})
    assert reforecast(game, tickets, 14).result.values("pieces_wanted").max() > tickets.sum()


def test_a_trend_that_the_calendar_expects_is_not_counted_twice():
    outlook = reforecast(game_of({"segments": [SEGMENT | {"visit_chance": RISING.tolist()}]}), visits(RISING), 10)
    wanted = outlook.result.summary().loc["pieces_wanted"]
    assert abs(wanted["mean"] - 1000 * RISING.sum()) < 3.5 * wanted["sd"] < 0.1 * wanted["mean"]
    assert "rising" not in outlook.pace


@pytest.mark.parametrize(
    ("chance", "least", "most"),
    [(0.3, 0, 5), (WEEKLY, 0, 5), (0.3 * 1.03**DAY, 95, 100), (0.3 * 0.97**DAY, 95, 100)],
    ids=["steady", "busy weekends", "rising", "falling"],
)
def test_how_many_of_a_hundred_worlds_show_a_trend(chance, least, most):
    found = 0
    for seed in range(100):
        draws = actuals(visits(chance, seed=seed)[:, :14])
        players, player = np.unique(draws.player, return_inverse=True)
        seen = {"ids": draws.ids[players], "player": player, "day": draws.day, "piece": draws.piece}
        game = game_of().vary({"so_far": {"day": 14, "actuals": seen}})
        found += Evidence(game, rows_of(game)).trend is not None
    assert least <= found <= most


@pytest.mark.parametrize(("factor", "advice"), [(0.2, "missing"), (2, "there twice")])
def test_the_advice_on_an_odd_day_goes_by_whether_it_has_too_few_rows_or_too_many(factor, advice):
    outlook = reforecast(game_of(), visits(np.where(DAY == 4, 0.3 * factor, 0.3)), 10)
    assert re.match(f"Day 5 has .* Check that no rows are {advice}", outlook.warnings[0])


def test_the_turnout_is_given():
    outlook = reforecast(game_of(), visits(0.3, players=100), 10)
    share, players = re.search(r"turnout is estimated at (\S+) times the forecast's: (\d+) ", outlook.pace).groups()
    assert (float(share), int(players)) == pytest.approx((0.2, 100), rel=0.1)


@pytest.mark.parametrize("players", [100, 1500])
def test_a_forecast_that_is_far_off_does_not_pull_the_turnout_back(players):
    """Each day has just the visits that are due."""
    tickets = 2 * np.random.default_rng(1).permuted(np.arange(players)[:, None] < 0.3 * players + 0 * DAY, axis=0)
    estimate = reforecast(game_of(), tickets, 3).result.summary().loc["players"]
    assert estimate["mean"] == pytest.approx(players, abs=2 * estimate["sd"])


def test_a_pool_that_runs_out_is_said_to_cap_the_cost_with_the_pieces_wanted_and_the_day():
    """The players want 450 pieces a day, so 12,600 in all, and the 10,500 printed last 23.3 days."""
    outlook = reforecast(game_of(pool={"margin": 0.25}), visits(0.45), 14)
    early, middle, late = outlook.runs_out_on
    assert 22 <= early <= middle <= late <= 25
    assert outlook.to_json()["runs_out_on"] == [early, middle, late]
    shown, wanted = console_text(outlook), outlook.result.summary().loc["pieces_wanted"]
    assert wanted["mean"] == pytest.approx(12_600, abs=3.5 * wanted["sd"])
    assert "9 times in 10 2,100, capped by an empty pool" in " ".join(shown.split())
    assert all(f"{wanted[figure] - 10_500:,.0f} too few printed" in shown for figure in ("mean", "p95"))
    assert f"day {middle}" in shown


def test_a_pool_that_lasts_draws_no_such_words():
    outlook = reforecast(game_of(pool={"margin": 0.25}), visits(0.3), 14)
    assert outlook.runs_out_on is None
    assert "empty" not in console_text(outlook)
