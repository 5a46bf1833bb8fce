"""The street-sets figures are for the game in Andy Goldberg's 2020 notebook, with an unlimited pool."""

from fractions import Fraction
from itertools import combinations
from math import comb, factorial, prod

import numpy as np
import pytest

import des
from des.games.promotion.exact.hand_odds import HandOdds
from tests.games.promotion.games import close_to, small


def exactly(value):
    return pytest.approx(float(value), rel=1e-9, abs=0)


def collecting(pieces, earning, days=1, **keys):
    players = {"daily_limit": -(-max(earning) // days), "earning": earning}
    return des.Promotion(**{"days": days, "pieces": pieces, "players": players, "grand_prize": {"value": 1}} | keys)


def test_street_sets_with_an_unlimited_pool():
    exact = des.exact(des.load("street-sets", {"pool.unlimited": True}))
    assert exact.metrics["cost"] == exactly(262773.955124)
    assert exact.metrics["grand_prize_won"] == exactly(0.991651622179)
    assert exact.metrics["later_finishers"] == exactly(3.72578600437)
    assert exact.table("prizes")["cost"][:6].sum() == pytest.approx(203459.49, abs=0.005)
    players = exact.table("players").set_index("pieces")
    assert list(players.loc[[1, 8, 21], "prize"]) == pytest.approx([2.7907, 70.6200, 367.8732], abs=5e-5)
    assert players.loc[21, "finished"] == pytest.approx(0.04434187, abs=5e-9)
    assert exact.approximate == ()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pacing", "by_day"), [("late", [0.19367, 0.73032]), ("spread", [0.24957, 0.78795]), ("early", [0.69557, 0.95588])]
)
def test_pacing_decides_the_day(pacing, by_day):
    game = des.load("street-sets", {"pool.unlimited": True, "players.pacing": pacing})
    assert list(des.exact(game).table("days")["grand_prize_won"][4:6]) == pytest.approx(by_day, abs=5e-6)
    days = des.run(game, 1000, seed=1, workers=1).table("days")
    assert all(close_to(days.iloc[4 + i], by_day[i], "grand_prize_won") for i in range(2))


def test_a_printed_pool_has_exact_prizes_and_an_approximate_board():
    exact = des.exact(des.load("street-sets"))
    wins = [520.245983662, 240.487179935, 292.242229566, 1450.38605063, 725.593021466, 1478.34296297]
    assert list(exact.table("prizes")["wins"][:6]) == pytest.approx(wins, rel=1e-9)
    assert {"cost", "grand_prize_won", "days.grand_prize_won"} <= set(exact.approximate)


@pytest.mark.parametrize(
    ("pieces", "pool", "most", "mean"),
    [
        (dict.fromkeys("CDHS", 13), None, 40, 7.665079),
        (dict.fromkeys("CDHS", 13), {"unlimited": True}, 100, 25 / 3),
        (dict.fromkeys("ABCDEF", 2) | {"G": 1}, {"unlimited": True}, 300, 20.3579),
    ],
)
def test_mean_draws_to_collect_every_kind(pieces, pool, most, mean):
    game = collecting(pieces, {most: 1}, days=most, pool=pool)
    assert des.exact(game).metrics["grand_prize_day"] == pytest.approx(mean, abs=5e-5)


def test_one_rare_piece_is_not_treated_as_independent_players():
    grand = {"value": 1000, "needs": ["Star"], "guaranteed": False}
    exact = des.exact(collecting({"Blank": 499, "Star": 1}, {5: 80}, days=5, grand_prize=grand))
    assert list(exact.table("days")["grand_prize_won"]) == pytest.approx([0.16, 0.32, 0.48, 0.64, 0.8], rel=1e-12)
    assert (exact.metrics["later_finishers"], exact.metrics["cost"], exact.approximate) == (0, exactly(800), ())


def test_packs_entered_against_prizes_printed():
    pieces = {"Car": 10, "Other": 28_505, "Blank": 53_317_540 - 28_515}
    prize = {"name": "Any", "copies": 1, "of": ["Car", "Other"], "value": 1}
    exact = des.exact(collecting(pieces, {342_713: 1}, prizes=[prize], grand_prize={"value": 1, "needs": ["Car"]}))
    assert exact.table("prizes")["wins"][0] == pytest.approx(183.3, abs=0.05)
    assert 1 - exact.metrics["grand_prize_won"] == pytest.approx(0.938, abs=0.0005)


def test_distinct_stickers():
    names = [str(number) for number in range(229)]
    prizes = [{"name": name, "needs": [name], "value": 1, "per_player": 1} for name in names]
    game = collecting(dict.fromkeys(names, 1), {260: 1}, pool={"unlimited": True}, prizes=prizes, grand_prize=None)
    assert des.exact(game).metrics["cost"] == pytest.approx(155.6, abs=0.05)


def test_one_in_a_billion_keeps_its_digits():
    pool, drawn, grand = 10**9, 7, {"value": 1, "needs": ["Star"]}
    exact = des.exact(collecting({"Star": 2, "Blank": pool - 2}, {3: 1, 4: 1}, grand_prize=grand))
    assert exact.metrics["grand_prize_won"] == exactly(1 - Fraction(comb(pool - 2, drawn), comb(pool, drawn)))
    assert exact.metrics["later_finishers"] == exactly(Fraction(2 * 3 * 4, pool * (pool - 1)))


def test_a_board_from_a_billion_pieces_matches_inclusion_and_exclusion():
    counts, pool = [3, 1_000, 50_000_000, 300_000_000], 10**9
    pieces = dict(zip("ABCD", counts, strict=True)) | {"Blank": pool - sum(counts)}
    game = collecting(pieces, {60: 1}, grand_prize={"value": 1, "needs": list("ABCD")})
    ways = sum((-1) ** r * comb(pool - sum(gone), 60) for r in range(5) for gone in combinations(counts, r))
    assert des.exact(game).metrics["grand_prize_won"] == exactly(Fraction(ways, comb(pool, 60)))


def test_a_board_of_26_unequal_pieces():
    ratios = range(1, 27)
    game = collecting({str(ratio): ratio for ratio in ratios}, {26: 1000}, pool={"unlimited": True})
    one = factorial(26) * prod(Fraction(ratio, sum(ratios)) for ratio in ratios)
    metrics = des.exact(game).metrics
    assert metrics["grand_prize_won"] == exactly(1 - (1 - one) ** 1000)
    assert metrics["later_finishers"] == exactly(1000 * one - 1 + (1 - one) ** 1000)


def test_the_sums_match_a_count_of_every_hand():
    pool, ways = [0] * 5 + [1] * 4 + [2] * 2 + [3], [{0: 2}, {1: 2}]
    odds, hands = (
        HandOdds([5, 4, 2, 1], 7, finite=True),
        np.array([np.bincount(h, minlength=4) for h in combinations(pool, 7)]),
    )
    pairs, sets = hands[:, 0] // 2 + hands[:, 1] // 2, np.minimum(hands[:, 0] // 2, hands[:, 1])
    assert odds.wins(ways, None)[7] == exactly(pairs.mean())
    assert odds.wins(ways, 2)[7] == exactly(np.minimum(pairs, 2).mean())
    assert odds.wins([{0: 2, 1: 1}], None)[7] == exactly(sets.mean())
    won = [bool(a >= 4 or (a and d) or (b >= 3 and c)) for a, b, c, d in hands]
    assert odds.any_win([{0: 4}, {0: 1, 3: 1}, {1: 3, 2: 1}])[7] == exactly(np.mean(won))


@pytest.mark.slow
def test_the_approximate_board_keeps_its_promise_at_the_edge_of_its_rule():
    grand = {"value": 1, "needs": ["A", "B"], "guaranteed": False}
    game = collecting({"A": 70, "B": 1500, "Blank": 38_430}, {2: 1000}, grand_prize=grand)
    exact, row = des.exact(game), des.run(game, 30_000, seed=1, workers=1).summary().loc["grand_prize_won"]
    assert "grand_prize_won" in exact.approximate
    assert abs(exact.metrics["grand_prize_won"] - row["mean"]) < 0.005 + (row["high"] - row["low"])


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({}, "so scarce"),
        ({"pool.size": 120}, "runs dry"),
        ({"trading.share": 0.5}, "trade"),
        ({"forecast.turnout": 1.2}, "forecast"),
        ({"prizes.Pairs.surrender": True}, "surrendered"),
    ],
)
def test_what_it_cannot_stand_behind_is_null_with_a_reason(changes, why):
    exact = des.exact(small().vary(changes))
    assert exact.to_json()["metrics"]["cost"] == exact.to_json()["metrics"]["grand_prize_won"] == {"mean": None}
    assert any(why in note and "des run" in note for note in exact.notes)
