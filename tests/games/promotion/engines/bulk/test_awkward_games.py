"""Games in which counting is easily wrong. Each has enough runs to tell the right figure from the wrong one."""

import math

import numpy as np
import pytest
from scipy import stats

import des
from des.games.promotion.engines import bulk
from tests.games.promotion.games import close_to

UNLIMITED = {"unlimited": True}


def counted(game, runs):
    assert not bulk.plays_everyone(game)
    return des.run(game, runs, 1, engine="bulk", workers=1)


def chance_of_all(kinds, draws):
    """The coupon collector's distribution, by inclusion and exclusion."""
    return sum((-1) ** lacks * math.comb(kinds, lacks) * (1 - lacks / kinds) ** draws for lacks in range(kinds + 1))


@pytest.mark.slow
@pytest.mark.parametrize("casual", [5_000, 20_000_000])
def test_two_heavy_players_finish_early(casual):
    """Timing each finish apart from who finishes gives 0.75. Nobody else has twelve pieces by day 2."""
    segments = [
        {"count": casual, "visit_chance": 0.3, "pieces_per_visit": 2},
        {"count": 2, "visit_chance": 1, "pieces_per_visit": 20},
    ]
    game = des.Promotion(
        days=14, pieces={"S": {"kinds": 12}}, pool=UNLIMITED, players={"segments": segments}, grand_prize={"value": 1}
    )
    days = counted(game, 400).table("days").to_dict("records")
    for day in 1, 2:
        assert close_to(days[day - 1], 1 - (1 - chance_of_all(12, 20 * day)) ** 2, "grand_prize_won")


@pytest.mark.slow
def test_releases_refill_a_dry_pool():
    """The compiled engine gives a mean cost of 29,840 +- 30 in 4,000 runs. Closing the pool for good gives 27,500."""
    game = des.Promotion(
        days=14,
        pieces={"A": 8_000, "B": 8_000, "C": 6_000, "R": 28},
        players={"daily_limit": 3, "earning": {1: 2_500, 3: 1_500, 8: 800, 21: 200, 42: 100}},
        forecast={"turnout": 1.4},
        releases=[{"piece": "R", "copies": 2, "on": list(range(1, 15))}],
        prizes=[
            {"name": "ABC", "needs": ["A", "B", "C"], "value": 5},
            {"name": "R", "needs": ["R"], "value": 100},
            {"name": "M", "value": 500, "moments": {"count": 28}},
        ],
    )
    result = counted(game, 200)
    assert close_to(result.summary().loc["cost"], 29_840)
    assert (result.values("pieces_issued") == 22_028).all()


@pytest.mark.slow
def test_a_few_chance_visits_make_the_tail():
    """The compiled engine's 99th percentile is about 10,000. A curve with the right mean and variance gives 8,900."""
    segments = [
        {"count": 5_000, "visit_chance": 0.2, "pieces_per_visit": 1.3},
        {"count": 3, "visit_chance": 0.05, "pieces_per_visit": 200},
    ]
    game = des.Promotion(
        days=7,
        pieces={"A": 10, "B": 10, "C": 10, "X": 70},
        pool=UNLIMITED,
        players={"segments": segments},
        prizes=[{"name": "ABC", "needs": ["A", "B", "C"], "value": 100}],
    )
    result = counted(game, 2_000)
    # About 20 of the runs should pass the 99th percentile.
    assert stats.binomtest(int((result.values("cost") > 10_000).sum()), result.count, 0.01).pvalue > 0.005
    assert close_to(result.table("segments").iloc[1], 587, "prize")


@pytest.mark.slow
def test_whoever_finishes_the_board_wins_the_sets_inside_it():
    """The cost's sd is exactly 11,226. Drawing each prize's wins apart, with their correlations, gives 10,250."""
    game = des.Promotion(
        days=5,
        pieces=dict.fromkeys("ABCDEF", 1) | {"X": 17},
        pool=UNLIMITED,
        players={"daily_limit": 2, "earning": {2: 2_500, 5: 1_500, 8: 1_000}},
        prizes=[{"name": name, "needs": list(name), "value": 5_000} for name in ("ABCDE", "BCDEF")],
        grand_prize={"value": 20_000, "needs": list("ABCDEF"), "guaranteed": False, "later_value": 20_000},
    )
    batch = game.simulator("bulk")(1, range(2_000))
    first, second, grand, later = batch.tables["prizes"].columns["wins"]
    assert (grand + later).sum() > 100 and (np.minimum(first, second) >= grand + later).all()
    squares = (batch.metrics["cost"] - batch.metrics["cost"].mean()) ** 2
    assert squares.mean() == pytest.approx(11_226**2, abs=4 * stats.sem(squares))


@pytest.mark.slow
def test_moments_go_to_players_whose_pieces_win_too():
    """The compiled engine gives 0.4171 +- 0.0002 in 4,000 runs. Taking the two as independent gives 0.404."""
    game = des.Promotion(
        days=10,
        pieces={"A": 1, "X": 4},
        pool=UNLIMITED,
        players={"segments": [{"count": 5_000, "visit_chance": 0.2, "pieces_per_visit": 2}]},
        prizes=[{"name": "A", "needs": ["A"], "value": 1}, {"name": "M", "value": 10, "moments": {"count": 1_000}}],
    )
    assert close_to(counted(game, 100).summary().loc["winless_share"], 0.4171)


def test_the_players_table_under_a_boost():
    """A visit earns 4 tickets, or 12 on the last of four days. Each day is as likely as another to have the visit."""
    game = des.Promotion(
        days=4,
        pieces={"S": {"kinds": 6}},
        pool=UNLIMITED,
        players={"segments": [{"count": 10**6, "visit_chance": 0.3, "pieces_per_visit": 4}]},
        boosts=[{"on": 4, "times": 3}],
        prizes=[{"name": "All", "needs": ["S 1..6"], "value": 10, "per_player": 1}],
        grand_prize={"value": 1},
    )
    table = counted(game, 5).table("players").set_index("pieces")
    for visits in 1, 2, 3, 4:
        boosted = visits / 4
        chance = boosted * chance_of_all(6, 4 * visits + 8) + (1 - boosted) * chance_of_all(6, 4 * visits)
        assert table.loc[4 * visits, ["prize", "finished"]].tolist() == pytest.approx([10 * chance, chance])


@pytest.mark.slow
@pytest.mark.parametrize("pacing", ["by chance", "spread"])
def test_visits_vary_as_they_should(pacing):
    if pacing == "spread":  # two tickets among 5 days of 2 slots share a day, and so a visit, one time in nine
        players, variance = {"daily_limit": 2, "earning": {2: 10_000}}, 10_000 * (1 / 9) * (8 / 9)
    else:
        segment = {"count": 10_000, "visit_chance": 0.8, "pieces_per_visit": 1.5}
        players, variance = {"segments": [segment]}, 10_000 * 5 * 0.8 * 0.2
    visits = counted(des.Promotion(days=5, pieces={"A": 1}, pool=UNLIMITED, players=players), 600).values("visits")
    assert visits.std() == pytest.approx(variance**0.5, rel=4 / (2 * len(visits)) ** 0.5)


@pytest.mark.parametrize(
    "players",
    [
        {"daily_limit": 2, "earning": {1: 4_000, 2: 3_000, 6: 3_000}},
        {"segments": [{"count": 10_000, "visit_chance": 0.5}]},
    ],
)
def test_a_win_that_cannot_happen_is_exactly_nothing(players):
    game = des.Promotion(
        days=6,
        pieces={"S": {"kinds": 3}},
        pool=UNLIMITED,
        players=players,
        prizes=[{"name": "Set", "needs": ["S 1..3"], "value": 10}],
        grand_prize={"value": 1},
    )
    table = counted(game, 5).table("players")
    for column in "prize", "finished":
        assert ((table[column] == 0) == (table["pieces"] < 3)).all()
