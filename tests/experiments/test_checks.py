"""Faults in users' own code are told, and not passed off as figures."""

import dataclasses
import itertools
import json
import random
import subprocess
import sys

import numpy as np
import pytest

import des
from tests.experiments.models import dice, promotion


@des.rule
def halving(draw):
    return draw.time % 1 < 2 ** -(draw.day - 1)


@pytest.mark.parametrize("players", [30, 1_000_000])
def test_a_rule_that_differs_when_compiled_stops_the_job(tmp_path, players):
    prizes = [{"name": "Early", "value": 1, "rule": halving}]
    game = promotion().vary({"prizes": prizes, "players.earning": {6: players}})
    with pytest.raises(des.ModelError, match=r"run \d+ of .* Write 2.0 \*\* -k"):
        des.run(game, 10, seed=1, out=tmp_path / "saved")
    assert not (tmp_path / "saved").exists()
    assert game.in_miniature().forecast.turnout.high * players < 1_000


def test_runs_that_do_not_vary_are_told():
    with pytest.warns(des.ResultWarning, match="All 20 runs gave the same figures"):
        assert len(des.run(lambda rng: np.random.default_rng(0).random(), 20, seed=1).warnings) == 1
    assert not des.run(dice, 20, seed=1).warnings
    assert not des.run(lambda rng: rng.random() < 0, 10, seed=1).warnings


def test_a_fixed_seed_is_told_even_if_other_luck_varies():
    def fixed(rng):
        random.seed(42)
        return rng.random() + random.random()

    def passed_in(rng, seed=7):
        np.random.seed(seed)  # noqa: NPY002
        return rng.random()

    def drawn(rng):
        seed = int(rng.integers(2**32))
        random.seed(seed)
        return random.random()

    for model in fixed, passed_in:
        with pytest.warns(des.ResultWarning, match="calls random.seed"):
            des.run(model, 5, seed=1)
    assert not des.run(drawn, 5, seed=1).warnings


def test_a_rare_large_value_is_told_and_an_ordinary_tail_is_not():
    def model(rng):
        luck = rng.random()
        return {"wait": rng.exponential(), "cost": rng.poisson(10) + 10_000 * (luck < 0.004), "won": luck < 0.004}

    with pytest.warns(des.ResultWarning, match="The spread of cost rests on a few runs"):
        assert 0 < des.run(model, 1_000, seed=1).values("won").sum() < 10
    assert not des.run(model, 8_000, seed=1, workers=1).warnings


def test_a_dataclass_may_be_returned():
    outcome = dataclasses.make_dataclass("Outcome", ["cost", "by_day"])
    result = des.run(lambda rng: outcome(rng.random(), [1, 2]), 3, seed=1)
    assert (result.metrics, result.tables) == (["cost"], ["by_day"])


@pytest.mark.parametrize("source", [lambda: np.random.default_rng().random(), itertools.count().__next__])
def test_a_run_that_does_not_repeat_is_told_even_when_reopened(tmp_path, source):
    def model(rng):
        return source()

    with pytest.warns(des.ResultWarning, match="Run 19 gave other figures") as caught:
        assert des.run(model, 20, seed=1, out=tmp_path).warnings == des.open(tmp_path).warnings
    assert len(caught) == 2


def test_a_games_rule_that_does_not_repeat_is_told():
    calls = itertools.count()
    game = promotion().vary({"prizes": [{"name": "First", "value": 1, "rule": lambda draw: next(calls) // 10}]})
    with pytest.warns(des.ResultWarning, match="gave other figures"):
        des.run(game, 3, seed=1)


def test_a_games_rule_may_draw_from_the_global_generators():
    game = promotion().vary({"prizes": [{"name": "Luck", "value": 1, "rule": lambda draw: random.random() < 0.5}]})
    before, result = random.getstate(), des.run(game, 5, seed=1)
    assert result.runs.equals(des.run(game, 5, seed=1).runs)
    assert result.replay(3).metrics["cost"] == result.values("cost")[3] and random.getstate() == before


NOISY = """
import os
print("loading")
def noisy(rng, size=1):
    print("playing")
    os.write(1, b"from C\\n")
    return size * rng.random()
"""


@pytest.mark.parametrize("line", ["run", "replay --seed 1", "sweep --vary size=1,2", "compare --vary size=1,2"])
def test_print_in_a_model_leaves_json_alone(command, tmp_path, line):
    (tmp_path / "m.py").write_text(NOISY)
    outcome = command(f"{line} m.py --json" + " --runs 3" * ("replay" not in line))
    assert outcome.json and "loading" in outcome.err and "playing" in outcome.err


def test_so_does_print_in_a_worker(tmp_path):
    (tmp_path / "m.py").write_text(NOISY)
    line = [sys.executable, "-m", "des", "run", tmp_path / "m.py", "--runs", "20", "--workers", "2", "--json"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["runs"] == 20 and "from C" in done.stderr


SOLVED = """
import des
from tests.experiments.models import Draws
class Solved(Draws):
    def exact(self):
        return des.Exact(self, {"wait": 1.25}, {})
solved = Solved()
"""


def test_a_users_model_may_have_exact_figures(command, tmp_path):
    (tmp_path / "m.py").write_text(SOLVED)
    assert "1.25" in command("exact m.py:solved").out
    assert command("exact m.py:solved --json").json["metrics"] == {"wait": {"mean": 1.25}}


def test_a_long_replay_says_so_first(caplog, monkeypatch):
    monkeypatch.setattr("des.games.promotion.engines.processes.replay", lambda *_: sys.exit(caplog.text))
    with pytest.raises(SystemExit, match=r"Replaying on SimPy.* about \d\d\d s"):
        des.replay(promotion().vary({"players.earning": {6: 340_000}}), seed=1)
