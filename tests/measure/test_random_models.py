"""Seeded random models against a separate count from their event logs, and against plain SimPy."""

import math
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
import pytest
import simpy

import des
from des.measure import event_loop

pytestmark = pytest.mark.filterwarnings("ignore::des.ResultWarning")
NAMES, WARMUP, END, EVERY, TARGET = ("a", "b"), 5, 60, 10, 2


def plan(seed):
    """Half the models keep to whole times, so that many events coincide."""
    rng = np.random.default_rng(seed)
    rotas = {name: [int(rng.integers(1, 4)), *rng.integers(0, 4, rng.integers(3)).tolist()] for name in NAMES}
    preemptive = {name: bool(rng.integers(2)) for name in NAMES}
    return {"rotas": rotas, "preemptive": preemptive, "ends": ["until", "closes"][seed % 2], "whole": seed % 4 < 2}


def people(env, rng, resources, whole, entity, time_off):
    """Start processes that ask in every way that a person may."""

    def time(mean):
        return math.ceil(rng.exponential(mean)) if whole else rng.exponential(mean)

    def serve(request, left):
        """Whoever is preempted may ask again, and then may give up."""
        while True:
            began, resource = env.now, request.resource
            try:
                yield request | env.timeout(time(8))
                if request.triggered:
                    began = env.now
                    yield env.timeout(left)
            except simpy.Interrupt:
                left -= (env.now - began) * request.processed
                if left > 0 and rng.random() < 0.7:
                    request = resource.request(priority=1, preempt=False)
                    continue
            request.cancel(), resource.release(request)
            return

    def stage():
        way, priority = rng.choice(["one", "moves up", "either"]), int(rng.integers(3))
        chosen = list(resources) if way == "either" else [resources[rng.integers(2)]]
        requests = [resource.request(priority=priority) for resource in chosen]
        try:
            yield env.any_of(requests) | env.timeout(time(4))
        except simpy.Interrupt:
            requests = [request for request in requests if not request.triggered or request in request.resource.users]
        kept = next((request for request in requests if request.triggered), None)
        for request in requests:
            if request is not kept:
                request.cancel(), request.resource.release(request)
        if requests and not kept and way == "moves up":
            kept = chosen[0].request(priority=0)
        if kept:
            yield from serve(kept, time(3))

    def person(comes):
        yield env.timeout(comes)
        with entity("person", str(rng.choice(["young", "old"]))):
            for _ in range(rng.integers(1, 3)):
                yield env.process(stage())
                yield env.timeout(time(1))

    def rest(resource, comes):
        yield env.timeout(comes)
        with resource.request(priority=int(rng.integers(-1, 2)), **time_off) as turn:
            try:
                yield turn
                yield env.timeout(time(4))
            except simpy.Interrupt:
                return

    for comes in rng.uniform(0, END - 1, 50):
        env.process(person(int(comes) if whole else comes))
    for resource in resources * 3:
        env.process(rest(resource, int(rng.uniform(0, END - 1))))


def model(env, rng, rotas, preemptive, ends, whole):
    env.measure(warmup=WARMUP, every=EVERY, **{ends: END})
    options = {"period": 7, "priority": True, "target": TARGET}
    resources = [env.resource(name, rotas[name], preemptive=preemptive[name], **options) for name in NAMES]
    people(env, rng, resources, whole, env.entity, {"away": True})


@dataclass
class Story:
    """One person's dealings with one resource."""

    name: str
    entity: int
    came: float
    wait: float = 0
    served_at: float = math.inf
    gave_up_at: float = math.inf
    withdrawn: bool = False
    waiting: bool = False


def stories_in(events):
    """Goes by what happened alone: a logged `withdraw` is read as any other cancellation."""
    stories, story_of, asked, granted = [], {}, {}, {}
    rows = [row for row in events if row["event"] in ("request", "grant", "renege", "withdraw", "preempt", "release")]
    for now, instant in groupby((row for row in rows if row["away"] is not True), lambda row: row["time"]):
        dropped, let_go, holding = {}, [], set()
        for row in instant:
            request, who = (row["name"], row["request"]), (row["name"], row["entity"])
            if row["event"] == "request":
                if who not in dropped:
                    stories.append(Story(*who, now))
                story_of[request] = dropped.pop(who, (stories[-1],))[0]
                asked[request] = now
            elif row["event"] in ("grant", "renege", "withdraw"):
                story_of[request].wait += now - asked.pop(request)
            story = story_of[request]
            if row["event"] == "grant":
                granted[request], story.served_at = now, min(story.served_at, now)
                holding.add(who)
            elif row["event"] == "release" and granted[request] == now:
                let_go.append(story), holding.discard(who)
            elif row["event"] not in ("request", "release"):
                dropped[who] = story, row["event"] != "preempt"
        cancelled = [story for story, was_cancelled in dropped.values() if was_cancelled]
        for story in cancelled + let_go:
            story.withdrawn = any(entity == story.entity and name != story.name for name, entity in holding)
        for story in cancelled:
            story.gave_up_at = now
    for request, since in asked.items():
        story_of[request].wait += events[-1]["time"] - since
        story_of[request].waiting = True
    return [story for story in stories if not story.withdrawn]


def areas_in(events, name, rota, end):
    """The time after the warm-up that is spent waiting, in service, on duty, in overtime and away."""
    rows = [row for row in events if row["name"] == name and row["event"] != "capacity"]
    times = sorted({WARMUP, end, *range(0, int(end) + 1, 7), *(row["time"] for row in rows)})
    areas, states = defaultdict(float), {}
    for start, stop in pairwise(time for time in times if time <= end):
        while rows and rows[0]["time"] <= start:
            row = rows.pop(0)
            states[row["request"]] = row["event"], row["away"] is True
        waiting, busy, away = (list(states.values()).count(x) for x in (("request", 0), ("grant", 0), ("grant", 1)))
        staff = rota[int(start // 7) % len(rota)]
        on_duty = max(staff - away, 0)
        now = {"queue": waiting, "busy": min(busy, on_duty), "on_duty": on_duty, "overtime": max(busy - on_duty, 0)}
        for key, height in (now | {"staff": staff}).items():
            areas[key] += height * (stop - start) * (start >= WARMUP)
    return areas


def mean(values):
    values = list(values)
    return np.mean(values) if values else math.nan


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.slow
def test_the_figures_are_those_of_the_log(seed, monkeypatch):
    if seed % 3:  # add up what is jotted down all through the run, as a long one does
        monkeypatch.setattr(event_loop, "_BACKLOG", 0)
        monkeypatch.setattr(event_loop, "_EVENTS_BETWEEN_CHORES", 17)
    settings = plan(seed)
    game = des.model(model, **settings)
    replay, batch = des.replay(game, seed), game.simulator("simpy")(seed, range(1))
    events = replay.events.to_dict("records")
    stories, end = stories_in(events), END if settings["ends"] == "until" else events[-1]["time"]
    expected = {}
    for name in NAMES:
        areas = areas_in(events, name, settings["rotas"][name], end)
        counted = [story for story in stories if story.name == name and WARMUP <= story.came <= end]
        waits = [story.wait for story in counted if story.served_at < math.inf or story.waiting]
        figures = {
            "queue": areas["queue"] / (end - WARMUP),
            "utilisation": areas["busy"] / areas["on_duty"],
            "overtime": areas["overtime"],
            "away": 1 - areas["on_duty"] / areas["staff"],
            "wait": mean(waits),
            "wait_p95": np.quantile(waits, 0.95),
            "served": sum(story.served_at <= end for story in counted),
            "reneged": sum(story.gave_up_at <= end for story in counted),
            "reneged_share": mean(story.gave_up_at < math.inf for story in counted),
            "on_time": mean(x.wait <= TARGET and x.gave_up_at == math.inf and not x.waiting for x in counted),
        }
        expected |= {f"{name}.{key}": figure for key, figure in figures.items()}
        made = np.histogram([x.came for x in stories if x.name == name and x.came < END], range(0, END + 1, EVERY))[0]
        assert batch.tables["time"].columns[f"{name}.requests"][:5, 0].tolist() == made[:5].tolist()
    came = {row["entity"]: row["time"] for row in events if row["event"] == "arrive" and row["time"] >= WARMUP}
    left = {row["entity"]: row["time"] for row in events if row["event"] == "leave"}
    others = came.keys() - {story.entity for story in stories if story.gave_up_at < math.inf}
    expected |= {
        "person.count": len(came),
        "person.gave_up": 1 - len(others) / len(came),
        "person.stay": mean(left.get(entity, events[-1]["time"]) - came[entity] for entity in others),
        "person.wait": mean(sum(story.wait for story in stories if story.entity == entity) for entity in others),
    }
    if settings["ends"] == "closes":
        expected["finished"] = max(END, *left.values())
    assert {key: replay.metrics[key] for key in expected} == pytest.approx(expected, abs=1e-9, nan_ok=True)
    assert {key: values[0] for key, values in batch.metrics.items()} == pytest.approx(replay.metrics, nan_ok=True)


@pytest.mark.parametrize("seed", range(12))
def test_every_request_is_granted_when_simpy_grants_it(seed):
    settings = plan(seed)

    def grants(env, make, entity, time_off):
        resources, requests = (
            [make(name, settings["rotas"][name][0], settings["preemptive"][name]) for name in NAMES],
            [],
        )
        for resource in resources:

            def request(ask=resource.request, **options):
                requests.append(ask(**options))
                return requests[-1]

            resource.request = request
        people(env, np.random.default_rng(seed), resources, settings["whole"], entity, time_off)
        env.run()
        return [(request.time, request.usage_since) for request in requests]

    def plain_resource(name, capacity, preemptive):
        return (simpy.PreemptiveResource if preemptive else simpy.PriorityResource)(plain, capacity)

    def measured_resource(name, capacity, preemptive):
        return ours.resource(name, capacity, priority=True, preemptive=preemptive)

    plain, ours = simpy.Environment(), des.Environment()
    expected = grants(plain, plain_resource, lambda *_: nullcontext(), {})
    assert grants(ours, measured_resource, ours.entity, {"away": True}) == expected
