import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import des

RARER_LOOPS = "national", "casino-tiers", "daily-win"  # Each takes a long compile that few other tests share.
SMALL = """
game = "promotion"
name = "[bold]Spring[/bold] :smile:"
days = 4
[pieces]  # my ratios
"[red]Sun" = 5
Moon = 5
Star = 1
[pool]
margin = 1
[players]
daily_limit = 1
earning = "earning.csv"
[[prizes]]
name = "[/oops] $5 and $10"
needs = ["Moon"]
value = 1
[grand_prize]
value = 100
"""
MODEL = """
def coin(rng, chance=0.5):
    return {"heads": rng.random() < chance, "ratio": 1 / chance}
"""


@pytest.fixture
def game(command):
    Path("game.toml").write_text(SMALL)
    Path("earning.csv").write_text("pieces,players\n1,300\n4,10\n")


def test_help_imports_nothing_heavy():
    script = "import sys, des.cli.app; print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "set()\n"
    )


def test_every_public_name_exists():
    assert all(getattr(des, name) is not None for name in [*des.__all__, "open"])


@pytest.mark.parametrize(
    "preset", [pytest.param(name, marks=pytest.mark.slow) if name in RARER_LOOPS else name for name in des.presets()]
)
def test_each_preset_is_listed_written_and_run(command, preset):
    assert preset in command("presets").out
    assert command(f"new {preset} mine.toml").status == 0
    assert des.load("mine.toml") == des.load(preset)
    assert "seed 3" in command("run mine.toml --runs 20 --seed 3").out


def test_the_seed_shown_gives_the_same_figures(command, game):
    first = command("run game.toml --runs 50 --json").json
    assert command(f"run game.toml --runs 50 --json --seed {first['seed']}").json == first
    assert {"mean", "low", "high", "sd", "p50", "p95", "p99"} <= set(first["metrics"]["cost"])


def test_one_run_and_a_prize_never_won_are_null_not_nan(command, game):
    output = command("run game.toml --runs 1 --json --set 'players.earning={1=30}'").json
    assert output["metrics"]["grand_prize_day"]["mean"] is output["metrics"]["cost"]["low"] is None
    assert command("run game.toml --runs 1 --plot one.png --set 'players.earning={1=30}'").status == 0


@pytest.mark.parametrize(
    "line", ["run game.toml --runs 20", "exact game.toml", "odds game.toml", "replay game.toml --seed 1 --all"]
)
def test_names_are_printed_as_typed(command, game, line):
    out = command(line).out
    assert all(name in out for name in ("[bold]Spring[/bold] :smile:", "[red]Sun", "[/oops] $5 and $10"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run stret-sets", 'Did you mean "street-sets"'),
        ("run .", "cannot be read"),
        ("run game.toml --set days=-1", "game.toml: days: must be at least 1"),
        ("run game.toml --set days", "KEY=VALUE"),
        ("run game.toml --set pool.margin=nan", "finite"),
        ("run game.toml --set grand_prize.value=50.000", "could be 50 or 50000"),
        ("run game.toml --runs 0", "runs"),
        ("run game.toml --seed -1", "seed"),
        ("run game.toml --engine fast", "Choose from"),
        ("run game.toml --plot picture.doc", ".png"),
        ("run game.toml --precision cots=1", 'Did you mean "cost"'),
        ("sweep game.toml --vary dyas=4,5", 'Did you mean "days"'),
        ("sweep game.toml --vary days=3..5", "at days=3"),
        ("sweep game.toml --vary days=4 --metric cots", 'Did you mean "cost"'),
        ("compare game.toml", "two games"),
        ("replay game.toml --dearest", "--out"),
        ("replay game.toml --run 3", "--seed"),
        ("odds white-elephant", "for promotions"),
        ("design game.toml --win-chance 0.9", "LOW:HIGH"),
        ("design game.toml --budget 200 --out game.toml", "would replace game.toml"),
        ("reforecast game.toml --actuals none.csv --day 2", "none.csv"),
        ("report game.toml --out game.toml", ".html"),
    ],
)
def test_bad_input_exits_with_2(command, game, line, message):
    outcome = command(line)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_sweep_reads_lists_and_ranges(command, game):
    line = "sweep game.toml --vary days=4..5 --vary pool.margin=0..0.2:0.1 --vary players.pacing=early,late --runs 5"
    rows = pd.DataFrame(command(f"{line} --json --export grid.csv").json["rows"])
    assert (set(rows["days"]), set(rows["pool.margin"])) == ({4, 5}, {0, 0.1, 0.2})
    assert len(pd.read_csv("grid.csv").query("metric == 'cost'")) == 12
    assert command(f"{line} --table days --metric cost").out.count("early") == 3 * (4 + 5)
    every_column = command(f"{line} --table days").out
    assert "grand_prize_won" in every_column and "pieces_issued" in every_column


def test_compare_gives_paired_differences(command, game):
    line = "compare game.toml --vary grand_prize.value=100,150 --runs 30 --seed 1"
    cost = next(row for row in command(f"{line} --json").json["rows"] if row["metric"] == "cost")
    assert [cost["difference"], cost["low"], cost["high"]] == pytest.approx([50, 50, 50])
    assert "grand_prize.value=150" in command(line).out


def test_a_saved_result_keeps_its_data_and_gives_up_its_extremes(command, game):
    saved = command("run game.toml --runs 60 --seed 2 --out saved --json").json
    Path("earning.csv").unlink()
    runs = pd.read_parquet("saved")
    assert des.open("saved").to_json() == saved
    assert command("replay saved --dearest --json").json["metrics"]["cost"] == runs["cost"].max()
    assert command("replay saved --earliest --json --plot run.svg").json["run"] == runs["grand_prize_time"].idxmin()
    assert "Grand prize" in Path("run.svg").read_text()


def test_a_users_model_runs_from_its_file(command):
    Path("model.py").write_text(MODEL)
    assert command("run model.py --set chance=1 --runs 9 --json --out saved").json["metrics"]["heads"]["mean"] == 1
    assert command("report saved").status == command("run model.py --runs 50 --workers 2 --plot p.png").status == 0
    assert "FILE.py" in command("replay saved").err
    failed = command("run model.py:coin --set chance=0 --seed 4")
    assert failed.status == 2
    assert all(words in failed.err for words in ("chance=0", "ZeroDivisionError", "--seed 4 --run 0"))


def test_design_writes_a_game_that_runs_from_its_new_folder(command, game):
    outcome = command("design game.toml --set days=5 --win-chance 0.5:0.7 --seed 1 --out tuned/game.toml")
    assert "Least change" in outcome.out
    assert "# my ratios" in Path("tuned/game.toml").read_text()
    output = command("run tuned/game.toml --seed 99 --json").json
    assert len(output["tables"]["days"]) == 5
    assert 0.5 <= output["metrics"]["grand_prize_won"]["mean"] <= 0.7


@pytest.mark.slow
def test_design_writes_back_a_moved_release_and_a_series(command, game):
    line = "design casino-month --not-before 2027-03-20 --early-risk 0.05 --runs 100 --seed 1 --out tuned.toml"
    assert max(len(row) for row in command(line).out.splitlines() if "  " in row) <= 80
    assert "on = [2027-03-20, 2027-03-22]" in Path("tuned.toml").read_text()
    line = "design sticker-album --win-chance 0.3:0.8 --runs 50 --seed 1 --out tuned.toml --json"
    best = command(line).json["designs"][0]
    assert list(des.load("tuned.toml").pieces.items()) == list(best["pieces"].items())
    assert "Sticker = {kinds" in Path("tuned.toml").read_text()


def test_no_design_exits_with_1_and_writes_nothing(command, game):
    outcome = command("design game.toml --budget 50 --runs 200 --seed 1 --out tuned.toml")
    assert outcome.status == 1
    assert "Nearest" in outcome.out
    assert not Path("tuned.toml").exists()


def test_stress_and_odds_give_json(command, game):
    assert len(command("stress game.toml --runs 20 --json").json["cases"]) == 12
    assert command("odds game.toml --budget 1e6 --runs 20 --json").json["excess"]["high"] == 0  # above the ceiling


def test_setting_one_row_of_a_file_keeps_the_others(command, game):
    Path("pieces.csv").write_text("piece,ratio\nSun,5\nMoon,5\nStar,1\n")
    changes = "--set pieces=pieces.csv --set pieces.Star=2 --set players.earning.4=12"
    output = command(f"exact game.toml {changes} --json").json
    assert (output["metrics"]["players"]["mean"], len(output["tables"]["pieces"])) == (312, 3)
    assert command(f"design game.toml {changes} --budget 1000 --runs 100 --out tuned.toml").status == 0
    assert command("exact tuned.toml --json").json == output
    assert "unknown piece" in command("exact game.toml --set pieces=pieces.csv --set pieces.Stra=2").err


def test_a_dear_prize_that_no_run_won_is_named(command, game):
    rare = "--set pool.unlimited=true --set pieces.Star=1e-6 --set grand_prize.guaranteed=false"
    line = f"run game.toml --runs 50 --seed 1 {rare} --set grand_prize.value=1e6"
    assert '"Grand prize" was won in no run' in command(line).out
    assert "Warning" not in command(f"{line} --set 'players.earning={{1=30}}'").out  # nobody can finish
    assert "Warning" not in command("run game.toml --runs 500 --seed 1").out


def test_design_takes_a_game_written_in_python(command, game):
    Path("mine.py").write_text("import des\ngame = des.load('game.toml')\n")
    assert command("design mine.py --budget 1000 --runs 100 --json").json["found"]


def test_a_sweeps_settings_may_need_its_varied_keys(command):
    line = "sweep white-elephant --set rules.ending=swap --set rules.second_turns=8 --vary players=8,10 --runs 5 --json"
    assert {row["players"] for row in command(line).json["rows"]} == {8, 10}


def test_any_logged_value_can_be_printed_and_saved(command):
    log = "env.log('seen', array=rng.integers(1, size=2), names={'a'}, table={(1, 2): float('inf')}, thing=range(3))"
    Path("mine.py").write_text(f"def mine(env, rng):\n    {log}\n    env.log('none')\n    return 1\n")
    seen, nothing = command("replay mine.py --seed 1 --json --export log.xlsx").json["events"]
    assert list(seen.values())[2:] == [[0, 0], ["a"], {"(1, 2)": None}, "range(0, 3)"]
    assert nothing["array"] is None
    assert command("replay mine.py --seed 1 --export log.csv").status == 0


def test_a_saved_game_with_its_own_code_has_a_report_of_its_tables(command):
    Path("mine.py").write_text(
        "import des\ngame = des.WhiteElephant(players=3, strategies={'default': lambda turn: -1})"
    )
    assert command("run mine.py --runs 20 --out saved").status == 0
    assert "saved figures alone" in command("report saved").err
    assert "<h2>Seats</h2>" in Path("report.html").read_text(encoding="utf-8")


def test_a_class_is_no_model(command):
    Path("mine.py").write_text("class Walk:\n    pass\n")
    assert "Give an instance" in command("run mine.py:Walk").err


def test_the_help_loads_no_slow_library():
    script = "import sys, des.cli.app; print({'numpy', 'pandas', 'pydantic'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
