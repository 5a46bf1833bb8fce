"""The exact engine on the mechanics of real promotions. test_properties.py holds it against simulation."""

from fractions import Fraction
from itertools import combinations, permutations, product

import numpy as np
import pytest

import des
from des.games.promotion.exact.ticket_odds import TicketOdds
from tests.games.promotion.exact.test_exact import collecting, exactly
from tests.games.promotion.games import close_to, small

UNLIMITED = {"unlimited": True}


def timed(days, players, **terms):
    prizes = [{"name": "Timed", "value": 1, **terms}]
    return des.Promotion(days=days, players={"daily_limit": 1, "earning": {1: players}}, prizes=prizes)


def test_two_pieces_printed_once():
    grand = {"value": 3, "needs": ["A", "B"], "guaranteed": False}
    exact = des.exact(collecting({"A": 1, "B": 1, "C": 2}, {2: 2}, grand_prize=grand))
    assert (exact.metrics["grand_prize_won"], exact.metrics["cost"]) == (exactly(1 / 3), exactly(1))
    assert (exact.metrics["later_finishers"], exact.approximate) == (0, ())


def test_one_rare_piece_and_its_partners_in_a_national_pool():
    pieces = {"Rare": 1, "Partner": 59_272_727, "Other": 652_000_000 - 59_272_728}
    game = collecting(pieces, {20: 32_600_000}, days=20, grand_prize={"value": 1, "needs": ["Rare", "Partner"]})
    exact = des.exact(game)
    assert (exact.metrics["grand_prize_won"], exact.approximate) == (exactly(0.8364920125), ())


@pytest.mark.parametrize("terms", [{"later_value": 700}, {"limit": 2}, {"later_value": 1, "later_cost": 700}])
def test_the_mean_finishers_settle_the_cost(terms):
    grand = {"value": 700, "needs": ["A", "B"], "guaranteed": False, **terms}
    exact = des.exact(collecting({"A": 2, "B": 2, "C": 2}, {2: 3}, grand_prize=grand))
    assert exact.metrics["cost"] == exactly(700 * 3 * Fraction(4, 15))
    assert exact.metrics["grand_prize_won"] is None


@pytest.mark.slow
@pytest.mark.parametrize(("copies", "limit"), [(2, 1), (5, 2)])
def test_a_few_rare_copies_keep_the_promise_for_an_approximate_board(copies, limit):
    grand = {"value": 10, "later_value": 3, "needs": ["Rare", "Partner"], "guaranteed": False, "limit": limit}
    game = collecting({"Rare": copies, "Partner": 900, "Other": 4_000}, {4: 600, 1: 200}, days=2, grand_prize=grand)
    exact, summary = des.exact(game), des.run(game, 10_000, seed=1, workers=1).summary()
    for name in "grand_prize_won", "cost", "later_finishers":
        assert name in exact.approximate
        assert close_to(summary.loc[name], exact.metrics[name])


def test_several_grand_prizes_among_independent_players():
    grand = {"value": 10, "cost": 8, "later_value": 1, "limit": 2, "needs": ["A"], "guaranteed": False}
    exact = des.exact(collecting({"A": 1, "B": 1}, {1: 4}, pool=UNLIMITED, grand_prize=grand))
    assert list(exact.table("prizes")["wins"]) == [exactly(26 / 16), exactly(6 / 16)]
    assert (exact.metrics["cost"], exact.approximate) == (exactly((8 * 26 + 6) / 16), ())


def test_tickets_and_boosts_match_a_count_of_every_calendar():
    boosts, tickets = [{"on": [2], "times": 3}, {"on": [3], "times": 2}], {"pieces": 2, "price": 0.5}
    game = collecting({"A": 1, "B": 9}, {3: 1}, days=3, pool=UNLIMITED, boosts=boosts, tickets=tickets)
    exact = des.exact(game.vary({"players.daily_limit": 2, "grand_prize.needs": ["A"]}))
    for day, won in enumerate(exact.table("days")["grand_prize_won"], 1):
        slots = [1, 1, 3, 3, 2, 2][: 2 * day] + [0] * (6 - 2 * day)
        assert won == exactly(np.mean([1 - 0.9 ** (2 * sum(chosen)) for chosen in combinations(slots, 3)]))
    assert [exact.metrics[name] for name in ("tickets_issued", "pieces_issued", "revenue")] == [6, 12, 1.5]


def test_distinct_tickets_match_a_count_of_every_hand():
    ratios, tickets = [5, 2, 2, 1], {"pieces": 2, "distinct": True}
    odds = TicketOdds(collecting(dict(zip("ABCD", ratios, strict=True)), {3: 1}, pool=UNLIMITED, tickets=tickets), 3)
    ticket = {(a, b): ratios[a] / 10 * ratios[b] / (10 - ratios[a]) for a, b in permutations(range(4), 2)}
    hands = list(product(ticket, repeat=3))
    chance = np.array([np.prod([ticket[pair] for pair in hand]) for hand in hands])
    a, b, c, d = np.array([np.bincount(np.ravel(hand), minlength=4) for hand in hands]).T
    assert odds.any_win([{1: 1, 2: 1, 3: 1}])[3] == exactly(chance @ (b * c * d > 0))
    assert odds.any_win([{0: 3}, {0: 1, 3: 1}])[3] == exactly(chance @ ((a > 2) | (a * d > 0)))
    assert odds.wins([{0: 1, 1: 1}], None)[3] == exactly(chance @ np.minimum(a, b))
    assert odds.wins([{0: 1}, {1: 1}], 2)[3] == exactly(chance @ np.minimum(a + b, 2))
    assert odds.wins([{3: 1}], None)[3] == exactly(chance @ d)


def test_a_buyer_finishes_with_a_piece_missing():
    grand = {"value": 1, "buy_missing": {"of": ["A"], "chance": 0.5, "price": 4}}
    metrics = des.exact(collecting({"A": 1, "B": 1}, {2: 1}, pool=UNLIMITED, grand_prize=grand)).metrics
    # A buyer needs only B, and buys A if B comes first.
    assert metrics["grand_prize_won"] == exactly((3 / 4 + 1 / 2) / 2)
    assert (metrics["pieces_bought"], metrics["spent_on_missing"]) == (exactly(1 / 4), exactly(1))


def test_surrender_blanks_only_the_prizes_that_share_a_piece():
    prizes = [
        {"name": "Takes", "needs": ["Red", "Green"], "value": 1, "surrender": True},
        {"name": "Shares", "needs": ["Red", "Blue"], "value": 1},
        {"name": "Apart", "needs": ["Blue", "Blue"], "value": 1},
    ]
    game = small(prizes=prizes, grand_prize=None)
    wins, plain = (
        des.exact(each).table("prizes")["wins"] for each in (game, game.vary({"prizes.Takes.surrender": False}))
    )
    assert list(wins.isna()) == [False, True, False]
    assert list(wins.dropna()) == list(plain[[0, 2]])


def test_ten_moments_that_roll_over_and_thirty_plays():
    exact = des.exact(timed(5, 30, moments={"count": 10}, limit=10))
    assert exact.metrics["prizes_won"] == pytest.approx(9.559275, abs=5e-7)
    assert (exact.table("prizes")["sold_out"][0], exact.approximate) == (exactly(21 / 31), ())


def test_moments_of_one_second_mostly_go_unwon():
    """The UK advertising regulator ruled on such a game in 2018."""
    exact = des.exact(timed(150, 100_000, moments={"count": 10_000, "window": 1}))
    assert exact.metrics["prizes_won"] == pytest.approx(76.86, abs=0.005)
    assert "prizes_won" in exact.approximate


@pytest.mark.slow
@pytest.mark.parametrize("moments", [{"count": 40, "window": 4}, {"count": 60, "between": [2, 3]}])
def test_approximate_moments_keep_their_promise(moments):
    game = timed(3, 1_500, moments=moments).vary({"players.hours": [0] * 6 + [1, 3] * 8 + [0, 0]})
    assert close_to(des.run(game, 3_000, seed=1, workers=1).summary().loc["cost"], des.exact(game).metrics["cost"])


def test_moments_that_compete_for_few_visits_are_not_given():
    exact = des.exact(timed(5, 30, moments={"count": 10, "window": 40_000}))
    assert exact.metrics["cost"] is None
    assert any("Timed: not given" in note for note in exact.notes)


def test_boosted_instant_wins_need_only_the_mean_tickets():
    prizes, boosts = [{"name": "Win", "needs": ["A"], "value": 1}], [{"on": [1], "times": 3}]
    game = collecting({"A": 1, "B": 9}, {5_000: 1_000}, days=2, pool={"margin": 0.5}, prizes=prizes, boosts=boosts)
    exact = des.exact(game.vary({"players.daily_limit": 5_000, "grand_prize": None}))
    assert list(exact.table("days")["cost"]) == [exactly(750_000), exactly(1_000_000)]
