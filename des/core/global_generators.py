"""Tying `random` and `np.random` to the seed, for users' code that draws from them, and hearing it seed them."""

import _random
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from des.core.streams import USER, branch, run_key

_CALLS_A_RUN, _RUNS_A_CALL = 8, 50  # how many are noted, which is enough to tell a fixed seed


class SeedCall(NamedTuple):
    """A line of code that seeds a global generator."""

    generator: str
    file: str
    line: int
    turn: int
    """How often that line had done so before in the run."""


Seedings = dict[SeedCall, dict[int, str]]
"""The seed that each call gave in each run, if the generator was then drawn from."""

# A process has one of each generator, so the threads of a Dask worker must take turns.
_TURN = threading.RLock()
_seedings: ContextVar[Seedings | None] = ContextVar("seedings", default=None)
_listeners: list["_Listener"] = []
_watchers: list[set[str]] = []


@contextmanager
def global_generators() -> Iterator[Callable[[int, int], None]]:
    """Lend both generators, and put them back as they were. Call what it gives with (seed, run) before each run."""
    with _TURN:
        python, numpy = random.getstate(), np.random.get_state(legacy=False)  # noqa: NPY002
        kind, bits = type(random._inst), np.random.mtrand.get_bit_generator()
        _listeners.append(listener := _Listener(_seedings.get()))
        try:
            # Replacing the two functions would miss `from random import seed`, so the generators themselves report.
            random._inst.__class__ = _HeardRandom
            np.random.mtrand.set_bit_generator(_TWISTER)
            yield listener.start_run
        finally:
            _listeners.pop().end_run()
            random._inst.__class__ = kind
            np.random.mtrand.set_bit_generator(bits)
            random.setstate(python)
            np.random.set_state(numpy)  # noqa: NPY002


@contextmanager
def hearing_seeds() -> Iterator[Seedings]:
    """Gives the record of the seeds that runs set meanwhile."""
    token = _seedings.set(seedings := Seedings())
    try:
        yield seedings
    finally:
        _seedings.reset(token)


@contextmanager
def watching_draws() -> Iterator[set[str]]:
    """Gives a set, which gains the name of each generator that a run draws from. It slows every run."""
    with _TURN:
        _watchers.append(set())
        try:
            yield _watchers[-1]
        finally:
            _watchers.pop()


def add_seedings(so_far: Seedings, part: Seedings) -> None:
    for call, seeds in part.items():
        if len(known := so_far.setdefault(call, {})) < _RUNS_A_CALL:
            known |= seeds


def _state_of(generator: str) -> Any:
    if generator == "random":
        return random.getstate()[1]
    state = _TWISTER.state["state"]
    return state["pos"], state["key"].tobytes()


class _Listener:
    """Notes the seeds that one borrower's runs set."""

    def __init__(self, seedings: Seedings | None) -> None:
        self._seedings = Seedings() if seedings is None else seedings
        self._run: int | None = None
        self._turns: dict[tuple[str, str, int], int] = {}
        self._latest: dict[str, tuple[Seedings, Any]] = {}
        """Each generator's latest seeding, with the state that it gave."""
        self._starts: dict[str, Any] = {}

    def start_run(self, seed: int, run: int) -> None:
        self.end_run()
        key = branch(run_key(seed, run), USER)
        random.seed(key)
        np.random.seed(key >> 32)  # noqa: NPY002
        self._run = run
        self._starts = {name: _state_of(name) for name in ("random", "np.random")} if _watchers else {}

    def end_run(self) -> None:
        for generator in list(self._latest):
            self._settle(generator)
        for drawn in _watchers:
            drawn.update(name for name, start in self._starts.items() if start != _state_of(name))
        self._run = None
        self._turns.clear()

    def seed(self, generator: str, set_seed: Callable[[Any], None], seed: Any, caller: FrameType) -> None:
        self._settle(generator)
        set_seed(seed)
        if self._run is None or seed is None:
            return
        place = generator, caller.f_code.co_filename, caller.f_lineno
        turn = self._turns[place] = self._turns.get(place, -1) + 1
        if turn < _CALLS_A_RUN and len(self._seedings.get(call := SeedCall(*place, turn), ())) < _RUNS_A_CALL:
            self._latest[generator] = {call: {self._run: str(seed)}}, _state_of(generator)

    def _settle(self, generator: str) -> None:
        """A seed counts only if something was drawn from it."""
        if latest := self._latest.pop(generator, None):
            seeding, state = latest
            if state != _state_of(generator):
                add_seedings(self._seedings, seeding)


class _Reporter(_random.Random):
    def seed(self, seed: Any = None, /) -> None:
        if _listeners and self is random._inst:
            _listeners[-1].seed("random", super().seed, seed, sys._getframe(2))
        else:
            super().seed(seed)


class _HeardRandom(random.Random, _Reporter):
    """`random.Random.seed` hands the seed on to the next class in this order."""


class MT19937(np.random.MT19937):
    """NumPy's global generator. It keeps its base's name, by which NumPy knows a state."""

    def _legacy_seeding(self, seed: Any) -> None:
        if _listeners and self is _TWISTER:
            _listeners[-1].seed("np.random", super()._legacy_seeding, seed, sys._getframe(1))
        else:
            super()._legacy_seeding(seed)


_TWISTER = MT19937(0)
