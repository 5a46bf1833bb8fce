"""How a run ends: the cool-down, closing time, the last event, and deadlock."""

import math

import numpy as np
import pytest
import simpy

import des
from tests.measure.queues import assert_figures, played, run, visit

pytestmark = pytest.mark.filterwarnings("ignore::des.ResultWarning")


def test_counts_levels_and_returned_figures_are_taken_at_until():
    def model(env, rng):
        env.measure(until=5)
        desk, done, stays, figures = env.resource("desk"), env.level("done"), env.tally("stay"), {"left": 0}

        def customer():
            yield from visit(env, desk, 0, 4)
            done.add(1), stays.add(env.now)
            figures["left"] += 1

        for _ in range(4):
            env.process(customer())
        env.run()
        return figures

    expected = {"left": 1, "done.final": 1, "stay.count": 1, "desk.served": 2, "desk.waiting": 2, "desk.queue": 2.8}
    assert {key: played(model)[key] for key in expected} == pytest.approx(expected)
    # The last would be served at 12, but the cool-down ends at 10.
    assert_figures(model, "desk", wait=(0 + 4 + 8 + 10) / 4)
    result = run(model, 2)
    assert {"desk.wait", "desk.wait_p95", "pooled.desk.p95"} <= set(result.to_json()["at_least"])
    assert "desk.wait is at least" in " ".join(result.warnings)


def test_an_error_in_the_cool_down_only_ends_it():
    def model(env, rng):
        env.measure(until=5)
        desk, rates = env.resource("desk"), [1] * 6
        for _ in range(2):
            env.process(visit(env, desk, 0, 9))
        while True:
            yield env.timeout(rates[env.now])

    assert_figures(model, "desk", wait=6 / 2)


def shop(env, rng, with_entities=False, until=None):
    """The till is away from 9 to 12, and the clock and the breaks go on for ever."""
    env.measure(closes=10, every=4, until=until)
    till, door = env.resource("till"), env.resource("door")

    def customer():
        yield from visit(env, till, 0, 2)
        yield from visit(env, door, 3, 1)

    def as_entity():
        with env.entity("customer"):
            yield from customer()

    def breaks():
        while True:
            yield from visit(env, till, 9, 3, away=True)

    env.process(breaks())
    env.timeout(9.5).callbacks.append(lambda _: env.process(as_entity() if with_entities else customer()))
    while True:
        yield env.timeout(0.7)


@pytest.mark.slow
@pytest.mark.parametrize("with_entities", [False, True])
def test_the_run_goes_on_until_everyone_inside_is_done(with_entities):
    result = run(shop, 1, with_entities=with_entities)
    assert result.runs.loc[0, ["finished", "till.wait", "till.utilisation"]].tolist() == [18, 2.5, 2 / 15]
    assert result.table("time")["time"].tolist() == [4, 8, 12, 16, 20]
    assert result.table("time")["door.utilisation"].tolist() == [0, 0, 0, 0, 1 / 4]
    for until in 14, 30:
        assert played(des.model(shop, with_entities=with_entities, until=until))["finished"] == 18


def test_arrivals_stop_at_closing_time():
    def model(env, rng):
        env.measure(closes=50)
        came = env.tally("came")
        for gap in env.arrivals("a", 2):
            yield env.timeout(gap)
            came.add(env.now)

    result = run(model, 50)
    assert result.values("came.max").max() < 50 and set(result.values("finished")) == {50}
    assert result.values("came.count").mean() == pytest.approx(100, abs=4 * np.sqrt(100 / 50))


def test_arrivals_that_do_not_stop_are_warned_of():
    def model(env, rng):
        env.measure(closes=10)
        desk = env.resource("desk")
        while True:
            yield env.timeout(1)
            env.process(visit(env, desk, 0, 1.5 * (env.now <= 10)))

    assert "still start after closing time" in " ".join(run(model, 1).warnings)


@pytest.mark.parametrize(("at", "end"), [(1, 3), (11, 22)])
def test_a_rota_stretches_a_run_only_for_those_who_wait(at, end):
    def model(env, rng):
        env.process(visit(env, env.resource("staff", [1, 0], period=10), at, 2, patience=1000 if at == 1 else None))
        env.run()
        return env.now

    assert played(model)["value"] == end


def test_the_patience_of_one_who_was_interrupted_does_not_stretch_the_run():
    def model(env, rng):
        def caller():
            with pytest.raises(simpy.Interrupt):
                yield env.event() | env.timeout(1000)

        env.level("a")
        process = env.process(caller())
        env.timeout(2).callbacks.append(lambda _: process.interrupt())
        env.run(until=math.inf)
        return env.now

    assert played(model)["value"] == 2


def test_until_may_be_infinite():
    def model(env, rng):
        env.measure(until=math.inf)
        env.process(visit(env, env.resource("desk"), 1, 3))

    assert_figures(model, "desk", utilisation=0.75)


def crossing(env, rng, patience=None, servers=1, chance=1):
    crane, bay = env.resource("crane", servers), env.resource("bay", [1, 1], period=3)

    def job(first, second):
        with first.request() as one:
            yield one
            yield env.process(visit(env, second, 2, 1, patience)) if patience else env.process(needs(second))

    def needs(resource):
        yield env.timeout(2)
        with resource.request() as turn:
            yield turn

    order = (bay, crane) if rng.random() < chance else (crane, bay)
    yield env.process(job(crane, bay)) & env.process(job(*order))
    return {"took": env.now, "by_half": [env.now / 2, env.now]}


@pytest.mark.parametrize("way_out", [{"patience": 5}, {"servers": 2}])
def test_a_circle_with_a_way_out_is_no_deadlock(way_out):
    assert not [text for text in run(crossing, 1, **way_out).warnings if "deadlock" in text]


def test_a_run_that_deadlocks_before_its_return_has_no_value(tmp_path):
    result = des.run(des.model(crossing, chance=0.5), 30, seed=1, workers=1, out=tmp_path)
    stuck = np.isnan(result.values("took"))
    assert 5 < stuck.sum() < 25 and set(result.values("took")[~stuck]) == {4}
    assert f"{stuck.sum()} of 30 runs" in result.warnings[0] and f"--run {stuck.argmax()}" in result.warnings[0]
    assert result.table("by_half")["value"].tolist() == [2, 4]
    assert des.open(tmp_path).to_json() == result.to_json()


def test_a_deadlock_is_found_where_helpers_do_the_asking():
    def model(env, rng):
        env.measure(until=9)
        crane, bay = env.resource("crane"), env.resource("bay")

        def seize(resource):
            yield resource.request()

        def job(*resources):
            for resource in resources:
                yield env.process(seize(resource))
                yield env.timeout(1)

        env.process(job(crane, bay)), env.process(job(bay, crane))

    assert "through bay and crane" in run(model, 1).warnings[0]


def test_a_booked_patient_who_is_late_counts_and_a_rota_that_starts_again_is_told_of():
    def model(env, rng):
        env.measure(closes=60)
        doctors = env.resource("doctors", [3, 1], period=30)

        def patient(comes):
            yield env.timeout(comes)
            with env.entity("patient"):
                yield from visit(env, doctors, 0, 5)

        for comes in 59, 59, 80:
            env.process(patient(comes))

    result = run(model, 1)
    assert result.runs.loc[0, ["patient.count", "finished"]].tolist() == [3, 85]
    assert "rota of doctors starts again" in result.warnings[0]
