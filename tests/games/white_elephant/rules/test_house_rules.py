"""Households, mixes of strategies, and users' own house rules and tastes."""

import _thread
import signal
import threading

import numpy as np
import pytest

import des


@des.rule
def neighbours(steal):
    return (steal.thief - steal.holder) % steal.players in (1, steal.players - 1)


@des.rule
def by_halves(taste):
    """Out of range for a party of three."""
    return (taste.players - 4) + (taste.seat % 2 == taste.gift % 2) + taste.guest_traits[0] * taste.gift_traits[3]


@des.rule
def avenger(turn):
    for gift in range(len(turn.values)):
        if turn.takeable[gift] and turn.robbed_by[turn.holders[gift]] and turn.holders[gift] != turn.robber:
            return gift
    return turn.favourite if turn.times_robbed < len(turn.wrapped_values) else des.OPEN


def all_own(players):
    """Always the same functions, so that they are compiled once."""
    mix = ["always", avenger, {"name": "look-ahead", "rollouts": 2}]
    return des.WhiteElephant(
        players=players,
        rules={"takeable": neighbours, "ending": "chain"},
        tastes={"function": by_halves},
        strategies={"mix": mix, "peeking": True},
    )


def rows(game, engine="auto", runs=30):
    batch = game.simulator(game.engines[0] if engine == "auto" else engine)(1, range(runs))
    return batch.tables["seats"].columns


@pytest.mark.slow
def test_marked_functions_compile_and_agree_with_simpy():
    np.testing.assert_equal(rows(all_own(6), "compiled"), rows(all_own(6), "simpy"))


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["simpy", "compiled"])
def test_a_negative_value_names_the_run(engine):
    with pytest.raises(des.ModelError, match=r"run 0 .*tastes\.function returns a number from 0"):
        rows(all_own(3), engine)


def test_the_check_on_simpy_imagines_one_game():
    game = all_own(6).vary({"strategies.seats.2": "look-ahead"})
    assert (game.rollouts, game.in_miniature().rollouts) == (64 + 5 * 2, 6)


def test_own_code_that_draws_on_numpy_repeats():
    game = des.WhiteElephant(players=3, tastes={"function": lambda taste: np.random.rand()})  # noqa: NPY002
    np.testing.assert_equal(rows(game), rows(game))


def test_only_neighbours_are_robbed():
    events = [des.replay(all_own(6), 1, run).events.dropna(subset="victim") for run in range(20)]
    assert {gap for log in events for gap in (log["player"] - log["victim"]) % 6} == {1, 5}


def test_a_house_rule_can_say_what_a_key_says():
    game = des.WhiteElephant(players=5, strategies={"seats": {3: "look-ahead"}})

    def own(steal):
        return {steal.thief, steal.holder} != {2, 5} and steal.holder_robbed < 2 and steal.gift_steals < 2

    keyed = game.vary({"households": [[2, 5]], "rules.times_robbed": 2, "rules.steals_per_gift": 2})
    ruled = game.vary({"rules.takeable": own})
    assert ruled.engines == ("simpy",)
    np.testing.assert_equal(rows(keyed, "simpy", 4), rows(ruled, "simpy", 4))


def test_a_house_rule_that_forgets_to_answer():
    with pytest.raises(des.ModelError, match="returns True or False, not None"):
        rows(des.WhiteElephant(players=3, rules={"takeable": lambda steal: None}))


def test_a_tastes_function_meets_the_gifts_of_the_blend():
    game = des.WhiteElephant(players=5, gifts=7)
    own = game.vary({"tastes.function": lambda taste: 0.5 * taste.quality + 0.5 * taste.opinion})
    np.testing.assert_equal(rows(own), rows(game, "simpy"))


def test_traits_belong_to_their_gift_or_guest():
    asked = []
    des.replay(des.WhiteElephant(players=3, gifts=4, tastes={"function": lambda taste: asked.append(taste) or 1}), 1)
    assert len({(t.gift, t.quality, t.gift_traits) for t in asked}) == 4
    assert len({(t.seat, t.guest_traits) for t in asked}) == 3
    assert len({x for t in asked for x in (t.quality, t.opinion, *t.gift_traits, *t.guest_traits)}) == 4 + 12 + 16 + 12


def test_a_turn_tells_who_robbed_you_in_this_game():
    turns = []

    def watch(turn):
        turns.append(turn)
        return turn.favourite

    game = des.WhiteElephant(players=5, tastes={"values": range(5)}, strategies={"default": watch, "peeking": True})
    steals = des.replay(game, 1, 1).events.query("event == 'steal'")
    turns.clear()
    game.simulator("simpy")(1, range(2))
    for number, turn in enumerate(turns[-len(steals) :]):
        thieves = steals.iloc[:number].query("victim == @turn.seat")["player"].tolist()
        assert (turn.robber, turn.times_robbed) == ([0, *thieves][-1], len(thieves))
        assert turn.robbed_by.tolist() == [thieves.count(seat) for seat in range(6)]
        assert sorted([*turn.values, *turn.wrapped_values]) == list(range(5))
    assert max(turn.times_robbed for turn in turns) > 1


def test_a_mix_is_drawn_by_its_shares_for_the_unlisted_seats():
    mix = [{"name": "never", "share": 2}, {"name": "learner", "share": 0}, "always", {"name": "threshold", "share": 5}]
    game, runs = des.WhiteElephant(players=5, strategies={"mix": mix, "seats": {2: "always"}}), 20_000
    result = des.run(game, runs, 1, workers=1)
    drawn, seats = result.table("strategies").set_index("strategy"), result.table("seats")
    assert drawn["players"].to_dict() == pytest.approx(
        {"never": 1, "always": 0.5, "threshold": 2.5}, abs=4.5 / runs**0.5
    )
    assert drawn["players"] @ drawn["utility"] == pytest.approx(seats.query("seat != 2")["utility"].sum())


def test_a_mix_of_one_is_a_default():
    games = (des.WhiteElephant(players=5, strategies=plays) for plays in ({"mix": ["proportional"]}, {}))
    np.testing.assert_equal(*map(rows, games))


def test_thresholds_go_by_the_gifts_still_wrapped():
    game = des.WhiteElephant(
        players=5, gifts=6, strategies={"default": {"name": "threshold", "by_wrapped": [1, 1, -1, 1]}}
    )
    assert set(des.replay(game, 1).events.query("event == 'steal'")["round"]) == {4}


def test_setting_a_mix_replaces_the_default_and_reaches_inside():
    game = des.load("white-elephant", {"strategies.mix": ["always", "threshold"]})
    game = game.vary({"strategies.mix.threshold.above": 0.7, "strategies.mix.1.share": 3})
    assert [(part.title, part.share) for part in game.strategies.mix] == [("always", 3), ("threshold (above 0.7)", 1)]
    assert game.vary({"strategies.default": "never"}).strategies.mix is None


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"households": [[1, 5]]}, "households: there is no seat 5"),
        ({"households": [[1, 2], [2, 3]]}, "households: seat 2 is listed twice"),
        ({"households": [1, 2]}, "households.1: must be a list"),
        ({"strategies": {"mix": ["never"], "default": "proportional"}}, "strategies.default: the mix already says"),
        ({"strategies": {"mix": [{"name": "never", "share": 0}]}}, "strategies.mix: every share is 0"),
        ({"strategies": {"mix": ["alwys"]}}, 'Did you mean "always"'),
        ({"strategies": {"mix": [{"name": "look-ahead", "rollouts": 10_000}]}, "players": 9}, "too slow"),
        ({"strategies": {"default": {"name": "threshold", "above": 1, "by_wrapped": [1]}}}, "two ways"),
        ({"strategies": {"default": {"name": "always", "by_wrapped": [1]}}}, 'of the strategy "threshold" alone'),
        ({"tastes": {"common": 1, "function": by_halves}}, "two ways"),
    ],
)
def test_bad_input(keys, words):
    with pytest.raises(des.InputError, match=words):
        des.WhiteElephant(**{"players": 4, **keys})


def test_two_guests_of_one_name():
    game = des.WhiteElephant(players=3, guests=["The Lodgers", "Host", "the lodgers"])
    with pytest.warns(des.ResultWarning, match="make seats 1 and 3 one household"):
        des.run(game, 10, 1, workers=1)
    assert not des.run(game.vary({"households": [[1, 3]]}), 10, 1, workers=1).warnings


@pytest.mark.slow
def test_ctrl_c_ends_a_game_of_endless_thinking(request):
    """Left alone, this one game would take hours."""
    rules, plays = {"steals_per_gift": 1000, "resteal": "any"}, {"seats": {2: {"name": "look-ahead", "rollouts": 5000}}}
    game = des.WhiteElephant(players=20, rules=rules, strategies={"default": "always", **plays})
    simulate = game.simulator("compiled")
    simulate(1, range(0))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual))
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        simulate(1, range(1))
