"""Giving each run its parameters, and the object whose method it is, as the user gave them."""

import copy
import logging
import math
import random
from collections import deque
from collections.abc import Callable, Iterable
from enum import Enum
from functools import cache, cached_property, partial
from itertools import islice, repeat
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
from numba.core.dispatcher import Dispatcher

from des.core.fingerprint import GLOBAL_GENERATORS
from des.core.streams import generator

_ATOMS = frozenset({type(None), bool, int, float, str, bytes})
_FILL: dict[type, Any] = {dict: dict.update, list: list.extend, set: set.update}
_UNCHANGING = np.number, ModuleType, FunctionType, Dispatcher, type, Enum
_GENERATORS = np.random.BitGenerator, random.Random
_LARGE = 100_000  # bytes
_NOT_A_NAMED_STREAM = 256  # those are keyed by bytes

log = logging.getLogger("des")


class Parameters:
    """A plain object stays the same object, for `is` and as a key, with copied attributes. The rest is copied.

    A deep copy of large data would take far longer than a run. So each dict, list and set has one stand-in, which is
    refilled before each run. A large array is shared read-only until a run fails, and a DataFrame is left to pandas to
    copy when it is written to.
    """

    def __init__(self, function: Callable[..., Any], given: dict[str, Any]) -> None:
        self._function, self._given = function, given
        self._kept: dict[int, Any] = {id(x): x for x in GLOBAL_GENERATORS}
        self._containers: list[Any] = []
        self._objects: list[Any] = []
        self._arrays: list[np.ndarray] = []
        self._frames: list[pd.DataFrame | pd.Series] = []
        self.can_change = not all(map(_is_fixed, [function, *given.values()]))
        seen, waiting = {}, [("the model", part) for part in _objects_of(function)] + list(given.items())
        while waiting:
            key, value = waiting.pop()
            if type(value) not in _ATOMS and id(value) not in seen and id(value) not in self._kept:
                seen[id(value)] = value
                waiting += ((key, part) for part in self._sort(key, value))
        self._attributes = list(map(vars, self._objects))
        self._lent = self._kept | {id(x): type(x)() for x in self._containers}
        self._lent_attributes = [self._lent[id(own)] for own in self._attributes]
        # Most containers hold only what is lent, and so are refilled alike for every run.
        self._holding_copies: list[Any] = []
        self._refills: dict[type, tuple[list[Any], list[Any]]] = {kind: ([], []) for kind in _FILL}
        for container in self._containers:
            if all(type(part) in _ATOMS or id(part) in self._lent for part in _parts_of(container)):
                stand_ins, contents = self._refills[type(container)]
                stand_ins.append(self._lent[id(container)])
                contents.append(_contents(container, self._lent))
            else:
                self._holding_copies.append(container)

    def _sort(self, key: str, value: Any) -> Iterable[Any]:
        """Note how it is to be copied, and give those of its parts that need a look."""
        if _is_fixed(value) or _is_distribution(value):
            self._kept[id(value)] = value
        elif isinstance(value, dict | list | tuple | set | frozenset | deque):
            if type(value) in _FILL:
                self._containers.append(value)
            return _parts_of(value)
        elif type(value) is np.ndarray and value.nbytes > _LARGE and not value.dtype.hasobject:
            self._arrays.append(value)
        elif type(value) in (pd.DataFrame, pd.Series) and _copies_on_write():
            self._frames.append(value)
        elif _is_plain(type(value)) and hasattr(value, "__dict__"):
            self._kept[id(value)] = value
            self._objects.append(value)
            return [vars(value)]
        else:
            try:
                copy.deepcopy(value, dict(self._kept))
            except Exception:
                self._kept[id(value)] = value
                _note_shared(key, type(value).__name__)
        return ()

    def for_run(self, seed: int, run: int) -> tuple[Callable[..., Any], dict[str, Any]]:
        """The function to call, and its parameters."""
        if not self.can_change:
            return self._function, self._given
        for kind, (stand_ins, contents) in self._refills.items():
            _for_each(kind.clear, stand_ins)  # type: ignore[attr-defined]
            _for_each(_FILL[kind], stand_ins, contents)
        copies = self._lent | {id(x): _read_only(x) for x in self._arrays}
        copies |= {id(x): x.copy(deep=False) for x in self._frames}
        for container in self._holding_copies:
            (stand_in := self._lent[id(container)]).clear()
            _FILL[type(container)](stand_in, _contents(container, copies))
        given, function = copy.deepcopy((self._given, self._function), copies)
        _for_each(object.__setattr__, self._objects, repeat("__dict__"), self._lent_attributes)
        made = [place for place in islice(copies, len(self._lent), None) if isinstance(copies[place], _GENERATORS)]
        if len(made) > 1:
            made.sort(key=lambda place: self._order.get(place, math.inf))
        for number, place in enumerate(made):  # or every run would draw the same numbers from them
            _seed(copies[place], int(generator(seed, run, _NOT_A_NAMED_STREAM, number).integers(2**63)))
        return function, given

    @cached_property
    def _order(self) -> dict[int, int]:
        """The order in which a deep copy meets the generators. It numbers their seeds, so saved results rest on it."""
        copies = dict(self._kept)
        copy.deepcopy((self._attributes, self._given), copies)
        return {place: rank for rank, place in enumerate(copies) if isinstance(copies[place], _GENERATORS)}

    def stop_sharing(self) -> bool:
        """Copy large arrays too from now on, as a run may have failed by writing to one. Whether there were any."""
        shared, self._arrays = self._arrays, []
        return bool(shared)

    def close(self) -> None:
        """Give the user's objects their own attributes back."""
        _for_each(object.__setattr__, self._objects, repeat("__dict__"), self._attributes)


def _for_each(action: Callable[..., Any], *arguments: Iterable[Any]) -> None:
    """A loop at the speed of C, since it may meet many thousands of containers in each run."""
    deque(map(action, *arguments), maxlen=0)


def _parts_of(container: Any) -> Iterable[Any]:
    parts = [*container, *container.values()] if isinstance(container, dict) else container
    return () if set(map(type, parts)) <= _ATOMS else parts


def _contents(container: Any, copies: dict[int, Any]) -> Any:
    """A container's items, each as it is in `copies` or else copied."""
    if all(map(_is_fixed, _parts_of(container))):
        return container
    if isinstance(container, dict):
        return {copy.deepcopy(key, copies): copy.deepcopy(item, copies) for key, item in container.items()}
    return [copy.deepcopy(item, copies) for item in container]


def _seed(source: Any, seed: int) -> None:
    if isinstance(source, random.Random):
        source.seed(seed)
    else:
        source.state = type(source)(seed).state
        source.seed_seq.__init__(seed)  # for those that it spawns


def _is_fixed(value: Any) -> bool:
    if type(value) in _ATOMS:
        return True
    if type(value) in (tuple, frozenset):
        return all(map(_is_fixed, value))
    return type(value) is object or isinstance(value, _UNCHANGING)


def _objects_of(function: Any) -> list[Any]:
    """Where a callable keeps state of its own."""
    if isinstance(function, partial):
        return [*_objects_of(function.func), *function.args, *function.keywords.values()]
    return [function.__self__ if isinstance(function, MethodType) else function]


def _is_distribution(value: Any) -> bool:
    """Whether it is one of SciPy's that holds no generator of its own. Those are slow to copy, and do not change."""
    is_scipys = type(value).__module__.startswith("scipy.stats")
    return is_scipys and any(getattr(value, "random_state", None) is each for each in GLOBAL_GENERATORS)


def _copies_on_write() -> bool:
    return int(pd.__version__.partition(".")[0]) >= 3


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view


def _is_plain(kind: type) -> bool:
    """Whether its instances keep no state outside their `__dict__`, and have no say in how they are copied."""
    usual = all(getattr(kind, name) is getattr(object, name) for name in ("__new__", "__reduce__", "__getstate__"))
    own = hasattr(kind, "__deepcopy__") or any(vars(base).get("__slots__") for base in kind.__mro__)
    return usual and not own


@cache
def _note_shared(key: str, kind: str) -> None:
    log.warning(f"{key} holds a {kind}, which cannot be copied. All runs share it, so no run may change it.")
