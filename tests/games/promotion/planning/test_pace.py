"""What a reforecast learns of the pace, and from which days."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import des
from benchmarks.reforecast_coverage import DAYS, TABLE, TIERS, Case, handed_out, is_held, plan_of, tickets_earned

pytestmark = pytest.mark.filterwarnings("ignore::des.ResultWarning")

TESTS = Path(__file__).parents[3]
DAILY = {"count": 300, "visit_chance": 0.45, "pieces_per_visit": 5}


def game_of(players, days=30, **keys):
    prizes = [{"name": "Cash", "needs": ["C"], "value": 1}]
    keys = {"pieces": {"A": 5, "B": 3, "C": 2}, "pool": {"unlimited": True}, "prizes": prizes} | keys
    return des.Promotion(days=days, players=players, **keys)


def actuals(tickets):
    """From tickets[player, day]."""
    return handed_out(np.asarray(tickets), False, np.random.default_rng(1))


def visits(chance, days, size=5, players=300):
    return size * (np.random.default_rng(1).random((players, days)) < chance)


def wanted(game, tickets, day, **keys):
    """The pieces wanted in all, and the reforecast."""
    outlook = des.reforecast(game, actuals(tickets), day, 300, 1, workers=1, **keys)
    return outlook.result.summary().loc["pieces_wanted"], outlook


def holds(row, truth):
    return abs(row["mean"] - truth) < 3.5 * row["sd"] < 0.1 * truth


@pytest.mark.parametrize(("chance", "risk"), [(0.62, 1), (0.325, 0)], ids=["faster", "slower"])
def test_the_rate_of_visits_is_learnt_where_a_visit_earns_several_pieces(chance, risk):
    game, tickets = game_of({"segments": [DAILY]}, pool={"margin": 0.25}), visits(chance, 30)
    pieces, outlook = wanted(game, tickets, 10)
    assert holds(pieces, tickets.sum())
    assert outlook.result.summary().loc["stock_out", "mean"] == pytest.approx(risk, abs=0.01)
    seen = np.count_nonzero(tickets[:, :10]) / (300 * 0.45 * 10)
    assert f"{seen:.2f} times the visits forecast for these days, with 1.00 times the pieces a visit" in outlook.pace
    assert "does not fit" in outlook.pace


def test_the_pieces_a_visit_are_learnt_apart_from_the_visits():
    tickets = visits(0.3, 30, size=8)
    pieces, outlook = wanted(game_of({"segments": [DAILY]}), tickets, 10)
    assert holds(pieces, tickets.sum())
    assert holds(outlook.result.summary().loc["visits"], np.count_nonzero(tickets))


def test_a_crowd_that_the_forecast_lacks_is_learnt():
    tickets = np.vstack([visits(0.1, 30, size=1, players=900), visits(0.8, 30, size=12, players=100)])
    pieces, outlook = wanted(game_of({"segments": [DAILY]}), tickets, 10)
    assert holds(pieces, tickets.sum())
    assert "mix was estimated again" in outlook.pace


def test_a_history_is_scaled_to_the_pace():
    player, day = np.nonzero(visits(0.3, 30))
    history = {"ids": np.arange(300).astype(str), "player": player, "day": day + 1, "pieces": 0 * day + 5}
    tickets = visits(0.45, 30)[::-1, ::-1]
    pieces, _ = wanted(game_of({"history": history}), tickets, 15)
    assert abs(pieces["mean"] - tickets.sum()) < 3.5 * pieces["sd"] < 0.1 * tickets.sum()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["table", "tiers, visits, pieces and turnout"])
def test_the_90_percent_interval_holds_the_final_cost_at_any_pace(name):
    worlds = 30
    held = sum(is_held(name, world, runs=60) for world in range(worlds))
    assert held >= 0.9 * worlds - 3 * np.sqrt(worlds * 0.9 * 0.1)


@pytest.mark.parametrize("players", [TABLE, TIERS], ids=["table", "segments"])
def test_days_on_which_the_pool_was_empty_do_not_slow_the_pace(players):
    rng = np.random.default_rng(1)
    tickets = tickets_earned(players, "", rng)
    plan, draws = plan_of(Case(players, "", runs_dry=True), rng), handed_out(tickets, True, rng)
    outlook = des.reforecast(plan, draws, 7, 300, 1, workers=1)  # the file ends early, with no flag
    summary = outlook.result.summary()
    assert draws.day[draws.day <= 7].max() < 7
    for metric, truth in {"pieces_issued": len(draws.day), "pieces_wanted": tickets.sum()}.items():
        assert abs(summary.loc[metric, "mean"] - truth) < 3.5 * summary.loc[metric, "sd"] < 0.25 * truth
    assert summary.loc["stock_out", "mean"] == 1
    assert "The pool was empty by the end of day" in outlook.pace


def test_with_no_stocked_day_the_forecast_stands():
    game = game_of({"segments": [DAILY]}, pieces={"A": 10, "B": 50_000, "C": 10}, pool=None)
    game = game.vary({"releases": [{"piece": "B", "copies": "all", "on": 3}]})
    rows = pd.DataFrame({"player": np.arange(20) // 5, "date": "2027-03-01", "piece": ["A", "C"] * 10})
    outlook = des.reforecast(game, rows, 2, 500, 1, workers=1)
    assert outlook.result.summary().loc["pieces_issued", "p50"] == pytest.approx(300 * 0.45 * 5 * 28, rel=0.15)
    assert "the rest follows the forecast" in outlook.pace


def test_days_past_the_end_of_the_file_are_refused_unless_nobody_played():
    game, tickets = game_of({"segments": [DAILY]}), visits(0.45, 5)
    with pytest.raises(des.InputError, match=r"day: the actuals end on day 5, .* day 6 to day 10.*--nobody-played"):
        wanted(game, tickets, 10)
    pieces, _ = wanted(game, tickets, 10, nobody_played=True)
    assert pieces["p05"] < 3 * tickets.sum() < pieces["p95"]


def test_so_is_a_gap_between_busy_days():
    game, tickets = game_of({"segments": [DAILY]}), visits(0.45, 10)
    tickets[:, 3] = 0
    with pytest.raises(des.InputError, match="actuals: there is no piece for day 4, though"):
        wanted(game, tickets, 10)
    closed = game.vary({"players.segments": [DAILY | {"visit_chance": [0.45, 0.45, 0.45, 0, 0.45, 0.45, 0.45]}]})
    assert not wanted(closed, tickets, 10)[1].warnings


@pytest.mark.parametrize(("planned", "real"), [("early", "spread"), ("late", "spread"), ("spread", "early")])
def test_the_rest_follows_the_pacing_that_the_players_keep(planned, real):
    tickets = tickets_earned(TABLE | {"pacing": real}, "", np.random.default_rng(1))
    pieces, outlook = wanted(game_of(TABLE | {"pacing": planned}, DAYS), tickets, 9)
    assert holds(pieces, tickets.sum())
    assert any(f'The rest is forecast with "{real}"' in warning for warning in outlook.warnings)


def test_a_daily_limit_that_does_not_hold_does_not_cap_the_rest():
    tickets = visits(0.45, 30, size=8)
    pieces, outlook = wanted(game_of({"segments": [DAILY], "daily_limit": 5}), tickets, 10)
    assert holds(pieces, tickets.sum())
    assert any("forecast with a limit of 8" in warning for warning in outlook.warnings)


def test_days_that_are_busy_or_quiet_as_a_whole_widen_the_interval():
    """Each day's chance is 0.3 or 0.6, so the mean of 10 days is off by 0.047, and that of the next 20 by 0.034."""
    game = game_of({"segments": [DAILY]})
    pieces, _ = wanted(game, visits(np.resize([0.3, 0.6], 10), 10), 10)
    assert pieces["sd"] == pytest.approx(300 * 5 * 20 * np.hypot(0.047, 0.034), rel=0.25)


def test_a_reforecast_saved_before_the_pace_was_learnt_opens_but_does_not_replay(tmp_path):
    """Release 88b629d saved it, from the example under-way.toml at day 4."""
    folder = shutil.copytree(TESTS / "released" / "reforecast", tmp_path / "saved")
    result = des.open(folder)
    pd.testing.assert_frame_equal(result.runs, pd.read_parquet(folder), check_dtype=False)
    assert result.to_json()["tables"]["days"][-1]["cost"] == pytest.approx(result.runs["cost"].mean())
    assert "Corner shop" in des.write_report(result, tmp_path / "report.html").read_text(encoding="utf-8")
    for repeat in (lambda: result.replay(0), lambda: result.rows("days")):
        with pytest.raises(des.InputError, match=r"cannot be played again. The compiled engine has been corrected"):
            repeat()
    game = des.load(TESTS.parent / "examples" / "under-way.toml")
    with pytest.raises(des.InputError, match=r"cannot be resumed|another experiment"):
        des.reforecast(game, TESTS.parent / "examples" / "actuals.csv", 4, 9, out=folder)
    assert des.open(folder).count == 6


def test_a_new_reforecast_replays_once_saved(tmp_path):
    game = game_of({"segments": [DAILY | {"count": 20}]})
    des.reforecast(game, actuals(visits(0.6, 10, players=20)), 10, 4, 1, out=tmp_path, workers=1)
    saved = des.open(tmp_path)
    assert saved.replay(3).metrics["cost"] == saved.runs["cost"][3]
