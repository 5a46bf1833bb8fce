"""Entities, several requests, rotas and targets in runs with no luck in them, worked out by hand."""

import math
from contextlib import suppress

import pytest
import simpy

import des
from des.metrics.pooled_figures import COLUMNS
from tests.measure.queues import assert_figures, run, visit

pytestmark = pytest.mark.filterwarnings("ignore::des.ResultWarning")

TEAMS = "own", "other", "spare"


def patient(env, kind, at, *steps):
    yield env.timeout(at)
    with env.entity("patient", kind):
        for step in steps:
            yield env.process(step)


def surgery(env, rng):
    env.measure(warmup=1, until=12)
    desk, nurse = env.resource("desk", target=2), env.resource("nurse")
    env.process(patient(env, "early", 0, visit(env, desk, 0, 4)))
    env.process(patient(env, "new", 1, visit(env, desk, 0, 2), visit(env, nurse, 1, 5)))  # waits 3, leaves at 12
    env.process(patient(env, "new", 2, visit(env, desk, 0, 9, patience=1)))
    env.process(patient(env, "old", 5, visit(env, desk, 0, 1), visit(env, nurse, 1, 3)))  # waits 1 and 4, leaves at 15
    env.process(patient(env, "late", 13, visit(env, nurse, 0, 1)))


def test_an_entity_owns_the_requests_of_the_processes_that_it_starts():
    assert_figures(surgery, "patient", count=3, gave_up=1 / 3, stay=(11 + 10) / 2, wait=(3 + 5) / 2)
    assert_figures(surgery, "desk", on_time=1 / 3, served=2, reneged=1)
    assert_figures(surgery, "nurse", wait=2, served=2)


def test_the_pooled_table_has_each_kind():
    table = run(surgery, 2).table("pooled").set_index(["name", "kind"])
    assert list(table) == [f"{x}{end}" for x in COLUMNS for end in ("", "_low", "_high")]
    assert table.loc["desk"].index.tolist() == ["all", "new", "old"]
    assert table.loc["desk", "on_time"].tolist() == pytest.approx([1 / 3, 0, 1])
    assert table.loc["patient", ["count", "mean", "p99"]].to_numpy().tolist() == [
        [2, 10.5, 11],
        [1, 11, 11],
        [1, 10, 10],
    ]


def test_a_replay_follows_each_entity():
    events = des.replay(surgery, seed=1).events.query("entity == 2")
    assert events[["time", "event", "name", "kind"]].to_numpy().tolist() == [
        [2, "arrive", "patient", "new"],
        [2, "request", "desk", "new"],
        [3, "renege", "desk", "new"],
        [3, "leave", "patient", "new"],
    ]


def test_an_entity_inside_another_belongs_to_both():
    def order(env, rng):
        packer, weights = env.resource("packer"), env.tally("weight")
        env.process(visit(env, packer, 0, 3))
        yield env.timeout(1)
        with env.entity("order", "rush"):
            for _ in range(2):
                with env.entity("item"):
                    weights.add(5)
                    yield from visit(env, packer, 0, 1)

    assert_figures(order, "item", count=2, wait=1, stay=2)
    assert_figures(order, "order", count=1, wait=2, stay=4)
    assert run(order, 1).table("pooled").query("kind == 'rush'")["count"].tolist() == [2, 2, 1, 2]


@pytest.mark.parametrize("asks_first", [True, False])
@pytest.mark.parametrize("is_store", [True, False])
def test_whoever_asks_again_is_still_waiting(asks_first, is_store):
    def model(env, rng):
        env.measure(until=10)
        beds = env.store("beds") if is_store else env.resource("beds", [0, 1], period=5)
        ask = beds.get if is_store else beds.request
        env.timeout(5).callbacks.append(lambda _: is_store and beds.put("bed"))
        with env.entity("patient"):
            first = ask()
            yield env.timeout(2)
            again = ask() if asks_first else None
            first.cancel()
            yield again or ask()

    assert_figures(model, "beds", wait=5, queue=0.5)
    assert_figures(model, "patient", gave_up=0, wait=5)


def test_a_request_that_is_moved_to_the_front_by_hand_is_one_request():
    def model(env, rng):
        desk = env.resource("desk")
        for _ in range(3):
            env.process(visit(env, desk, 0, 2))
        env.run(until=1)
        last = desk.queue[-1]
        desk.queue.remove(last)
        desk.queue.insert(0, last)
        env.run()

    assert_figures(model, "desk", served=3, reneged=0, wait=2)


def test_whoever_holds_one_thing_may_still_give_up_on_another():
    def model(env, rng):
        bed, doctor = env.resource("bed"), env.resource("doctor", [0, 1], period=99)
        with bed.request() as turn:
            yield turn
            doctor.request().cancel()
            yield env.timeout(1)
            yield from visit(env, doctor, 0, 1, patience=2)

    assert_figures(model, "doctor", reneged=2, reneged_share=1)


@pytest.mark.parametrize("asks_first", [True, False])
def test_whoever_turns_to_a_free_team_keeps_their_wait_and_their_stay(asks_first):
    def model(env, rng):
        own, other, spare = (env.resource(name, [0, 1], period=99 if name != "spare" else 1) for name in TEAMS)
        with env.entity("caller"):
            asked = [own.request(), other.request()]
            yield env.timeout(31)
            instead = spare.request() if asks_first else None
            for request in asked:
                request.cancel()
            with instead or spare.request() as turn:
                yield turn
                yield env.timeout(5)

    assert_figures(model, "caller", gave_up=0, wait=31, stay=36)
    assert_figures(model, "own", served=0, reneged=0)


def test_an_entity_may_give_up_with_no_request_and_owns_nothing_once_it_has_left():
    def model(env, rng):
        env.measure(until=99)
        cleaner = env.resource("cleaner", [0, 1], period=50)
        with env.entity("patient") as turned_away:
            turned_away.give_up()
        with env.entity("patient"):
            yield env.timeout(2)
            env.process(visit(env, cleaner, 1, 5))
            env.process(patient(env, None, 1, visit(env, cleaner, 0, 5, patience=1)))

    assert_figures(model, "patient", count=3, gave_up=2 / 3, stay=2, wait=0)


def test_a_wait_for_a_lock_that_is_held_for_no_time_counts():
    def model(env, rng):
        pump, tank = env.resource("pump"), env.container("tank", init=9)
        env.process(visit(env, pump, 0, 4))
        yield env.timeout(1)
        with pump.request() as turn:
            yield turn
            yield tank.get(1)

    assert_figures(model, "pump", served=2, wait=1.5)


def test_never_being_served_counts_against_the_target():
    def model(env, rng):
        env.measure(until=10)
        desk = env.resource("desk", target=100)
        for _ in range(2):
            env.process(visit(env, desk, 1, 1000))

    assert_figures(model, "desk", on_time=0.5, wait=19 / 2)
    assert {"desk.on_time", "pooled.desk.on_time"} <= set(run(model, 1).at_least)


def test_a_shift_changes_before_all_else_and_may_be_unlimited():
    def model(env, rng):
        env.measure(until=40, every=10)
        staff = env.resource("staff", [1, 0, math.inf], period=10)
        for at in 5, 10, 10:
            env.process(visit(env, staff, at, 12))

    # The two that come at 10 start at 20. At 30 one of them goes into overtime.
    assert_figures(model, "staff", wait=20 / 3, utilisation=(5 + 2) / 20, overtime=7 + 2)
    assert run(model, 1).table("time")["staff.utilisation"].tolist() == pytest.approx(
        [0.5, math.nan, math.nan, 0.2], nan_ok=True
    )


def test_nobody_is_preempted_while_the_capacity_is_0():
    def model(env, rng):
        env.measure(until=30)
        staff = env.resource("staff", [2, 0, 1], period=10, preemptive=True)

        def job(at, priority):
            with suppress(simpy.Interrupt):
                yield from visit(env, staff, at, 50, priority=priority)

        for at, priority in (0, 1), (0, 1), (12, 0):
            env.process(job(at, priority))

    assert_figures(model, "staff", preempted=1, wait=8 / 3)


def test_a_containers_interval_passes_its_first_capacity():
    def model(env, rng):
        env.measure(until=2, every=1)
        grown, drawn = env.container("grown", 1), env.container("drawn", 1 + 9 * env._seed_and_run[1])
        grown._capacity = 100
        grown.put(rng.uniform(5, 6)), drawn.put(drawn.capacity / 2)

    result = run(model, 8)
    figures, last = result.summary().loc["grown.mean"], result.table("time").iloc[-1]
    assert figures["high"] - figures["mean"] == pytest.approx(figures["mean"] - figures["low"])
    assert last["drawn.mean_high"] == pytest.approx(result.summary().loc["drawn.mean", "high"])
