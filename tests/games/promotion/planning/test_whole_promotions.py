"""Stress, the solver and the collector on games with fine print, and the tools that refuse those by name."""

import pytest
from scipy import stats

import des
from des.core.mechanics import refusal
from des.games.promotion.spec import mechanics
from tests.games.promotion.games import close_to
from tests.games.promotion.rules.test_fine_print import ANY, game, segments

pytestmark = pytest.mark.filterwarnings("ignore::des.ResultWarning")
ONE = {"seed": 1, "workers": 1}
RANGE = {"low": 0.2, "likely": 0.5, "high": 0.8}
MECHANICS = {
    "drawings": {"prizes.P0.needs": None, "prizes.P0.drawing": {}},
    "guaranteed prizes": {"prizes.P0.limit": 5, "prizes.P0.guaranteed": True},
    "a range of claim or open rates": {"prizes.P0.claim_rate": RANGE},
    "a grand prize that may go unclaimed": {"grand_prize": {"value": 1, "claim_rate": 0.5}},
    "unopened tickets": {"players.open_rate": 0.5},
    "moments by the day or the hour": {"prizes.P0.needs": None, "prizes.P0.moments": {"each_day": 1}},
    "tiers": {"players": segments(Gold=1), "prizes.P0.value": {"Gold": 1}},
    "caps across prizes": {"caps": [{"prizes": "P0", "per_player": 1}]},
    "free tickets": {"prizes.P0.gives_tickets": 1},
    "slots on a ticket": {"tickets.slots": [{"count": 2}]},
    "several pity counters": {"pity": [{"pieces": "A"}, {"pieces": "B"}]},
    "a whole budget": {"budget": {"per_claim": 1}},
}
NOT_IN_BULK = {"caps across prizes", "slots on a ticket", "several pity counters"}


@pytest.mark.parametrize("name", MECHANICS)
def test_the_reforecast_refuses_each_mechanic_by_name_and_the_bulk_engine_three(name):
    promotion = game([{"needs": "A"}]).vary(MECHANICS[name])
    assert f"with {name}" in str(refusal(promotion, mechanics.REFORECAST))
    assert ("bulk" not in promotion.engines) == (name in NOT_IN_BULK)


@pytest.mark.parametrize(
    ("pity", "mean", "percentiles"),
    [
        (
            {"pieces": ["A", "B"], "soft_from": 74, "step": 0.06, "hard": 90, "guarantee": "A", "start": 60},
            48.0573949,
            [22, 99, 102],
        ),
        (
            [{"pieces": "A", "hard": 120}, {"pieces": ["A", "B"], "soft_from": 66, "step": 0.05, "hard": 80}],
            81.3756769,
            [73, 120, 120],
        ),
    ],
    ids=["a count already begun", "a ceiling"],
)
def test_a_collectors_wait_under_pity_is_exact(pity, mean, percentiles):
    each = 4 if isinstance(pity, list) else 3
    found = des.collect(game([{"needs": "A"}], pieces={"A": each, "B": each, "C": 1_000 - 2 * each}, pity=pity), "P0")
    tickets = found.metrics["tickets"]
    assert tickets["mean"] == pytest.approx(mean, abs=1e-7) and not found.approximate
    assert [tickets[level] for level in ("p50", "p95", "p99")] == percentiles


def test_a_guarantee_that_is_owed_comes_first():
    pity = {"pieces": ["A", "B"], "hard": 1, "guarantee": "A", "owed": True}
    assert des.collect(game([{"needs": "A"}], pity=pity), "P0").metrics["tickets"]["mean"] == 1


def test_a_collector_of_packs_goes_by_the_slots():
    pack = game([{"needs": "A"}, {"needs": "B"}]).vary({"tickets.slots": [{"odds": {"A": 1, "C": 9}, "count": 2}]})
    assert des.collect(pack, "P0").metrics["tickets"]["mean"] == pytest.approx(1 / 0.19)
    with pytest.raises(des.InputError, match="a piece that no slot gives"):
        des.collect(pack, "P1")


@pytest.mark.slow
def test_a_collector_of_distinct_packs_is_simulated_and_opens_every_one():
    """The second piece is an A half the time, unless the first one was."""
    tickets = {"slots": [{"odds": {"A": 1, "C": 9}}, {"odds": {"A": 1, "B": 1}}], "distinct": True}
    keys = {"tickets": tickets, "players": segments(Gold=1) | {"open_rate": 0.1}, "prizes.P0.value": {"Gold": 1}}
    found = des.collect(game([{"needs": "A", "claim_rate": RANGE}]).vary(keys), "P0", seed=1)
    assert close_to(found.metrics["tickets"], 1 / 0.55)


@pytest.mark.slow
def test_stress_says_how_far_the_budget_holds_with_no_breakage():
    budget = {"fixed": {"Agency": 100}, "per_claim": 1}
    promotion = game([{"needs": "A", "claim_rate": 0.8}], players=1_000, budget=budget)
    tested = des.stress(promotion.vary({"players.open_rate": 0.9}), 2_000, **ONE)
    cases = tested.cases.set_index("case").to_dict("index")
    claims = {"As forecast": 72, "20% fewer claims": 57.6, "25% more tickets opened": 80, "Every prize is claimed": 90}
    for name, mean in (claims | {"All are opened and claimed": 100}).items():
        assert close_to(cases[name], mean, "cost") and close_to(cases[name], 100 + 2 * mean, "total_cost")
    affordable = (cases["As forecast"]["total_cost_p95"] - 100) // 2
    assert close_to(cases["Every prize is claimed"], stats.binom(1_000, 0.09).cdf(affordable), "within_budget")
    assert "If every prize is claimed, the budget of" in tested._repr_html_()


@pytest.mark.slow
def test_stress_keeps_the_print_order_when_claims_change_the_free_tickets():
    free = game([{"needs": "A", "gives_tickets": 4, "claim_rate": 0.5}], players=400, pool={"margin": 0.1})
    tested = des.stress(free, 200, risk=0.05, **ONE)
    assert tested.cases.set_index("case").loc["Every prize is claimed", "stock_out"] > 0.9  # 667 are wanted, of 550
    claimed = free.vary({"pool.size": free.size_with_margin(tested.margin), "prizes.P0.claim_rate": 1})
    assert des.run(claimed, 1_000, seed=2, workers=1).summary()["low"]["stock_out"] < 0.05


@pytest.mark.slow
@pytest.mark.parametrize("name", MECHANICS)
def test_stress_plays_each_mechanic_as_a_run_does(name):
    promotion = game([{"needs": "A"}], players=30).vary(MECHANICS[name])
    tested = des.stress(promotion, 50, **ONE)
    assert tested.cases["cost"][0] == des.run(promotion, 50, **ONE).summary()["mean"]["cost"]
    assert not tested.left_out and tested._repr_html_()


def test_a_case_with_endless_free_tickets_is_left_out_by_name():
    tested = des.stress(game([{"needs": "A", "gives_tickets": 10, "claim_rate": 0.5}]), 5, engine="simpy", **ONE)
    assert list(tested.left_out) == ["Every prize is claimed"]


@pytest.mark.slow
def test_the_aims_can_be_for_any_prize():
    """One copy of a piece among 1,000 draws from 4,000 is drawn a quarter of the time."""
    prizes = [{"name": "Car", "needs": "Key", "value": 9}, {"name": "Mug", "needs": "Cup", "value": 1}]
    keys = {"pieces": {"Key": 20, "Cup": 100, "Blank": {"kinds": 3, "each": "rest"}}, "pool": {"size": 4_000}}
    board = game([], players=100, days=10, **keys).vary({"prizes": prizes})
    found = des.design(board, prize="Car", win_chance=(0.62, 0.72), pin=["Cup"], alternatives=0, runs=2_000, **ONE)
    assert found.best.changes == {"pieces.Key": 4} and found.best.game == board.vary({"pieces.Key": 4})
    assert close_to(found.best.figures["win_chance"], stats.hypergeom(4_000, 4, 1_000).sf(0))
    late = des.design(board, prize="Car", not_before=6, early_risk=0, alternatives=0, runs=500, **ONE)
    assert des.run(late.best.game, 200, **ONE).table("prizes")["first_day_low"][0] >= 6
    assert late.to_json()["prize"] == "Car" and "Car" in late._repr_html_()


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in MECHANICS if name not in ("free tickets", "slots on a ticket")])
def test_a_design_holds_its_budget_on_fresh_runs(name):
    changes = MECHANICS[name] | ({"players": segments(Gold=400)} if name == "tiers" else {})
    promotion = game([{"needs": "A"}, {"needs": "B", "value": 5}], players=400).vary(changes)
    budget = 0.7 * des.run(promotion, 1_000, **ONE).summary()["p95"][promotion.cost_metric]
    best = des.design(promotion, budget=budget, alternatives=0, runs=1_000, **ONE).best
    fresh = des.run(best.game, 4_000, seed=99, workers=1).summary().loc[promotion.cost_metric]
    assert 0.8 * budget < fresh["p95"] and fresh["p95_low"] <= budget


@pytest.mark.slow
def test_the_solver_tunes_every_tier_alike():
    keys = {"players": segments(Gold=200, Diamond=100), "prizes.P0.value": {"Gold": 10, "Diamond": 40}}
    promotion = game([ANY]).vary(keys)
    value = (
        des.design(promotion, budget=3_000, tune_values=True, alternatives=0, runs=100, **ONE).best.game.prizes[0].value
    )
    assert value["Diamond"] == pytest.approx(4 * value["Gold"], rel=0.02)
    assert 2_700 < 200 * value["Gold"] + 100 * value["Diamond"] <= 3_000


@pytest.mark.slow
def test_an_excess_goes_by_the_total_cost():
    promotion = game([ANY], players=10, budget={"fixed": {"Agency": 100}})
    assert des.odds(promotion, budget=104, runs=20, **ONE).excess["mean"] == 6
