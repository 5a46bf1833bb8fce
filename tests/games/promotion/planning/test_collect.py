"""The figures for packs are from Laurent Lessard (100 cards) and Paul Harper (the Panini album, published as 967)."""

import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import des
from des.games.promotion.engines.collector import simulate_collectors
from des.games.promotion.exact.first_win import FirstWin
from des.games.promotion.exact.waiting import Wait
from tests.games.promotion.exact.test_exact import exactly
from tests.games.promotion.games import close_to, small

UNLIMITED = {"pool": {"unlimited": True}}
BANNER = UNLIMITED | {
    "pieces": {"Featured": 3, "Standard": 3, "Common": 994},
    "pity": {"pieces": ["Featured", "Standard"], "soft_from": 74, "step": 0.06, "hard": 90, "guarantee": "Featured"},
    "prizes": [{"name": "Any", "copies": 1, "of": ["Featured", "Standard"]}, {"name": "Featured", "needs": "Featured"}],
}


def album(kinds, pack, **keys):
    tickets = {"pieces": pack, "distinct": True, "price": 0.8}
    return UNLIMITED | {"pieces": {"Sticker": {"kinds": kinds}}, "tickets": tickets} | keys


@pytest.mark.parametrize(
    ("game", "prize", "mean", "quantiles"),
    [
        (album(4, 2), None, 3.8, [3, 7, 9]),
        (album(100, 10), None, 49.9445661, [48, 72, 88]),
        (album(682, 5), None, 966.400868, [938, 1291, 1512]),
        (album(682, 5, grand_prize={"buy_missing": {"up_to": 50}}), None, 354.511588, [354, 382, 395]),
        (BANNER, "Any", 62.2973320, [76, 81, 83]),
        (BANNER, "Featured", 93.4459981, [80, 158, 161]),
    ],
)
def test_published_figures(game, prize, mean, quantiles):
    answer = des.collect(game, prize).to_json()
    assert list(answer["metrics"]["tickets"].values()) == [pytest.approx(mean, rel=2e-9), *quantiles]
    assert (answer["approximate"], answer["seed"]) == ([], None)


@pytest.mark.parametrize(
    ("game", "mean"),
    [
        ({"pieces": dict.fromkeys("CDHS", 13)}, 7.665079),
        ({"pieces": dict.fromkeys("CDHS", 13)} | UNLIMITED, 25 / 3),
        ({"pieces": dict.fromkeys("ABCDEF", 2) | {"G": 1}} | UNLIMITED, 20.3579),
    ],
)
def test_single_draws(game, mean):
    assert des.collect(game).metrics["tickets"]["mean"] == pytest.approx(mean, abs=5e-5)


def test_229_stickers_and_only_133_different_in_260():
    game = album(229, 1, grand_prize={"buy_missing": {"up_to": 229 - 134}})
    wait = Wait(game := des.collect(game).game, game.ways(game.grand_prize), 229 - 134, set(range(229)))
    assert 1 - wait.chance(260) == pytest.approx(2.3e-6, abs=5e-8)


@pytest.mark.parametrize("size", [1, 4])
def test_a_piece_of_one_in_a_billion(size):
    game = {"pieces": {"Star": 1, "Blank": 10**9 - 1}, "tickets": {"pieces": size}, "grand_prize": {"needs": "Star"}}
    a_ticket = size * math.log1p(-1e-9)
    unlimited, printed = (des.collect(game | pool).metrics["tickets"] for pool in (UNLIMITED, {}))
    assert unlimited["mean"] == exactly(-1 / math.expm1(a_ticket))
    assert unlimited["p95"] == math.ceil(math.log(0.05) / a_ticket)
    assert (printed["mean"], printed["p50"]) == (exactly(Fraction(10**9 // size + 1, 2)), 10**9 // size // 2)


@pytest.mark.parametrize("pool", [UNLIMITED, {}])
@pytest.mark.parametrize(
    "prize",
    [
        {"needs": list("AABCD")},
        {"needs": list("BC"), "buy_missing": {"of": "B"}},
        {"copies": 3, "of": list("BCD")},
        {"needs": list("AABCDD"), "buy_missing": {"up_to": 2, "of": list("ABD")}},
    ],
)
@pytest.mark.slow
def test_the_two_exact_methods_and_the_simulation_agree(pool, prize):
    keys = {"pieces": {"A": 9, "B": 5, "C": 5, "D": 2, "E": 20}, "tickets": {"pieces": 3, "price": 2}}
    found = des.collect(keys | pool | {"prizes": [{"name": "P", **prize}]}, "P")
    game, (prize,) = found.game, found.game.prizes
    terms = game.ways(prize), prize.buy_missing.up_to if prize.buy_missing else 0, game.for_sale(prize)
    wait, unwon = (
        Wait(game, *terms),
        [left for (_, left), _ in zip(FirstWin(game, *terms).by_ticket(), range(300), strict=False)],
    )
    assert wait.mean() == exactly(1 + sum(unwon)) == found.metrics["tickets"]["mean"]
    assert [1 - wait.chance(n + 1) for n in range(20)] == pytest.approx(unwon[:20], abs=1e-12)
    tickets = simulate_collectors(game, prize, 1, range(4_000))[0]
    assert abs(tickets.mean() - wait.mean()) < 4.5 * stats.sem(tickets)


@pytest.mark.slow
def test_spend_counts_the_pieces_bought_however_many():
    buying = {"up_to": 3, "price": 5, "chance": 0.1}
    every = des.collect(album(12, 3, grand_prize={"buy_missing": buying})).metrics
    assert every["spend"] == pytest.approx({key: 0.8 * count + 15 for key, count in every["tickets"].items()})
    some = des.collect(album(12, 3, grand_prize={"buy_missing": buying | {"of": "Sticker 1..8"}}))
    spend = np.array([0.8, 5]) @ simulate_collectors(some.game, some.game.grand_prize, 1, range(20_000))
    assert some.approximate == ()
    assert abs(spend.mean() - some.metrics["spend"]["mean"]) < 4.5 * stats.sem(spend)
    assert (spend < some.metrics["spend"]["p50"] - 1e-6).mean() < 0.516
    assert (spend < some.metrics["spend"]["p50"] + 1e-6).mean() > 0.484


@pytest.mark.slow
def test_distinct_tickets_from_a_printed_pool_are_simulated_and_marked():
    game = {"pieces": {"A": 2, "B": 1, "C": 1}, "tickets": {"pieces": 2, "distinct": True, "price": 1}}
    found = des.collect(game := game | {"grand_prize": {"needs": "B"}}, seed=4)
    # The first ticket is A and C with chance 2/4 x 1/2 + 1/4 x 2/3, and then B is on the second.
    assert (found.approximate, found.runs, found.seed) == (("tickets", "spend", "tickets.chance"), 10_000, 4)
    assert close_to(found.metrics["tickets"], 1 + 5 / 12)
    assert found.to_json() == des.collect(game, seed=4).to_json()


@pytest.mark.slow
def test_pieces_handed_in_for_another_prize_make_the_wait_longer():
    prizes = [{"name": "Hand in", "needs": ["A"], "surrender": True, "per_player": 1}]
    found = des.collect({"pieces": {"A": 1, "B": 1}, "prizes": prizes} | UNLIMITED, seed=1)
    # The first A finishes the board if B came before it, and is lost if not: (3 + (1 + 3)) / 2.
    assert "tickets" in found.approximate
    assert close_to(found.metrics["tickets"], 3.5)


def test_the_calendar_and_trading_are_ignored():
    game = small()
    busy = game.vary({"trading.share": 1, "releases": [{"piece": "Gold", "on": [5]}], "forecast.turnout": 2})
    assert des.collect(busy).metrics["tickets"] == des.collect({"pieces": game.print_order}).metrics["tickets"]


@pytest.mark.parametrize(
    ("keys", "prize", "message"),
    [
        ({}, "Grand prise", 'Did you mean "Grand prize"'),
        ({"pool": {"margin": 0.1}}, None, "pool.margin: needs the days"),
        ({"grand_prize": {"needs": ["A", "A"]}}, None, "more copies of a piece than are printed"),
        ({"prizes": [{"name": "Car", "moments": {"count": 1}}]}, "Car", "prizes.Car: winning moments"),
        ({"processes": [print]}, None, "processes: The collector cannot"),
        ({"prizes": [{"name": "Take", "needs": "A", "surrender": True}]}, None, "may never win"),
    ],
)
@pytest.mark.slow
def test_bad_input_names_its_cause(keys, prize, message):
    with pytest.raises(des.InputError, match=message):
        des.collect({"pieces": {"A": 1, "B": 3}} | keys, prize, seed=1)


def test_a_long_wait_leaves_out_a_purchase_too_small_to_matter():
    grand = {"needs": ["Park", "Rare"], "buy_missing": {"of": "Park", "price": 5}}
    found = des.collect({"pieces": {"Park": 10**8 - 1, "Rare": 1}, "tickets": {"price": 2}, "grand_prize": grand})
    assert (found.metrics["spend"]["p50"], found.approximate, found.runs) == (10**8, ("spend",), None)


def test_the_command_takes_a_bare_file_and_draws_it(command):
    Path("cards.toml").write_text('game = "promotion"\n[pieces]\nA = 1\nB = 1\n[[prizes]]\nname = "$A$"\nneeds = "A"')
    assert command("collect cards.toml --prize $A$ --json").json["metrics"]["tickets"]["mean"] == 1.5
    shown = command("collect cards.toml --set tickets.price=3 --plot chance.png").out
    assert "6.00" in shown
    assert Path("chance.png").exists()
