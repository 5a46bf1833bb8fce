"""Queues to measure."""

import numpy as np
import pytest
from scipy import stats

import des


def call_centre(env, rng, agents=10, until=2100):
    env.measure(warmup=100, until=until, every=100)
    desk, in_system, stay = env.resource("agents", agents), env.level("in_system"), env.tally("stay")
    arrivals, talk = env.stream("arrivals"), env.stream("talk")

    def caller():
        came = env.now
        in_system.add(1)
        with desk.request() as turn:
            yield turn
            yield env.timeout(talk.exponential(4))
        in_system.add(-1)
        stay.add(env.now - came)

    while True:
        yield env.timeout(arrivals.exponential(0.5))
        env.process(caller())


def run(model, runs, **parameters):
    return des.run(des.model(model, **parameters), runs, seed=1, workers=1)


def assert_agrees(result, truths):
    for metric, truth in truths.items():
        values = result.values(metric)
        assert values.mean() == pytest.approx(truth, abs=4 * values.std(ddof=1) / np.sqrt(len(values))), metric


def assert_pooled(result, truths):
    """Within bounds as far out as four standard errors."""
    for name, truth in truths.items():
        low, high = result.estimates.pooled(f"pooled.{name}").bounds(stats.norm.sf(4))
        assert low <= truth <= high, name


def played(model):
    """The metrics of a model with no luck in it."""
    return des.replay(model, seed=1).metrics


def visit(env, resource, at, stay, patience=None, **request):
    yield env.timeout(at)
    with resource.request(**request) as turn:
        if turn in (yield turn | (env.event() if patience is None else env.timeout(patience))):
            yield env.timeout(stay)


def assert_figures(model, name, **figures):
    """Some metrics of one measured thing, in a model with no luck in it."""
    metrics = played(model)
    assert {key: metrics[f"{name}.{key}"] for key in figures} == pytest.approx(figures, nan_ok=True)
