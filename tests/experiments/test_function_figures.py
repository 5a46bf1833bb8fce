"""What a function must take, and what it may return."""

import numpy as np
import pandas as pd
import pytest

import des

pytestmark = pytest.mark.filterwarnings("ignore::des.ResultWarning")


def run(function, runs=20, seed=1, **parameters):
    return des.run(des.model(function, **parameters), runs, seed, workers=1)


def test_only_what_can_be_a_chance_is_one():
    def figures(rng):
        return {"one": 1, "true": True, "hit": int(rng.random() < 0.97), "never": 0, "count": rng.integers(3)}

    result = run(figures, 300)
    assert sorted(result.chances) == ["hit", "never", "true"]
    assert result.summary().loc["one", ["low", "high"]].tolist() == [1, 1]


def test_a_model_that_returns_nothing_is_told_so():
    def forgets(rng):
        rng.random()

    def logs(env, rng):
        yield env.timeout(1)
        env.log("done")

    for model in forgets, logs:
        assert "returned nothing in any run" in " ".join(run(model).warnings)
    assert des.replay(logs, seed=1).events["event"].tolist() == ["done"]
    assert "returned nothing in any run" in " ".join(run(lambda rng: rng.shuffle([1, 2])).warnings)
    assert run(lambda rng: 2 if rng.random() < 0.05 else None, 200).summary().loc["value", "mean"] == 2


@pytest.mark.parametrize(
    "model",
    [
        lambda people=23: people + 1,
        lambda seed=0: np.random.default_rng(seed).random(),
        lambda fast=False: 1 if fast else 2,
        lambda environment, rng: 1,
        lambda env, tills=2: env.resource("tills", tills * 2),
    ],
)
def test_a_first_parameter_that_is_no_generator_is_named(model):
    with pytest.raises(des.InputError, match=r"first arguments are \(rng\), or \(env, rng\)"):
        run(model)


def test_a_value_for_the_generators_place_is_refused():
    with pytest.raises(des.InputError, match="has people there, which is given the generator"):
        run(lambda people: len(range(people)), people=23)


@pytest.mark.parametrize("model", [lambda gen: gen.random(), lambda r=None: r.random()])
def test_the_generator_may_go_by_another_name(model):
    assert run(model).runs.equals(run(lambda rng: rng.random()).runs)


def test_nested_dicts_are_dotted_metrics_and_arrays_are_tables():
    def week(rng):
        sales = rng.poisson([1, 5, 9])
        named = pd.Series(sales, pd.Index(["Mon", "Tue", "Wed"], name="day"))
        return {"sales": {"total": sales.sum(), "by_day": sales, "named": named}, "grid": [[True, False], [True, True]]}

    result = run(week, 200)
    assert (result.metrics, result.tables) == (["sales.total"], ["sales.by_day", "sales.named", "grid"])
    assert result.table("sales.by_day")["value"].sum() == pytest.approx(result.runs["sales.total"].mean())
    assert result.table("sales.named")["day"].tolist() == ["Mon", "Tue", "Wed"]
    assert result.table("grid").set_index(["row", "column"])["value"][0, 1] == 0
    assert run(lambda rng: np.arange(3)).table("value")["value"].tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (lambda rng: {"waits": np.ones(rng.integers(1, 9))}, "same length"),
        (lambda rng: {"a": {"b": 1}, "a.b": 2}, 'two figures are named "a.b"'),
        (lambda rng: {"a": [[1], [1, 2]]}, "differ in length"),
        (lambda rng: {"a": np.zeros(10**5)}, "1 to 10,000 numbers"),
    ],
)
def test_figures_that_cannot_be_averaged_are_refused(model, words):
    with pytest.raises(des.ModelError, match=words):
        run(model)
