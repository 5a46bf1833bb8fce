"""Runs with no luck in them, worked out by hand."""

import math

import numpy as np
import pytest
import simpy

import des
from tests.measure.queues import call_centre, played, run, visit

pytestmark = pytest.mark.filterwarnings("ignore::des.ResultWarning")


def of(name, **figures):
    return pytest.approx({f"{name}.{key}": value for key, value in figures.items()}, nan_ok=True)


def part(metrics, expected):
    return {name: metrics[name] for name in expected.expected}


def desk(env, rng):
    env.measure(warmup=2, until=12, every=5)
    till = env.resource("till")
    for at, stay, patience in (0, 4, None), (1, 2, None), (3, 1, 2), (5, 1, None), (9, 9, None), (10, 1, None):
        env.process(visit(env, till, at, stay, patience))


def test_waits_count_by_when_they_began_and_queues_by_the_clock():
    # The last is still waiting at 12, and is served at 18, in the cool-down.
    expected = of("till", queue=0.7, utilisation=0.8, wait=3, waited=2 / 3, served=2, reneged=1, waiting=1)
    assert part(played(desk), expected) == expected
    table = run(desk, 1).table("time")
    assert table["time"].tolist() == [5, 10, 12]
    assert table["till.queue"].tolist() == pytest.approx([1, 0.2, 1])
    assert table["till.utilisation"].tolist() == pytest.approx([1, 0.6, 1])
    assert table["till.wait"].tolist() == pytest.approx([1.5, 0.5, 8])
    assert table["till.reneged_share"].tolist() == pytest.approx([1 / 3, 0, 0])


def test_the_replay_has_events_with_no_log_call():
    events = des.replay(desk, seed=1).events
    assert events["time"].is_monotonic_increasing
    assert events.query("request == 2")[["time", "event"]].to_numpy().tolist() == [[3, "request"], [5, "renege"]]
    assert events.query("event == 'grant'")["wait"].tolist() == [0, 3, 1, 0, 8]
    assert events.query("event == 'cool_down'")["time"].tolist() == [12]
    assert events["event"].iloc[-1] == "ended"


def test_interrupts_and_preemption():
    def ward(env, rng):
        env.measure(until=10)
        bed = env.resource("bed", preemptive=True)

        def patient(at, stay, priority):
            try:
                yield from visit(env, bed, at, stay, priority=priority)
            except simpy.Interrupt:
                return

        env.process(patient(0, 9, 1))
        waiting, served = env.process(patient(1, 9, 2)), env.process(patient(2, 9, 0))
        yield env.timeout(4)
        waiting.interrupt()
        yield env.timeout(2)
        served.interrupt()

    expected = of("bed", queue=0.3, utilisation=0.6, served=2, reneged=1, preempted=1, wait=0, waiting=0)
    assert part(played(ward), expected) == expected


def test_capacity_may_change_with_shifts():
    def shifts(env, rng):
        env.measure(until=10)
        tills = env.resource("tills")
        for _ in range(3):
            env.process(visit(env, tills, 0, 4))
        yield env.timeout(2)
        tills.capacity = 3
        yield env.timeout(4)
        tills.capacity = 0
        env.process(visit(env, tills, 1, 4))

    # The last is never served, and counts with the 13 that it has waited when the cool-down ends.
    expected = of("tills", queue=0.7, utilisation=12 / 14, wait=(2 + 2 + 13) / 4, waiting=1)
    assert part(played(shifts), expected) == expected


def test_a_level_carries_its_value_across_the_warmup():
    def tank(env, rng):
        level, seen = env.level("water", 100), env.tally("seen")
        env.measure(warmup=2, until=6)
        for value in 7, 7, 1, 3:
            yield env.timeout(0.9)
            level.set(value)
            seen.add(level.value)

    expected = {"water.mean": (0.7 * 7 + 0.9 + 2.4 * 3) / 4, "water.min": 1, "water.max": 7}
    expected |= {"seen.mean": 2, "seen.p50": 2, "seen.p95": 2.9, "seen.max": 3, "seen.count": 2}
    # The least-squares slope is the moment about the middle, at time 4, over 4³ / 12.
    moment = (7 * (1.3**2 - 2**2) + (0.4**2 - 1.3**2) + 3 * (2**2 - 0.4**2)) / 2
    expected |= {"water.final": 3, "water.growth": 4 * moment / (4**3 / 12)}
    assert played(tank) == pytest.approx(expected)


def test_things_unused_have_no_wait():
    def idle(env, rng):
        env.resource("till"), env.tally("stay")
        yield env.timeout(5)

    expected = of("till", queue=0, utilisation=0, wait=math.nan, waited=math.nan, served=0)
    assert part(played(idle), expected) == expected
    assert math.isnan(played(idle)["stay.mean"])


def test_containers_and_stores_are_simpys_own():
    def depot(env, rng):
        tank, shelf = env.container("tank", 10, init=4), env.store("shelf", filter=True, items="ab")
        pile = env.store("pile", priority=True, items=[3, 1])
        assert isinstance(tank, simpy.Container) and isinstance(shelf, simpy.FilterStore)
        assert isinstance(env.resource("a", priority=True), simpy.PriorityResource)
        assert isinstance(env.resource("b", preemptive=True), simpy.PreemptiveResource)
        blocked = tank.get(6)
        yield env.timeout(1)
        yield tank.put(5) & blocked
        assert (yield shelf.get(lambda item: item == "b")) == "b" and (yield pile.get()) == 1
        yield env.timeout(1)
        shelf.items = list("wxyz")
        yield env.timeout(2)

    metrics = played(depot)
    assert [metrics[f"{name}.mean"] for name in ("tank", "shelf", "pile")] == [3.25, 2.75, 1.25]


@pytest.mark.parametrize("kind", [{}, {"priority": True}, {"preemptive": True}], ids=str)
def test_measuring_changes_no_event(kind):
    def shop(env, rng, resource):
        def customer(number, **request):
            try:
                yield from visit(env, resource, *rng.integers([60, 8, 5]), **request)
            except simpy.Interrupt:
                number = -number
            left.append((number, env.now))

        left = []
        for number in range(100):
            env.process(customer(number, **({"priority": number % 3} if kind else {})))
        env.run(until=30)
        env.run()
        return left

    plain, ours = simpy.Environment(), des.Environment()
    own = simpy.PreemptiveResource if "preemptive" in kind else simpy.PriorityResource if kind else simpy.Resource
    expected = shop(plain, np.random.default_rng(1), own(plain, 3))
    assert shop(ours, np.random.default_rng(1), ours.resource("tills", 3, **kind)) == expected
    metrics = ours.metrics()
    assert metrics["tills.served"] + metrics["tills.reneged"] == 100
    assert ours.metrics() == metrics


def test_a_long_run_adds_up_as_its_events_do():
    replay = des.replay(des.model(call_centre, until=4100), seed=1)
    events = replay.events.query("name == 'agents'")
    lasting = np.diff(events["time"].clip(lower=100), append=4100)
    assert replay.metrics["agents.queue"] == pytest.approx(lasting @ events["queue"] / 4000)
    assert replay.metrics["agents.utilisation"] == pytest.approx(lasting @ events["busy"] / 40_000)
    waits = events.query("event == 'grant' and time - wait >= 100")["wait"]
    assert replay.metrics["agents.wait_p95"] == pytest.approx(waits.quantile(0.95))


@pytest.mark.parametrize(("step", "until", "ticks"), [(1 / 24, 5, 120), (0.1, 3, 30), (1, 5, 5), (0.7, 1, 1)])
def test_every_tick_up_to_until_fires(step, until, ticks):
    def clock(env, rng):
        env.measure(until=until, every=step)
        fired = env.tally("fired")
        env.level("one", 1)
        while True:
            yield env.timeout(step)
            fired.add(1)

    result = run(clock, 1)
    assert result.values("fired.count") == [ticks]
    assert result.table("time")["one.mean"].tolist() == pytest.approx([1] * math.ceil(round(until / step, 6)))


def test_running_to_until_by_hand_fires_the_last_tick_too():
    def clock(env, rng):
        env.measure(until=5)
        last = env.timeout(sum([1 / 24] * 120))
        env.run(until=5)
        return last.processed

    assert played(clock) == {"value": 1}


def test_a_stream_depends_on_the_seed_the_run_and_its_name_alone():
    def draws(env, rng, first="a"):
        env.stream(first).random(3 * (first != "a")), rng.random()
        return {"a": env.stream("a").random(), "again": env.stream("a").random(), "b": env.stream("b").random()}

    runs = run(draws, 20).runs
    assert runs.equals(run(draws, 20, first="other").runs)
    assert len(np.unique(runs[["a", "again", "b"]])) == 60
    assert des.replay(draws, seed=2).metrics["a"] not in runs["a"].tolist()


def test_what_a_model_returns_stands_beside_what_it_measured():
    def costed(env, rng):
        desk(env, rng)
        env.run(until=12)
        return {"cost": 10 * env.metrics()["till.queue"], "end": env.now}

    assert played(costed) == pytest.approx(played(desk) | {"cost": 7, "end": 12})


def test_a_store_and_a_container_may_be_changed_by_hand():
    def depot(env, rng):
        env.measure(until=10)
        given, added, tank = env.store("given"), env.store("added"), env.container("tank", init=2)
        given.items = stock = [1, 2, 3]
        added.items.extend("abcd")
        yield env.timeout(5)
        added.items.remove("b")
        tank._level = 4
        yield env.timeout(3)
        yield added.get() & given.get()
        assert given.items is stock

    expected = {"given.mean": 2.8, "given.min": 2, "added.mean": 3.3, "added.min": 2, "added.final": 2, "tank.mean": 3}
    assert {key: played(depot)[key] for key in expected} == pytest.approx(expected)


def test_a_share_of_yes_or_no_stays_within_0_and_1():
    def model(env, rng):
        odd = env._seed_and_run[1] == 17
        env.tally("ok").add(not odd)
        env.tally("mixed").add(-3 if odd else True)

    rows = run(model, 40).summary()
    assert rows.loc["ok.mean", ["mean", "high"]].tolist() == pytest.approx([39 / 40, 1])
    assert rows.loc["mixed.mean", "high"] == pytest.approx(0.9 + 2.0227 * 0.1, rel=1e-4)  # Student's t for 40 runs
