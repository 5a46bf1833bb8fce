from pathlib import Path

import pytest

import des
from des.games import GAMES, Entry


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(GAMES, "dice", Entry("tests.games.dice.game:Dice"))


def test_it_is_run_saved_and_opened(command):
    assert "Roll some dice" in command("presets").out
    assert "Pips a die" in command("run dice --runs 400 --seed 1 --out saved --plot dice.svg").out
    assert "Mean so far" in Path("dice.svg").read_text()
    total = des.open("saved").summary().loc["total"]
    assert abs(total["mean"] - 7) < 4.5 * total["sd"] / 20
    assert des.open("saved").model == des.load("dice")


def test_it_is_swept_reported_and_replayed(command):
    rows = command("sweep dice --vary dice=1,10 --runs 50 --seed 1 --json").json["rows"]
    assert rows[0]["mean"] <= 6 < 10 <= rows[1]["mean"]
    assert command("report dice --runs 50 --seed 1").status == 0
    assert "Pips a die" in Path("report.html").read_text()
    assert command("replay dice --seed 1 --plot run.svg").out.count("roll") == 2
    assert "pips" in Path("run.svg").read_text()
