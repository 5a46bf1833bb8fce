import pickle

import pytest
from pydantic import ValidationError

import des
from tests.games.promotion.games import small


def test_the_print_order_adds_up_with_ties_to_the_first_listed():
    order = des.load("street-sets").print_order
    assert (sum(order.values()), order["Broadway"], order["Michigan Ave"]) == (25_994, 1814, 1813)


def test_the_margin_is_decimal():
    game = small(pieces=dict.fromkeys(["Red", "Green", "Blue"], 1), players={"daily_limit": 2, "earning": {4: 25}})
    assert list(game.print_order.values()) == [37, 37, 36]


def test_money_adds_up_to_the_cent():
    prizes = [{"name": "Dime", "needs": ["Red"], "value": 0.1}]
    game = small(pieces={"Red": 1}, prizes=prizes, grand_prize=None)
    assert set(des.run(game, 3, seed=1).runs["cost"]) == {16.2}


def test_a_spec_is_frozen_hashable_and_picklable():
    game = small()
    with pytest.raises(ValidationError):
        game.days = 3
    with pytest.raises(TypeError, match="vary"):
        game.pieces["Red"] = 1
    assert {game: 1}[pickle.loads(pickle.dumps(game))] == 1


def test_vary_reaches_prizes_and_odd_names_and_replaces_rivals():
    game = small(pieces={"Red": 1, "Green": 1, "Blue": 1, "St. Mark": 1})
    varied = game.vary({"prizes.Pairs.value": 9, "prizes.1.limit": None, 'pieces."St. Mark"': 2, "pool.size": 500})
    assert (varied.prizes[1].value, varied.prizes[0].limit, varied.print_order["St. Mark"]) == (9, None, 200)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"dayz": 3}, 'dayz: unknown key. Did you mean "days"'),
        ({"players.pacng": "late"}, 'players.pacng: unknown key. Did you mean "pacing"'),
        ({"players.pacing": "soon"}, "players.pacing: must be 'spread', 'early' or 'late'"),
        ({"pieces.Rde": 3}, 'pieces.Rde: unknown piece. Did you mean "Red"'),
        ({"prizes.Colours.needs": ["Bleu"]}, 'prizes.Colours.needs: unknown piece "Bleu". Did you mean "Blue"'),
        ({"prizes.Pairs.name": "Colours"}, 'two prizes are named "Colours"'),
        ({"prizes.Pairs.name": "Grand prize"}, 'two prizes are named "Grand prize"'),
        ({"prizes.Pairs.needs": ["Red"]}, "prizes.Pairs: must be won in one way"),
        ({"prizes.Pairs.value": -1}, "prizes.Pairs.value: must be at least 0"),
        ({"prizes.Pairs.value": float("nan")}, "prizes.Pairs.value: must be a finite number"),
        ({"prizes.Pairs.value": 0.001}, "fraction of a cent"),
        ({"prizes.Pairs.value": "50,000"}, "must be a number, but is the text"),
        ({"days": True}, "days: must be a number"),
        ({"days": 2.5}, "days: must be a whole number"),
        ({"days": 5}, "players.earning.12: 12 pieces cannot fit in 5 days at 2 a day"),
        ({"days": 10**6}, "days: must be at most 1,000"),
        ({"pieces.Gold": 1e-6}, "pieces.Gold: rounds to no copy"),
        ({"pool": None}, "pieces.Gold: a printed count must be whole"),
        ({"pool": {"margin": 0.1, "size": 100}}, "pool: must be set in one way"),
        ({"pool.size": 10**13}, "pool.size: must be at most"),
        ({"players.earning": {1: 10**12}}, "players.earning.1: must be at most"),
        ({"players.earning": {"1": 5, "01": 5}}, "listed twice"),
        ({"players.earning": {1: 0}}, "players: there must be from 1"),
        (
            {"players.segments": [{"count": 1, "visit_chance": [1, 1]}]},
            "players.segments.1.visit_chance: has 2 chances",
        ),
        ({"forecast.turnout": -1}, "forecast.turnout: must be at least 0"),
        ({"forecast.turnout": {"low": 2, "likely": 1, "high": 3}}, "rising order"),
        ({"name": "two\nlines"}, "control characters"),
    ],
)
def test_bad_input_names_the_key_and_the_mend(changes, message):
    with pytest.raises(des.InputError) as error:
        small().vary(changes)
    assert message in str(error.value)


def test_a_crowd_too_large_to_simulate_is_refused_but_can_be_worked_out():
    game = small().vary({"players.earning": {3: 200_000_000}, "prizes.Colours.limit": None})
    with pytest.raises(des.InputError, match="at most 10,000,000 players"):
        des.run(game, 1, engine="compiled")
    assert des.exact(game).metrics["pieces_issued"] == 600_000_000
