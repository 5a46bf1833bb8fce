"""A reforecast from totals, against answers that can be worked out by hand, and against the engines."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, settings
from hypothesis import given as given_any

import des
from benchmarks.totals_coverage import CASES, GAME, LEAST, MOST, measure, played
from des.core.mechanics import unhandled
from des.games.promotion.planning.totals.model import Inference
from des.games.promotion.planning.totals.reading import Totals
from des.games.promotion.planning.totals.yields import yields_of
from des.games.promotion.spec.mechanics import FROM_TOTALS
from tests.games.promotion.games import close_to, promotions, small

RANGE = {"low": 0.2, "likely": 0.4, "high": 0.7}
FRIES = {"name": "Fries", "needs": ["Fries"], "value": 2, "claim_rate": RANGE}
CAR = {"name": "Car", "needs": ["Car"], "value": 1000}


def paper(**keys):
    """It issues 1,000 tickets in each of 4 weeks, from a pool of 8,000."""
    return des.Promotion(
        **{
            "days": 28,
            "pieces": {"Fries": 4000, "Car": 4, "Blank": 3996},
            "players": {"daily_limit": 1, "earning": {4: 1000}},
            "prizes": [FRIES, CAR],
        }
        | keys
    )


def given(game, tickets, runs=2000, **claims):
    days = 7 * np.arange(1, len(tickets) + 1)
    totals = pd.DataFrame({"day": days, "tickets": tickets} | {k.replace("_", " "): v for k, v in claims.items()})
    return des.reforecast(game, totals=totals, counts="per-row", runs=runs, seed=1, workers=1)


def prize(outlook, name):
    return outlook.result.table("prizes").set_index("prize").loc[name]


def test_a_finished_game_with_no_delay_costs_what_was_claimed():
    outlook = given(paper(), [1000] * 4, 50, Fries=[200, 210, 190, 200], Car=[0, 1, 0, 1])
    assert set(outlook.result.values("cost")) == {3600} == {outlook.cost_claimed}
    assert outlook.result.table("days")["cost"][[6, 13]].tolist() == [400, 1820]
    assert outlook.warnings == ()


@pytest.mark.parametrize("claimed", [0, 2, 4])
def test_each_copy_that_is_left_has_its_conditional_chance(claimed):
    outlook = given(paper(), [1000, 1000], Car=[claimed, 0])
    assert close_to(prize(outlook, "Car"), claimed + (4 - claimed) * 2000 / 6000, "claimed")


def test_claims_tell_nothing_of_copies_that_are_still_held_back():
    outlook = given(paper(releases=[{"piece": "Car", "copies": 2, "on": 15}]), [1000, 1000], Car=[1, 1])
    # The sample's odds have an error of their own, of about the same size as these runs'.
    assert close_to(prize(outlook, "Car"), 2 + 2 * 2000 / 6000, "claimed", errors=6)


def test_late_claims_are_not_taken_for_breakage():
    has_come = 1 - (1 - np.exp(-1))  # This is the mean over a week of wins, with a delay of a week.
    seen = round(500 * 0.6 * has_come)
    late, prompt = (given(paper(forecast={"claim_delay": delay}), [1000], Fries=[seen]) for delay in (7, 0))
    assert late.claims["rate_p05"][0] < 0.6 < late.claims["rate_p95"][0]
    assert prompt.claims["rate_p95"][0] < 0.3


def test_the_delay_changes_no_other_figure_and_no_tool_refuses_it():
    plain, delayed = small(), small(forecast={"claim_delay": 9})
    assert des.run(delayed, 50, 1).runs.equals(des.run(plain, 50, 1).runs)
    assert des.exact(delayed).metrics == des.exact(plain).metrics
    assert "claim_delay" not in plain.describe()["forecast"]


def test_totals_against_a_forecast_with_no_range_are_followed_and_said():
    outlook = given(paper(prizes=[FRIES | {"claim_rate": 0.3}]), [1500, 1500], Fries=[600, 600])
    cost = outlook.result.summary().loc["cost"]
    assert cost["p05"] < 6000 * 0.5 * 0.8 * 2 < cost["p95"] < 1.1 * 4800
    assert "1.5 times the forecast" in outlook.warnings[0]
    assert "stated claim rate of 30.0%" in outlook.warnings[1]


def test_the_pool_and_a_stock_run_out_on_their_days():
    outlook = given(paper(prizes=[FRIES | {"limit": 3125}]), [2500, 2500], Fries=[500, 500])
    assert outlook.runs_out_on[1] == 23  # It is 7 x 8,000 / 2,500 days in.
    assert 2000 <= outlook.reprint < 2600
    (stock,) = outlook.stocks.to_dict("records")
    assert (stock["sold_out"], stock["day_p50"], stock["more_needed"]) == (1, 18, 875)


def test_a_pool_that_ran_out_is_not_taken_for_a_falling_pace():
    outlook = given(paper(), [3000, 3000, 2000, 0])
    assert outlook.runs_out_on[1] == 19
    assert outlook.result.summary()["p50"]["turnout"] == pytest.approx(3, rel=0.02)
    assert set(outlook.result.values("tickets_issued")) == {8000}


def test_a_stock_that_was_all_claimed_is_gone():
    outlook = given(paper(prizes=[CAR | {"limit": 1}]), [1000, 1000], Car=[0, 1])
    assert set(outlook.result.values("cost")) == {1000}
    assert 8 <= outlook.stocks["day_p05"][0] <= outlook.stocks["day_p95"][0] <= 14


def test_a_drawing_on_a_closed_day_is_held():
    segments = [{"count": 1000, "visit_chance": [0.2] * 6 + [0]}]
    game = paper(players={"segments": segments}, prizes=[{"name": "Cash", "value": 10, "drawing": {"winners": 50}}])
    assert set(given(game, [1200, 1200], 200).result.values("cost")) == {500}


def test_the_grand_prize_claimed_or_not():
    game = paper(prizes=[], grand_prize={"needs": ["Car"], "value": 500, "later_value": 10, "guaranteed": False})
    won = given(game, [1000, 1000], Grand_prize=[0, 1], Later_finishers=[0, 0]).result
    assert set(won.values("grand_prize_day")) == set(range(8, 15))
    # The sample's odds have an error of their own, of about the same size as these runs'.
    assert close_to(won.summary().loc["later_finishers"], 3 / 3, errors=6)
    still_open = given(game, [1000, 1000], Grand_prize=[0, 0]).result
    assert still_open.table("days")["grand_prize_won"][13] == 0
    assert close_to(still_open.summary().loc["grand_prize_won"], 1 - (2 / 3) ** 4, errors=6)


def test_an_unlikely_count_is_pointed_out_and_kept():
    outlook = given(paper(), [300], 50, Car=[4])
    assert any('"Car" has 4 claims, which the game\'s odds make very unlikely' in text for text in outlook.warnings)
    assert prize(outlook, "Car")["claimed"] == 4


def large(**keys):
    """The same, with a thousand times the tickets. Fries cost 2 x 0.5 x 4,000,000 x the claim rate."""
    pieces, players = {"Fries": 4_000_000, "Blank": 4_000_000}, {"daily_limit": 1, "earning": {4: 1_000_000}}
    return paper(**{"pieces": pieces, "players": players, "prizes": [FRIES]} | keys)


def claims_after(delay, days):
    """The mean by row, of 500,000 wins a week that are claimed half the time, by integrating over the time of a win."""
    so_far = [day - delay * (1 - np.exp(-day / delay)) for day in days]
    return np.rint(np.diff(so_far, prepend=0) * 500_000 / 7 * 0.5).astype(int).tolist()


@pytest.mark.parametrize("stated", [0, 5, 9])
def test_a_delay_that_the_rows_reject_gives_way_to_theirs(stated):
    outlook = given(large(forecast={"claim_delay": stated}), [10**6] * 3, 500, Fries=claims_after(6, [7, 14, 21]))
    cost = outlook.result.summary().loc["cost"]
    assert 1_950_000 < cost["p05"] < 2_000_000 < cost["p95"] < 2_050_000
    assert any("The rows show claims coming" in text for text in outlook.warnings)


def test_a_right_delay_is_kept_and_one_row_cannot_check_it():
    game = large(forecast={"claim_delay": 6})
    assert given(game, [10**6] * 3, 50, Fries=claims_after(6, [7, 14, 21])).inference.delays == []
    assert "cannot check the stated delay" in given(game, [10**6], 50, Fries=claims_after(6, [7])).warnings[0]


def test_a_mistyped_row_of_claims_is_named():
    outlook = given(paper(), [1000] * 3, 50, Fries=[200, 205, 20])
    assert outlook.warnings[0].startswith('"Fries" has 20 claims in the row that ends on day 21')
    assert outlook.inference.delays == []


def test_one_prizes_claims_do_not_overrule_anothers_stated_rate():
    game = paper(prizes=[FRIES | {"claim_rate": 0.5}, CAR | {"claim_rate": 0.6}])
    outlook = given(game, [1000] * 2, Fries=[100, 100])
    assert prize(outlook, "Fries")["claim_rate"] < 0.25
    assert prize(outlook, "Car")["claim_rate"] == pytest.approx(0.6)


def test_a_part_week_does_not_raise_the_pace():
    """Every week has a million tickets, of which its first five days have 78%."""
    totals = pd.DataFrame({"day": [5, 12, 19], "tickets": [780_000, 10**6, 10**6]})
    outlook = des.reforecast(large(), totals=totals, counts="per-row", runs=1000, seed=1, workers=1)
    tickets = outlook.result.summary().loc["tickets_issued"]
    assert 3_980_000 < tickets["p05"] < 4_000_000 < tickets["p95"] < 4_020_000


def test_a_wrong_turnout_is_not_taken_for_a_drift():
    tickets = given(large(), [1_150_000], 1000).result.summary().loc["tickets_issued"]
    assert 4_500_000 < tickets["p05"] < 4_600_000 < tickets["p95"] < 4_700_000


def test_a_pool_with_a_few_tickets_stranded_has_run_out():
    outlook = given(paper(), [3000, 3000, 1980, 0])
    assert outlook.runs_out_on[1] == 19 and 4000 < outlook.reprint < 4600
    assert set(outlook.result.values("tickets_issued")) == {7980}
    assert "only 20 tickets left" in outlook.warnings[0]


def test_a_surge_that_empties_the_pool_hides_the_reprint():
    outlook = given(paper(), [1000, 1000, 6000], 50)
    assert outlook.reprint is outlook.runs_out_on is outlook.to_json()["metrics"]["turnout"]["mean"] is None
    least = re.search(r"would take ([\d,]+) more tickets", outlook.warnings[0])[1]
    assert int(least.replace(",", "")) == pytest.approx(6000, rel=0.01)  # Each week's forecast comes from a sample.
    assert des.document(outlook).title


def test_claims_after_the_close_settle_the_cost():
    totals = pd.DataFrame({"day": [14, 30, 120], "tickets": [2000, 2000, 0], "Fries": [300, 400, 100]})
    game = paper(prizes=[FRIES], forecast={"claim_delay": 4})
    outlook = des.reforecast(game, totals=totals, runs=50, seed=1, workers=1)
    assert set(outlook.result.values("cost")) == {1600} and outlook.day == 28


@pytest.mark.parametrize(
    ("keys", "tickets", "claims", "problem"),
    [
        ({}, [1000, 1000], {"Car": [3, 2]}, '"Car" has 5 claims by day 14, but the game allows 4'),
        ({"prizes": [CAR | {"limit": 1}]}, [1000], {"Car": [2]}, "its stock is 1"),
        ({}, [10], {"Fries": [11]}, "the pieces issued by then allow 10"),
        ({}, [5000, 4000], {}, "9,000 tickets were issued, but only 8,000 were printed"),
        ({}, [0], {}, "no ticket issued"),
        ({"pieces": {"Car": 1}, "prizes": [CAR], "tickets": {"pieces": 2}}, [1], {}, "any play empties it"),
        ({"releases": [{"piece": "Car", "copies": 3, "on": 8}]}, [1000], {"Car": [2]}, "on offer by then is 1"),
        ({"releases": [{"piece": "Fries", "copies": 900, "on": 8}]}, [1000], {}, "releases only of rare pieces"),
        ({"tickets": {"pieces": 2, "distinct": True}}, [1000], {}, "cannot take this game with all-different tickets"),
    ],
)
def test_what_cannot_be_is_refused_by_name(keys, tickets, claims, problem):
    with pytest.raises(des.InputError, match=problem):
        given(paper(**keys), tickets, **claims)


def test_it_saves_resumes_and_opens(tmp_path):
    def play(runs, tickets=1000, **keywords):
        totals = pd.DataFrame({"day": [7], "tickets": [tickets], "Fries": [200]})
        return des.reforecast(paper(), totals=totals, runs=runs, seed=1, **keywords).result

    play(130, out=tmp_path)
    assert play(250, out=tmp_path).runs.equals(play(250).runs)
    assert des.open(tmp_path).summary()["mean"]["cost"] == pytest.approx(play(250).summary()["mean"]["cost"])
    assert des.document(des.open(tmp_path)).title == "Promotion, given its totals to day 7"
    with pytest.raises(des.InputError, match="no events to replay"):
        des.open(tmp_path).replay(0)
    with pytest.raises(des.InputError, match="another"):
        play(250, 1001, out=tmp_path)


def test_the_command_gives_json_and_a_picture(command, tmp_path):
    game = "days = 14\npieces = { A = 900 }\nplayers = { daily_limit = 1, earning = { 4 = 100 } }\n"
    (tmp_path / "game.toml").write_text(
        f'game = "promotion"\n{game}prizes = [{{ name = "$A$", value = 1, needs = "A" }}]'
    )
    (tmp_path / "totals.csv").write_text("day,tickets,$A$\n7,200,200\n")
    line = "reforecast game.toml --totals totals.csv --runs 50 --seed 1"
    found = command(f"{line} --json --plot totals.png").json
    assert (found["day"], found["cost_claimed"], found["metrics"]["cost"]["p50"]) == (7, 200, 400)
    assert found["metrics"]["winless_share"]["mean"] is None
    assert {"days", "prizes"} <= found["tables"].keys()
    assert (tmp_path / "totals.png").exists()
    for flags in "--day 7", "--export near.csv", "--actuals totals.csv", "--counts sometimes":
        assert command(f"{line} {flags}").status == 2


@pytest.mark.slow
@settings(max_examples=40)
@given_any(promotions())
def test_any_game_keeps_the_claims_of_one_of_its_runs_or_is_refused(game):
    assume(not unhandled(game, FROM_TOTALS))
    books, day = played(game.vary({"measures": None}), 0)[1], (game.days + 1) // 2
    claimed = np.minimum(books.day_wins[0, :, :day].sum(axis=1), books.claimed[0])
    tickets = -(-books.day_issued[0, :day].sum() // game.tickets.pieces)
    totals = pd.DataFrame([{"day": day, "tickets": tickets, **dict(zip(game.prize_names, claimed, strict=True))}])
    try:
        outlook = des.reforecast(game, totals=totals, runs=40, seed=1, workers=1)
    except des.InputError as error:
        assert re.search("no ticket issued|rare pieces|stock of free tickets|any play empties it", str(error)), error
        return
    rows = outlook.result.rows("prizes")
    assert (rows["claimed"].to_numpy().reshape(40, -1) >= claimed).all()
    assert (rows["wins"] >= rows["claimed"]).all()
    assert (outlook.result.values("tickets_issued") >= tickets).all()
    assert json.dumps(outlook.to_json(), allow_nan=False)
    assert des.document(outlook).title.endswith("from totals")


@pytest.mark.slow
def test_workers_give_the_same_runs():
    totals = pd.DataFrame({"day": [7], "tickets": [1000], "Fries": [200]})
    one, two = (des.reforecast(paper(), totals=totals, runs=300, seed=1, workers=n).result for n in (1, 2))
    assert one.runs.equals(two.runs)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, case in CASES.items() if not (case.drift or case.unlisted)])
def test_with_no_totals_it_agrees_with_the_engine(name):
    game, runs = des.Promotion(**GAME | CASES[name].keys), 1000
    inference = Inference(game, yields_of(game, 1, "compiled"), Totals())
    own = inference.batch(inference.runs(1, range(4 * runs))).metrics
    engine = des.run(game, runs, 2, workers=1)
    for metric in game.cost_metric, "prizes_won", "prizes_claimed", "tickets_issued", "grand_prize_won", "stock_out":
        theirs = engine.values(metric)
        error = np.sqrt((theirs.var() + own[metric].var() / 4) / runs + theirs.var() / inference.yields.plays)
        assert abs(own[metric].mean() - theirs.mean()) <= 4.5 * error + 1e-9, metric


@pytest.mark.slow
def test_the_interval_holds_the_final_cost_and_narrows():
    held, widths = measure(CASES["rare pieces and a grand prize"], 60, range(1, 6, 2))
    error = held.mean(axis=1).std(ddof=1) / np.sqrt(len(held))
    assert LEAST - 2 * error <= held.mean() <= MOST + 2 * error
    assert (np.diff(np.median(widths, axis=0)) < 0).all()
