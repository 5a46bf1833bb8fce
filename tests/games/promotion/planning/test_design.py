import numpy as np
import pytest

import des
from des.games.promotion.planning.levers import Levers
from des.games.promotion.planning.staging import Staging
from tests.games.promotion.games import small

STREET_AIMS = {"budget": 255_000, "win_chance": (0.96, 0.98), "not_before": 6, "early_risk": 0.22}


def medium(**keys):
    """Quick to simulate, with enough copies that ratios can be tuned."""
    return small(
        **{
            "pieces": {"Red": 10, "Green": 8, "Blue": 8, "Gold": 2, "Blank": 60},
            "players": {"daily_limit": 1, "earning": {1: 200, 4: 60, 6: 20}},
            "prizes": [{"name": "Blue", "needs": ["Blue"], "value": 10}],
            "grand_prize": {"value": 500, "needs": ["Red", "Green", "Gold"]},
        }
        | keys
    )


@pytest.mark.slow
def test_street_sets_is_tuned_to_three_aims_that_hold_on_another_seed():
    found = des.design(des.load("street-sets"), **STREET_AIMS, alternatives=0, runs=3000, seed=1, workers=1)
    result = des.run(found.best.game, 4000, seed=999, workers=1)
    assert found.before.missed == ("cost_p95", "win_chance", "early_risk")
    assert result.summary().loc["cost", "p95"] <= 255_000
    assert 0.96 <= result.summary().loc["grand_prize_won", "mean"] <= 0.98
    assert result.table("days")["grand_prize_won"][4] <= 0.22


@pytest.mark.slow
def test_early_pacing_sets_a_sure_winner_against_a_late_one():
    game = des.load("street-sets", {"players.pacing": "early"})
    found = des.design(game, **STREET_AIMS, keep_releases=True, runs=500, seed=1)
    assert found.best is None
    assert found.conflict == ("win_chance", "early_risk")
    assert found.nearest.figures["early_risk"]["high"] > 0.5


def test_designs_are_distinct_and_respect_pins_and_ties():
    game = medium()
    found = des.design(game, budget=950, win_chance=(0.8, 0.9), pin=["Blank"], tie=[["Red", "Green"]], seed=1)
    orders = [design.game.print_order for design in found.designs]
    assert len({tuple(order.values()) for order in orders}) == len(orders) > 0
    assert len({design.seed for design in found.shown}) == len(found.shown)
    for order in orders:
        assert (order["Blank"], sum(order.values())) == (game.print_order["Blank"], sum(game.print_order.values()))
        assert order["Red"] == order["Green"]


def test_values_move_only_on_request():
    game = medium()
    assert des.design(game, budget=400, runs=500, seed=1).conflict == ("cost_p95",)
    tuned = des.design(game, budget=400, tune_values=True, pin=list(game.pieces), runs=2000, seed=1).best.game
    assert tuned.pieces == game.pieces
    assert des.run(tuned, 4000, seed=99).summary().loc["cost", "p95"] <= 400


@pytest.mark.slow
def test_it_works_where_the_exact_engine_does_not():
    game = medium(trading={"share": 0.5}, forecast={"turnout": {"low": 0.8, "likely": 1, "high": 1.1}})
    tuned = des.design(game, win_chance=(0.5, 0.7), alternatives=0, seed=1).best.game
    assert 0.5 <= des.run(tuned, 10_000, seed=99).summary().loc["grand_prize_won", "mean"] <= 0.7


def test_a_game_that_meets_its_aims_is_left_alone():
    assert des.design(medium(), budget=10_000, runs=500, seed=1).best.game == medium()


@pytest.mark.parametrize(
    ("aims", "message"),
    [
        ({}, "at least one aim"),
        ({"win_chance": (0.9, 0.8)}, "below the high end"),
        ({"win_chance": (96, 98)}, "from 0 to 1"),
        ({"early_risk": 0.1}, "not_before: is missing"),
        ({"not_before": 9, "early_risk": 0.1}, "not_before"),
        ({"budget": float("nan")}, "budget"),
        ({"budget": 900, "pin": ["Glod"]}, 'Did you mean "Gold"'),
    ],
)
def test_bad_aims_are_refused(aims, message):
    with pytest.raises(des.InputError, match=message):
        des.design(medium(), **aims)


def test_one_player_can_be_designed_for():
    game = medium(players={"daily_limit": 5, "earning": {30: 1}}, pool={"unlimited": True})
    tuned = des.design(game, budget=600, win_chance=(0.2, 0.3), alternatives=0, seed=1).best.game
    assert 0.2 <= des.exact(tuned).metrics["grand_prize_won"] <= 0.3


def test_pinned_and_kept_pieces_keep_their_printed_count():
    game = medium(pieces={"Red": 10, "Green": 8.3, "Blue": 8, "Gold": 2.1, "Blank": 60})
    for pin in [], ["Red"]:
        found = des.design(game, win_chance=(0.2, 0.3), pin=pin, runs=1000, seed=1)
        (keeping,) = (each for each in found.designs if each.name.startswith("Keeping "))
        for design, pieces in (found.best, pin), (keeping, [*pin, keeping.name.removeprefix("Keeping ")]):
            for piece in pieces:
                assert design.game.print_order[piece] == game.print_order[piece]
                assert design.game.pieces[piece] == game.pieces[piece]


@pytest.mark.parametrize("pool", [None, {"size": 997}, {"size": 1_234_567}, {"unlimited": True}])
def test_no_rounding_moves_a_pinned_piece(pool):
    rng = np.random.default_rng(1)
    for _ in range(60):
        counts = rng.integers(5, 200, 6) * rng.choice([1, 1000])
        game = medium(
            pieces=dict(zip(["Red", "Green", "Blue", "Gold", "A", "B"], counts.tolist(), strict=True)), pool=pool
        )
        levers = Levers(Staging.of(game), ["Red", "A"], [["Green", "B"]], values=False)
        made = game.vary(levers.changes(rng.normal(0, 0.5, len(levers.reach))))
        before, after = (each.print_order or each.pieces for each in (game, made))
        assert (after["Red"], after["A"]) == (before["Red"], before["A"])
        assert sum(after.values()) == pytest.approx(sum(before.values()), rel=1e-12)
        assert abs(after["Green"] - after["B"]) <= bool(game.print_order)


def staged(**changes):
    """All 18 copies of Gold are held back, and it is usually won on the second or third day."""
    return medium(
        start="2027-03-01", releases=[{"piece": "Gold", "copies": 6, "on": [1, 2, 5]}], pool={"size": 792}
    ).vary(changes)


def test_a_release_moves_no_further_than_it_must_and_the_print_order_stays():
    game = staged()
    aims = {"early_risk": 0.01, "win_chance": (0, 1)}
    found = des.design(game, not_before="2027-03-04", **aims, runs=1000, seed=1)
    assert found.before.missed == ("early_risk",)
    assert found.best.game.print_order == game.print_order
    assert found.best.game.released_by_day[:, 3].tolist() == [0, 0, 0, 9, 18, 18]
    assert [release.copies for release in found.best.game.releases] == ["all"]
    assert found.designs[1].name == "Same dates"
    assert {day for day, _, _ in found.designs[1].game.release_schedule} == {1, 2, 5}
    kept = des.design(game, not_before=4, **aims, keep_releases=True, alternatives=0, runs=1000, seed=1)
    assert kept.best.game.released_by_day[0, 3] > 0


def test_a_release_comes_sooner_for_a_likelier_winner_and_never_moves_to_save_money():
    game = staged(releases=[{"piece": "Gold", "copies": 18, "on": 6}])
    sooner = des.design(game, win_chance=(0.4, 0.6), pin=list(game.pieces), runs=1000, seed=1).best.game
    assert sooner.release_schedule[0][0] < 6
    cheaper = des.design(staged(**{"grand_prize.later_value": 500}), budget=1300, runs=500, seed=1)
    assert cheaper.before.missed
    assert {day for each in cheaper.designs for day, _, _ in each.game.release_schedule} == {1, 2, 5}


@pytest.mark.slow
def test_a_new_release_comes_first_where_ratios_cannot_stop_an_early_win():
    aims = {"win_chance": (0.6, 1), "not_before": 4, "early_risk": 0.01, "runs": 1000, "seed": 1, "alternatives": 0}
    found = des.design(medium(), **aims)
    assert (found.best, found.hold_back, found.best.missed) == (found.with_release, ("Gold",), ())
    assert des.design(medium(), keep_releases=True, **aims).best is None
    chosen = des.design(medium(), hold_back=found.hold_back, **aims).best.game
    result = des.run(chosen, 2000, seed=99)
    assert result.table("days")["grand_prize_won"][2] == 0
    assert result.summary().loc["grand_prize_won", "mean"] >= 0.6
    with pytest.raises(des.InputError, match="hold_back: needs a printed pool"):
        des.design(medium(pool={"unlimited": True}), hold_back=["Gold"], **aims)


BUYERS = {"value": 500, "cost": 300, "limit": 2, "buy_missing": {"up_to": 1, "of": ["Red", "Gold"], "chance": 0.5}}


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"tickets": {"pieces": 2, "distinct": True}, "boosts": [{"on": 2, "times": 2}]},
        {"pool": {"unlimited": True}, "pity": {"pieces": ["Gold", "Blue"], "hard": 6}},
        {"grand_prize": BUYERS, "trading": {"share": 0.5, "group_size": 3, "mode": "pass-spares"}},
    ],
    ids=["tickets", "pity", "buyers"],
)
def test_it_copes_with_the_rules_of_real_promotions(keys):
    prizes = [*medium().prizes, {"name": "Coffee", "value": 3, "cost": 1, "moments": {"count": 50}}]
    game = medium(prizes=prizes, **keys)
    budget = 0.9 * des.run(game, 500, seed=1).summary().loc["cost", "p95"]
    found = des.design(game, budget=budget, win_chance=(0.4, 0.6), alternatives=0, runs=1000, seed=1)
    summary = des.run(found.best.game, 2000, seed=99).summary()
    assert summary.loc["cost", "p95_low"] <= budget
    assert summary.loc["grand_prize_won", "low"] <= 0.6
    assert summary.loc["grand_prize_won", "high"] >= 0.4


def test_a_long_series_stays_a_series():
    album = medium(
        pieces={"Sticker": {"kinds": 682}},
        pool={"unlimited": True},
        tickets={"pieces": 100},
        players={"daily_limit": 10, "earning": {55: 2}},
        trading={"share": 1, "mode": "pass-spares"},
        prizes=[],
        grand_prize={"value": 5},
    )
    best = des.design(album, win_chance=(0.4, 0.7), pin=["Sticker 1..20"], alternatives=0, runs=200, seed=1).best
    assert len(best.changes["pieces"]) < 682 / 4
    assert list(best.game.pieces) == list(album.pieces)
    assert best.game.pieces["Sticker 20"] == 1
