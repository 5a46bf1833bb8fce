"""Changing arrays, frames, slots and generators in place, so that whatever refers to them sees the change."""

import random
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import MemberDescriptorType
from typing import Any

import numpy as np
import pandas as pd

_LARGE = 100_000  # bytes
_EMPTY = Ellipsis  # stands for a slot that was never set, and survives a deep copy
_COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3


def is_worth_locking(array: np.ndarray) -> bool:
    """Whether it is large, and can be made writeable again once it has been read-only."""
    owner = array if array.base is None else array.base
    can_unlock = isinstance(owner, np.ndarray) and owner.flags.owndata and owner.flags.writeable
    return array.nbytes > _LARGE and not array.dtype.hasobject and can_unlock


def copy_of_frame(frame: Any) -> Any:
    return frame.copy(deep=not _COPIES_ON_WRITE)


def refill_frame(frame: Any, saved: Any) -> None:
    frame.__init__(fresh := copy_of_frame(saved))
    frame.attrs = fresh.attrs


def in_slot(owner: Any, slot: MemberDescriptorType) -> Any:
    try:
        return slot.__get__(owner)
    except AttributeError:
        return _EMPTY


def set_slot(owner: Any, slot: MemberDescriptorType, item: Any) -> None:
    if item is not _EMPTY:
        slot.__set__(owner, item)
        return
    with suppress(AttributeError):
        slot.__delete__(owner)


def reseed(source: Any, seed: int) -> None:
    """Start a `random.Random`, a bit generator or a seed sequence from this seed."""
    if isinstance(source, random.Random):
        source.seed(seed)
    elif isinstance(source, np.random.SeedSequence):
        np.random.SeedSequence.__init__(source, seed)
    elif isinstance(source, np.random.BitGenerator):
        source.state = type(source)(seed).state
        reseed(source.seed_seq, seed)  # for those that it spawns


def undoing_reseed(source: Any) -> list[Callable[[], object]]:
    """The calls that bring it back to its present state."""
    if isinstance(source, random.Random):
        return [partial(source.setstate, source.getstate())]
    if isinstance(source, np.random.SeedSequence):
        return [partial(np.random.SeedSequence.__init__, source, **source.state)]
    if isinstance(source, np.random.BitGenerator):
        return [partial(setattr, source, "state", source.state), *undoing_reseed(source.seed_seq)]
    return []
