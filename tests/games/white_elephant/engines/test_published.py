"""Against figures from outside: Ghenis's article, the OEIS, Quigley, and an independent simulator."""

import math

import pandas as pd
import pytest

import des
from des.games.white_elephant.exact.tree import PlayOuts
from scenarios import quigley

Z = 1.96


def agrees(value, low, high, published, rounding):
    """Within 4.5 standard errors of a difference between two experiments of this size, plus the rounding."""
    return abs(value - published) <= 4.5 * math.sqrt(2) * (high - low) / (2 * Z) + rounding


@pytest.fixture(scope="module", params=[False, True], ids=["as written", "stale lock"])
def article(request):
    games = [des.WhiteElephant(players=size, rules={"stale_lock": request.param}) for size in range(1, 21)]
    frames = [des.run(game, 10_000, 1, workers=1).rows("seats").assign(players=game.players) for game in games]
    return request.param, pd.concat(frames, ignore_index=True)


@pytest.mark.slow
def test_both_regressions(article):
    stale_lock, rows = article
    as_written = [(0.516, 5e-4), (-0.00245, 5e-6), (0.0143, 5e-5), (0.095, 5e-4), (0.197, 5e-4)]
    printed = [(0.5147, 5e-5), (-0.000446, 5e-7), (0.01057, 5e-6), (0.0585, 5e-5), (0.2001, 5e-5)]
    fit = des.fairness.regression(rows)
    assert len(rows) == 2_100_000
    for (term, row), figure in zip(fit.iterrows(), printed if stale_lock else as_written, strict=True):
        assert agrees(*row, *figure), term


@pytest.mark.slow
def test_the_last_seats_true_lead(article):
    stale_lock, rows = article
    leads = (0.267, -0.083) if stale_lock else (0.509, -0.102)
    for column, lead in zip(["favourite", "least_favourite"], leads, strict=True):
        games = rows.query("players == 6").pivot(index="run", columns="seat", values=column).astype(float)
        assert agrees(*des.mean_interval(games.pop(6) - games.mean(axis=1)), lead, 5e-4)


@pytest.mark.parametrize(("players", "published"), [(6, 0.213), (20, 0.190)])
def test_the_articles_pooled_gini(players, published):
    rows = des.run(des.WhiteElephant(players=players, rules={"stale_lock": True}), 10_000, 1, workers=1).rows("seats")
    assert agrees(*des.fairness.summary(rows).loc["pooled_gini"], published, 5e-4)


@pytest.mark.parametrize(
    ("rules", "counts"),
    [
        ({"resteal": "any", "steals_per_gift": 1}, [1, 2, 7, 37, 266, 2431]),  # OEIS A001515
        ({"resteal": "any", "steals_per_gift": 2}, [1, 3, 31, 842, 45296, 4061871]),  # OEIS A144416
        ({"resteal": "any", "steals_per_gift": 3}, [1, 4, 121, 18252, 7958726, 7528988476]),  # OEIS A144508
        ({"steals_per_gift": "unlimited"}, [1, 2, 10, 160, 10400, 3390400]),  # Quigley, arXiv 2604.05219
        ({}, [1, 2, 10, 160, 8783, 1423826]),
    ],
)
def test_play_out_counts(rules, counts):
    assert [PlayOuts(des.WhiteElephant(players=size, rules=rules)).solve() for size in range(1, 7)] == counts


@pytest.mark.slow
@pytest.mark.parametrize(("players", "chance"), [(3, 1 / 4), (4, 5 / 36), (5, 19 / 144)])
def test_the_last_seat_is_left_with_their_own_gift(players, chance):
    rules = {"own_gift": "avoided", "steals_per_gift": 0}
    game = des.WhiteElephant(players=players, rules=rules, tastes={"values": range(players)})
    assert list(des.exact(game).table("seats")["own_gift"]) == pytest.approx([0] * (players - 1) + [chance], rel=1e-12)


def test_the_cheque_puzzle():
    seats = des.exact(des.load("cheques")).table("seats")
    assert list(seats["best_play"]) == pytest.approx([5.50, 18_534.25, 18_624.25, 19_591.75, 35_836.75], rel=1e-12)


CHAIN = {
    "players": 7,
    "rules": {"resteal": "not-straight-back", "times_robbed": 3, "ending": "chain", "second_turns": 2},
    "tastes": {"common": 0.8},
    "strategies": {"default": "threshold", "seats": {2: "never", 7: "always"}},
}
SWAP = {"players": 8, "rules": {"steals_per_gift": 2, "ending": "swap"}, "strategies": {"default": "above-average"}}
YANKEE = {"players": 5, "rules": {"turn": "open-then-swap", "ending": "reverse"}, "tastes": {"common": 0}}
TIED = {
    "players": 5,
    "gifts": 6,
    "rules": {"steals_per_gift": 2, "steals_per_round": 2, "resteal": "any", "ending": "reverse"},
    "tastes": {"values": [10, 10, 10, 4, 4, 1]},
}


@pytest.mark.parametrize(
    ("keys", "steals", "gini", "first", "last"),
    [
        (CHAIN, 9.864625, 0.2368933, 0.6081109, 0.5101653),
        (SWAP, 9.733208, 0.1665313, 0.6433756, 0.6153176),
        (YANKEE, 5.04373, 0.1838863, 0.8194103, 0.6076484),
        (TIED, 4.99269, 0.2886367, 7.99057, 5.434765),
    ],
)
def test_house_rules_against_an_independent_simulator(keys, steals, gini, first, last):
    result = des.run(des.WhiteElephant(**keys), 120_000, 1, workers=1)
    means, seats = result.summary().loc[:, :"high"], result.table("seats").loc[:, "utility":"utility_high"]
    assert agrees(*means.loc["steals"], steals, 0)
    assert agrees(*means.loc["gini"], gini, 0)
    assert agrees(*seats.iloc[0], first, 0)
    assert agrees(*seats.iloc[-1], last, 0)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "published"), [(quigley.INDEPENDENT, 70.8), (quigley.CORRELATED, 104.2)])
def test_quigleys_steals(game, published):
    """arXiv 2604.05219."""
    result = des.run(game, 5_000, 1, workers=1)
    assert result.engine == "compiled"
    assert agrees(*result.summary().loc["steals", ["mean", "low", "high"]], published, 0.05)
