"""Measured queues against their known answers, each within four standard errors."""

import numpy as np
import pytest
import simpy

import des
from scenarios import call_centre as impatient
from scenarios import inventory
from tests.measure import walk_in
from tests.measure.queues import assert_agrees, assert_pooled, call_centre, run, visit


@pytest.fixture(scope="module")
def centre():
    return run(call_centre, 40)


@pytest.mark.slow
def test_erlang_c(centre):
    truths = {"queue": 1.6367, "utilisation": 0.8, "wait": 0.81836, "waited": 0.40918, "wait_p95": 4.204}
    assert_agrees(centre, {f"agents.{key}": truth for key, truth in truths.items()})
    assert_agrees(centre, {"in_system.mean": 9.6367, "stay.mean": 4.81836, "agents.served": 4000})
    assert_pooled(centre, {"agents.mean": 0.81836, "agents.p95": 4.204, "agents.count": 4000, "stay.mean": 4.81836})
    assert centre.warnings == [] == centre.chances


@pytest.mark.slow
@pytest.mark.parametrize(("agents", "wait"), [(11, 0.32661), (12, 0.13984)])
def test_erlang_c_with_more_agents(agents, wait):
    assert_agrees(run(call_centre, 15, agents=agents), {"agents.wait": wait})


def test_the_service_level_follows_erlang_c():
    """14 agents answer 88.835% of 100 calls a half hour, of 3 minutes each, within 20 seconds."""

    def centre(env, rng):
        env.measure(warmup=30, until=330)
        desk = env.resource("agents", 14, target=1 / 3)
        for gap in env.arrivals("calls", 100 / 30):
            yield env.timeout(gap)
            env.process(visit(env, desk, 0, rng.exponential(3)))

    result = run(centre, 20)
    assert_agrees(result, {"agents.on_time": 0.88835})
    assert_pooled(result, {"agents.on_time": 0.88835})


@pytest.mark.slow
def test_littles_law_holds_in_each_run(centre):
    runs = centre.runs
    # Only the few callers astride either end of the 2,000 minutes part the two sides.
    assert np.allclose(runs["in_system.mean"], runs["stay.count"] / 2000 * runs["stay.mean"], rtol=0.015)
    assert np.allclose(runs["agents.queue"], runs["agents.served"] / 2000 * runs["agents.wait"], atol=0.1)
    assert np.allclose(runs["in_system.mean"], runs["agents.queue"] + 10 * runs["agents.utilisation"], rtol=1e-9)


def test_the_periods_add_up_to_the_metrics(centre):
    table, means = centre.table("time"), centre.summary()["mean"]
    assert table["time"].tolist() == list(range(100, 2101, 100))
    for column in "agents.queue", "agents.utilisation", "in_system.mean":
        assert table[column][1:].mean() == pytest.approx(means[column])
        assert (table[f"{column}_low"] < table[column]).all()


@pytest.mark.slow
def test_erlang_a():
    assert_agrees(run(impatient.call_centre, 40, agents=8), impatient.erlang_a(8))
    # With patience as long as a call, the callers present are Poisson, as if each had an agent.
    assert impatient.erlang_a(1, patience=4)["agents.queue"] == pytest.approx(8 - 1 + np.exp(-8))


@pytest.mark.slow
def test_priorities_follow_cobham():
    result = run(walk_in.clinic, 30, rates=(9,))
    assert_agrees(result, {"doctors.queue": walk_in.mean_queue([9] * 12)})
    assert_pooled(result, {f"doctors.{kind}.mean": wait for kind, wait in walk_in.cobham(9).items()})


@pytest.mark.slow
def test_a_daily_rush_follows_kolmogorov():
    result = run(walk_in.clinic, 40)
    assert_agrees(result, {"doctors.queue": walk_in.mean_queue(walk_in.RUSH), "doctors.utilisation": 0.5})
    assert result.warnings == []


def test_an_inventory_costs_what_it_should():
    assert_agrees(run(inventory.inventory, 40), {"cost": inventory.exact_cost(4, 18)})


def test_preemptive_priorities():
    """In M/M/1 the urgent see no others, and all together are one M/M/1 queue."""

    def shop(env, rng):
        env.measure(warmup=50, until=1050)
        machine, stays = env.resource("machine", preemptive=True), [env.tally("urgent"), env.tally("routine")]

        def job(priority):
            came, work = env.now, rng.exponential()
            while work:
                with machine.request(priority=priority, preempt=not priority) as turn:
                    try:
                        yield turn
                        yield env.timeout(work)
                        work = 0
                    except simpy.Interrupt as stop:
                        work -= env.now - stop.cause.usage_since
            stays[priority].add(env.now - came)

        for gap in env.arrivals("jobs", 0.6):
            yield env.timeout(gap)
            env.process(job(int(rng.integers(2))))

    truths = {"urgent.mean": 1 / 0.7, "routine.mean": 1 / 0.7 / 0.4, "machine.queue": 0.9, "machine.utilisation": 0.6}
    assert_agrees(run(shop, 40), truths | {"machine.preempted": 1000 * 0.3 * 0.3, "machine.reneged": 0})


def test_fixed_service_follows_pollaczek_and_khinchine():
    def booth(env, rng):
        env.measure(warmup=50, until=1050)
        line = env.store("line")

        def serve():
            while True:
                yield line.get()
                yield env.timeout(1)

        env.process(serve())
        for gap in env.arrivals("cars", [0.7]):
            yield env.timeout(gap)
            line.put("car")

    assert_agrees(run(booth, 40), {"line.mean": 0.7**2 / (2 * 0.3)})


def test_arrivals_follow_their_rates():
    def gaps(env, rng):
        yield env.timeout(3)
        times = 3 + np.cumsum([gap for gap, _ in zip(env.arrivals("a", [5, 0, 20], 2), range(400), strict=False)])
        return {"counts": np.histogram(times, np.arange(0, 15, 2))[0], "none": 0}

    result = run(gaps, 400)
    expected = np.array([0, 0, 40, 10, 0, 40, 10])
    assert (abs(result.table("counts")["value"] - expected) <= 4 * np.sqrt(expected / 400)).all()
    counts = result.rows("counts").query("index == 2")["value"]
    assert counts.var() == pytest.approx(40, abs=4 * 40 * np.sqrt(2 / 400))


def test_the_suggested_warmup_outlasts_the_start():
    def pool(env, rng):
        """With a server for everyone, the mean is 30 (1 - exp(-t / 10))."""
        env.measure(until=200, every=4)
        present = env.level("present")
        for gap in env.arrivals("swimmers", 3):
            yield env.timeout(gap)
            present.add(1)
            env.timeout(rng.exponential(10)).callbacks.append(lambda _: present.add(-1))

    assert 20 <= des.suggest_warmup(run(pool, 60)) <= 80


def test_an_overloaded_queue_is_warned_of():
    with pytest.warns(des.ResultWarning) as caught:
        result = run(call_centre, 4, agents=7)
    assert "queue for agents is still growing" in str(caught[0].message)
    assert "still waiting at the end" in result.warnings[0]
    # Four runs cannot give their own spread. A line fitted to a random walk rises with 6/5 of its variance.
    error = np.sqrt(6 / 5 * 2000 * (2 + 7 / 4) / 4)
    assert result.values("agents.queue_growth").mean() == pytest.approx(2000 * (2 - 7 / 4), abs=4 * error)
    assert des.suggest_warmup(result, "agents") is None


def test_rates_keep_to_the_clock_when_the_process_waits_for_other_things():
    def machine(env, rng):
        env.measure(until=200)
        at_night = env.tally("at_night")
        for gap in env.arrivals("faults", [0, 2], 50):
            yield env.timeout(gap)
            at_night.add(env.now % 100 < 50)
            yield env.timeout(0.3)

    result = run(machine, 30)
    assert not result.values("at_night.max").any()
    # By the renewal theorem, each day has 50 / 0.8 faults, and 0.3² / (2 * 0.8²) more for starting in working order.
    assert_agrees(result, {"at_night.count": 2 * (50 / 0.8 + 0.3**2 / (2 * 0.8**2))})


@pytest.mark.filterwarnings("ignore::des.ResultWarning")
@pytest.mark.parametrize(("rate", "growing"), [(1.3, ["jobs"]), (0.8, [])])
def test_an_overloaded_store_is_warned_of_and_a_running_total_is_not(rate, growing):
    def workshop(env, rng):
        env.measure(warmup=50, until=500)
        jobs, made = env.store("jobs"), env.level("made")

        def work():
            while True:
                yield jobs.get()
                yield env.timeout(rng.exponential(1))
                made.add(1)

        env.process(work())
        for gap in env.arrivals("orders", rate):
            yield env.timeout(gap)
            jobs.put("job")

    assert [text.partition(" is still growing")[0] for text in run(workshop, 10).warnings] == growing
