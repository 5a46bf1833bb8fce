import json

import numpy as np
import pytest

import des
from des.cli.app import main
from des.games.white_elephant.engines import practice
from des.games.white_elephant.planning import replies, thresholds

slow = pytest.mark.slow  # Each compiles several loops.
STRAIGHT_BACK = des.WhiteElephant(players=5, rules={"resteal": "not-straight-back"})
TWO = des.WhiteElephant(players=2, tastes={"common": 1}, strategies={"default": "rational"})


@pytest.fixture(scope="module")
def five():
    return des.equilibrium(STRAIGHT_BACK, runs=50_000, seed=1)


@slow
def test_two_players_by_hand():
    """Seat 2 keeps what it gets, so it steals what beats a blind pick. The better of U and 1/2 averages 5/8."""
    found = des.equilibrium(TWO, runs=40_000, seed=1)
    assert found.table("thresholds")["above"].tolist() == [pytest.approx(0.5, abs=0.04)]
    assert found.table("seats")["utility"].tolist() == pytest.approx([3 / 8, 5 / 8], abs=4.5 * 0.3 / 200)


@slow
def test_three_known_values_give_the_exact_best_play():
    found = des.equilibrium(des.WhiteElephant(players=3, tastes={"values": [1, 2, 3]}), runs=5_000, seed=1)
    assert found.table("seats")["best_play"].tolist() == pytest.approx([7 / 6, 11 / 6, 3])
    assert des.exact(found.game).table("seats")["utility"].tolist() == pytest.approx([7 / 6, 11 / 6, 3])
    assert found.strategies[-1] == "Seat 3 steals a gift that it is sure to keep, if worth over 2."


@slow
def test_looking_ahead_gains_next_to_nothing(five):
    """Against thresholds that knew only the size of the pile, it gained about 0.046 here."""
    assert five.is_equilibrium and five.ending == "settled" and five.gain["high"] < 0.01
    assert "is an equilibrium, to within 0.01" in five.answer[0]


@slow
@pytest.mark.parametrize("seat", [1, 3, 4])
def test_no_strategy_that_a_user_can_try_does_clearly_better(five, seat):
    tried = [{"name": "threshold", "above": above} for above in (0.3, 0.45, 0.6)] + ["look-ahead", "learner"]
    games = [five.game.vary({f"strategies.seats.{seat}": strategy}) for strategy in tried]
    changes = des.compare(five.game, *games, runs=4_000, seed=2, table="seats", workers=1)
    assert (changes.query("seat == @seat and metric == 'utility'")["low"] < five.gain["high"]).all()


@slow
def test_a_gift_that_can_be_kept_has_a_threshold_of_its_own(five):
    last_round = five.table("thresholds").query("wrapped == 1 and seat == 5 and steals_left == 0")
    assert last_round["above"].tolist() == [pytest.approx(0.5, abs=0.05)]
    assert five.table("thresholds")["this_round"].any()


@pytest.mark.parametrize(
    ("passed", "stolen", "words"),
    [
        ([9, 9, 0, 0], [0, 0, 9, 9], "if worth over 2"),
        ([0, 0, 9, 9], [9, 9, 0, 0], "if worth no more than 2"),
        ([9, 0, 0, 9], [0, 9, 9, 0], "if worth over 1 but no more than 3"),
        ([0, 0, 0, 0], [1, 1, 1, 1], "always"),
        ([1, 1, 1, 1], [0, 0, 0, 0], "never"),
        ([9, 9, 9, 9], [1, 1, 1, 1], "10% of the time, depending on the round and the other gifts"),
        ([5, 5, 5, 4], [5, 5, 5, 6], "52% of the time, depending on the round and the other gifts"),
    ],
)
def test_play_is_called_a_threshold_only_where_it_is_one(passed, stolen, words):
    assert thresholds._when(np.array([1.0, 2, 3, 4]), np.array([passed, stolen])) == words


@slow
def test_both_replies_find_the_exact_gain_against_poor_play():
    """In a party of two, seat 2 gains 1/8 by going from always stealing to its best threshold."""
    greedy = practice.at_face_value(TWO)
    greedy.mean_worth = [0.0, 0.0]  # so that the pile looks worthless
    first, second = (row for _, row in replies.gains(TWO, greedy, 20_000, 1, 1.0, lambda games: None).iterrows())
    assert first["gain"] == 0 and second["gain_high"] < second["gain_low"] + 0.03
    assert second["look_ahead_gain_low"] < 1 / 8 < second["look_ahead_gain_high"]


@slow
def test_play_that_can_be_beaten_is_not_called_an_equilibrium():
    found = des.equilibrium(STRAIGHT_BACK.vary({"strategies.practice_games": 10}), runs=20_000, seed=1)
    assert not found.is_equilibrium and found.gain["low"] > 0.01 and "is not an equilibrium" in found.answer[0]


@slow
def test_few_games_do_not_make_an_equilibrium():
    found = des.equilibrium(TWO, runs=100, seed=1)
    assert not found.is_equilibrium and "cannot tell" in found.answer[0]


@slow
def test_a_near_tie_leaves_the_gain_an_interval():
    """Seat 2 is offered a 1 or a blind 0 or 2.01. Few games cannot tell which is better."""
    game = des.WhiteElephant(players=2, gifts=3, tastes={"values": [0, 1, 2.01]})
    assert all(des.equilibrium(game, 300, seed).gain["high"] > 0.005 / 3 for seed in range(5))


@slow
def test_the_saved_game_gives_the_same_seats(tmp_path, capsys):
    saved = tmp_path / "rational.toml"
    with pytest.raises(SystemExit, match="0"):
        settings = ["--set", "households=[[1, 3]]", "--set", "strategies.ties=earliest-seat", "--set", "gifts=7"]
        main(
            ["equilibrium", "white-elephant", *settings, "--runs", "500", "--seed", "3", "--out", str(saved), "--json"]
        )
    practice._practise.cache_clear()  # as in another process
    found, game = json.loads(capsys.readouterr().out), des.load(saved)
    assert game.describe() == found["game"] and game.households == ((1, 3),)
    seats = des.run(game, 500, 3, workers=1).table("seats")
    assert seats["utility"].tolist() == [seat["utility"] for seat in found["tables"]["seats"]]


@slow
def test_rational_play_keeps_its_seeded_runs():
    """A saved result holds only the word "rational", so a change to the practice would change its runs."""
    result = des.run(STRAIGHT_BACK.vary({"strategies.default": "rational"}), 1_000, 1, workers=1)
    assert result.values("steals").sum() == 6_888


@slow
@pytest.mark.parametrize("strategy", ["rational", "look-ahead"])
def test_nobody_sees_into_a_wrapped_gift(strategy):
    """Seat 2 of two could have the better gift every time if it saw both, for a mean of 2/3 in place of 5/8."""
    runs = 20_000
    seats = des.run(TWO.vary({"strategies.seats.2": strategy}), runs, 1, workers=1).table("seats")
    assert seats.at[1, "utility"] == pytest.approx(5 / 8, abs=4.5 * 0.3 / runs**0.5)


@slow
def test_rational_play_is_the_same_in_any_unit():
    def steals(unit):
        game = des.WhiteElephant(players=4, tastes={"values": [unit * value for value in (1, 2, 4, 9)]})
        return des.run(game.vary({"strategies.default": "rational"}), 200, 1, workers=1).values("steals")

    np.testing.assert_equal(steals(1), steals(2**20))


@slow
def test_a_yankee_swap_has_no_threshold_but_its_swaps_are_tried():
    found = des.equilibrium(des.load("yankee-swap", {"players": 4}), seed=1)
    assert found.table("thresholds").empty and not found.strategies and found.is_equilibrium


@pytest.mark.parametrize(
    ("key", "value"),
    [("players", 31), ("strategies.peeking", True), ("tastes.function", lambda taste: 1), ("rules.takeable", bool)],
)
def test_what_it_cannot_do_is_refused_by_name(key, value):
    with pytest.raises(des.InputError) as caught:
        des.equilibrium(des.WhiteElephant(players=4).vary({key: value}))
    assert caught.value.key == key
