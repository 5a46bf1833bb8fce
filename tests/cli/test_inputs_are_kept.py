"""No output replaces a file that the command read."""

import os
from pathlib import Path

import pytest

import des

GAME = """game = "promotion"
days = 2
pieces = "{pieces}"
players = {{ daily_limit = 1, earning = {{ 2 = 5 }} }}
grand_prize.value = 10
"""
MODEL = """from pathlib import Path
RATE = float(Path("rate.csv").read_text())
def model(rng, size=1):
    return {"x": RATE * size * rng.random()}
"""


@pytest.fixture
def files(command):
    for game, pieces in {"game.toml": "pieces.csv", "side.toml": "odds-notes.csv", "game.svg": "page.html"}.items():
        Path(game).write_text(GAME.format(pieces=pieces))
        Path(pieces).write_text("piece,ratio\nA,20\nB,9\n")
    Path("actuals.csv").write_text("player,date,piece\na,2026-03-01,A\n")
    Path("model.py").write_text(MODEL)
    Path("rate.csv").write_text("2")
    Path("soft.csv").symlink_to("pieces.csv")
    os.link("pieces.csv", "hard.csv")
    return contents()


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "line",
    [
        "odds game.toml --out pieces.csv",
        "odds game.toml --out soft.csv",
        "odds game.toml --out hard.csv",
        "odds game.toml --out nowhere/../pieces.csv",
        "odds game.toml --set pieces=soft.csv --out pieces.csv",
        "reforecast game.toml --actuals actuals.csv --day 1 --export actuals.csv",
        "stress game.toml --export pieces.csv",
        "compare street-sets game.toml --export pieces.csv",
        "sweep model.py --vary size=1,2 --export rate.csv",
        "run game.svg --plot game.svg",
        "report game.svg --out page.html",
        "design game.toml --budget 5 --out game.toml",
        "design game.toml --budget 5 --out pieces.csv",
    ],
)
@pytest.mark.parametrize("flag", ["", "--force"])
def test_an_input_is_refused_as_output_before_the_work(command, files, line, flag):
    outcome = command(f"{line} {flag}")
    assert (outcome.status, outcome.out) == (2, "")
    assert "which this command reads" in outcome.err
    assert contents() == files


def test_so_is_a_table_beside_the_one_that_was_named(command, files):
    outcome = command("odds side.toml --out odds.csv")
    assert outcome.status == 2 and "would replace odds-notes.csv" in outcome.err
    assert contents() == files


def test_an_earlier_output_is_replaced_and_a_saved_result_extended(command, files):
    for runs in 4, 8:
        assert command(f"sweep model.py --vary size=1,2 --runs {runs} --out saved --export out.csv").status == 0
    assert des.open("saved/size=1").count == 8
    assert ",8," in Path("out.csv").read_text()
