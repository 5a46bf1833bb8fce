"""What a user's function may return, and what one run may not do to the next."""

import gc
import itertools
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
import pytest
import simpy
from scipy import stats

import des

pytestmark = pytest.mark.filterwarnings("ignore::des.ResultWarning")


def run(function, runs=20, seed=1, **parameters):
    return des.run(des.model(function, **parameters), runs, seed, workers=1)


def global_draws(rng):
    return {"python": sum(random.random() for _ in range(2000)), "numpy": np.random.random()}  # noqa: NPY002


def test_the_global_generators_follow_the_seed_and_are_put_back():
    before = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    result = run(global_draws)
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before  # noqa: NPY002
    assert result.runs.nunique().tolist() == [20] * 3
    assert result.runs.equals(run(global_draws).runs) and not result.runs.equals(run(global_draws, seed=2).runs)
    assert result.replay(13).metrics["numpy"] == result.runs["numpy"][13]


def test_threads_take_turns_with_the_global_generators():
    def play(seed):
        return des.model(global_draws).simulator("python")(seed, range(100)).metrics["python"].tolist()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(play, range(3))) == list(map(play, range(3)))


@dataclass
class Shop:
    stock: int = 5
    sold: list = field(default_factory=list)
    lock: object = field(default=None, repr=False)


@dataclass(slots=True)
class Slotted:
    stock: int = 5
    sold: list = field(default_factory=list)


@pytest.mark.parametrize("shop", [Shop(), Slotted(), Shop(lock=threading.Lock())], ids=["plain", "slots", "lock"])
def test_a_changed_object_does_not_leak(shop):
    def sell(rng, shops):
        shops[0].stock -= 1
        shops[0].sold.append(1)
        return shops[0].stock + len(shops[0].sold) / 10

    assert set(run(sell, shops=(shop,)).values("value")) == {4.1}
    assert (shop.stock, shop.sold) == (5, [])


class Store:
    def __init__(self):
        self.stock, self.shelves, self.sold = 10, np.zeros(20_000), pd.DataFrame({"count": [0]})
        self.own, self.delay, self.lock = np.random.default_rng(7), stats.gamma(2), threading.Lock()

    def play(self, rng):
        self.stock -= 1
        self.shelves[0] += 1
        self.sold.loc[0, "count"] += 1
        changed = {"stock": self.stock, "shelf": self.shelves[0], "sold": self.sold.loc[0, "count"]}
        return changed | {"own": self.own.random(), "delay": self.delay.rvs()}

    __call__ = play


@pytest.mark.parametrize("form", [lambda x: x.play, lambda x: x, lambda x: partial(Store.play, x)])
def test_each_run_gets_a_fresh_copy_of_the_object_whose_method_it_is(form):
    result = run(form(store := Store()))
    assert result.runs[["stock", "shelf", "sold"]].drop_duplicates().to_numpy().tolist() == [[9, 1, 1]]
    assert result.runs[["own", "delay"]].nunique().tolist() == [20, 20]
    assert result.replay(13).metrics["own"] == result.runs["own"][13] and not result.warnings
    assert (store.stock, store.shelves[0], store.sold.loc[0, "count"]) == (10, 0, 0)


class Entangled:
    """Each of its parts is reached in two ways."""

    def __init__(self):
        self.waits, self.state, self.large = [], np.full((2, 3), 10.0), np.full((2, 20_000), 10.0)
        self.record, self.shelf, self.row = self.waits.append, self.state[0], self.large[0]
        self.stock, self.table, self.slotted = stock, table, slotted = {"a": 10}, pd.Series({"a": 10}), Slotted(10)
        self.levels, self.ids = lambda: [stock["a"], table["a"], slotted.stock], itertools.count(9)

    def play(self, rng):
        self.record(9)
        self.shelf -= 1
        self.row[0] -= 1
        self.stock["a"] -= 1
        self.table["a"] -= 1
        self.slotted.stock -= 1
        return np.array([sum(self.waits), self.state[0, 0], self.large[0, 0], *self.levels(), next(self.ids)])


def test_the_parts_of_an_object_still_refer_to_each_other():
    assert run((shop := Entangled()).play).table("value")["value"].tolist() == [9] * 7
    assert (shop.waits, shop.state[0, 0], shop.levels(), next(shop.ids)) == ([], 10, [10] * 3, 9)
    assert shop.large[0, 0] == 10 and shop.row.flags.writeable


def test_a_seed_sequence_is_seeded_afresh():
    class Spawner:
        def __init__(self):
            self.seeds = np.random.SeedSequence(42)

        def play(self, rng):
            return np.random.default_rng(self.seeds.spawn(1)[0]).random()

    values = run((spawner := Spawner()).play, 200).values("value")
    assert len(set(values)) == 200 and values.mean() == pytest.approx(0.5, abs=4 / (12 * 200) ** 0.5)
    assert spawner.seeds.state == np.random.SeedSequence(42).state


def test_processes_in_an_objects_own_environment_end_with_their_run(monkeypatch):
    class Clinic:
        def __init__(self):
            self.env = simpy.Environment()
            self.nurse, self.seen = simpy.Resource(self.env), 0

        def patient(self):
            with self.nurse.request() as turn:
                yield turn
                self.seen += 1
                yield self.env.timeout(1)

        def play(self, rng):
            for _ in range(5):
                self.env.process(self.patient())
            self.env.run(until=1.5)
            return self.seen

    monkeypatch.setattr(sys, "unraisablehook", (ignored := []).append)
    assert set(run(Clinic().play).values("value")) == {2}
    gc.collect()
    assert not ignored


EMAILS = [f"c{number}@example.com" for number in range(30)]


@pytest.mark.parametrize(
    ("visits", "shown"),
    [
        (pd.DataFrame({"email": EMAILS[:1]}), "<DataFrame of 1 x 1>"),
        (pd.Series(EMAILS), "<Series of 30>"),
        (np.array(EMAILS), "<ndarray of 30>"),
        (EMAILS, "<list of 30>"),
        (dict.fromkeys(EMAILS, 1), "<dict of 30>"),
        ({"new": pd.Series(EMAILS[:1])}, "<dict of 1>"),
        (Shop(sold=EMAILS), "<Shop>"),
        ([1, "a"], "[1, 'a']"),
    ],
)
def test_data_is_shown_and_saved_only_by_its_type_and_shape(tmp_path, visits, shown):
    model = des.model(lambda rng, visits: rng.random(), visits=visits)
    assert model.title == f"<lambda>(visits={shown})"
    assert [des.run(model, runs, seed=1, out=tmp_path).count for runs in (2, 3)] == [2, 3]
    assert "example.com" not in (tmp_path / "_manifest.json").read_text()


def test_any_change_deep_in_a_parameter_is_undone():
    def play(rng, shop):
        (queue, tags, prices), counts = shop.sold[0], shop.lock
        before = str([queue, tags, prices, counts, shop.stock, queue is counts["queue"]])
        queue.pop(), tags.add(2), prices.update(b=prices.pop("a")), counts["till"].fill(1), counts.update(queue=[])
        shop.stock = shop.sold.pop()
        return before == "[[7], {1}, {'a': 1}, {'queue': [7], 'till': array([0.])}, 5, True]"

    queue = [7]
    shop = Shop(sold=[(queue, {1}, {"a": 1})], lock={"queue": queue, "till": np.zeros(1)})
    assert run(play, shop=shop).values("value").all()


def test_generators_among_the_parameters_keep_their_released_seeds():
    def draw(rng, first, nested, shop):
        sources = first, nested[0]["a"], nested[1], shop.lock
        return {str(place): source.random() for place, source in enumerate(sources)}

    make = np.random.default_rng
    result = run(draw, 2, first=make(), nested=[{"a": make()}, random.Random()], shop=Shop(lock=make()))
    assert result.runs.drop(columns="run").loc[1].tolist() == pytest.approx(
        [0.1403336, 0.83269158, 0.06880139, 0.18452563]
    )


def test_generators_in_nested_objects_keep_their_released_seeds():
    def draw(rng, shop):
        return {"first": shop.sold[0].lock.random(), "second": shop.sold[1].lock.random(), "own": shop.lock.random()}

    make = np.random.default_rng
    shop = Shop(sold=[Shop(lock=make()), Shop(lock=make())], lock=np.random.RandomState())
    assert run(draw, 2, shop=shop).runs.drop(columns="run").loc[1].tolist() == pytest.approx(
        [0.83269158, 0.1403336, 0.34692288]
    )


@pytest.mark.slow
def test_a_process_that_was_cut_off_cannot_reach_a_later_run():
    def visit(env, rng, shop):
        gc.collect()
        seen = shop.stock

        def browse():
            try:
                yield env.timeout(9)
            finally:
                shop.stock -= 1

        env.process(browse())
        env.run(until=1)
        return seen

    shop = Shop()
    assert set(run(visit, 3, shop=shop).values("value")) == {5} == {shop.stock}


@pytest.mark.slow
def test_a_chain_of_objects_too_long_to_copy_is_refused():
    shop = None
    for _ in range(30_000):
        shop = Shop(lock=shop)
    with pytest.raises(des.InputError, match="too long to copy"):
        run(lambda rng, shop: shop.stock, 3, shop=shop)


def test_a_process_that_is_already_started_is_refused():
    with pytest.raises(des.InputError, match="cannot be copied for each run"):
        run(lambda rng, gaps: next(gaps), gaps=(gap for gap in range(99)))


def test_a_parameter_that_the_code_also_reaches_another_way_is_still_the_same_object():
    home, unset = Shop(), object()
    assert run(lambda rng, shop=home, mark=unset: shop is home and mark is unset).values("value").all()

    def left():
        return home.stock

    def sell(rng, shop=home):
        shop.stock -= 1
        return left()

    with pytest.raises(des.ModelError, match="played again"):
        run(sell)


def test_a_function_among_the_parameters_goes_with_the_copy_of_its_object():
    class Till:
        def __init__(self):
            self.rng, self.sales = np.random.default_rng(3), 0
            self.price = lambda *, till=self: till.sales + self.rng.random()

        def play(self, rng):
            self.sales += 1
            return self.price()

    values = run(Till().play).values("value")
    assert len(set(values)) == 20 and set(values.astype(int)) == {1}


@pytest.mark.parametrize(
    "source",
    [
        np.random.default_rng(0).random,
        np.random.RandomState(0).random,
        random.Random(0).betavariate,
        stats.uniform().rvs,
        random.betavariate,
    ],
)
def test_a_generator_among_the_parameters_gives_each_run_its_own_numbers(source):
    def draw(rng, source):
        return source(1, 1) if "beta" in source.__name__ else source()

    values = run(draw, source=source).values("value")
    assert len(set(values)) == 20
    assert values.tolist() == run(draw, source=source).values("value").tolist()
