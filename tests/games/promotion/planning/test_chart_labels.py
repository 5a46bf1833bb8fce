"""Charts that a lawyer could copy wrongly, each worked out by hand."""

import pytest

import des
from tests.present.fronts import console_text

PLAYERS = {"daily_limit": 5, "earning": {5: 200}}
TIERS = {
    "segments": [
        {"name": "Gold", "count": 900, "visit_chance": 1},
        {"name": "Diamond", "count": 100, "visit_chance": 1},
    ]
}


def chart_of(**keys):
    odds = des.odds(des.Promotion(**{"days": 1, "players": PLAYERS} | keys), runs=200)
    return odds, odds.table("chart").set_index("prize"), " ".join(console_text(des.document(odds), full=True).split())


def test_a_piece_that_is_handed_in_counts_once_in_the_total():
    prizes = [
        {"name": name, "value": value, "needs": ["R", name], "surrender": True}
        for name, value in [("A", 10), ("B", 30)]
    ]
    _, chart, _ = chart_of(pieces={"R": 10, "A": 500, "B": 500}, prizes=prizes)
    assert chart["quantity"].tolist() == [10, 10, 10] and chart["total_value"].tolist() == [100, 300, 300]


def test_pieces_that_players_buy_are_in_the_liability_and_not_in_the_chart():
    car = {"name": "Car", "value": 100, "needs": ["R", "A"], "buy_missing": {"up_to": 1, "chance": 0.01}}
    odds, chart, words = chart_of(pieces={"R": 5, "A": 1_000}, prizes=[car])
    assert (
        chart.at["Car", "quantity"] == 5 and odds.ceiling == 100 * 1_005 and "leaves out wins with pieces that" in words
    )


def test_a_total_of_stocks_and_means_is_not_called_expected():
    prizes = [{"name": "Pen", "value": 1, "needs": ["A"]}, {"name": "Hat", "value": 5, "needs": ["B"], "limit": 9_000}]
    *_, words = chart_of(pieces={"A": 1, "B": 9}, pool={"unlimited": True}, prizes=prizes)
    assert "Total partly expected 9,100" in words and "neither a forecast nor a maximum" in words


def test_pity_is_among_the_terms():
    prizes, pity = [{"name": "Pen", "value": 1, "needs": ["A"]}], {"pieces": ["A"], "hard": 5}
    *_, words = chart_of(pieces={"A": 1, "B": 99}, pool={"unlimited": True}, prizes=prizes, pity=pity)
    assert "are for a player's first" in words and "draws are counted since their last A" in words


@pytest.mark.slow
def test_moments_for_one_tier_have_that_tiers_odds():
    _, chart, _ = chart_of(players=TIERS, prizes=[{"name": "Spa", "value": {"Diamond": 9}, "moments": {"count": 5}}])
    assert 20 <= chart.at["Spa", "one_in"] < 21 and chart.at["Spa", "chance_at_best"] >= chart.at["Spa", "chance"]


@pytest.mark.slow
def test_expected_wins_are_worth_what_their_winners_get():
    prize = {"name": "Pen", "value": {"Gold": 1, "Diamond": 100}, "cost": 0.5, "needs": ["A"], "claim_rate": 0.5}
    _, chart, _ = chart_of(players=TIERS, pieces={"A": 1, "B": 9}, pool={"unlimited": True}, prizes=[prize])
    pen = chart.loc["Pen"]
    assert abs(pen["total_value"] - (90 * 1 + 10 * 100)) < 2 * (pen["total_value_high"] - pen["total_value"])


@pytest.mark.slow
def test_a_drawing_says_whose_odds_it_gives_and_has_no_more_winners_than_entries():
    prize = {"name": "Cash", "value": 1, "drawing": {"winners": 10, "entries": ["R"], "present": True}}
    _, chart, words = chart_of(pieces={"R": 5, "A": 995}, prizes=[prize])
    assert chart.at["Cash", "quantity"] == 5 and "for an entry whose holder comes that day" in words


def test_a_pinned_piece_is_not_left_to_fill_the_print_order_alone():
    pieces = {"Rare": 200, "Common": {"kinds": 3, "each": "rest"}}
    prizes = [{"name": "Pen", "value": 10, "needs": ["Rare"]}]
    game = des.Promotion(days=1, players=PLAYERS, pieces=pieces, pool={"size": 2_000}, prizes=prizes)
    found = des.design(game, budget=700, pin=["Common 1"], alternatives=0, runs=100, seed=1, workers=1).designs[0].game
    assert found.pool.rest is None and found.print_order["Common 1"] == 600 and found.print_order["Rare"] < 200
