import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import des

LOOPS = {"steals_per_gift": "unlimited", "resteal": "any"}
CIRCLES = {"steals_per_gift": "unlimited", "resteal": "not-straight-back"}


@pytest.mark.parametrize(
    ("keys", "key", "words"),
    [
        ({"rules": LOOPS}, "rules.resteal", "set rules.steals_per_gift"),
        ({"rules": CIRCLES}, "rules.resteal", "for ever"),
        ({"rules": {**LOOPS, "turn": "open-then-swap", "ending": "chain"}}, "rules.resteal", "for ever"),
        ({"gifts": 2}, "gifts", "at least 3"),
        ({"players": 0}, "players", "at least 1"),
        ({"players": 10**9}, "players", "at most 500"),
        ({"strategies": {"seats": {4: "never"}}}, "strategies.seats.4", "no seat 4"),
        ({"strategies": {"seats": {"0": "never"}}}, "strategies.seats.0", "no seat 0"),
        ({"strategies": {"seats": {"last": "never"}}}, "strategies.seats.last", "not a seat"),
        ({"strategies": {"default": "lerner"}}, "strategies.default", 'mean "learner"'),
        ({"strategies": {"default": {"name": "always", "above": 1}}}, "strategies.default.above", '"threshold" alone'),
        ({"strategies": {"default": {"above": 1}}}, "strategies.default", "Give a name"),
        ({"players": 60, "strategies": {"default": "look-ahead"}}, "strategies", "too slow"),
        ({"rules": {"second_turns": 4}}, "rules.second_turns", "no seat 4"),
        ({"rules": {"steals_per_gift": -1}}, "rules.steals_per_gift", '"unlimited"'),
        ({"rules": {"times_robbed": True}}, "rules.times_robbed", "whole number"),
        ({"rules": {"steals_per_round": 1.5}}, "rules.steals_per_round", "whole number"),
        ({"rules": {"endng": "swap"}}, "rules.endng", 'mean "ending"'),
        ({"tastes": {"values": [1, 2]}}, "tastes.values", "there are 3 gifts"),
        ({"tastes": {"values": [1, -2, 3]}}, "tastes.values.2", "at least 0"),
        ({"tastes": {"values": [1, 2, 3], "common": 1}}, "tastes", "Remove one"),
        ({"tastes": {"ratings": [[1, 2, 3]]}}, "tastes.ratings", "there are 3 players"),
        ({"tastes": {"ratings": [[1, 2, 3], [1], [1, 2, 3]]}}, "tastes.ratings.2", "there are 3 gifts"),
        ({"guests": ["Host"]}, "guests", "there are 3 players"),
        ({"timing": {"open_seconds": -1}}, "timing.open_seconds", "at least 0"),
    ],
)
def test_bad_input_names_its_key_and_cause(keys, key, words):
    with pytest.raises(des.InputError) as caught:
        des.WhiteElephant(**{"players": 3, **keys})
    assert caught.value.key == key
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("players", "rules", "steals"),
    [
        (1, {**LOOPS, "ending": "chain"}, 0),
        (2, CIRCLES, 1),
        (3, {**LOOPS, "times_robbed": 1}, 2),
        (3, {**LOOPS, "steals_per_round": 4}, 8),
        (3, {**LOOPS, "turn": "open-then-swap", "ending": "reverse"}, 0),
    ],
)
def test_rules_that_do_end_are_played(players, rules, steals):
    game = des.WhiteElephant(
        players=players, rules=rules, tastes={"values": [1] * players}, strategies={"default": "always"}
    )
    assert set(des.run(game, 20, 1).values("steals")) == {steals}


def test_one_player_keeps_the_one_gift():
    result = des.run(des.WhiteElephant(players=1, rules={"ending": "reverse"}), 50, 1)
    assert result.summary().loc[["steals", "gini"], "mean"].tolist() == [0, 0]
    assert result.table("seats").loc[0, ["favourite", "least_favourite", "own_gift"]].tolist() == [1, 1, 1]


def test_a_closing_turn_with_everything_frozen_is_a_pass():
    game = des.WhiteElephant(
        players=2, rules={"steals_per_gift": 1, "ending": "chain"}, strategies={"default": "always"}
    )
    replay = des.replay(game, 1)
    assert [event for event in replay.events["event"] if event != "turn"] == ["open", "steal", "freeze", "open", "pass"]
    assert replay.metrics["minutes"] == (2 * 45 + 20 + 5) / 60


def test_the_largest_party_plays_alike_on_both_engines():
    game = des.WhiteElephant(players=500, rules={"steals_per_round": 1})
    assert des.run(game, 1, 1).runs.iloc[0].drop("run").to_dict() == des.replay(game, 1).metrics


def test_lumpy_gifts_are_a_few_hits_and_many_duds():
    game = des.WhiteElephant(players=1, tastes={"hits": 0.2, "common": 0.8})
    utility = des.run(game, 10_000, 1).values("utility")
    assert not ((utility > 0.2) & (utility < 0.8)).any()
    assert abs((utility >= 0.8).mean() - 0.2) < 4.5 * np.sqrt(0.2 * 0.8 / 10_000)


def test_names_reach_the_seats_and_the_log():
    tables = {"tastes": {"ratings": np.array([[1, 2], [4, 3]])}, "strategies": {"default": "always"}}
    game = des.WhiteElephant(players=2, guests=["Host", "<b>"], gift_names=["$5", "$10"], **tables)
    result = des.run(game, 10, 1)
    assert result.table("seats")["guest"].tolist() == ["Host", "<b>"]
    steal = result.replay(0).events.query("event == 'steal'").iloc[0]
    assert (steal["guest"], steal["victim_name"]) == ("<b>", "Host")
    assert steal["utility"] == {"$5": 4, "$10": 3}[steal["gift_name"]]


def test_vary_replaces_tastes_and_keeps_a_strategys_name():
    game = des.load("white-elephant", {"strategies.default.scale": 2, "strategies.seats.2.scale": 3})
    assert [strategy.title for strategy in game.seat_strategies[:2]] == [
        "proportional (scale 2)",
        "proportional (scale 3)",
    ]
    assert des.WhiteElephant(players=2).vary({"strategies.default.scale": 0}).strategies.default.setting == 0
    assert game.vary({"tastes.values": [1] * 6}).vary({"tastes.common": 1}).tastes.values is None
    assert game.vary({"players": 9}).gift_count == 9


@pytest.mark.slow
def test_editing_a_rule_changes_the_cached_loop(tmp_path):
    shutil.copytree(Path(des.__file__).parent, tmp_path / "des", ignore=shutil.ignore_patterns("__pycache__"))
    code = "import des; print(des.WhiteElephant(players=6).simulator('compiled')(1, range(50)).metrics['steals'].sum())"

    def steals():
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "NUMBA_OPT": "0"}
        return int(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment))

    assert steals() > 0
    source = tmp_path / "des/games/white_elephant/rules/moves.py"
    source.write_text(source.read_text().replace("party.round_steals >= party.round_limit", "True"))
    assert steals() == 0
