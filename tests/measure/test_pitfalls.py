"""Each model of `pitfalls` against its right answer."""

import math

import numpy as np
import pytest

import des
from tests.measure import pitfalls
from tests.measure.queues import assert_agrees, assert_figures, run

pytestmark = pytest.mark.filterwarnings("ignore::des.ResultWarning")


def test_time_off_is_no_work():
    # 0.5 patients an hour take 0.25 hours each. Those still queueing at dusk are seen the next day.
    result = run(pitfalls.off_duty, 30)
    assert_agrees(result, {"doctor.utilisation": 0.125, "doctor.served": 180})
    assert result.values("doctor.away") == pytest.approx(0.5, abs=0.003)


@pytest.mark.slow
def test_whoever_is_moved_up_has_not_left():
    # The order of service does not change the mean wait of M/M/1, which is 0.8 / (1 - 0.8).
    result = run(pitfalls.moved_up, 25)
    assert_agrees(result, {"bed.wait": 4, "bed.served": 2400})
    assert not result.values("bed.reneged").any()


def test_those_who_wait_at_a_store_are_seen():
    # 1,000 come, and the 8 beds take in about 8 + 0.8 * 990 of them.
    result = run(pitfalls.beds_in_a_store, 10)
    assert_agrees(result, {"beds.waiting": 200})
    assert "The queue for beds is still growing" in result.warnings[0]


@pytest.mark.slow
def test_a_deadlock_is_named_first(tmp_path):
    result = run(pitfalls.deadlock, 12)
    stuck = np.flatnonzero(result.values("crane.waiting") + result.values("bay.waiting") == 2)
    events = result.replay(stuck[0]).events
    began = events.query("event == 'request'")["time"].max()
    for words in "deadlock", "bay and crane", f"{len(stuck)} of 12 runs", f"time {began:,.6g}", f"--run {stuck[0]}":
        assert words in result.warnings[0]
    assert len(stuck) >= 10
    assert events.query("event == 'deadlock'")["time"].tolist() == [began]
    page = des.write_report(result, tmp_path / "page.html").read_text(encoding="utf-8")
    assert page.index("There is a deadlock") < page.index("of waits for")


def test_an_urgent_request_replaces_one_of_those_who_stay_on():
    assert_figures(pitfalls.shift_ends, "doctors", preempted=1, served=4, wait=0)


def test_a_caller_who_asks_two_teams_is_one_caller():
    assert_figures(pitfalls.either_team, "own", served=1, reneged=0, wait=0)
    assert_figures(pitfalls.either_team, "spare", served=2, reneged=0, wait=1.5)


def test_a_job_that_resumes_is_served_once():
    assert_figures(pitfalls.breakdown, "press", served=2, wait=5.5, utilisation=12 / 17, away=3 / 20, preempted=1)


def test_overtime_is_no_utilisation():
    assert_figures(pitfalls.overtime, "staff", utilisation=35 / 120, overtime=40)
    by_period = run(pitfalls.overtime, 1).table("time")["staff.utilisation"]
    assert by_period.tolist() == pytest.approx([20 / 60, 15 / 60, math.nan, math.nan], nan_ok=True)


def test_runs_may_end_at_different_times():
    result = run(pitfalls.last_patient, 200)
    assert_agrees(result, {"ends": 67.5})
    late, table = np.mean(result.values("ends") == 75), result.table("time")
    assert table["time"].tolist() == [30, 60, 90]
    assert table["doctor.utilisation"].tolist() == pytest.approx([0, (5 + 5 * late) / 30, 15 * late / 30])


def test_those_who_are_starved_count():
    result = run(pitfalls.starved, 2)
    assert result.values("desk.wait") == pytest.approx(14.85, abs=0.01)
    assert result.at_least == []


def test_unused_patience_does_not_stretch_the_run():
    assert_figures(pitfalls.unused_patience, "server", utilisation=1)


def test_a_function_that_is_cut_off_in_some_runs_is_an_error():
    with pytest.raises(des.ModelError, match="cut off"):
        run(pitfalls.cut_off, 30)
