"""Each figure is true of the tickets that its label names."""

import numpy as np
import pandas as pd
import pytest

import des
from tests.games.promotion.planning.test_odds import row, tickets
from tests.present.fronts import table_in, workbook_cells

TEN_EACH = {"daily_limit": 1, "earning": {10: 1_000}}


def late_televisions(limit, **changes):
    """All 200 winning pieces join the 10,800 left on day 10, when 1,000 are drawn: 18.2 of them win."""
    game = tickets(200, 20_000, days=10, players=TEN_EACH, releases=[{"piece": "Win", "copies": "all", "on": 10}])
    return game.vary({"prizes.Win.limit": limit} | changes)


@pytest.mark.parametrize(("limit", "wins"), [(50, 200 / 11), (5, 5)])
def test_a_released_prize_with_a_limit_is_averaged_over_the_tickets_issued(limit, wins):
    odds = des.odds(late_televisions(limit), tickets=1)
    for name in "Win", "Any prize":
        assert list(row(odds, name)[["piece_chance", "ticket_chance"]]) == pytest.approx([wins / 10_000] * 2, rel=1e-3)
        assert not row(odds, name)["ticket_chance_exact"]
    assert "from the 10,000 or so that the forecast issues" in odds.convention


def test_a_piece_of_a_larger_ticket_is_averaged_over_the_pieces_issued():
    game = late_televisions(50, **{"tickets.pieces": 2, "players.earning": {10: 500}})
    win = row(des.odds(game, tickets=1), "Win")
    assert (win["piece_chance"], win["ticket_chance"]) == pytest.approx((1 / 550, 1 / 275), rel=0.01)


def test_the_print_run_is_named_only_where_the_stock_covers_it():
    odds = des.odds(late_televisions(200), tickets=1)
    assert (table_in(odds, "Odds")[1][-1], "the whole print run" in odds.convention) == ("1 in 100", True)
    unreleased = des.odds(late_televisions(150, releases=None), tickets=1)
    assert "the whole print run" not in unreleased.convention


def test_the_default_player_of_a_short_pool_has_what_they_receive(tmp_path):
    game = tickets(20, 2_000, days=10, players=TEN_EACH)
    odds = des.odds(game)
    assert [line[-1] for line in table_in(odds, "Odds")[:2]] == ["With 2 pieces received", "1 in 50.24"]
    assert "cannot cover the forecast: players would receive about 20%" in odds.to_json()["shortfall"]
    assert odds.shortfall in [cell.value for cell in workbook_cells(odds, tmp_path / "odds.xlsx")]
    assert table_in(des.odds(game, tickets=10), "Odds")[0][-1] == "With 10 pieces received"


def test_players_who_were_refused_do_not_stand_for_one_who_received_every_piece():
    game = tickets(200, 2_000, days=10, players=TEN_EACH).vary({"prizes.Win.limit": 20})
    win = row(des.odds(game, tickets=10, runs=30), "Win")
    assert pd.isna(win["player_chance"])
    assert win["player_chance_at_best"] == pytest.approx(1 - 0.9**10, rel=0.01)


def test_a_pool_is_short_at_a_high_turnout_or_while_it_is_held_back():
    game = tickets(5_000, 10_000, days=10, players=TEN_EACH)
    assert des.odds(game).shortfall is None
    busy = des.odds(game.vary({"forecast.turnout": {"low": 1, "likely": 1, "high": 2}}))
    assert (busy.tickets, "highest turnout: players would receive about 50%" in busy.shortfall) == (10, True)
    held = des.odds(game.vary({"releases": [{"piece": "Win", "copies": "all", "on": 10}]}))
    assert (held.tickets, "about 60%" in held.shortfall) == (6, True)


@pytest.mark.parametrize("key", ["tickets", "pieces"])
def test_a_hand_larger_than_the_pool_is_refused(key):
    assert des.odds(tickets(1, 1_000), **{key: 1_000}).pieces == 1_000
    with pytest.raises(des.InputError, match=f"{key}: no player can receive more than the 1,000 printed"):
        des.odds(tickets(1, 1_000), **{key: 1_001})


def hats(**moments):
    prizes = [{"name": "Hat", "value": 1, "moments": {"count": 200, **moments}}]
    return des.Promotion(days=10, players={"daily_limit": 3, "earning": {1: 2_000, 30: 20}}, prizes=prizes)


def test_moments_on_some_days_say_which_days_and_which_plays(tmp_path):
    odds = des.odds(hats(between=[1, 2]))
    assert table_in(odds, "Odds")[1][-1] == "about 1 in 13 over all days"
    assert "the whole game, the 2,600 or so" in odds.convention
    assert [line[1:] for line in table_in(odds, "Odds by period")[1:]] == [
        ["1", "2", "at best 1 in 2.6"],
        ["3", "10", "only if a moment is left"],
    ]
    assert len(pd.read_csv(odds.save(tmp_path / "odds.csv")[2])) == 2


def test_a_moment_cannot_be_won_before_its_days_or_after_its_window():
    periods = des.odds(hats(between=[4, 5], window=600)).periods
    assert list(periods["first_day"]) == [1, 4, 6, 7]
    assert list(periods["ticket_chance"]) == pytest.approx([0, np.nan, np.nan, 0], nan_ok=True)
