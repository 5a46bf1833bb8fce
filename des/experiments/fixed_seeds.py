"""Telling, from its generators' states, that a model gives every run the same random numbers."""

import pickle
import random
import sys
from collections.abc import Callable
from itertools import pairwise
from types import FrameType
from typing import Any

import numpy as np

from des.core.fingerprint import GLOBAL_GENERATORS
from des.core.global_generators import States, global_generators, watching

RUNS_TO_TELL = 3  # two runs may draw the same small seed by chance
_WORDS_A_SECOND, _FEWEST_WORDS, _MOST_WORDS = 2e7, 10_000, 4_000_000
_MOST_CALLS = 20_000
_GENERATORS = np.random.Generator, np.random.RandomState, random.Random


def fixed_generator(ends: list[States], seconds_a_run: float) -> str | None:
    """The global generator that these runs all left on one sequence, though each started on its own."""
    if not any(_has_drawn(state) for end in ends for state in end.values()):
        return None
    reach = int(np.clip(seconds_a_run * _WORDS_A_SECOND, _FEWEST_WORDS, _MOST_WORDS))
    with watching() as outside, global_generators():
        pass
    for name, untouched in outside[0].items():
        drawn = [end[name] for end in ends if _has_drawn(end[name]) and not _is_ahead(untouched, end[name], 0)]
        pairs = list(pairwise(drawn[:RUNS_TO_TELL]))
        if pairs and all(_is_ahead(one, other, reach) or _is_ahead(other, one, reach) for one, other in pairs):
            return name
    return None


def _has_drawn(state: Any) -> bool:
    """Whether a Mersenne Twister has moved since it was seeded. Python's and NumPy's seeding each leave a mark."""
    if state["bit_generator"] != "MT19937":
        return False
    (first, second), position = map(int, state["state"]["key"][:2]), state["state"]["pos"]
    is_marked = first == 2**31 or second == (1812433253 * (first ^ first >> 30) + 1) % 2**32
    return not (position == 624 and is_marked)


def _is_ahead(state: Any, other: Any, reach: int) -> bool:
    """Whether `state` comes to `other` within `reach` words."""
    words, (first, second) = _next_words(state, reach + 2), _next_words(other, 2)
    return bool(((words[:-1] == first) & (words[1:] == second)).any())


def _next_words(state: Any, count: int) -> np.ndarray:
    twister = np.random.MT19937(0)
    twister.state = state
    return twister.random_raw(count)


def draws_only_fixed_numbers(play: Callable[[int], object]) -> bool:
    """Whether runs 0 and 1 draw from generators that the model seeded itself, to the same end, and from no other."""
    with watching() as ends:
        first, second = (_generators_used(play, run) for run in (0, 1))
    return bool(first) and first == second and not any(_has_drawn(state) for end in ends for state in end.values())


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

    if sys.getprofile():  # somebody is profiling
        return set()
    sys.setprofile(look)
    try:
        play(run)
    finally:
        sys.setprofile(None)
    return {pickle.dumps(x) for x in held.values() if x not in GLOBAL_GENERATORS and not _is_unused(x)}


def _is_unused(generator: Any) -> bool:
    bits: Any = getattr(generator, "bit_generator", None)
    return hasattr(bits, "seed_seq") and str(bits.state) == str(type(bits)(bits.seed_seq).state)
