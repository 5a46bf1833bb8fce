"""Giving each run its parameters, and the object whose method it is, as the user gave them."""

import copy
import logging
import math
import random
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import Enum
from functools import cache, cached_property, partial
from itertools import islice
from types import (
    BuiltinMethodType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np
import pandas as pd
import simpy
from numba.core.dispatcher import Dispatcher

from des.core.fingerprint import GLOBAL_GENERATORS, is_users
from des.core.streams import generator
from des.experiments.restoring import (
    copy_of_frame,
    in_slot,
    is_worth_locking,
    refill_frame,
    reseed,
    set_slot,
    undoing_reseed,
)
from des.experiments.user_globals import ATOMS

_FILL: dict[type, Any] = {
    OrderedDict: OrderedDict.update,  # before dict, whose methods would leave its order behind
    dict: dict.update,
    list: list.extend,
    set: set.update,
    deque: deque.extend,
}
_UNCHANGING = np.number, ModuleType, FunctionType, Dispatcher, type, Enum
_GENERATORS = np.random.BitGenerator, random.Random
_NOT_A_NAMED_STREAM = 256  # those are keyed by bytes

log = logging.getLogger("des")


def can_change(function: Callable[..., Any], given: dict[str, Any]) -> bool:
    return not all(map(_is_fixed, [function, *given.values()]))


class Parameters:
    """Puts objects, containers, arrays, frames and generators back in place, so that every reference to them holds.

    Any other value, such as an iterator, is copied for each run, unless a closure or a built-in method holds it. A
    large array is read-only until a run fails, since filling it again would take far longer than a run.
    """

    def __init__(self, function: Callable[..., Any], given: dict[str, Any]) -> None:
        self._function, self._given = function, given
        self.can_change = can_change(function, given)
        self.environments: list[simpy.Environment] = []
        self._kept: dict[int, Any] = {id(x): x for x in GLOBAL_GENERATORS}
        """What is never copied."""
        self._shared: dict[int, Any] = dict(self._kept)
        """The part of that which is not put back either."""
        self._containers: list[tuple[type, Any]] = []
        self._objects: list[Any] = []
        self._slots: list[tuple[Any, MemberDescriptorType, Any]] = []
        self._large_arrays: list[np.ndarray] = []
        self._seeded: list[Any] = []
        self._undo: list[Callable[[], object]] = []
        self._seen: dict[int, Any] = {}
        self._enclosed: set[int] = set()
        self._later: list[tuple[str, Any]] = []
        self._explore([("the model", part) for part in _objects_of(function)] + list(given.items()))
        self._plain_objects = list(self._objects)
        while self._later:
            self._explore([self._later.pop()])
        self._kept |= {place: self._seen[place] for place in self._enclosed & self._seen.keys()}
        self._large_arrays.sort(key=lambda array: array.base is not None)  # a view is unlocked after its base
        self._refills: dict[type, tuple[list[Any], list[Any]]] = {}
        self._holding_copies: list[tuple[type, Any, Any]] = []
        for kind, container in self._containers:
            contents = dict(container.items()) if isinstance(container, dict) else list(container)
            containers, saved = self._refills.setdefault(kind, ([], []))
            containers.append(container)
            saved.append(contents)
            if not all(type(part) in ATOMS or id(part) in self._kept for part in _parts_of(contents)):
                self._holding_copies.append((kind, container, contents))

    def _explore(self, waiting: list[tuple[str, Any]]) -> None:
        while waiting:
            key, value = waiting.pop()
            if type(value) not in ATOMS and id(value) not in self._seen and id(value) not in self._kept:
                self._seen[id(value)] = value
                self._enclosed.update(map(id, _enclosed_by(value)))
                waiting += ((key, part) for part in self._sort(key, value))

    def _sort(self, key: str, value: Any) -> Iterable[Any]:
        """Note how it is to be put back, and give those of its parts that need a look."""
        if _is_fixed(value) or _is_distribution(value):
            self._kept[id(value)] = self._shared[id(value)] = value
        elif isinstance(value, tuple | frozenset):
            return _parts_of(value)
        elif kind := next((kind for kind in _FILL if isinstance(value, kind)), None):
            self._kept[id(value)] = value
            self._containers.append((kind, value))
            self._later += [(key, vars(value))] if hasattr(value, "__dict__") else []
            return _parts_of(value)
        elif _is_plain(type(value)) and hasattr(value, "__dict__"):
            self._kept[id(value)] = value
            self._objects.append(value)
            self.environments += [value] if isinstance(value, simpy.Environment) else []
            return [vars(value)]
        elif isinstance(value, MethodType | partial):
            self._later += ((key, part) for part in _objects_of(value))
        elif (parts := self._save(value)) is not None:
            self._kept[id(value)] = value
            self._later += ((key, part) for part in parts)
        else:
            try:
                copy.deepcopy(value, dict(self._kept))
            except Exception:
                self._kept[id(value)] = self._shared[id(value)] = value
                _note_shared(key, type(value).__name__)
        return ()

    def _save(self, value: Any) -> Iterable[Any] | None:
        """Save the state of an array, a frame, a generator or a user's object, and give its parts. None for others."""
        if type(value) is np.ndarray:
            if value.flags.writeable and is_worth_locking(value):
                self._large_arrays.append(value)
            elif value.flags.writeable:
                self._undo.append(partial(np.copyto, value, value.copy()))
            return value.ravel().tolist() if value.dtype == object else ()
        if type(value) in (pd.DataFrame, pd.Series):
            self._undo.append(partial(refill_frame, value, copy_of_frame(value)))
            return ()
        if isinstance(value, np.random.Generator):
            return [value.bit_generator]
        if isinstance(value, np.random.RandomState):
            self._undo.append(partial(value.set_state, value.get_state(legacy=False)))
            return [value._bit_generator]
        if isinstance(value, (*_GENERATORS, np.random.SeedSequence)) and not isinstance(value, random.SystemRandom):
            self._seeded.append(value)
            self._undo += undoing_reseed(value)
            return ()
        if not _keeps_only_attributes(type(value)):
            return None
        slots = [x for base in type(value).__mro__ for x in vars(base).values() if isinstance(x, MemberDescriptorType)]
        held = [(value, slot, in_slot(value, slot)) for slot in slots if slot.__name__ != "__dict__"]
        self._slots += held
        return [getattr(value, "__dict__", None), *(item for _, _, item in held)]

    def for_run(self, seed: int, run: int) -> tuple[Callable[..., Any], dict[str, Any]]:
        """The function to call, and its parameters. Call `restore` when the run is over."""
        if not self.can_change:
            return self._function, self._given
        order, copies = self._order, dict(self._kept)
        for kind, container, contents in self._holding_copies:
            kind.clear(container)  # type: ignore[attr-defined]
            _FILL[kind](container, _copy_of_contents(contents, copies))
        for owner, slot, item in self._slots:
            set_slot(owner, slot, copy.deepcopy(item, copies))
        given, function = copy.deepcopy((self._given, self._function), copies)
        sources = {id(source): source for source in self._seeded}
        made = islice(copies.items(), len(self._kept), None)
        sources |= {place: source for place, source in made if isinstance(source, _GENERATORS)}
        for number, place in enumerate(sorted(sources, key=lambda place: order.get(place, math.inf))):
            reseed(sources[place], int(generator(seed, run, _NOT_A_NAMED_STREAM, number).integers(2**63)))
        for array in self._large_arrays:
            array.flags.writeable = False
        return function, given

    def restore(self) -> None:
        """Put everything back as the user gave it."""
        for array in self._large_arrays:
            array.flags.writeable = True
        for kind, (containers, contents) in self._refills.items():
            _for_each(kind.clear, containers)  # type: ignore[attr-defined]
            _for_each(_FILL[kind], containers, contents)
        for owner, slot, item in self._slots:
            set_slot(owner, slot, item)
        for undo in self._undo:
            undo()

    @cached_property
    def _order(self) -> dict[int, int]:
        """The order in which a deep copy meets the generators. It numbers their seeds, so saved results rest on it."""
        data = [x for x in self._kept.values() if isinstance(x, np.ndarray | pd.DataFrame | pd.Series)]
        copies = self._shared | {id(x): x for x in [*self._plain_objects, *data]}
        with suppress(Exception):  # those that it does not reach come last
            copy.deepcopy((list(map(vars, self._plain_objects)), self._given), copies)
        return {place: rank for rank, place in enumerate(copies) if isinstance(copies[place], _GENERATORS)}

    def stop_locking(self) -> bool:
        """Let runs write to large arrays from now on, as one may have failed by doing so. Whether there were any."""
        locked, self._large_arrays = self._large_arrays, []
        self._undo += [partial(np.copyto, array, array.copy()) for array in locked]
        return bool(locked)


def _for_each(action: Callable[..., Any], *arguments: Iterable[Any]) -> None:
    """A loop at the speed of C, since it may meet many thousands of containers in each run."""
    deque(map(action, *arguments), maxlen=0)


def _parts_of(container: Any) -> Iterable[Any]:
    parts = [*container, *container.values()] if isinstance(container, dict) else container
    return () if set(map(type, parts)) <= ATOMS else parts


def _copy_of_contents(contents: Any, copies: dict[int, Any]) -> Any:
    if isinstance(contents, dict):
        return {copy.deepcopy(key, copies): copy.deepcopy(item, copies) for key, item in contents.items()}
    return [copy.deepcopy(item, copies) for item in contents]


def _is_fixed(value: Any) -> bool:
    if type(value) in ATOMS:
        return True
    if type(value) in (tuple, frozenset):
        return all(map(_is_fixed, value))
    return type(value) is object or isinstance(value, _UNCHANGING)


def _objects_of(function: Any) -> list[Any]:
    """Where a callable keeps state of its own."""
    if isinstance(function, partial):
        return [*_objects_of(function.func), *function.args, *function.keywords.values()]
    return [function.__self__ if isinstance(function, MethodType) else function]


def _enclosed_by(value: Any) -> list[Any]:
    """What a callable would go on using if it were copied."""
    if isinstance(value, FunctionType):
        cells = [cell.cell_contents for cell in value.__closure__ or () if cell != type(cell)()]
        return [*cells, *(value.__globals__.get(name) for name in value.__code__.co_names)]
    return [value.__self__] if isinstance(value, BuiltinMethodType | MethodWrapperType) else []


def _is_distribution(value: Any) -> bool:
    """Whether it is one of SciPy's that holds no generator of its own. Those are slow to copy, and do not change."""
    is_scipys = type(value).__module__.startswith("scipy.stats")
    return is_scipys and any(getattr(value, "random_state", None) is each for each in GLOBAL_GENERATORS)


def _is_plain(kind: type) -> bool:
    """Whether its instances keep no state outside their `__dict__`, and have no say in how they are copied."""
    usual = all(getattr(kind, name) is getattr(object, name) for name in ("__new__", "__reduce__", "__getstate__"))
    own = hasattr(kind, "__deepcopy__") or any(vars(base).get("__slots__") for base in kind.__mro__)
    return usual and not own


def _keeps_only_attributes(kind: type) -> bool:
    is_usual = kind.__new__ is object.__new__ and not hasattr(kind, "__deepcopy__")
    return kind is SimpleNamespace or (is_usual and is_users(kind))


@cache
def _note_shared(key: str, kind: str) -> None:
    log.warning(f"{key} holds a {kind}, which cannot be copied. All runs share it, so no run may change it.")
