"""Rates, free tickets, tiers, drawings, plentiful moments and huge hands, in games that can be worked out by hand."""

import math

import numpy as np
import pytest
from scipy import stats

import des
from des.games.promotion.engines.bulk.counts import run_out
from des.games.promotion.engines.bulk.terms import weights_at
from des.games.promotion.exact.hand_odds import HandOdds
from tests.games.promotion.engines.bulk.test_awkward_games import UNLIMITED, counted
from tests.games.promotion.games import close_to

MILLION = 10**6


def one_ticket_each(players=MILLION, **keys):
    return {"daily_limit": 1, "earning": {1: players}, **keys}


def wins(result):
    return result.table("prizes").set_index("prize")


def test_a_huge_hand_has_the_odds_of_inclusion_and_exclusion():
    sizes, shares = np.arange(8_001), (3e-4, 5e-4)
    odds = HandOdds([*shares, 1 - sum(shares)], sizes[-1], finite=False, largest=sizes[-1])
    both = 1 - (1 - shares[0]) ** sizes - (1 - shares[1]) ** sizes + (1 - sum(shares)) ** sizes
    assert odds.any_win([{0: 1, 1: 1}])[100:] == pytest.approx(both[100:], rel=1e-8)
    assert odds.wins([{2: 7}], None)[-1] == pytest.approx(stats.binom(8_000, 0.9992).expect(lambda held: held // 7))


def test_knots_give_a_cubic_exactly():
    knots = np.array([0.1, 0.3, 0.7, 1.0])
    assert weights_at(knots, 0.5) @ (knots**3 - knots) == pytest.approx(0.5**3 - 0.5)


def test_a_set_needs_both_tickets_opened_at_the_runs_own_rate():
    """The mean square of this triangular rate is 0.6^2 + 0.08/3, and a hand of two is a set half the time."""
    players = {"daily_limit": 1, "earning": {2: MILLION}, "open_rate": {"low": 0.2, "likely": 0.6, "high": 1}}
    prizes = [{"name": "Set", "needs": ["A", "B"], "value": 1}]
    game = des.Promotion(days=3, pieces={"A": 1, "B": 1}, pool=UNLIMITED, players=players, prizes=prizes)
    result = counted(game, 200)
    rate = result.values("tickets_opened") / (2 * MILLION)
    assert close_to(result.summary().loc["cost"], MILLION * (0.36 + 0.08 / 3) / 2)
    assert abs(result.values("cost") - MILLION * rate**2 / 2).max() < 5 * math.sqrt(MILLION / 4)


def test_an_unopened_rare_copy_takes_nothing_from_the_opened_pieces():
    """Counting the 60 unopened copies among those opened would cost 1.4% of the instant wins."""
    prizes = [{"name": name, "needs": [name], "value": 1} for name in ("Common", "Rare")]
    players = one_ticket_each(10_000, open_rate=0.4)
    game = des.Promotion(days=2, pieces={"Common": 9_900, "Rare": 100}, players=players, prizes=prizes)
    table = wins(counted(game, 100))
    assert close_to(table.loc["Common"], 3_960, "wins") and close_to(table.loc["Rare"], 40, "wins")


def test_a_free_ticket_for_a_piece_only_replaces_it():
    """Everybody ends with one other piece, so nobody has a pair. Half the tickets issued are free."""
    prizes = [
        {"name": "Again", "needs": ["Again"], "value": 0, "gives_tickets": 1},
        {"name": "Pair", "needs": ["A", "A"], "value": 1},
        {"name": "Rare", "needs": ["Rare"], "value": 1},
    ]
    pieces = {"Again": 50_000, "A": 49_999, "Rare": 1}
    result = counted(
        des.Promotion(days=2, pieces=pieces, pool=UNLIMITED, players=one_ticket_each(), prizes=prizes), 200
    )
    assert wins(result).at["Pair", "wins"] == 0 and close_to(wins(result).loc["Rare"], 20, "wins")
    assert close_to(result.summary().loc["free_tickets"], MILLION)
    assert (result.values("tickets_issued") == MILLION + result.values("free_tickets")).all()
    # Each player's free tickets are geometric, with a variance of 2.
    assert result.values("free_tickets").std() == pytest.approx(math.sqrt(2 * MILLION), rel=4.5 / 400**0.5)


def test_a_dry_pool_wins_its_printed_prizes_and_wants_no_more_free_tickets():
    prizes = [
        {"name": "Again", "needs": ["Again"], "value": 0, "gives_tickets": 1},
        {"name": "Win", "needs": ["Win"], "value": 1},
    ]
    pieces = {"Again": 200_000, "Win": 40_000, "Blank": 560_000}
    result = counted(des.Promotion(days=5, pieces=pieces, players=one_ticket_each(), prizes=prizes), 30)
    assert set(result.values("cost")) == {40_000} and set(result.values("prizes_won")) == {240_000}
    assert (result.values("pieces_wanted") == MILLION + result.values("free_tickets")).all()


def test_a_pool_runs_dry_by_whole_visits():
    """The 2,500th of 10,000 visits comes at a time that has a variance of 0.25 x 0.75 / 10,000, whatever they take."""
    rng, heavy = np.random.default_rng(1), (np.linspace(0.1, 0.9, 9), np.zeros(9, np.int64))
    times = [run_out(50_000, (0, 1), 200_000, *heavy, rng, together=20)[0] for _ in range(1_000)]
    assert np.std(times) == pytest.approx(math.sqrt(0.25 * 0.75 / 10_000), rel=4.5 / 2_000**0.5)


def test_a_tier_is_paid_its_own_value_on_its_own_days():
    segments = [
        {"name": "Early", "count": MILLION, "visit_chance": [1, 0]},
        {"name": "Late", "count": MILLION, "visit_chance": [0, 1]},
        {"name": "Barred", "count": MILLION, "visit_chance": 1},
    ]
    prizes = [{"name": "A", "needs": ["A"], "value": {"Early": 10, "Late": 1}}]
    game = des.Promotion(days=2, pieces={"A": 1, "B": 9}, pool=UNLIMITED, players={"segments": segments}, prizes=prizes)
    result = counted(game, 50)
    first, second = result.table("days").to_dict("records")
    assert close_to(first, MILLION, "cost") and close_to(second, 1.1 * MILLION, "cost")
    assert result.table("segments")["winless"].iloc[2] == 1


def test_a_finisher_who_does_not_claim_is_passed_over():
    """Three copies are all issued, and each holder claims half the time."""
    board = {"needs": ["Rare"], "value": 100, "later_value": 10, "claim_rate": 0.5, "guaranteed": False}
    game = des.Promotion(days=2, pieces={"Rare": 3, "Blank": MILLION - 3}, players=one_ticket_each(), grand_prize=board)
    result = counted(game, 400)
    assert close_to(result.summary().loc["grand_prize_won"], 7 / 8)
    assert close_to(result.summary().loc["cost"], 100 * 7 / 8 + 10 * (1.5 - 7 / 8))
    assert (result.values("prizes_won") == 3).all()


def test_the_first_win_of_a_set_has_its_day():
    """The only copy is as likely to be drawn on one day as on another."""
    prizes = [{"name": "Car", "needs": ["Rare"], "value": 1}]
    game = des.Promotion(days=9, pieces={"Rare": 1, "Blank": MILLION - 1}, players=one_ticket_each(), prizes=prizes)
    assert close_to(wins(counted(game, 200)).loc["Car"], 5, "first_day")


@pytest.mark.slow
def test_a_drawing_goes_by_weighted_entries():
    """The upper tier has a tenth of the tickets, each counting nine times, and so half of the entries."""
    segments = [
        {"name": name, "count": count * MILLION, "visit_chance": 0.2} for name, count in (("Low", 9), ("Up", 1))
    ]
    drawing = {"on": [5, 10], "winners": 20, "weights": {"Up": 9}}
    prizes = [{"name": "Cash", "value": {"Low": 1, "Up": 3}, "drawing": drawing}]
    row = wins(counted(des.Promotion(days=10, players={"segments": segments}, prizes=prizes), 200)).loc["Cash"]
    assert (row["wins"], row["entries"]) == (40, 36 * MILLION) and close_to(row, 80, "cost")


@pytest.mark.slow
def test_plentiful_moments_lapse_as_in_a_queue_with_deadlines():
    """Moments are the customers of an M/M/1 queue, each served by the next visit unless its window has passed.

    The time until the queue would be empty, cut off at the window, is the work in that queue's finite dam. Its
    density falls at the rate `visits - moments`, which gives the share that lapses.
    """
    moments, visits, window = 2e8, 1e9, 0.001
    prizes = [
        {"name": "Coffee", "value": 1, "moments": {"count": int(moments), "window": window}},
        {"name": "Car", "value": 0, "moments": {"count": 10}, "per_player": 1},
    ]
    result = counted(des.Promotion(days=10, players=one_ticket_each(int(visits)), prizes=prizes), 20)
    load, decay = moments / visits, math.exp(-(visits - moments) * window / (10 * 86_400))
    lapsed = (1 - load) * decay / (1 - load * decay)
    assert wins(result)["wins"].tolist() == pytest.approx([moments * (1 - lapsed), 10], rel=0.002)
    assert result.summary().at["winless_share", "mean"] == pytest.approx(1 - load * (1 - lapsed), abs=0.002)


@pytest.mark.slow
def test_plentiful_moments_that_wait_are_all_won_and_no_more():
    prizes = [{"name": "Coffee", "value": 1, "moments": {"each_day": 3_000, "hours": [0, 12]}}]
    result = counted(des.Promotion(days=5, players=one_ticket_each(), prizes=prizes), 50)
    assert (result.values("prizes_won") == 15_000).all()


@pytest.mark.slow
def test_the_odds_of_a_large_games_moments_are_simulated():
    """With one moment for each ten visits and a window of one mean gap between visits, as in the queue above."""
    prizes = [{"name": "Coffee", "value": 1, "moments": {"count": 864_000, "window": 0.01}}]
    segments = [{"count": 17_280_000, "visit_chance": 0.5}]
    odds = des.odds(des.Promotion(days=1, players={"segments": segments}, prizes=prizes))
    lapsed = 0.9 * math.exp(-0.9) / (1 - 0.1 * math.exp(-0.9))
    assert odds.table("chart")["one_in"].iloc[0] == pytest.approx(10 / (1 - lapsed), rel=0.005)


@pytest.mark.slow
def test_a_small_tier_gets_all_its_visits_while_its_moments_wait():
    """Moments fall twice as fast as the tier's 1,000 visits come, so on average just one of those finds none."""
    segments = [{"name": name, "count": count, "visit_chance": 0.5} for name, count in (("Low", 18_000), ("Up", 2_000))]
    prizes = [{"name": "Card", "value": {"Up": 1}, "moments": {"count": 2_000}}]
    result = counted(des.Promotion(days=1, players={"segments": segments}, prizes=prizes), 50)
    assert close_to(result.summary().loc["cost"], 999)


def second_chance(*others):
    segments = [
        {"name": "Early", "count": MILLION, "visit_chance": [1, 0]},
        {"name": "Late", "count": MILLION, "visit_chance": [0, 1]},
    ]
    drawing = {"winners": 100, "entries": "losing-tickets"}
    prizes = [*others, {"name": "Cash", "value": {"Early": 10, "Late": 1}, "drawing": drawing}]
    return des.Promotion(days=2, pieces={"A": 1, "B": 1}, pool=UNLIMITED, players={"segments": segments}, prizes=prizes)


@pytest.mark.slow
def test_each_tier_loses_on_its_own_days():
    """Half of the early tickets lose and all the late ones do, so a third of the entries are early."""
    row = wins(counted(second_chance({"name": "Win", "needs": ["A"], "value": {"Early": 0}}), 100)).loc["Cash"]
    assert close_to(row, 1.5 * MILLION, "entries") and close_to(row, 100 * (10 / 3 + 2 / 3), "cost")


def test_losing_tickets_are_not_counted_where_one_piece_wins_twice():
    game = second_chance(*({"name": name, "needs": ["A"], "value": 0} for name in ("Win", "Too")))
    assert game.engines[0] == "compiled"
    with pytest.raises(des.InputError, match="wins often fall on the same ticket"):
        des.run(game, 1, engine="bulk")
