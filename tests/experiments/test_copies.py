"""A run's copy of the parameters must act as the originals would."""

from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest

import des


class Product:
    """Only its identity tells it from another."""


@dataclass(slots=True)
class Catalogue:
    premium: Product


PLACES = {
    "a key": (lambda product: {product: 1}, lambda held, product: product in held),
    "a read-only key": (lambda product: MappingProxyType({product: 1}), lambda held, product: product in held),
    "a bound lookup": (lambda product: {product: 1}.get, lambda held, product: held(product)),
    "a slot": (Catalogue, lambda held, product: held.premium is product),
    "a cell": (lambda product: pd.DataFrame({"p": [product]}), lambda held, product: (held["p"] == product).any()),
    "a label": (lambda product: pd.Series({product: 1}), lambda held, product: product in held),
    "an array": (lambda product: np.array([product]), lambda held, product: held[0] is product),
}


@pytest.mark.parametrize("place", PLACES)
def test_a_parameter_is_still_the_object_that_is_held_elsewhere(place):
    hold, finds = PLACES[place]
    enclosed = hold(premium := Product())

    def model(rng, product, held):
        return {"enclosed": 2 * bool(finds(enclosed, product)), "given": 2 * bool(finds(held, product))}

    other = Product()
    both = des.run(des.model(model, product=premium, held=hold(premium)), 3, 1, workers=1).summary()["mean"]
    assert both.to_dict() == {"enclosed": 2, "given": 2}
    given = des.run(des.model(model, product=other, held=hold(other)), 3, 1, workers=1).summary()["mean"]
    assert given.to_dict() == {"enclosed": 0, "given": 2}


class Exponential:
    def __init__(self):
        self.rng = np.random.default_rng()

    def sample(self):
        return self.rng.exponential()


def test_bound_methods_keep_the_seeds_of_earlier_releases():
    def model(rng, a, b):
        return {"a": a(), "b": b()}

    means = des.run(des.model(model, a=Exponential().sample, b=Exponential().sample), 50, 1, workers=1).summary()[
        "mean"
    ]
    assert means.tolist() == pytest.approx([0.8879, 1.0858], abs=1e-4)


class Wrapper:
    def __init__(self, inner):
        self.inner = inner

    def __getattr__(self, name):
        return getattr(self.inner, name)


def test_a_wrapper_that_hands_on_its_attributes_is_copied():
    def model(rng, log):
        log.append(rng.random())
        return 2 * len(log.inner)

    assert des.run(des.model(model, log=Wrapper([])), 3, 1, workers=1).values("value").tolist() == [2, 2, 2]


class Node:
    def __init__(self, name):
        self.name, self.neighbours = name, set()

    def __hash__(self):
        return hash(self.name)


def test_what_cannot_be_copied_is_not_blamed_on_a_run():
    one, other = Node(1), Node(2)
    one.neighbours.add(other)
    other.neighbours.add(one)
    with pytest.raises(des.InputError, match="cannot be copied for each run"):
        des.run(des.model(lambda rng, node: rng.random(), node=one), 3, 1, workers=1)
