"""All runs together: pooled figures, runs that differ in who came and when they ended, and aiming at a percentile."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import des
from tests.measure.queues import run, visit

pytestmark = pytest.mark.filterwarnings("ignore::des.ResultWarning")


def day(env, rng, doctors=3, closes=160):
    """The ambulance comes in about one run in four."""
    env.measure(closes=closes, every=40)
    desk, present = env.resource("doctors", doctors, target=10), env.level("ever_came")

    def patient(name, kind, minutes):
        with env.entity(name, kind):
            present.add(1)
            yield from visit(env, desk, 0, minutes)

    for gap in env.arrivals("patients", 1 / 8):
        yield env.timeout(gap)
        name, kind = ("ambulance", "rare") if rng.random() < 0.015 else ("patient", "usual")
        env.process(patient(name, kind, rng.exponential(20)))


@pytest.fixture(scope="module")
def result():
    return run(day, 100)


def test_pooled_figures_are_those_of_all_the_values(result):
    grants = pd.concat(result.replay(run).events.query("event == 'grant'") for run in range(result.count))
    table = result.table("pooled").set_index(["name", "kind"])
    for kind, waits in ("all", grants["wait"]), ("rare", grants.query("kind == 'rare'")["wait"]):
        row = table.loc["doctors", kind]
        assert row[["p50", "p90", "p95", "p99"]].tolist() == pytest.approx(waits.quantile([0.5, 0.9, 0.95, 0.99]), 0.01)
        assert row[["count", "mean", "on_time"]].tolist() == pytest.approx(
            [len(waits) / 100, waits.mean(), (waits <= 10).mean()]
        )
    assert table.loc[("doctors", "all"), "p95_low"] > result.summary().loc["doctors.wait_p95", "high"]
    by_period = grants["wait"].groupby((grants["time"] - grants["wait"]).to_numpy() // 40).mean()
    assert result.table("time")["doctors.wait"].dropna().tolist() == pytest.approx(by_period.tolist())


@pytest.mark.slow
def test_runs_may_differ_in_who_came_and_when_they_ended(result, tmp_path):
    counts, table, rows = result.values("ambulance.count"), result.table("time"), result.rows("time")
    assert counts[0] == 0 < counts.sum()
    assert np.array_equal(np.isnan(result.values("ambulance.stay")), counts == 0)
    assert result.summary().loc["ambulance.count", ["mean", "runs"]].tolist() == pytest.approx([counts.mean(), 100])
    assert table["time"].iloc[-1] == 40 * np.ceil(result.values("finished").max() / 40)
    for column in "doctors.utilisation", "ever_came.mean":
        assert table[column].tolist() == pytest.approx(rows.groupby("time")[column].mean().tolist())
    assert table["ever_came.mean"].iloc[-1] == pytest.approx(result.values("ever_came.final").mean())

    des.run(day, 20, seed=1, workers=1, out=tmp_path)
    des.run(day, 100, seed=1, workers=1, out=tmp_path)
    saved = des.open(tmp_path)
    pd.testing.assert_frame_equal(saved.runs, result.runs)
    for name in "time", "pooled":
        pd.testing.assert_frame_equal(saved.table(name), result.table(name))


def test_a_period_in_which_one_run_had_a_request_has_no_interval():
    def model(env, rng):
        env.measure(until=2, every=1)
        desk = env.resource("desk", [0, 1], period=0.75)
        env.process(visit(env, desk, rng.uniform(0, 0.5), 0.1))
        if env._seed_and_run[1] == 3:
            env.process(visit(env, desk, 1.75, 0.1))

    table = run(model, 10).table("time")
    assert table["desk.wait"][1] == 0.5
    assert table["desk.wait_high"].isna().tolist() == [False, True]


def test_a_precision_can_aim_at_a_percentile():
    aimed = des.run(day, seed=1, workers=1, precision={"pooled.doctors.p90": "30%"}, min_runs=30)
    row = aimed.table("pooled").iloc[0]
    assert aimed.precision_met and 30 < aimed.count < 1000
    assert max(row["p90_high"] - row["p90"], row["p90"] - row["p90_low"]) <= 0.3 * row["p90"]
    with pytest.raises(des.InputError, match=r'Did you mean "pooled\.doctors\.p95"'):
        des.run(day, seed=1, workers=1, precision={"pooled.doctor.p95": 1}, min_runs=5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("goal", "choice"),
    [
        ({"minimise": "doctors", "where": ["pooled.doctors.p95 <= 30", "pooled.doctors.on_time >= 70%"]}, 4),
        ({"minimise": "pooled.doctors.p90", "where": "doctors <= 4"}, 4),
    ],
)
def test_a_choice_can_aim_at_a_percentile(goal, choice):
    found = des.best(day, {"doctors": [2, 4, 6]}, seed=1, workers=1, min_runs=30, **goal)
    assert (found.choice, found.verdict) == ({"doctors": choice}, "clear")
    assert set(found.metrics) <= set(found.summary()["metric"])


def test_a_comparison_pairs_the_pooled_figures():
    games = [des.model(day, doctors=doctors) for doctors in (3, 4, 3)]
    rows = des.compare(*games, runs=40, seed=1, workers=1, table="pooled")
    more, same = rows.query("name == 'doctors' and kind == 'all' and metric == 'p90'").to_dict("records")
    assert more["low"] < more["difference"] < more["high"] < 0
    assert same["low"] == same["high"] == 0


def bank(env, rng, tills=1):
    env.measure(warmup=2, until=30, every=10)
    till, cash, stay = env.resource("till", tills), env.container("cash", init=100), env.tally("stay")

    def customer():
        came = env.now
        with till.request() as turn:
            yield turn
            yield env.timeout(rng.exponential(1))
            yield cash.get(1)
        stay.add(env.now - came)

    for gap in env.arrivals("customers", 0.9):
        yield env.timeout(gap)
        env.process(customer())


def test_a_result_of_release_88b629d_opens_whole_and_says_why_it_cannot_be_replayed(tmp_path, command):
    """That release made six runs of `bank` under seed 1. Never make them again."""
    folder = shutil.copytree(Path(__file__).parents[1] / "released" / "measured", tmp_path / "saved")
    old, fresh = des.open(folder, bank), run(bank, 6)
    pd.testing.assert_frame_equal(old.runs, pd.read_parquet(folder), check_dtype=False)
    pd.testing.assert_frame_equal(old.table("time"), fresh.table("time")[old.table("time").columns])
    assert old.summary().loc["till.wait", "mean"] == pytest.approx(2.753, abs=5e-4)
    assert "waits are missing" in des.open(folder).warnings[0] and "waits are missing" in " ".join(old.warnings)
    assert command(f"report {folder}").status == 0
    assert "Those served wait 2.753" in Path("report.html").read_text(encoding="utf-8")
    with pytest.raises(des.InputError, match="an earlier release measured it"):
        old.replay(old.highest("till.waiting"))
    with pytest.raises(des.InputError, match="an earlier release measured it"):
        des.run(bank, 10, out=folder)
