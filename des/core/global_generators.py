"""Tying `random` and `np.random` to the seed, for users' code that draws from them."""

import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from des.core.streams import USER, branch, run_key

# A process has one of each generator, so the threads of a Dask worker must take turns.
_TURN = threading.RLock()
_watchers: list[list["States"]] = []

States = dict[str, Any]
"""The state of each generator, by the name of its module, as NumPy's MT19937 takes it."""


@contextmanager
def global_generators() -> Iterator[Callable[[int, int], None]]:
    """Lend both generators, and put them back as they were. Call what it gives with (seed, run) before each run."""
    with _TURN:
        python, numpy = random.getstate(), np.random.get_state(legacy=False)  # noqa: NPY002
        try:
            yield _seed
        finally:
            for seen in _watchers:
                seen.append(_states())
            random.setstate(python)
            np.random.set_state(numpy)  # noqa: NPY002


@contextmanager
def watching() -> Iterator[list[States]]:
    """Gives a list, which gains the generators' states each time that a borrower is done with them."""
    with _TURN:
        _watchers.append([])
        try:
            yield _watchers[-1]
        finally:
            _watchers.pop()


def _states() -> States:
    *key, position = random.getstate()[1]
    python = {"bit_generator": "MT19937", "state": {"key": np.array(key, np.uint32), "pos": position}}
    return {"random": python, "np.random": np.random.get_state(legacy=False)}  # noqa: NPY002


def _seed(seed: int, run: int) -> None:
    key = branch(run_key(seed, run), USER)
    random.seed(key)
    np.random.seed(key >> 32)  # noqa: NPY002
