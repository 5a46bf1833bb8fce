import importlib
import inspect
from pathlib import Path

import pandas as pd
import pytest

from analysis import calibration, study, timing

SCENARIOS = sorted(path.stem for path in (Path(__file__).parent.parent / "scenarios").glob("*.py"))


@pytest.mark.parametrize("name", SCENARIOS)
def test_each_scenario_runs_and_says_something(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    main = importlib.import_module(f"scenarios.{name}").main
    usual = inspect.signature(main).parameters["runs"].default
    main(runs=2 if usual < 100 else 40)
    assert capsys.readouterr().out.count("\n") >= 2


def test_the_timing_study_writes_its_tables_and_figures(tmp_path):
    study.main(timing.study, ["--quick", "--out", str(tmp_path)])
    boards = pd.read_csv(tmp_path / "pacing-and-board.csv").set_index(["days", "pacing", "board"])
    assert boards.loc[(7, "early", 5), "mean_day"] < boards.loc[(7, "late", 11), "mean_day"]
    assert pd.read_csv(tmp_path / "print-order.csv")["z"].abs().max() < 4.5
    assert len(list(tmp_path.glob("*.png"))) == 3


def test_the_calibration_study_gives_an_interval_for_each_case():
    table = calibration.study(quick=True)["coverage"]
    assert list(table["case"]) == list(calibration.CASES)
    assert (table["low"] < table["high"]).all()
