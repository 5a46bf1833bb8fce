import os
import tomllib
from datetime import date

import pandas as pd
import pytest

import des
from des.files.games import GameFile, preset_text
from des.files.rewrite import rewrite
from des.files.toml_text import parse_value

TEXT = preset_text("street-sets").replace('name = "Street sets"', 'name = "Café"')


@pytest.mark.parametrize(
    "raw",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        TEXT.replace(" = ", "\u00a0= ").encode(),
        TEXT.replace('"spread"', '"Spread"').replace('"promotion"', '"Promotion"').encode(),
    ],
    ids=["byte-order mark", "Windows line ends", "UTF-16", "Windows-1252", "no-break spaces", "capitals"],
)
def test_the_way_a_file_was_saved_changes_nothing(tmp_path, raw):
    (tmp_path / "game.toml").write_bytes(raw)
    assert des.load(tmp_path / "game.toml") == des.load("street-sets", {"name": "Café"})


@pytest.mark.parametrize(
    ("right", "typed", "mend"),
    [
        ('"spread"', "\u201cspread\u201d", "straight"),
        ('"spread"', "spread", "in straight quotes"),
        ("value = 50000", "value = 50,000", "thousands separator"),
        ("value = 50000", "value = 50 000", "thousands separator"),
        ("value = 50000", "value = 50.000", "could be 50 or 50000"),
        ("value = 50000", "value = 50000\ncost = 50.000", "grand_prize.cost: 50.000 could be 50 or 50000"),
        ("value = 50000", "value = 50000\nlater_cost = 1.125", "could be 1.1250 or 1125"),
        ("days = 7", "days = 7\ntickets.price = 1.500", "tickets.price: 1.500 could be 1.5 or 1500"),
        ("days = 7", "days = 7\ntickets.print_cost = 1.500", "could be 1.5 or 1500"),
        ("days = 7", 'days = 7\nreleases = [{ piece = "Broadway", copies = 1.000, on = 3 }]', "could be 1 or 1000"),
        ("daily_limit = 3", "daily_limit = 3.000", "could be 3 or 3000"),
        ("1 = 1000", "1 = 1.000", "could be 1 or 1000"),
        ("value = 50000", "value = $50000", "currency sign"),
        ("margin = 0.25", "margin = 0,25", "decimal point"),
        ("margin = 0.25", "margin = 25%", "as a fraction"),
        ("margin = 0.25", "margin = .25", "zero before the point"),
        ("guaranteed = true", "guaranteed = True", "small letters"),
        ('"Wall Street" = 12', "Wall Street = 12", "spaces in quotes"),
        ("days = 7", "days: 7", "equals sign"),
        ("days = 7", "days = 7\ndays = 8", "given twice"),
        ("days = 7", "a" + ".a" * 20_000 + " = 7", "at most 32"),
        ("days = 7", "days = " + "[" * 300 + "]" * 300, "at most 32"),
        ("days = 7", 'days = 7\nfiles.histroy.sheet = "A"', 'files.histroy: unknown key. Did you mean "history"'),
        ("days = 7", 'days = 7\nfiles.history.encoding = "hex"', "files.history.encoding: must be an encoding"),
        ("days = 7", "Days = 7", 'Did you mean "days"'),
        ('game = "promotion"', "", "game: is missing"),
        ("days = 7", 'days = 7\nfiles.dates = "US"', "files.dates: must be"),
    ],
)
def test_a_slip_gets_its_mend_and_the_files_name(tmp_path, right, typed, mend):
    (tmp_path / "game.toml").write_text(TEXT.replace(right, typed, 1), encoding="utf-8")
    with pytest.raises(des.InputError, match=r"game\.toml: ") as error:
        des.load(tmp_path / "game.toml")
    assert mend in str(error.value)


def test_the_files_table_settles_ambiguous_dates(tmp_path):
    (tmp_path / "visits.csv").write_text("player,date,pieces\nA,01/03/2026,2\nB,02/03/2026,1\nA,03/03/2026,3\n")
    (tmp_path / "game.toml").write_text('game = "promotion"\npieces = { A = 9 }\nplayers.history = "visits.csv"\n')
    with pytest.raises(des.InputError, match="dates"):
        des.load(tmp_path / "game.toml")
    assert des.load(tmp_path / "game.toml", {"files.dates": "day-first"}).days == 3
    assert des.load(tmp_path / "game.toml", {"files.dates": "month-first"}).days == 60


def test_a_dotted_thousand_is_a_question_for_a_count_but_not_for_a_ratio(tmp_path):
    text = 'game = "promotion"\ndays = 1\npieces = { A = 12.000 }\nplayers = { daily_limit = 1, earning = { 1 = 5 } }\n'
    (tmp_path / "counts.toml").write_text(text)
    (tmp_path / "ratios.toml").write_text(text + "pool.size = 7\n")
    assert des.load(tmp_path / "ratios.toml").print_order == {"A": 7}
    with pytest.raises(des.InputError, match="could be 12 or 12000"):
        des.load(tmp_path / "counts.toml")


def test_a_dotted_thousand_is_a_question_for_a_limit_on_steals(tmp_path):
    (tmp_path / "party.toml").write_text('game = "white-elephant"\nplayers = 4\nrules.steals_per_gift = 1.000\n')
    with pytest.raises(des.InputError, match="could be 1 or 1000"):
        des.load(tmp_path / "party.toml")


def test_a_named_encoding_holds_for_the_game_file_unless_that_is_unicode(tmp_path):
    text = TEXT.replace("Café", "Щи") + '[files]\nencoding = "windows-1251"\n'
    for encoding in "cp1251", "utf-8", "utf-16":
        (tmp_path / "game.toml").write_bytes(text.encode(encoding))
        assert des.load(tmp_path / "game.toml").name == "Щи"


SMALL = 'game = "promotion"\ndays = 7\npieces = "plan.xlsx"\nplayers = { daily_limit = 1, earning = "plan.xlsx" }\n'


@pytest.fixture
def small(tmp_path):
    with pd.ExcelWriter(tmp_path / "plan.xlsx") as book:
        for sheet, count in {"Low": 10, "High": 30}.items():
            table = pd.DataFrame({"piece": ["A"], "Stück": [count], "pieces": [2], "players": [count // 10]})
            table.to_excel(book, sheet_name=sheet, index=False)
    (tmp_path / "game.toml").write_text(
        f'{SMALL}[files]\nsheet = "Low"\ncolumns.ratio = "Stück"\n[files.pieces]\nsheet = "High"\n', encoding="utf-8"
    )
    return tmp_path / "game.toml"


def test_a_game_made_in_python_takes_the_same_keys(small, monkeypatch):
    monkeypatch.chdir(small.parent)
    keys = tomllib.loads(small.read_text(encoding="utf-8"))
    assert des.Promotion(**keys) == des.load(small)
    assert keys["players"]["earning"] == "plan.xlsx"
    with pytest.raises(des.InputError, match="reads no more files"):
        des.Promotion(**keys).vary({"pieces": "plan.xlsx"})
    (small.parent / "ratings.csv").write_text("guest,Mug,Tea,Age\nA,1,2,30\nB,3,4,40\n")
    party = des.WhiteElephant(tastes={"ratings": "ratings.csv"}, files={"leave_out": ["Age"]})
    assert (party.guests, party.gift_names) == (("A", "B"), ("Mug", "Tea"))


def test_each_table_may_have_its_own_keys(small):
    game = des.load(small)
    assert (game.pieces, game.players.earning) == ({"A": 30}, {2: 1})
    assert des.load(small, {"files.earning.sheet": "High"}).players.earning == {2: 3}


@pytest.mark.parametrize("path", [r'"data\forecast.csv"', r'"data\new.csv"', r'"data\plan.csv"', r"'data\plan.csv'"])
def test_a_backslash_in_a_path_gets_its_mend(tmp_path, path):
    (tmp_path / "game.toml").write_text(SMALL.replace('"plan.xlsx"', path))
    with pytest.raises(des.InputError, match="forward slashes"):
        des.load(tmp_path / "game.toml")


def test_a_rewritten_game_finds_its_tables_on_another_drive(small, monkeypatch):
    def no_way(*_):
        raise ValueError("path is on mount 'C:', start on mount 'D:'")

    monkeypatch.setattr(os.path, "relpath", no_way)
    rewrite(GameFile.open(small), {"days": 9}, moved := small.parent / "elsewhere" / "game.toml")
    assert des.load(moved) == des.load(small, {"days": 9})


def test_dates_survive_set_vary_and_rewriting(command, small):
    changes = {"start": parse_value("2027-03-01"), "boosts": parse_value("[{ on = [2027-03-02], times = 2 }]")}
    rewrite(GameFile.open(small, changes), {"days": 9}, again := small.with_name("again.toml"))
    assert des.load(again) == des.load(small, changes | {"days": 9})
    assert tomllib.loads(again.read_text("utf-8"))["start"] == date(2027, 3, 1)
    for values in "2027-02-22,2027-03-01", "2027-02-22..2027-03-01:7":
        swept = command(f"sweep again.toml --vary start={values} --runs 2 --engine simpy --json").json
        assert {row["start"] for row in swept["rows"]} == {"2027-02-22", "2027-03-01"}
    line = "sweep again.toml --vary boosts.1.on=[2027-03-02],[2027-03-03] --runs 2 --engine simpy --json"
    assert command(f"{line} --out saved --export rows.xlsx").json["rows"][0]["boosts.1.on"] == ["2027-03-02"]


def test_a_choice_that_is_switched_off_leaves_the_others(small):
    printed = des.load("street-sets")
    assert printed.vary({"pool.unlimited": False}) == printed
    assert printed.vary({"pool.unlimited": True}).print_order is None
    assert des.load(small, {"pool.unlimited": False}) == des.load(small)
