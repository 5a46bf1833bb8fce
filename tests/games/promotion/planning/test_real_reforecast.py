"""Reforecasts of games with dates, tickets, boosts, releases, trading and the rest, checked on simulated runs."""

import numpy as np
import pandas as pd
import pytest

import des
from analysis.calibration import actuals_of, is_held
from des.games.promotion.planning.mix import FALSE_ALARMS, check_mix
from tests.games.promotion.games import close_to, small

pytestmark = pytest.mark.filterwarnings("ignore::des.ResultWarning")

CALENDAR = {
    "start": "2027-03-03",
    "tickets": {"pieces": 2, "price": 0.5},
    "boosts": [{"on": ["Thu", "Sun"], "times": 3}],
    "pool": {"margin": 1},
    "releases": [{"piece": "Gold", "copies": 10, "on": [3, 5]}],
    "prizes.Colours.limit": None,
}
BUYING = {"up_to": 1, "of": ["Red", "Green", "Blue"]}
PITY = {"pool": {"unlimited": True}, "pity": {"pieces": ["Gold", "Blue"], "hard": 3, "guarantee": "Gold"}}
MOMENTS = {"prizes": [{"name": "Coffee", "value": 30, "per_player": 1, "moments": {"count": 25}}]}


def rows(*draws, date="2027-03-03"):
    return pd.DataFrame([(player, date, piece) for player, piece in draws], columns=["player", "date", "piece"])


def cut(game, day, run=0):
    draws = actuals_of(des.replay(game, 1, run))
    return draws[draws["date"] < pd.Timestamp(game.start or "2026-03-01") + pd.Timedelta(days=day)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [{}, {"trading": {"share": 0.5, "group_size": 3, "mode": "pass-spares"}, "grand_prize.buy_missing": BUYING}],
    ids=["alone", "trading"],
)
def test_the_90_percent_interval_holds_the_final_cost_about_9_times_in_10(changes):
    game, cuts = small().vary(CALENDAR).vary(changes), 40
    held = sum(is_held(game, game, run, runs=100, day=3) for run in range(cuts))
    assert abs(held - 0.9 * cuts) <= 3 * np.sqrt(cuts * 0.9 * 0.1)


@pytest.mark.parametrize("changes", [{}, {"tickets.distinct": True, "grand_prize.buy_missing": BUYING}])
def test_at_the_last_day_the_figures_are_the_actual_ones(changes):
    game = small().vary(CALENDAR).vary({"grand_prize.limit": 2, "grand_prize.cost": 400} | changes)
    outlook, actual = des.reforecast(game, cut(game, 6), "2027-03-08", 3, 1), des.replay(game, 1).metrics
    assert (outlook.day, outlook.unknown, outlook.warnings) == (6, [], ())
    for metric in "cost", "tickets_issued", "revenue", "grand_prize_day", "pieces_left":
        assert set(outlook.result.runs[metric]) == {actual[metric]}


@pytest.mark.parametrize("changes", [CALENDAR | MOMENTS | {"trading": {"share": 0.5}}, PITY], ids=["calendar", "pity"])
def test_the_engines_agree(changes):
    game = small().vary({key: value for key, value in changes.items() if "Colours" not in key})
    one, other = (des.reforecast(game, cut(game, 3), 3, 4, 1, engine=engine) for engine in ("simpy", "compiled"))
    pd.testing.assert_frame_equal(one.result.runs, other.result.runs)


def test_day_1_is_the_games_start_whatever_the_first_date():
    game, actuals = small(start="2027-03-01"), rows(("a", "Red"))
    assert des.reforecast(game, actuals, "2027-03-03", 2, 1).result.table("days")["pieces_issued"][1:3].tolist() == [
        0,
        1,
    ]
    assert des.reforecast(small(), actuals, "2027-03-03", 2, 1, start="2027-03-01").day == 3
    with pytest.raises(des.InputError, match="the game starts on 2027-03-01"):
        des.reforecast(game, actuals, 3, start="2027-03-03")
    with pytest.raises(des.InputError, match="day: 2027-04-01 is outside the game"):
        des.reforecast(game, actuals, "2027-04-01")


def test_pity_counts_the_actual_draws():
    """Each player has missed twice and can draw once more, so whatever they draw is a pity piece."""
    game = small(days=3, players={"daily_limit": 1, "pacing": "early", "earning": {3: 2}}, **PITY)
    actuals = pd.concat([rows(("a", "Red"), ("b", "Red")), rows(("a", "Red"), ("b", "Green"), date="2027-03-04")])
    issued = des.reforecast(game, actuals, 2, 50, 1).result.table("pieces").set_index("piece")["issued"]
    assert (issued["Red"], issued["Green"]) == (3, 1)
    assert issued["Gold"] + issued["Blue"] > 1


def test_past_moments_are_won_in_the_past():
    game = small(grand_prize=None, players={"daily_limit": 1, "earning": {3: 200}}, **MOMENTS)
    outlook = des.reforecast(game, cut(game, 3), 3, 400, 1)
    assert outlook.unknown == ["when the winning moments fell"]
    assert close_to(outlook.result.table("days").iloc[2], 30 * 25 / 2 * (1 - 1 / 600), "cost")
    with pytest.raises(des.InputError, match=r"prizes\.moments\.window: A reforecast cannot"):
        des.reforecast(game.vary({"prizes.Coffee.moments.window": 5}), cut(game, 3), 3)


@pytest.mark.parametrize("day", [2, 6])
def test_players_quit_once(day):
    """The board falls in the first minutes, so 500 of 1,000 go on, each with 0.6 of a piece a day."""
    segments = [{"count": 1000, "visit_chance": 0.6, "quit_chance": 0.5}]
    game = small(days=10, players={"segments": segments}, grand_prize={"value": 5, "needs": ["Red"]}, prizes=[])
    outlook = des.reforecast(game, actuals := cut(game, day), day, 200, 1)
    to_come = outlook.result.summary().loc["pieces_issued", "mean"] - len(actuals)
    assert to_come / (10 - day) / 0.6 == pytest.approx(500, abs=4 * np.sqrt(1000 / 4))
    assert "fits the forecast" in outlook.pace
    assert not outlook.warnings


def test_who_is_one_piece_away_goes_by_own_hands_sure_buyers_and_prizes_left():
    game = small(start="2027-03-03", releases=[{"piece": "Gold", "on": 4}], trading={"share": 1})
    game = game.vary({"grand_prize.limit": 2, "grand_prize.buy_missing": BUYING, "prizes.Colours.limit": 0})
    hands = {"won": "Red Green Gold", "a": "Red Green", "b": "Gold Red", "c": "Blue"}
    actuals = rows(*((player, piece) for player, pieces in hands.items() for piece in pieces.split()))
    near = des.reforecast(game, actuals, 1, 5, 1).one_piece_away
    assert near[["player", "piece", "held_back"]].to_numpy().tolist() == [
        ["a", "Gold", 1],
        ["b", "Green", 0],
        ["b", "Blue", 0],
    ]
    assert set(near["prize"]) == {"Grand prize"}
    assert des.reforecast(game.vary({"grand_prize.buy_missing.chance": 0.5}), actuals, 1, 5, 1).one_piece_away[
        "player"
    ].tolist() == ["won"]


def test_a_file_of_tickets_and_not_pieces_is_questioned():
    outlook = des.reforecast(small().vary(CALENDAR), rows(("a", "Red"), ("b", "Blue")), 1, 5, 1)
    assert any("2 of 2 visits do not fit the game's tickets" in warning for warning in outlook.warnings)
    with pytest.raises(des.InputError, match="actuals: 20 of 20 visits do not fit the game's tickets"):
        des.reforecast(small().vary(CALENDAR), rows(*((str(player), "Red") for player in range(20))), 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "rule",
    [{"tickets": {"pieces": 3, "distinct": True}}, {"releases": [{"piece": "Blue", "copies": 120, "on": 4}]}, PITY],
    ids=["distinct", "release", "pity"],
)
def test_the_mix_is_judged_by_the_games_own_rules(rule):
    plain = small(pool={"margin": 3}, prizes=[], grand_prize=None, tickets={"pieces": 1 + 2 * ("tickets" in rule)})
    game, pools = plain.vary(rule), 15

    def alarms(dealt_by, judged_by):
        def so_far(run):
            return {"day": 3, "actuals": des.read_actuals(cut(dealt_by, 3, run), list(game.pieces))}

        return sum(bool(check_mix(judged_by.vary({"so_far": so_far(run)}), run)[1]) for run in range(pools))

    assert alarms(game, game) <= pools * FALSE_ALARMS + 3 * np.sqrt(pools * FALSE_ALARMS)
    assert alarms(game, plain) > pools / 2
    if "releases" not in rule:  # a piece drawn before its release is refused outright
        assert alarms(plain, game) > pools / 2
