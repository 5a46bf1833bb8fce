"""A `save` replaces a file only if Prizefall wrote it, and never an input."""

import os
import re
import zipfile
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
from PIL import Image

import des

GAME = """game = "promotion"
days = 2
pieces = "{pieces}"
players = {{ daily_limit = 1, earning = {{ 2 = 5 }} }}
grand_prize.value = 10
"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def picture(path, **options):
    return des.plots.save(des.plots.figure(), path, **options)


def report(path, **options):
    return des.write_report(des.run(lambda rng: {"x": rng.random()}, 4, seed=1), path, **options)


def odds(path, **options):
    players = {"earning": {1: 5}, "daily_limit": 1}
    game = des.Promotion(days=2, pieces={"A": 9}, players=players, grand_prize={"value": 10})
    return des.odds(game).save(path, **options)[0]


@cache
def advised():
    return des.advise(3, runs=10, seed=1)


def advice(path, **options):
    return advised().save(path, **options)


def equilibrium(path, **options):
    return des.equilibrium(des.WhiteElephant(players=2), 100, seed=1).save(path, **options)


SAVERS = [(picture, "a.png"), (picture, "a.pdf"), (picture, "a.SVG"), (report, "a.html"), (odds, "a.xlsx")]
SAVERS += [(odds, "a.csv"), (advice, "a.toml"), (advice, "a.html")]
SAVERS += [pytest.param(equilibrium, "a.toml", marks=pytest.mark.slow)]


@pytest.mark.parametrize(("save", "name"), SAVERS)
def test_only_our_own_file_is_replaced_unasked(save, name):
    (path := Path(name)).write_text("mine")
    with pytest.raises(des.InputError, match="overwrite=True"):
        save(name)
    assert path.read_text() == "mine"
    assert save(name, overwrite=True) == path
    os.utime(path, (0, 0))
    assert save(name).stat().st_mtime
    path.write_bytes(b"x" + path.read_bytes()[1:])
    with pytest.raises(des.InputError, match="already exists"):
        save(name)


def test_an_empty_file_holds_nothing_to_lose():
    Path("a.svg").touch()
    assert picture("a.svg").stat().st_size


def test_a_picture_that_matplotlib_saved_is_someone_elses():
    des.plots.figure().savefig("a.png")
    with pytest.raises(des.InputError, match="already exists"):
        picture("a.png")


def test_a_stamp_leaves_each_format_sound():
    with Image.open(picture("a.png")) as image:
        image.verify()  # which checks every chunk's checksum
    assert ElementTree.parse(picture("a.svg")).getroot().tag.endswith("svg")
    pdf = picture("a.pdf").read_bytes()
    assert pdf[int(re.search(rb"\nstartxref\n(\d+)\n%%EOF\n$", pdf)[1]) :].startswith(b"xref")
    with zipfile.ZipFile(odds("a.xlsx")) as archive:
        assert archive.testzip() is None and archive.comment.startswith(b"Written by Prizefall")
    assert openpyxl.load_workbook("a.xlsx").sheetnames[0] == "Prize chart"


@pytest.mark.parametrize(("table", "name"), [("pieces.csv", "pieces.csv"), ("odds-notes.csv", "odds.csv")])
def test_a_table_that_was_read_is_never_replaced(table, name):
    Path(table).write_text(rows := "piece,ratio\nA,20\nB,9\n")
    Path("game.toml").write_text(GAME.format(pieces=table))
    with pytest.raises(des.InputError, match="which this program reads"):
        des.odds(des.load("game.toml")).save(name, overwrite=True)
    assert Path(table).read_text() == rows and not Path("odds.csv").exists()


def test_nor_is_a_file_that_a_model_read():
    Path("rate.html").write_text("2")
    result = des.run(lambda rng: {"x": float(Path("rate.html").read_text()) * rng.random()}, 4, seed=1)
    with pytest.raises(des.InputError, match="which this program reads"):
        des.write_report(result, "rate.html", overwrite=True)


@pytest.mark.slow
def test_nor_is_the_game_file_that_an_answer_came_from():
    text = advice("party.toml").read_text()
    found = des.equilibrium(des.load("party.toml").vary({"players": 2}), 100, seed=1)
    with pytest.raises(des.InputError, match="which this program reads"):
        found.save("party.toml", overwrite=True)
    with pytest.raises(des.InputError, match="which this program reads"):
        des.advise(des.load("party.toml"), runs=10, seed=1).save("party.toml", overwrite=True)
    assert Path("party.toml").read_text() == text
    for _ in range(2):  # loading an answer does not make it that answer's input
        assert des.load(found.save("rational.toml")) == found.game


def test_a_tilde_is_a_home_folder_or_else_part_of_a_name(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert picture("~/a.svg") == tmp_path / "home" / "a.svg"
    des.run(lambda rng: {"x": rng.random()}, 4, out="~runs")
    assert des.open(tmp_path / "~runs").count == 4
