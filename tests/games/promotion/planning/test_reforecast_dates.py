"""Which date a reforecast takes as day 1, and what it asks before it does."""

from datetime import date
from types import SimpleNamespace

import pandas as pd
import pytest

import des
from des.games.promotion.views.app import APP
from tests.games.promotion.games import small
from tests.present.fronts import console_text

pytestmark = pytest.mark.filterwarnings("ignore::des.ResultWarning")

GAME = small(pool={"unlimited": True})
BUSY = [(f"p{player}", f"2027-03-0{day}", "Red") for day in (1, 2, 3) for player in range(30)]


def rows(draws):
    return pd.DataFrame(draws, columns=["player", "date", "piece"])


def reforecast(actuals, day, game=GAME, **keys):
    return des.reforecast(game, actuals, day, 3, 1, workers=1, **keys)


@pytest.mark.parametrize("day", [2, "2027-03-02", date(2027, 3, 2)])
def test_the_day_may_be_a_date_whenever_the_file_has_dates(day):
    for actuals in rows(BUSY), des.read_actuals(rows(BUSY), list(GAME.pieces)):
        outlook = reforecast(actuals, day)
        assert (outlook.day, outlook.start, outlook.to_json()["start"]) == (2, date(2027, 3, 1), "2027-03-01")
        assert outlook.pace.startswith("Day 1 is 2027-03-01. 30 players have earned 60 pieces.")


def test_a_file_that_numbers_its_days_has_no_date():
    numbered = pd.DataFrame({"player": ["a", "b"], "day": [1, 2], "piece": "Red"})
    assert reforecast(numbered, 2).start is None
    assert reforecast(numbered, "2027-03-02", start="2027-03-01").day == 2
    with pytest.raises(des.InputError, match="needs the date of day 1"):
        reforecast(numbered, "2027-03-02")


def test_actuals_that_were_read_apart_are_put_on_the_games_calendar():
    actuals = des.read_actuals(rows(BUSY[30:32]), list(GAME.pieces))
    issued = reforecast(actuals, 2, GAME.vary({"start": "2027-03-01"})).result.table("days")["pieces_issued"]
    assert issued[:2].tolist() == [0, 2]
    with pytest.raises(des.InputError, match="actuals: they begin before the start, 2027-03-03"):
        reforecast(actuals, 2, start="2027-03-03")


def test_the_start_may_be_written_as_the_file_writes_dates():
    assert reforecast(rows(BUSY), 2, start="1 March 2027").start == date(2027, 3, 1)


@pytest.mark.parametrize("stray", ["2027-02-28", "2027-02-25", "2026-03-01"])
def test_a_stray_row_before_all_the_rest_is_asked_about(stray):
    actuals = rows([*BUSY, ("test", stray, "Red")])
    for read in (lambda: reforecast(actuals, 3), lambda: des.read_history(actuals.drop(columns="piece"))):
        with pytest.raises(des.InputError, match=f"{stray}.* would be day 1, but nearly every row is from 2027-03-01"):
            read()
    assert len(des.read_actuals(actuals, list(GAME.pieces), since="2027-03-01").day) == len(BUSY)
    assert des.read_actuals(actuals, list(GAME.pieces), start=stray).start == date.fromisoformat(stray)


def test_a_quiet_opening_is_no_stray():
    opening = [(f"p{player}", "2027-02-28", "Red") for player in range(2)]
    assert des.read_actuals(rows(opening + BUSY), list(GAME.pieces)).start == date(2027, 2, 28)


def test_the_command_takes_a_date_and_asks_about_days_past_the_file(command):
    rows(BUSY).to_csv("actuals.csv", index=False)
    line = "reforecast street-sets --set 'pieces={Red=1}' --set 'prizes=[]' --actuals actuals.csv --runs 3 --workers 1"
    shown = command(f"{line} --day 2027-03-03").out
    assert "after day 3 (Wed 3 Mar 2027)" in shown
    assert "Day 1 is 2027-03-01." in shown
    refused = command(f"{line} --day 5")
    assert (refused.status, "--nobody-played" in refused.err) == (2, True)
    assert command(f"{line} --day 5 --nobody-played").status == 0


def test_the_app_asks_in_its_own_words():
    tool = next(tool for tool in APP.tools if tool.name == "reforecast")

    def screen(**given):
        given = {"actuals": rows(BUSY), "day": date(2027, 3, 5), "start": None, "runs": 3} | given
        ask = SimpleNamespace(game=GAME, given=given, reading=lambda name: {}, options={"seed": 1, "workers": 1})
        return console_text(tool.answer(ask))

    with pytest.raises(des.InputError) as caught:
        screen(nobody_played=False)
    assert "nobody_played" in [mend.key for mend in caught.value.mends if mend.is_argument]
    assert "nobody_played" not in caught.value.problem and "--" not in caught.value.problem
    assert "\nDay 1 is 2027-03-01." in screen(nobody_played=True)
