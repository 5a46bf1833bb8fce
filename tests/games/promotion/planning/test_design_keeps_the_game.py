"""The solver must not meet its aims by ruining the game."""

import json

import numpy as np
import pytest
from hypothesis import given, settings

import des
from benchmarks.solver import faults, random_case
from des.games.promotion.planning.earliest import can_be_won_by
from des.games.promotion.planning.levers import Levers
from des.games.promotion.planning.staging import Staging
from tests.games.promotion.games import promotions
from tests.games.promotion.planning.test_design import medium
from tests.present.fronts import console_text

QUICK = {"alternatives": 0, "runs": 300, "seed": 1, "workers": 1}


def casino_tiers():
    tiers = [("Gold", 6000, 0.06, 1), ("Platinum", 1200, 0.2, 2), ("Diamond", 200, 0.45, 5)]
    keys = "name", "count", "visit_chance", "pieces_per_visit"
    return des.Promotion(
        start="2027-03-01",
        days=31,
        pieces={"J": 200, "A": 200, "C": 200, "K": 200, "P": 150, "O": 48, "T": 2},
        pool={"margin": 0.2},
        players={"segments": [dict(zip(keys, tier, strict=True)) for tier in tiers]},
        boosts=[{"on": "Tue", "times": 2}],
        forecast={"turnout": {"low": 0.85, "likely": 1, "high": 1.2}},
        prizes=[
            {"name": "JACK", "needs": list("JACK"), "value": 10, "cost": 7, "claim_rate": 0.8, "per_player": 4},
            {"name": "POT", "needs": list("POT"), "value": 250},
        ],
        grand_prize={"value": 25_000, "later_value": 1_000},
    )


def mean(design, figure):
    return design.figures[figure]["mean"]


@pytest.mark.slow
def test_a_risk_of_zero_that_is_met_already_costs_nothing():
    """Eleven pieces at three a day cannot be had before day 4."""
    game = des.load("street-sets")
    found = des.design(game, budget=245_000, not_before=4, early_risk=0, **QUICK)
    assert found.before.missed == ("cost_p95",)
    assert found.before.figures["early_risk"] == {"mean": 0, "low": 0, "high": 0}
    assert not any(design.game.releases for design in found.shown)
    assert all(copies > game.print_order[piece] / 3 for piece, copies in found.best.game.print_order.items())


@pytest.mark.slow
def test_a_late_win_keeps_its_winner_by_a_release():
    found = des.design(des.load("street-sets"), budget=250_000, not_before=7, **QUICK)
    assert found.best is found.with_release
    assert found.best.game.releases[0].copies == "all"
    assert des.run(found.best.game, 500, seed=99, workers=1).summary().loc["grand_prize_won", "high"] > 0.945


@pytest.mark.slow
def test_no_letter_swamps_the_casinos_pool():
    game = casino_tiers()
    found = des.design(game, budget=70_000, not_before="2027-03-20", **QUICK | {"runs": 100})
    assert max(found.best.game.print_order.values()) < 0.3 * 55_728
    assert mean(found.best, "winless_share") < mean(found.before, "winless_share") + 0.03
    assert mean(found.best, "win_chance") > 0.95
    busier = found.best.game.vary({"players.segments.Gold.count": 9000})
    assert busier.print_order["T"] > found.best.game.print_order["T"]
    assert not can_be_won_by(busier, 19)


def test_change_is_measured_in_shares():
    levers = Levers(Staging.of(medium()), [], [], values=False)
    assert levers.change(np.full(5, 1.0)) == pytest.approx(0, abs=1e-12)
    blank_tripled = np.log([1, 1, 1, 1, 3])
    assert levers.moves(blank_tripled) == pytest.approx(np.log(np.array([1, 1, 1, 1, 3]) * 88 / 208))


def test_a_budget_that_would_cost_the_winner_is_a_conflict_unless_that_is_allowed():
    game = medium(prizes=[], grand_prize={"value": 500, "later_value": 500, "needs": ["Red", "Green", "Gold"]})
    found = des.design(game, budget=600, **QUICK)
    assert (found.best, found.conflict) == (None, ("win_chance", "cost_p95"))
    assert found.nearest.figures["win_chance"]["high"] > mean(found.before, "win_chance") - 0.05
    assert "may fall by 5 points at most" in console_text(found)
    assert mean(des.design(game, budget=600, win_chance=(0, 1), **QUICK).best, "win_chance") < 0.4


def test_a_risk_of_zero_needs_an_early_win_to_be_impossible():
    aims = {"not_before": 4, "early_risk": 0, "win_chance": (0, 1), **QUICK}
    assert not can_be_won_by(des.design(medium(), **aims).best.game, 3)
    digital = des.design(medium(pool={"unlimited": True}), **aims)
    assert (digital.best, digital.conflict) == (None, ("early_risk",))
    assert digital.nearest.game.pieces == pytest.approx(dict(medium().pieces), rel=0.05)


@pytest.mark.slow
def test_a_release_comes_first_where_ratios_would_do_far_more_harm():
    aims = {"not_before": 6, "win_chance": (0.05, 1), **QUICK}
    plain, found = des.design(medium(), keep_releases=True, **aims).best, des.design(medium(), **aims)
    assert found.best is found.with_release
    assert mean(found.best, "win_chance") > mean(plain, "win_chance") + 0.3


def test_a_release_that_would_empty_the_pool_is_no_design():
    game = medium(pieces={"Red": 1, "Green": 1, "Gold": 1}, prizes=[], pool={"margin": 0})
    found = des.design(game, not_before=6, pin=list(game.pieces), **QUICK)
    assert (found.best, found.conflict) == (None, ("early_risk", "stock_out"))
    assert des.design(game.vary({"pool.margin": 0.5}), not_before=6, pin=list(game.pieces), **QUICK).best


def test_a_count_that_leaks_becomes_all_on_the_same_days():
    game = medium(pool={"size": 2200}, releases=[{"piece": "Gold", "copies": 15, "on": [4, 5]}])
    found = des.design(game, not_before=4, early_risk=0, win_chance=(0.1, 1), **QUICK)
    assert found.best.changes == {"releases.1.copies": "all"}


def test_a_resized_release_follows_the_print_order_and_an_uneven_one_keeps_its_count():
    even = medium(pool={"size": 792}, releases=[{"piece": "Gold", "copies": 9, "on": [2, 4]}])
    uneven = even.vary(
        {"releases": [{"piece": "Gold", "copies": 3, "on": 2}, {"piece": "Gold", "copies": 15, "on": 4}]}
    )
    for game, copies in (even, ["all"]), (uneven, [3, 15]):
        levers = Levers(Staging.of(game), [], [], values=False)
        made = game.vary(levers.changes(np.linspace(-0.5, 1, len(levers.reach))))
        assert [release.copies for release in made.releases] == copies
        assert made.held_back == {"Gold": made.print_order["Gold"]}


def test_every_front_shows_before_and_after_and_what_the_rules_must_state(tmp_path):
    found = des.design(medium(), not_before=4, early_risk=0, win_chance=(0.5, 1), out=tmp_path, **QUICK)
    data = json.loads(json.dumps(found.to_json(), allow_nan=False))
    for design, given_as in (found.before, data["before"]), (found.best, data["designs"][0]):
        summary = des.open(tmp_path / f"seed={design.seed}").summary()["mean"]
        for figure in "cost", "win_chance", "grand_prize_day", "winless_share":
            expected = pytest.approx(summary["grand_prize_won" if figure == "win_chance" else figure])
            assert given_as["figures"][figure]["mean"] == found.summary().loc[design.name, figure]["mean"] == expected
    blocks = des.document(found).walk()
    headings = {heading for block in blocks if isinstance(block, des.Grid) for heading in block.headings}
    assert {"Mean cost", "Chance of a winner", "Mean day, if won", "Players who win nothing"} <= headings
    gold = found.best.game.print_order["Gold"]
    for words in " ".join(data["notes"]), found._repr_html_(), console_text(found):
        assert f"releases Gold on day 4 ({gold} of {gold} held back)" in words
        assert "official rules must state" in words


def test_a_release_names_the_prizes_that_it_suspends():
    game = medium().vary({"prizes": [{"name": "Coffee", "needs": ["Gold"], "value": 3}]})
    found = des.design(game, not_before=4, early_risk=0, win_chance=(0.5, 1), **QUICK)
    assert 'nobody can win "Coffee" before day 4' in " ".join(found.notes)


@pytest.mark.slow
@settings(max_examples=40)
@given(promotions())
def test_no_run_is_won_on_a_day_that_is_said_to_be_impossible(game):
    won = des.run(game, 30, seed=1, workers=1).table("days")["grand_prize_won"]
    assert all(can_be_won_by(game, day) for day, chance in enumerate(won, 1) if chance)


@pytest.mark.slow
@pytest.mark.parametrize("number", range(3))
def test_designs_for_random_games_hold_on_a_fresh_seed(number):
    game, aims = random_case(number, 1000)
    found = des.design(game, **aims, alternatives=0, runs=1000, seed=number, workers=1)
    assert not faults(game, aims, found, 3000)
