"""What is learnt of a model by watching it run, however its code is laid out."""

import numpy as np
import pytest

import des
from tests.measure.queues import played, run, visit

pytestmark = pytest.mark.filterwarnings("ignore::des.ResultWarning")


def directly(env, rng):
    env.measure(until=1)
    env.level("stock", rng.random())


def in_a_nested_function(env, rng):
    def set_up():
        env.measure(until=1)

    set_up()
    env.level("stock", rng.random())


def in_a_helper(env, rng):
    (lambda simulation: simulation.measure(until=1))(env)
    env.level("stock", rng.random())
    yield env.timeout(1)


@pytest.mark.parametrize("model", [directly, in_a_nested_function, in_a_helper])
def test_a_model_that_calls_measure_anywhere_plays_1_000_runs(model):
    assert des.run(model, seed=1, workers=1).count == 1_000


def test_a_model_that_only_names_measure_plays_10_000():
    def model(env, rng, measured=False):
        if measured:
            env.measure(until=1)
        return rng.random()

    assert des.run(model, seed=1, workers=1).count == 10_000


def test_after_closing_time_a_run_waits_only_for_a_function_that_returns_figures():
    def shop(env, rng, takings=None):
        env.measure(closes=10)
        env.process(visit(env, env.resource("till"), 0, 5))
        yield env.timeout(20)
        return takings

    assert played(shop)["till.utilisation"] == 5 / 10 and "value" not in played(shop)
    counted = played(des.model(shop, takings=7))
    assert (counted["till.utilisation"], counted["value"]) == (5 / 20, 7)


def test_a_function_with_no_figures_may_be_cut_off_in_some_runs():
    def job(env, rng):
        env.measure(until=1)
        busy = env.level("busy", 1)
        yield env.timeout(rng.exponential())
        busy.set(0)

    result = run(job, 200)
    assert set(result.values("busy.final")) == {0, 1} and "value" not in result.metrics


def test_a_measured_model_may_return_its_figure_in_few_runs(tmp_path):
    def model(env, rng):
        env.level("stock", number := rng.random())
        yield env.timeout(1)
        return number < 0.05 if number < 0.1 else None

    result = des.run(model, 300, seed=1, workers=1, out=tmp_path)
    numbers = result.values("stock.final")
    expected = np.where(numbers < 0.1, numbers < 0.05, np.nan)
    for each in result, des.open(tmp_path):
        np.testing.assert_array_equal(each.values("value"), expected)
        assert each.summary().loc["value", "mean"] == pytest.approx(np.nanmean(expected)) and each.chances == ["value"]
