import numpy as np
import pytest

import des
from des.games.white_elephant.rules.strategies import LEARNER, Glance, take_chance
from des.games.white_elephant.spec.strategies import SIMPLE


@des.rule
def greedy(turn):
    """The same as `always`."""
    if turn.swapping and turn.values[turn.held] >= turn.values[turn.favourite]:
        return des.PASS
    return turn.favourite


@des.rule
def vandal(turn):
    """The same again, but writes on all that it is shown."""
    move = greedy(turn)
    turn.values[:] = 9.0
    turn.takeable[:] = True
    turn.holders[:] = 1
    return move


@des.rule
def freezer(turn):
    for gift in range(len(turn.values)):
        if turn.takeable[gift] and turn.steals_left[gift] == 1 and turn.luck < 0.9:
            return gift
    return des.OPEN


@des.rule
def cheat(turn):
    return len(turn.values) if turn.players == 4 else des.OPEN


class Picky:
    def __init__(self, above):
        self.above = above

    def choose(self, turn):
        return turn.favourite if turn.values[turn.favourite] > self.above else des.OPEN


def party(strategy, **keys):
    return des.WhiteElephant(**{"players": 5, "strategies": {"default": strategy}, **keys})


def with_own_rules(players):
    """Always the same functions, so that they are compiled once."""
    seats = {1: greedy, 2: vandal, 3: freezer, 4: cheat}
    return party("look-ahead", players=players, rules={"ending": "reverse"}).vary({"strategies.seats": seats})


def figures(game, engine="auto", runs=200):
    return des.run(game, runs, 1, engine=engine, workers=1).rows("seats")


def moves(game, run):
    events = des.replay(game, 1, run).events
    return events[events["event"].isin(["open", "steal", "swap", "pass"])]


@pytest.mark.parametrize(
    "strategy", [*SIMPLE, "look-ahead", greedy, freezer, Picky(0.4).choose], ids=lambda s: getattr(s, "__name__", s)
)
def test_the_contract_of_every_strategy(strategy):
    """It finishes its games, repeats itself, and is blind to wrapped gifts and to others' tastes.

    Rational players are meant to know fixed ratings, so they are tested apart.
    """
    rng = np.random.default_rng(0)
    for run in range(12):
        ratings, seat = rng.random((5, 6)), 2 + run % 4
        # The others never take a gift, bar one who has to: so their tastes can reach this seat only by a leak.
        game = party("never", gifts=6, tastes={"ratings": ratings}).vary({f"strategies.seats.{seat}": strategy})
        played = moves(game, run)
        assert played.equals(moves(game, run))
        assert (played["event"] == "open").sum() == 5
        seen = played["gift"].iloc[: seat - 1].to_numpy(int) - 1
        altered = rng.random((5, 6)) * 100
        altered[seat - 1, seen] = ratings[seat - 1, seen]
        blind = moves(game.vary({"tastes.ratings": altered}), run)
        assert blind[["player", "event", "gift"]].equals(played[["player", "event", "gift"]])


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["learner", "look-ahead"])
@pytest.mark.parametrize("seat", [3, 4, 5, 6])
def test_thinking_beats_proportional_in_the_same_seat(strategy, seat):
    game = des.WhiteElephant(players=6)
    rival = game.vary({f"strategies.seats.{seat}": strategy})
    gains = des.compare(game, rival, runs=6_000, seed=1, table="seats", workers=1).set_index(["seat", "metric"])
    assert gains.at[(seat, "utility"), "low"] > 0


def test_look_ahead_takes_the_gift_that_it_can_keep():
    """Seat 5 has seen two duds. It can freeze a 9, or take a 10 that seat 6 will take from it."""
    rules, tastes = {"steals_per_gift": 2, "steals_per_round": 1}, {"values": [9, 10, 0, 0, 0, 0]}
    game = party("always", players=6, rules=rules, tastes=tastes)
    game = game.vary({"strategies.seats": {2: "never", 3: "never"}})
    choices = {"always": set(), "look-ahead": set()}
    for run in range(80):
        if list(moves(game, run)["utility"][3:5]) == [9, 10]:
            for name, taken in choices.items():
                taken.add(moves(game.vary({"strategies.seats.5": name}), run)["utility"].iloc[5])
    assert choices == {"always": {10}, "look-ahead": {9}}


def test_the_learner_goes_by_the_spread_and_not_the_scale():
    def steals(values):
        return take_chance(LEARNER, 0.5, Glance(values, favourite=0, options=1, wrapped=3, held=-1))

    assert steals([6.0, 5.0, 5.0, 5.0]) == steals([600.0, 500.0, 500.0, 500.0]) == 1
    assert steals([6.0, 0.0, 5.0, 10.0]) == 0  # as far above the same mean, but gifts vary more
    assert steals([6.0]) == 0


def test_equal_values_are_not_above_their_average():
    game = party("above-average", players=12, tastes={"values": [0.1] * 12})
    assert des.run(game, 20, 1).values("steals").max() == 0


def test_the_scale_runs_from_never_to_always():
    assert figures(party({"name": "proportional", "scale": 0})).equals(figures(party("never")))
    assert figures(party({"name": "proportional", "scale": 5})).equals(figures(party("always")))


def test_a_method_is_a_strategy_and_runs_on_simpy():
    game = party(Picky(0.6).choose)
    assert game.engines == ("simpy",)
    assert figures(game).equals(figures(party({"name": "threshold", "above": 0.6})))


@pytest.mark.slow
def test_marked_strategies_compile_and_cannot_tamper():
    game = with_own_rules(5)
    assert figures(game, "compiled", 20).equals(figures(game, "simpy", 20))
    honest = game.vary({"strategies.seats.1": "always", "strategies.seats.2": "always"})
    assert figures(game, "compiled", 20).equals(figures(honest, "simpy", 20))


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["simpy", "compiled"])
def test_an_illegal_move_names_the_run_the_seat_and_the_choices(engine):
    with pytest.raises(des.ModelError, match=r"run 0 .* illegal move: seat 4 tried to take gift 3 in round 4\. Return"):
        figures(with_own_rules(4), engine)


@pytest.mark.parametrize("answer", [None, True, 0.0, "open", -2, 99])
def test_an_answer_that_is_no_move(answer):
    with pytest.raises(des.ModelError, match=r"des\.OPEN or des\.PASS"):
        figures(party(lambda turn: answer))


def test_a_turn_shows_the_table_and_nothing_behind_it():
    turns = []

    def watch(turn):
        turns.append(turn)
        return turn.favourite

    des.replay(party(watch, players=3, rules={"steals_per_round": 1}, tastes={"values": [7, 7, 7]}), 1)
    first, second = turns
    assert (first.seat, first.players, first.wrapped, first.swapping) == (2, 3, 2, False)
    assert (second.holders.tolist(), second.steals_left.tolist(), second.favourite) == ([2, 1], [2, 3], 0)
    assert first.values.tolist() == [7] and first.values.base is None and not len(first.wrapped_values)
