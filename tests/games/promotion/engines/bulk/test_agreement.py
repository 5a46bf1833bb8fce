"""The bulk engine against the compiled and exact ones."""

from pathlib import Path

import numpy as np
import pytest

import des
from benchmarks.bulk_agreement import BOUNDS, cost_gaps, gaps
from benchmarks.bulk_games import AWKWARD, awkward_game, random_game
from benchmarks.bulk_terms import KINDS, game_with_terms
from benchmarks.national_wins import mean_wins, standard_errors
from tests.games.promotion.games import close_to

RUNS = 500
BURGER_CHAIN = Path(__file__).parents[5] / "benchmarks" / "burger-chain.toml"
SEGMENTS = [{"count": 4_500, "visit_chance": 0.1}, {"count": 500, "visit_chance": 0.6, "pieces_per_visit": 2.5}]
COMMON = {name: 900 * (1 + position % 3) for position, name in enumerate("ABCDEF")}
HARD = {
    "released into a dry pool": {
        "pieces": {name: copies // 2 for name, copies in COMMON.items()} | {"X": 3},
        "releases": [{"piece": "X", "on": [3, 8]}],
        "prizes": [{"name": "Set", "needs": ["A", "B"], "value": 2}],
        "grand_prize": {"needs": ["X", "A", "D"], "value": 500, "later_value": 200, "guaranteed": False},
    },
    "no rare piece, and scarce sets that share pieces": {
        "pieces": COMMON,
        "prizes": [{"name": "Set", "needs": list("AAADDDBB"), "value": 50}],
        "grand_prize": {"needs": list("AAAADDDDBBE"), "value": 100, "later_value": 100},
    },
    "moments alone": {
        "prizes": [
            {"name": "Brief", "moments": {"count": 400, "window": 60}, "value": 10},
            {"name": "Waiting", "moments": {"count": 50}, "value": 5, "per_player": 1, "claim_rate": 0.5},
        ],
    },
}


def agree(game):
    bulk, compiled = (des.run(game, RUNS, 1, engine=engine, workers=1) for engine in ("bulk", "compiled"))
    assert bulk.approximate, "every player was played, so this checks nothing"
    assert {name: gap for name, gap in gaps(bulk, compiled).items() if gap.beyond > BOUNDS[name]} == {}
    assert (bulk.metrics, bulk.tables) == (compiled.metrics, compiled.tables)
    for name in bulk.tables:
        assert list(bulk.table(name)) == list(compiled.table(name))
    for table, column in ("prizes", "wins"), ("days", "cost"), ("pieces", "issued"), ("segments", "all_prizes"):
        if table not in bulk.tables:
            continue
        ours, theirs = bulk.table(table), compiled.table(table)
        error = np.hypot(*(each[f"{column}_high"] - each[f"{column}_low"] for each in (ours, theirs))) / 3.92
        assert (abs(ours[column] - theirs[column]) <= 4.5 * error + BOUNDS["mean"] * theirs[column]).all(), table


def test_the_checks_can_fail_at_this_many_runs():
    """Costs that vary by a twentieth, against others that are wrong in one way."""
    right, other = np.random.default_rng(1).normal(100, 5, (2, RUNS))
    wrong = {"mean": other + 2, "sd": 100 + 1.3 * (other - 100), "P99": np.minimum(other, 106)}
    assert all(gap.beyond <= BOUNDS[name] for name, gap in cost_gaps(other, right).items())
    for name, costs in wrong.items():
        assert cost_gaps(costs, right)[name].beyond > BOUNDS[name]
    with pytest.raises(ValueError, match="could not fail"):
        cost_gaps(other[:200], right[:200])


@pytest.mark.slow
@pytest.mark.parametrize("number", range(len(AWKWARD)))
def test_awkward_games_keep_the_bounds(number):
    agree(awkward_game(number))


@pytest.mark.slow
@pytest.mark.parametrize("number", range(4))
def test_random_games_keep_the_bounds(number):
    agree(random_game(number, players=5_000))


@pytest.mark.slow
@pytest.mark.parametrize("number", range(len(KINDS)))
def test_games_with_each_of_the_terms_keep_the_bounds(number):
    agree(game_with_terms(number))


@pytest.mark.slow
@pytest.mark.parametrize("name", HARD)
def test_hard_games_keep_the_bounds(name):
    agree(des.Promotion(days=8, players={"segments": SEGMENTS}, **HARD[name]))


def test_twenty_million_players_win_what_the_exact_engine_says():
    game = des.load(BURGER_CHAIN)
    result, exact = des.run(game, 400, 1, workers=1), des.exact(game)
    assert result.engine == "bulk"
    for row, wins in zip(result.table("prizes").to_dict("records"), exact.table("prizes")["wins"], strict=True):
        assert close_to(row, wins, "wins"), row
    for metric in "cost", "winless_share", "grand_prize_day":
        assert close_to(result.summary().loc[metric], exact.metrics[metric]), metric


@pytest.mark.slow
@pytest.mark.parametrize("name", ["grocery-chart", "grocery-fanatics"])
def test_real_grocers_players_win_what_inclusion_and_exclusion_say(name):
    game = des.load(BURGER_CHAIN.with_stem(name)).vary({"forecast": None})
    result = des.run(game, 400, 1, workers=1)
    assert result.engine == "bulk" and abs(standard_errors(result, mean_wins(game))).max() < 4.5


def test_a_trillion_pieces_and_a_billion_players():
    game = des.Promotion(
        days=10,
        pieces={"Blank": 9 * 10**11, "Star": 10**11 - 3, "Crown": 3},
        players={"daily_limit": 50, "earning": {400: 10**9}},
        prizes=[{"name": "Star", "needs": ["Star"], "value": 1}],
        grand_prize={"needs": ["Crown"], "value": 0},
    )
    summary = des.run(game, 300, 1, workers=1).summary()
    assert close_to(summary.loc["grand_prize_won"], 1 - 0.6**3)
    assert close_to(summary.loc["cost"], 0.4 * (10**11 - 3))
    assert summary.loc["cost", "sd"] == pytest.approx((4e11 * 0.1 * 0.9 * 0.6) ** 0.5, rel=4.5 / 600**0.5)
