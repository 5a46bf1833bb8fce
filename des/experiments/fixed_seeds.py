"""Telling that a model gives every run the same random numbers."""

import io
import pickle
import random
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from des.core.fingerprint import GLOBAL_GENERATORS, is_installed
from des.core.global_generators import SeedCall, Seedings, watching_draws
from des.experiments.function_model import FunctionModel
from des.experiments.user_globals import Globals

_MOST_CALLS = 20_000
_GENERATORS = np.random.Generator, np.random.RandomState, random.Random
_MAKERS = frozenset({"default_rng", "Generator", "SeedSequence", "Random"})


def fixed_seed(seedings: Seedings) -> tuple[SeedCall, str] | None:
    """A call that gave a global generator one seed in most of the runs that made it, with that seed."""
    for call, seeds in seedings.items():
        [(seed, runs)] = Counter(seeds.values()).most_common(1)
        if runs > max(1, len(seeds) / 2):
            return call, seed
    return None


def seed_from_restored_state(model: FunctionModel, seed: int) -> str | None:
    """Where a generator is given the same seed in runs 0 and 1, but another if run 0's changes are not undone."""
    if not model.has_state or _MAKERS.isdisjoint(Globals(model).names):
        return None
    with redirect_stdout(io.StringIO()), suppress(Exception):  # a run may well fail on what the last one left
        with model.carrying_over(seed, 0) as play:
            if not (first := _seeds_given(play)):
                return None
            again = _seeds_given(play)
        with model.carrying_over(seed, 1) as play:
            other = _seeds_given(play)
        for place, given in first.items():
            if other.get(place) == given != again.get(place, given):
                return place
    return None


def _seeds_given(play: Callable[[], object]) -> dict[str, str]:
    """The first seed that each line of the user's code gives to a generator."""
    seeds, calls = dict[str, str](), 0

    def look(frame: FrameType, event: str, _: Any) -> None:
        nonlocal calls
        if event != "call":
            return
        if (calls := calls + 1) == _MOST_CALLS:
            sys.setprofile(None)
        if (seed := _seed_in(frame)) is not None:
            caller = frame.f_back
            while caller and caller.f_code.co_filename == random.__file__:
                caller = caller.f_back
            if caller and not is_installed(file := caller.f_code.co_filename):
                seeds.setdefault(f"line {caller.f_lineno} of {Path(file).name}", seed)

    _profiled(play, look)
    return seeds


def _seed_in(frame: FrameType) -> str | None:
    """The seed, if this call is part of seeding a generator."""
    if frame.f_code is random.Random.seed.__code__:
        return None if frame.f_locals["a"] is None else repr(frame.f_locals["a"])
    # NumPy's generators are compiled, but they ask their seed sequence for a state through a wrapper in Python.
    if frame.f_code is getattr(np.random.SeedSequence.generate_state, "__code__", None):
        first = next(iter(frame.f_locals.get("args", ())), None)
        return repr((first.entropy, first.spawn_key)) if isinstance(first, np.random.SeedSequence) else None
    return None


def _profiled(play: Callable[[], object], look: Callable[[Any, str, Any], None]) -> None:
    if sys.getprofile():  # somebody else is profiling
        return
    sys.setprofile(look)
    try:
        play()
    finally:
        sys.setprofile(None)


def draws_only_fixed_numbers(play: Callable[[int], object]) -> bool:
    """Whether runs 0 and 1 draw from generators that the model seeded itself, to the same end, and from no other."""
    with watching_draws() as drawn:
        first, second = (_generators_used(play, run) for run in (0, 1))
    return bool(first) and first == second and not drawn


def _generators_used(play: Callable[[int], object], run: int) -> set[bytes]:
    """The last states of those that a run's functions hold, in a variable or an attribute of `self`."""
    held, calls = dict[int, Any](), 0

    def look(frame: FrameType | None, event: str, _: Any) -> None:
        nonlocal calls
        calls += event == "return"
        while frame and event == "return":
            variables = frame.f_locals
            attributes = getattr(variables.get("self"), "__dict__", {})
            held.update({id(x): x for x in [*variables.values(), *attributes.values()] if type(x) in _GENERATORS})
            frame = frame.f_back if calls == _MOST_CALLS and frame.f_code is not _generators_used.__code__ else None
        if calls == _MOST_CALLS:  # watching is slow, so a long run gets one last look, at all its callers
            sys.setprofile(None)

    _profiled(lambda: play(run), look)
    return {pickle.dumps(x) for x in held.values() if x not in GLOBAL_GENERATORS and not _is_unused(x)}


def _is_unused(generator: Any) -> bool:
    bits: Any = getattr(generator, "bit_generator", None)
    return hasattr(bits, "seed_seq") and str(bits.state) == str(type(bits)(bits.seed_seq).state)
