import json

import numpy as np
import pytest

import des
from des.cli.app import main
from des.games.white_elephant.planning import responses


@pytest.fixture(scope="module")
def five():
    return des.equilibrium(des.WhiteElephant(players=5), runs=20_000, seed=1)


def test_two_players_by_hand():
    """Seat 2 keeps what it gets, so it steals what beats a blind pick. The better of U and 1/2 averages 5/8."""
    found = des.equilibrium(des.WhiteElephant(players=2, tastes={"common": 1}), runs=40_000, seed=1)
    assert found.table("thresholds")["above"].tolist() == [pytest.approx(0.5, abs=0.04)]
    assert found.table("seats")["utility"].tolist() == pytest.approx([3 / 8, 5 / 8], abs=4.5 * 0.3 / 200)


def test_three_known_values_give_the_exact_best_play():
    found = des.equilibrium(des.WhiteElephant(players=3, tastes={"values": [1, 2, 3]}), runs=5_000, seed=1)
    assert found.table("seats")["best_play"].tolist() == pytest.approx([7 / 6, 11 / 6, 3])
    assert des.exact(found.game).table("seats")["utility"].tolist() == pytest.approx([7 / 6, 11 / 6, 3])
    assert found.strategies[1:] == ["Seat 2 steals a gift worth over 1.", "Seat 3 steals a gift worth over 2."]


@pytest.mark.parametrize("seat", [1, 3, 4])
def test_no_plain_threshold_does_clearly_better(five, seat):
    assert five.ending == "settled" and five.gain["high"] < 0.005
    games = [five.game.vary({f"strategies.seats.{seat}": {"name": "threshold", "above": x}}) for x in (0.3, 0.45, 0.6)]
    changes = des.compare(five.game, *games, runs=10_000, seed=2, table="seats", workers=1)
    assert (changes.query("seat == @seat and metric == 'utility'")["low"] < five.gain["high"]).all()


def test_the_gains_interval_holds_the_exact_gain():
    """In a party of two, seat 2 gains 1/8 by going from always stealing to its best threshold."""
    search = responses.Search(des.WhiteElephant(players=2, tastes={"common": 1}), 20_000, 1)
    search.profile[:] = 0
    (_, _, none), (gain, low, high) = search.gains()
    assert none == 0 and low < 1 / 8 < high and low < gain < high < low + 0.02


def test_a_near_tie_leaves_the_gain_an_interval():
    """Seat 2 is offered a 1 or a blind 0 or 2.01. Few games cannot tell which is better."""
    game = des.WhiteElephant(players=2, gifts=3, tastes={"values": [0, 1, 2.01]})
    assert all(des.equilibrium(game, 300, seed).gain["high"] > 0.005 / 3 for seed in range(5))


def test_a_cycle_is_reported(monkeypatch):
    def contrary(search, profile, seat, first, doubt):
        turned = profile.copy()
        turned[seat] = 100 - profile[seat] if seat else 30
        return responses._Step(turned, turned, 0.0, 0.0, np.ones(len(profile)))

    monkeypatch.setattr(responses.Search, "_step", contrary)
    with pytest.warns(des.ResultWarning, match="cycle"):
        found = des.equilibrium(des.WhiteElephant(players=2, tastes={"common": 1, "hits": 0.2}), runs=100, seed=1)
    assert found.ending == "cycles" and "cycle" in found.answer[0]


def test_the_saved_game_gives_the_same_seats(tmp_path, capsys):
    saved = tmp_path / "rational.toml"
    with pytest.raises(SystemExit, match="0"):
        settings = ["--set", "households=[[1, 3]]", "--set", "strategies.ties=earliest-seat", "--set", "gifts=7"]
        main(
            ["equilibrium", "white-elephant", *settings, "--runs", "500", "--seed", "3", "--out", str(saved), "--json"]
        )
    found, game = json.loads(capsys.readouterr().out), des.load(saved)
    assert game.describe() == found["game"] and game.households == ((1, 3),)
    seats = des.run(game, 500, 3, workers=1).table("seats")
    assert seats["utility"].tolist() == [seat["utility"] for seat in found["tables"]["seats"]]


def test_a_yankee_swap_has_no_threshold():
    found = des.equilibrium(des.load("yankee-swap"), runs=100, seed=1)
    assert "no threshold" in found.answer[0] and not found.strategies


@pytest.mark.parametrize(
    ("key", "value"),
    [("players", 31), ("strategies.peeking", True), ("tastes.function", lambda taste: 1), ("rules.takeable", bool)],
)
def test_what_it_cannot_do_is_refused_by_name(key, value):
    with pytest.raises(des.InputError) as caught:
        des.equilibrium(des.WhiteElephant(players=4).vary({key: value}))
    assert caught.value.key == key
