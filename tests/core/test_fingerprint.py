import json
import os
import runpy
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from des.core.fingerprint import as_json

SOURCE = """
RATE = 2
class Bonus:
    size = 3
    def add(self, x):
        return x + self.size
def helper(x):
    return x * RATE if x in {"a", "b", "c"} else helper("a")
def make(scale):
    def play(rng, offset=4):
        return Bonus().add(helper(rng)) * scale + offset + sum(5 * i for i in range(2))
    return play
play = make(6)
"""


def fingerprint(source):
    space = {"__name__": "users"}
    exec(source, space)
    return as_json(space["play"])


@pytest.mark.parametrize(
    ("old", "new"),
    [("= 2", "= 7"), ("= 3", "= 7"), ("=4", "=7"), ("5 *", "7 *"), ("(6)", "(7)"), ("x *", "x +"), ("x + s", "x - s")],
)
def test_any_edit_that_changes_figures_changes_the_fingerprint(old, new):
    assert fingerprint(SOURCE.replace(old, new)) != fingerprint(SOURCE)


def test_comments_and_unrelated_code_do_not():
    assert fingerprint(f"# a note\n\nOTHER = 1\n{SOURCE}") == fingerprint(SOURCE)


def test_a_function_goes_by_its_source_unless_its_file_has_changed_since_it_was_loaded(tmp_path):
    def loaded(text):
        (file := tmp_path / "model.py").write_text(text)
        return runpy.run_path(str(file))["play"]

    old = loaded("def play(rng):\n    return 1 < 2\n")
    before = as_json(old)
    assert as_json(loaded("\n\ndef play(rng):\n    return 1 < 2\n")) == before
    assert as_json(loaded("def play(rng):\n    return 1 < 2  # a note\n")) != before
    assert as_json(loaded("def play(rng):\n    return 1 <= 2\n")) != as_json(old)


def test_another_process_finds_the_same_fingerprint():
    script = f"import json\nfrom des.core.fingerprint import as_json\n{SOURCE}\nprint(json.dumps(as_json(play)))"
    env = os.environ | {"PYTHONHASHSEED": "5"}
    printed = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, check=True).stdout
    assert json.loads(printed) == fingerprint(SOURCE)


def test_data_becomes_strict_json():
    data = {1: np.arange(2), "x": (np.float64(0.5), float("nan")), "s": {2, 1}}
    assert json.dumps(as_json(data), allow_nan=False) == '{"1": [0, 1], "x": [0.5, "nan"], "s": [1, 2]}'


@pytest.mark.parametrize("make", [lambda x: pd.DataFrame({"a": [1, x]}), lambda x: partial(max, x)])
def test_objects_go_by_their_contents(make):
    assert as_json(make(1)) == as_json(make(1)) != as_json(make(2))


CLASSES = """
class Base:
    def inherited(self):
        return 1
class Rates(Base):
    table = {"a": 2}
    @staticmethod
    def fixed():
        return 3
    @property
    def derived(self):
        return 4
    def __init__(self, size):
        self.size = size
rates = Rates(5)
def play(rng):
    return rates.inherited() + rates.table["a"] + rates.fixed() + rates.derived + rates.size
"""


@pytest.mark.parametrize("figure", "12345")
def test_every_member_of_a_users_object_counts(figure):
    assert fingerprint(CLASSES.replace(figure, "7")) != fingerprint(CLASSES) == fingerprint(CLASSES)


@pytest.mark.parametrize("line", ["import middle as used", "from middle import rate as used"])
def test_an_edit_to_a_users_imported_module_counts(tmp_path, monkeypatch, line):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "middle.py").write_text("import deepest\ndef rate():\n    return deepest.RATE\n")
    found = []
    for rate in 1, 1, 2:
        (tmp_path / "deepest.py").write_text(f"RATE = {rate}\n")
        found.append(fingerprint(f"{line}\ndef play(rng):\n    return used\n"))
    del sys.modules["middle"], sys.modules["deepest"]
    assert found[0] == found[1] != found[2]


@pytest.mark.parametrize(
    "make",
    [
        stats.gamma,
        lambda x: stats.poisson(x).rvs,
        lambda x: {"stay": stats.multivariate_normal([0, x])},
        lambda x: stats.rv_histogram(([1, x], [0, 1, 2]), density=False),
        lambda x: stats.rv_discrete(values=([0, x], [0.5, 0.5])),
    ],
)
def test_a_distribution_goes_by_its_parameters_and_not_by_the_global_generator(make):
    before = as_json(used := make(2))
    draw = used["stay"].rvs if isinstance(used, dict) else getattr(used, "rvs", used)
    draw()
    assert before == as_json(used) == as_json(make(2)) != as_json(make(3))
