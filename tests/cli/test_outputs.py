"""A command replaces a file only if Prizefall wrote it, and checks that before the work."""

import os
import stat
import subprocess
import sys
import threading
import tomllib
from importlib import metadata
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import des

GAME = """game = "promotion"
days = 2
pieces = { A = 20, B = 9 }
pool.size = 29
players = { daily_limit = 1, earning = { 2 = 5 } }
grand_prize.value = 10
"""
MODEL = """def model(rng, size=1.0, shift=0.0):
    return {"x": size * rng.random() + shift}
"""
HISTORY = "player,date,time,event,pieces,runs,seed\nann@example.com,2026-03-01,10:00,visit,2,1,1\n"
FEW = "--runs 4 --seed 1 --engine simpy"
WRITERS = [
    ("new street-sets {}", "mine.toml"),
    ("run model.py --runs 4 --plot {}", "picture.svg"),
    ("report model.py --runs 4 --out {}", "page.html"),
    ("sweep model.py --vary size=1,2 --runs 4 --export {}", "visits.csv"),
    ("sweep model.py --vary size=1,2 --runs 4 --export {}", "book.xlsx"),
    ("sweep model.py --vary size=1,2 --runs 4 --plot {}", "picture.svg"),
    (f"sweep game.toml --vary days=2,3 --table days {FEW} --export {{}}", "days.csv"),
    ("compare model.py --vary size=1,2 --runs 4 --export {}", "table.csv"),
    ("best model.py --vary size=1,9 --minimise x --runs 40 --export {}", "table.csv"),
    ("sensitivity model.py --vary size=1..3 --vary shift=0..2 --metric x --runs 200 --export {}", "table.csv"),
    ("replay game.toml --seed 1 --export {}", "events.csv"),
    ("odds game.toml --out {}", "plan.xlsx"),
    ("odds game.toml --out {}", "odds.csv"),
    ("collect game.toml --plot {}", "picture.svg"),
    (f"stress game.toml {FEW} --export {{}}", "cases.csv"),
    (f"reforecast game.toml --actuals actuals.csv --day 1 {FEW} --export {{}}", "near.csv"),
    ("design game.toml --budget 500 --runs 200 --seed 1 --out {}", "tuned.toml"),
    ("advise --players 3 --runs 10 --out {}", "party.toml"),
    pytest.param(
        "equilibrium white-elephant --set players=2 --runs 100 --out {}", "party.toml", marks=pytest.mark.slow
    ),
]
# These share their saving with one of the above, and are slow to draw.
OTHER_WRITERS = [
    ("compare model.py --vary size=1,2 --plot {}", "picture.png"),
    ("best model.py --vary size=1,9 --minimise x --plot {}", "picture.pdf"),
    ("sensitivity model.py --vary size=1..3 --metric x --plot {}", "picture.png"),
    ("replay game.toml --seed 1 --plot {}", "picture.png"),
    ("advise --players 3 --out {}", "party.html"),
]


@pytest.fixture(autouse=True)
def files(command):
    Path("game.toml").write_text(GAME)
    Path("model.py").write_text(MODEL)
    Path("actuals.csv").write_text("player,date,piece\na,2026-03-01,A\n")


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def assert_refused(command, line, name):
    before, outcome = contents(), command(line)
    assert (outcome.status, outcome.out) == (2, "")
    assert name in outcome.err and "--force" in outcome.err
    assert contents() == before


@pytest.mark.parametrize(("line", "name"), WRITERS + OTHER_WRITERS)
def test_someone_elses_file_is_refused_before_the_work(command, line, name):
    Path(name).write_text(HISTORY)
    assert_refused(command, line.format(name), name)


@pytest.mark.parametrize(("line", "name"), WRITERS)
def test_force_replaces_it_and_then_repeating_just_works(command, line, name):
    (path := Path(name)).write_text(HISTORY)
    for flag in "--force", "":
        os.utime(path, (0, 0))
        outcome = command(f"{line.format(name)} {flag}")
        assert outcome.status == 0, outcome.err
        assert path.stat().st_mtime and b"ann@" not in path.read_bytes()


def test_an_unrelated_workbook_is_kept(command):
    openpyxl.Workbook().save("plan.xlsx")
    assert_refused(command, "odds game.toml --out plan.xlsx", "plan.xlsx")


def test_a_workbook_of_ours_is_kept_once_it_is_edited(command):
    command("odds game.toml --out plan.xlsx")
    book = openpyxl.load_workbook("plan.xlsx")
    book.create_sheet("Mine")
    book.save("plan.xlsx")
    assert_refused(command, "odds game.toml --out plan.xlsx", "plan.xlsx")


@pytest.mark.parametrize("edit", [lambda text: text + "# mine\n", lambda text: text.replace("= 3", "= 4", 1)])
def test_an_edited_game_is_kept(command, edit):
    command(line := "advise --players 3 --runs 10 --out party.toml")
    Path("party.toml").write_text(edit(Path("party.toml").read_text()))
    assert_refused(command, line, "party.toml")
    assert_refused(command, "new white-elephant party.toml", "party.toml")


@pytest.mark.parametrize("side", ["odds-notes.csv", "odds-print-order.csv"])
def test_a_file_beside_the_one_that_was_named_is_kept(command, side):
    Path(side).write_text("note\nRing the printer\n")
    assert_refused(command, "odds game.toml --out odds.csv", side)


def test_an_outdated_table_beside_it_goes_only_if_it_is_ours(command):
    assert command("odds casino-month --out odds.csv").status == 0 and Path("odds-periods.csv").exists()
    assert command("odds game.toml --out odds.csv").status == 0 and not Path("odds-periods.csv").exists()
    Path("odds-periods.csv").write_text("mine\n")
    assert command("odds game.toml --out odds.csv --force").status == 0
    assert Path("odds-periods.csv").read_text() == "mine\n"


def test_a_file_with_columns_of_its_own_before_ours_is_kept(command):
    Path("odds-notes.csv").write_text("date,author,note,value\n2026-03-01,A,Check the stock,1\n")
    assert_refused(command, "odds game.toml --out odds.csv", "odds-notes.csv")


def test_a_csv_file_is_known_by_the_columns_of_its_own_command(command):
    command("sweep model.py --vary size=1,2 --precision x=9 --export table.csv")
    assert command(line := "sweep model.py --vary shift=1,2 --runs 4 --export table.csv").status == 0
    assert_refused(command, "compare model.py --vary size=1,2 --export table.csv", "table.csv")
    pd.read_csv("table.csv").assign(verdict="keep").to_csv("table.csv", index=False)
    assert command(line).status == 2 and "verdict" in pd.read_csv("table.csv")


@pytest.mark.parametrize("place", ["game.toml/page.html", "circle.html", "folder.html"])
def test_a_place_that_cannot_be_written_is_refused_before_the_work(command, place):
    Path("circle.html").symlink_to("circle.html")
    Path("folder.html").mkdir()
    Path("fails.py").write_text("def model(rng):\n    raise RuntimeError('the work began')\n")
    outcome = command(f"report fails.py --out {place} --force")
    assert outcome.status == 2 and place in outcome.err and "the work began" not in outcome.err


def test_a_folder_of_someone_elses_files_is_kept_even_with_force(command):
    Path("runs").mkdir()
    Path("runs/runs-0000000000.parquet").write_text("mine")
    assert "holds other files" in command("run model.py --runs 4 --out runs --force").err
    assert Path("runs/runs-0000000000.parquet").read_text() == "mine"


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_keeps_its_mode_and_a_link_is_followed(command, mode):
    command("new street-sets real.toml")
    Path("real.toml").chmod(mode)
    Path("link.toml").symlink_to("real.toml")
    assert command("new yankee-swap link.toml").status == 0
    assert Path("link.toml").is_symlink() and des.load("real.toml") == des.load("yankee-swap")
    assert stat.S_IMODE(Path("real.toml").stat().st_mode) == mode


def test_a_link_to_nothing_yet_is_followed(command):
    Path("link.toml").symlink_to("games/real.toml")
    Path("runs").symlink_to("disk/runs")
    assert command("new yankee-swap link.toml").status == command("run model.py --runs 4 --out runs").status == 0
    assert Path("games/real.toml").is_file() and des.open("disk/runs").count == 4


@pytest.mark.parametrize(("name", "tables"), [("pipe.csv", 1), ("pipe", 5)])
def test_a_pipe_is_written_straight(command, name, tables):
    os.mkfifo(name)
    read = []
    reader = threading.Thread(target=lambda: read.append(Path(name).read_text()), daemon=True)
    reader.start()
    assert command(f"odds game.toml --out {name}").status == 0
    reader.join(10)
    assert Path(name).is_fifo() and read[0].startswith("prize,") and len(read[0].split("\n\n")) == tables


def test_so_is_a_device(command):
    terminal, device = os.openpty()
    assert command(f"new cheques {os.ttyname(device)}").status == 0
    assert Path(os.ttyname(device)).is_char_device() and os.read(terminal, 2) == b"# "
    for end in terminal, device:
        os.close(end)


def in_a_process(line, stdout):
    words = [sys.executable, "-m", "des", *line.split()]
    return subprocess.run(words, stdout=stdout, stderr=subprocess.PIPE, text=True)


def test_so_is_the_standard_output_when_it_leads_to_a_file():
    with Path("log").open("w") as log:
        print("# Above", file=log, flush=True)
        assert in_a_process("new cheques /dev/fd/1", log).returncode == 0
    assert (text := Path("log").read_text()).startswith("# Above") and tomllib.loads(text)["players"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "status"),
    [("new cheques mine.toml", 0), ("sweep model.py --vary size=1,2 --runs 4 --json --export x.csv", 0), ("-h", 141)],
)
def test_a_closed_pipe_is_no_failure(line, status):
    reader, writer = os.pipe()
    os.close(reader)
    ended = in_a_process(line, writer)
    os.close(writer)
    assert ended.returncode == status and "rror" not in ended.stderr
    assert Path("x.csv").exists() == ("--export" in line)


def test_a_tilde_is_a_home_folder_or_else_part_of_a_name(command, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    Path("~model.py").write_text(MODEL)
    assert command("sweep ~model.py --vary size=1,2 --runs 4 --out ~runs --export=~/table.csv").status == 0
    assert Path("~runs").is_dir() and des.open("~runs").seed >= 0 and Path("home/table.csv").is_file()


def test_the_version(command):
    assert command("--version").out == f"Prizefall {metadata.version('prizefall')}\n"
