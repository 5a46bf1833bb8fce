"""Odds that depend on the other players: stock, the grand prize, releases and the turnout."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from scipy import stats

import des
from benchmarks.odds_agreement import PRESETS, checks_of, in_miniature
from tests.games.promotion.games import promotions
from tests.games.promotion.planning.test_odds import row, tickets
from tests.present.fronts import table_in

pytestmark = pytest.mark.filterwarnings("ignore::des.ResultWarning")

TIERS = [
    {"count": 600, "visit_chance": 0.06},
    {"count": 120, "visit_chance": 0.2, "pieces_per_visit": 2},
    {"count": 20, "visit_chance": 0.45, "pieces_per_visit": 5},
]


def televisions(**keys):
    game = tickets(1_000, 10_000, players={"daily_limit": 1, "earning": {1: 10_000}})
    return game.vary({"prizes.Win.limit": 10} | keys)


def within_interval(figure, whose, truth):
    """Twice the 95% interval's half-width is about four standard errors."""
    chance, low, high = (figure[f"{whose}_chance{ending}"] for ending in ("", "_low", "_high"))
    return abs(chance - truth) < high - low < 0.3 * truth


@pytest.mark.parametrize(
    ("keys", "chance"),
    [
        ({}, 10 / 10_000),
        ({"forecast.turnout": 0.5}, 10 / 5_000),
        ({"pool.unlimited": True, "forecast.turnout": {"low": 0.5, "likely": 2, "high": 3.5}}, 10 / 20_000),
        ({"prizes.Win.per_player": 1, "prizes.Win.claim_rate": 0.5}, 10 / 10_000),
        ({"prizes.Win.limit": 1, "tickets.pieces": 4}, 1 / 2_500),
        ({"prizes.Win.limit": 1_000}, 1 / 10),
    ],
)
def test_a_ticket_cannot_win_a_prize_that_has_run_out(keys, chance):
    odds = des.odds(televisions(**keys))
    for name in "Win", "Any prize":
        assert list(row(odds, name)[["ticket_chance", "player_chance"]]) == pytest.approx([chance] * 2, rel=1e-3)
    assert odds.simulation is None


def test_a_stock_that_may_last_matches_the_hypergeometric():
    wins = stats.hypergeom(10_000, 1_000, 100)
    paid = np.minimum(np.arange(101), 10) @ wins.pmf(np.arange(101))
    assert row(des.odds(televisions(**{"forecast.turnout": 0.01})), "Win")["ticket_chance"] == pytest.approx(
        paid / 100, rel=2e-3
    )


def test_any_prize_adds_prizes_that_run_out_at_different_times():
    prizes = [{"name": name, "needs": [name], "value": 1, "limit": limit} for name, limit in (("A", 10), ("B", 300))]
    game = televisions().vary({"pieces": {"A": 1_000, "B": 1_000, "C": 50, "Blank": 7_950}, "prizes": prizes})
    game = game.vary({"grand_prize": {"value": 5, "needs": ["C"]}})
    odds = des.odds(game).prizes.set_index("prize")["ticket_chance"] * 10_000
    expected = {"A": 10, "B": 300, "Grand prize": 1, "Finishing the board": 50, "Any prize": 311}
    assert odds.to_dict() == pytest.approx(expected)


def test_a_set_on_one_ticket_allows_for_its_stock():
    """Each player has one ticket, so the tickets that win are the 20 prizes."""
    game = televisions(**{"tickets.pieces": 2, "prizes.Win.needs": ["Win", "Win"], "prizes.Win.limit": 20})
    assert within_interval(row(des.odds(game, runs=200), "Win"), "ticket", 20 / 5_000)


def test_like_players_share_the_grand_prize_and_a_stock_evenly():
    """Forty players each draw five pieces, and the prizes always go."""
    prizes = [{"name": "Pair", "needs": ["A", "A"], "value": 1, "limit": 4, "per_player": 1, "claim_rate": 0.5}]
    grand = {"value": 100, "later_value": 10, "limit": 2}
    players = {"daily_limit": 1, "earning": {5: 40}}
    game = des.Promotion(days=5, pieces={"A": 1, "B": 1}, pool={"unlimited": True}, players=players, prizes=prizes)
    odds = des.odds(game.vary({"grand_prize": grand}), runs=300)
    assert row(odds, "Finishing the board")["player_chance"] == pytest.approx(30 / 32)
    for name, chance in {"Pair": 4 / 40, "Grand prize": 2 / 40, "Later finishers": 30 / 32 - 2 / 40}.items():
        assert within_interval(row(odds, name), "player", chance)
    assert odds.simulation == {"runs": 300, "seed": 1}
    assert "1 in 20" in table_in(odds, "Odds")[2][-1]


def test_the_grand_prize_is_withheld_where_no_such_player_can_be_watched():
    odds = des.odds(des.load("street-sets"), tickets=60, runs=30)
    grand, finishing = row(odds, "Grand prize"), row(odds, "Finishing the board")
    assert pd.isna(grand["player_chance"])
    assert grand["player_chance_at_best"] == finishing["player_chance"] > 0.5
    assert table_in(odds, "Odds")[-4][-1].startswith("at best 1 in")


def test_a_board_that_only_one_player_can_finish_needs_no_simulation():
    odds = des.odds(tickets(1, 100, prizes=[], grand_prize={"value": 9, "later_value": 1}), tickets=2)
    assert row(odds, "Grand prize")["player_chance"] == pytest.approx(2 / 100)
    assert (odds.simulation, list(odds.prizes["prize"])) == (None, ["Grand prize", "Finishing the board", "Any prize"])


@pytest.mark.parametrize(("later", "is_listed"), [({}, False), ({"later_value": 1}, True), ({"later_cost": 1}, True)])
def test_later_finishers_are_a_prize_only_if_they_get_one(later, is_listed):
    odds = des.odds(tickets(5, 100, prizes=[], grand_prize={"value": 9, "needs": ["Win"], **later}))
    assert ("Later finishers" in list(odds.prizes["prize"])) == is_listed


def test_the_default_player_earns_the_most_that_anyone_does():
    rng, boosts = np.random.default_rng(1), np.resize([1, 2, 1, 1, 1, 1, 1], 31)
    most = (5 * (rng.random((2_001, 20, 31)) < 0.45) @ boosts).max(axis=1)
    game = tickets(1, 10**6, days=31, players={"segments": TIERS}, boosts=[{"on": list(range(2, 32, 7)), "times": 2}])
    assert np.quantile(most, 0.45) <= des.odds(game).tickets <= np.quantile(most, 0.55)
    table = tickets(1, 10**6, days=31, players={"daily_limit": 1, "earning": {2: 5, 10: 1}})
    assert des.odds(table.vary({"forecast.intensity": 1.5})).tickets == 15


def test_distinct_tickets_use_up_the_scarce_pieces_within_a_period():
    """Simulating the whole game, one ticket on days 5 and 6 holds C and R about 1 time in 90 to 95."""
    game = des.Promotion(
        days=6,
        pieces={"A": 50, "B": 30, "C": 15, "R": 5},
        pool={"margin": 0.25},
        players={"daily_limit": 2, "earning": {2: 20, 6: 10}},
        boosts=[{"on": [3], "times": 2}],
        releases=[{"piece": "R", "copies": 4, "on": [3, 5]}],
        prizes=[{"name": "CR", "needs": ["C", "R"], "value": 9}],
        tickets={"pieces": 2, "distinct": True},
    )
    odds = des.odds(game, runs=5_000)
    periods = odds.periods.query("prize == 'CR'")
    assert within_interval(periods.iloc[-1], "ticket", 1 / 92.5)
    assert periods["ticket_chance"].min() < row(odds, "CR")["ticket_chance"] < periods["ticket_chance"].max()


@pytest.mark.parametrize(
    "changes",
    [
        {"forecast.turnout": {"low": 0.3, "likely": 0.5, "high": 1.6}},
        {"forecast.intensity": 0.5},
        {"prizes.Win.limit": 5},
        {"grand_prize": {"value": 0}, "players.segments": [{"count": 100, "visit_chance": 1, "quit_chance": 0.5}]},
    ],
    ids=["turnout", "intensity", "stock", "quitting"],
)
def test_odds_by_period_follow_the_forecast_and_the_stock(changes):
    players, releases = {"daily_limit": 1, "earning": {6: 100}}, [{"piece": "Win", "copies": 6, "on": [3, 5]}]
    game = tickets(16, 1_000, days=6, players=players, releases=releases).vary(changes)
    periods = des.odds(game, runs=500).periods.query("prize == 'Win'")
    days = des.run(game, 4_000, seed=2, workers=1).table("days").iloc[1::2]
    wins, issued = np.diff(days["cost"] / 10, prepend=0), np.diff(days["pieces_issued"], prepend=0)
    assert (abs(periods["ticket_chance"] * issued - wins) < 0.02 * wins + 4 * np.sqrt(wins / 4_000)).all()


def test_a_player_who_is_done_before_a_release_cannot_draw_it():
    players = {"daily_limit": 1, "pacing": "early", "earning": {2: 50, 6: 50}}
    game = tickets(10, 1_000, days=6, players=players, releases=[{"piece": "Win", "copies": "all", "on": 4}])
    assert row(des.odds(game, tickets=2), "Win")["player_chance"] == 0
    late = 1 - stats.hypergeom.pmf(0, 1_000 - 250, 10, 3)
    assert row(des.odds(game, tickets=6), "Win")["player_chance"] == pytest.approx(late, rel=0.01)


@pytest.mark.parametrize(
    "forecast", [{"turnout": 0.5}, {"turnout": {"low": 0.4, "likely": 0.5, "high": 1}}, {"intensity": 0.5}]
)
def test_at_best_is_a_bound_when_fewer_play(forecast):
    prizes = [{"name": "Car", "value": 9, "moments": {"count": 20}}]
    game = des.Promotion(days=5, players={"daily_limit": 1, "earning": {4: 500}}, prizes=prizes, forecast=forecast)
    runs = des.run(game, 50, seed=1, workers=1).runs
    share = runs["prizes_won"].sum() / runs["tickets_issued"].sum()
    assert share <= row(des.odds(game), "Car")["ticket_chance_at_best"] < 2 * share


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
def test_the_odds_of_each_preset_agree_with_a_simulation(preset):
    game = in_miniature(des.load(preset)) if preset == "national" else des.load(preset)
    checks = list(checks_of(game, [], work=2e6, runs=30))
    assert any(check.events >= 10 for check in checks)
    assert [check for check in checks if not check.agrees] == []


def test_later_finishers_are_not_called_impossible_because_no_run_had_one():
    grand = {"value": 9, "later_value": 1, "needs": ["Win"] * 3}
    odds = des.odds(tickets(10, 10_000, prizes=[], grand_prize=grand), tickets=3, runs=200)
    finishing = row(odds, "Finishing the board")["player_chance"]
    assert row(odds, "Grand prize")["player_chance"] == pytest.approx(finishing)
    assert pd.isna(row(odds, "Later finishers")["player_chance"])


@settings(max_examples=25)
@given(promotions())
@pytest.mark.slow
def test_no_prize_is_likelier_than_any_prize_or_the_board_than_finishing_it(game):
    odds = des.odds(game, runs=20)
    assert [line[0] for line in table_in(odds, "Odds")[1:]] == list(odds.prizes["prize"])
    for whose in "piece", "ticket", "player":
        table = odds.prizes.set_index("prize")
        least = table[f"{whose}_chance_low"].fillna(table[f"{whose}_chance"])
        most = table[f"{whose}_chance_high"].fillna(table[f"{whose}_chance"]).fillna(1)
        assert not ((least < 0) | (least > 1 + 1e-9)).any()
        assert not least.get("Grand prize", 0) > most.get("Finishing the board", 1) + 1e-9
        prizes = least.drop(["Finishing the board", "Later finishers"], errors="ignore")
        assert not (prizes > 1.02 * most["Any prize"] + 1e-9).any()
