import pytest

import des


def test_two_players_by_hand():
    """Seat 2 steals half the time at random. At best they take the 10 when it is open, and open it when not."""
    exact = des.exact(des.WhiteElephant(players=2, tastes={"values": [2, 10]}, measures=["envy"]))
    assert exact.metrics == pytest.approx(
        {"play_outs": 2, "utility": 6, "steals": 0.5, "gini": 1 / 3, "minutes": 100 / 60, "envy": 0.5}
    )
    assert exact.table("seats")[["utility", "best_play"]].to_numpy().tolist() == [[6, 2], [6, 10]]


def test_chances_add_up_over_many_chunks():
    exact = des.exact(des.WhiteElephant(players=6, tastes={"values": [1, 2, 3, 4, 5, 6]}))
    assert exact.metrics["utility"] == pytest.approx(3.5, rel=1e-12)
    assert exact.table("seats")["favourite"].sum() == pytest.approx(1, rel=1e-12)
    assert exact.table("seats")["best_play"].isna().all()
    assert "best play would pass the limit" in exact.notes[0]


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        ({}, "fixed tastes"),
        ({"tastes": {"values": [1, 2, 3]}, "strategies": {"default": "look-ahead"}}, "simple strategies"),
        ({"players": 9, "tastes": {"values": range(9)}}, "10,000,000 outcomes"),
    ],
)
def test_what_it_cannot_stand_behind_is_null(keys, why):
    exact = des.exact(des.WhiteElephant(**{"players": 3, **keys}))
    assert exact.to_json()["metrics"]["utility"] == {"mean": None}
    assert exact.to_json()["tables"]["seats"][0]["utility"] is None
    assert why in exact.notes[0] and "des run" in exact.notes[0]


@pytest.mark.parametrize("keys", [{"players": 20}, {"players": 500, "tastes": {"values": range(500)}}])
def test_a_large_game_is_refused_without_a_move(keys, monkeypatch):
    monkeypatch.delattr("des.games.white_elephant.rules.moves.play")
    with pytest.raises(des.InputError, match=r"too many for the exact engine.*des run"):
        des.exact(des.WhiteElephant(**keys))


def test_a_walk_that_outgrows_its_estimate_stops(monkeypatch):
    monkeypatch.setattr("des.games.white_elephant.exact.tree.MAX_POSITIONS", 50)
    monkeypatch.setattr("des.games.white_elephant.exact.tree.PlayOuts.size", lambda walk: 1)
    with pytest.raises(des.InputError, match="too many"):
        des.exact(des.WhiteElephant(players=6))


@pytest.mark.parametrize("strategy", ["above-average", "learner"])
def test_the_unit_of_value_does_not_break_ties(strategy):
    def steals(values):
        game = des.WhiteElephant(players=4, tastes={"values": values}, strategies={"default": strategy})
        return des.exact(game).metrics["steals"]

    assert steals([0.1, 0.3, 0.5, 0.9]) == pytest.approx(steals([1, 3, 5, 9]))


def test_a_house_rule_of_your_own_is_refused_by_name():
    with pytest.raises(des.InputError, match=r"rules\.takeable: the exact engine cannot"):
        des.exact(des.WhiteElephant(players=3, rules={"takeable": lambda steal: True}))


def test_a_gift_that_thaws_when_the_round_ends():
    rules = {"steals_per_gift": "unlimited", "steals_per_gift_per_round": 2, "resteal": "not-straight-back"}
    game = des.WhiteElephant(
        players=3, rules={**rules, "ending": "swap"}, tastes={"values": [1, 2, 3]}, strategies={"default": "always"}
    )
    assert des.exact(game).table("seats")["utility"].tolist() == pytest.approx([3, 5 / 3, 4 / 3])


def test_a_mix_by_hand():
    """Only seat 2 has a choice, and three times in four it takes the 10 when that is open."""
    mix = [{"name": "never", "share": 1}, {"name": "threshold", "above": 5, "share": 3}, {"name": "always", "share": 0}]
    exact = des.exact(des.WhiteElephant(players=2, tastes={"values": [2, 10]}, strategies={"mix": mix}))
    assert exact.table("seats")["utility"].tolist() == pytest.approx([3, 9])
    drawn = exact.table("strategies")
    assert drawn["players"].tolist() == pytest.approx([0.5, 1.5, 0])
    assert drawn["utility"].tolist()[:2] == pytest.approx([(3 + 6) / 2, (3 + 10) / 2])
