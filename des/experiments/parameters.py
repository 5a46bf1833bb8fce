"""Giving each run its parameters, and the object whose method it is, as the user gave them."""

import copy
import logging
import random
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import is_dataclass
from datetime import date, timedelta
from functools import cache, partial
from pathlib import PurePath
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
from numba.core.dispatcher import Dispatcher

from des.core.fingerprint import GLOBAL_GENERATORS
from des.core.streams import generator

_ATOMS = frozenset({type(None), bool, int, float, str, bytes})
_CONTAINERS = frozenset({dict, list, set, deque, defaultdict, Counter, OrderedDict})
_STATELESS = MethodType, partial, np.random.Generator, np.dtype, date, timedelta, PurePath
_LARGE = 100_000  # bytes
_NOT_A_NAMED_STREAM = 256  # those are keyed by bytes

log = logging.getLogger("des")


class Parameters:
    """Containers are copied. A plain object stays the same object, for `is` and as a key, with copied attributes.

    Large data would take longer to copy than a run to play. So a large array is shared read-only until a run fails,
    and a large DataFrame is left to pandas to copy when it is written to.
    """

    def __init__(self, function: Callable[..., Any], given: dict[str, Any]) -> None:
        self._function, self._given = function, given
        self._fixed = all(map(_is_fixed, [function, *given.values()]))
        self._shared: dict[int, np.ndarray] = {}
        self._copy: _Copy | None = None
        self._frames: list[pd.DataFrame | pd.Series] = []
        self._kept: dict[int, Any] = {id(x): x for x in GLOBAL_GENERATORS}
        self._flat: list[Any] = []  # containers of things that cannot change, which copy quickly
        self._objects: list[tuple[Any, dict[str, Any]]] = []
        seen, waiting = {}, [("the model", part) for part in _objects_of(function)] + list(given.items())
        while waiting:
            key, value = waiting.pop()
            if type(value) not in _ATOMS and id(value) not in seen and id(value) not in self._kept:
                seen[id(value)] = value
                waiting += ((key, part) for part in self._sort(key, value))

    @property
    def lends_objects(self) -> bool:
        return bool(self._objects)

    def _sort(self, key: str, value: Any) -> Iterable[Any]:
        """Note how it is to be copied, and give those of its parts that need a look."""
        if _is_fixed(value):
            self._kept[id(value)] = value
        elif isinstance(value, dict | list | tuple | set | frozenset | deque):
            parts = [*value, *value.values()] if isinstance(value, dict) else value
            if type(value) not in (dict, list, set) or not all(map(_is_fixed, parts)):
                return parts
            self._flat.append(value)
        elif type(value) is np.ndarray and value.nbytes > _LARGE and not value.dtype.hasobject:
            self._shared[id(value)] = value
        elif type(value) in (pd.DataFrame, pd.Series) and _copies_on_write():
            self._frames.append(value)
        elif _is_distribution(value):
            self._kept[id(value)] = value
        elif _is_plain(value):
            self._kept[id(value)] = value
            self._objects.append((value, vars(value)))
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
        if self._fixed:
            return self._function, self._given
        if not (self._copy and self._copy.is_untouched()):
            self._copy = self._new_copy(may_reuse=self._copy is None)
        for (value, _), attributes in zip(self._objects, self._copy.attributes, strict=True):
            object.__setattr__(value, "__dict__", attributes)
        for number, source in enumerate(self._copy.generators):  # or every run would draw the same numbers from them
            fresh = int(generator(seed, run, _NOT_A_NAMED_STREAM, number).integers(2**63))
            if isinstance(source, random.Random):
                source.seed(fresh)
            else:
                source.state = type(source)(fresh).state
                source.seed_seq.__init__(fresh)  # for those that it spawns
        return self._copy.function, self._copy.given

    def _new_copy(self, *, may_reuse: bool) -> "_Copy":
        views = {place: _read_only(array) for place, array in self._shared.items()}
        copies = self._kept | views | {id(x): x.copy() for x in self._flat}
        copies |= {id(x): x.copy(deep=False) for x in self._frames}
        attributes = [copy.deepcopy(own, copies) for _, own in self._objects]
        given, function = copy.deepcopy((self._given, self._function), copies)
        copies.pop(id(copies), None)  # the originals, which deepcopy keeps alive there
        made = [x for place, x in copies.items() if place not in self._kept and place not in views]
        return _Copy(function, given, attributes, made, may_reuse=may_reuse)

    def stop_sharing(self) -> bool:
        """Copy large arrays too from now on, as a run may have failed by writing to one. Whether there were any."""
        shared, self._shared, self._copy = self._shared, {}, None
        return bool(shared)

    def close(self) -> None:
        """Give the user's objects their own attributes back."""
        for value, attributes in self._objects:
            object.__setattr__(value, "__dict__", attributes)


class _Copy:
    """What a run is lent. Seeing that a run left it alone takes a small part of the time that a new copy would."""

    def __init__(
        self,
        function: Any,
        given: dict[str, Any],
        attributes: list[dict[str, Any]],
        made: list[Any],
        *,
        may_reuse: bool,
    ) -> None:
        self.function, self.given, self.attributes = function, given, attributes
        self.generators: list[Any] = [x for x in made if isinstance(x, np.random.BitGenerator | random.Random)]
        seeded = {id(x) for source in self.generators for x in (source, getattr(source, "seed_seq", None))}
        self._may_reuse = may_reuse and all(id(x) in seeded or _is_comparable(x) for x in made)
        self._containers = [x for x in made if self._may_reuse and type(x) in _CONTAINERS]
        self._arrays = [x for x in made if self._may_reuse and type(x) is np.ndarray]
        self._before = [x.copy() for x in self._containers], self._contents_of_arrays()

    def is_untouched(self) -> bool:
        try:
            return self._may_reuse and (self._containers, self._contents_of_arrays()) == self._before
        except (ValueError, TypeError):  # something was replaced by an array or the like, which == cannot judge
            return False

    def _contents_of_arrays(self) -> list[Any]:
        return [(array.shape, array.tobytes()) for array in self._arrays]


def _is_comparable(value: Any) -> bool:
    """Whether a change to it would be seen, or it has no state but that of its parts."""
    if type(value) is np.ndarray:
        return value.nbytes <= _LARGE
    is_tuple = isinstance(value, tuple | frozenset) and not hasattr(value, "__dict__")
    return is_tuple or type(value) in _CONTAINERS or isinstance(value, _STATELESS)


def _is_fixed(value: Any) -> bool:
    if type(value) in _ATOMS:
        return True
    if type(value) in (tuple, frozenset):
        return all(map(_is_fixed, value))
    if is_dataclass(value) and not isinstance(value, type) and value.__dataclass_params__.frozen:  # type: ignore[attr-defined]
        return hasattr(value, "__dict__") and all(type(field) in _ATOMS for field in vars(value).values())
    return type(value) is object or isinstance(value, np.number | ModuleType | FunctionType | Dispatcher)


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


def _is_plain(value: Any) -> bool:
    """Whether all its state is in its `__dict__`, with no say of its own in how it is copied."""
    kind = type(value)
    usual = all(getattr(kind, name) is getattr(object, name) for name in ("__new__", "__reduce__", "__getstate__"))
    own = hasattr(kind, "__deepcopy__") or any(vars(base).get("__slots__") for base in kind.__mro__)
    return usual and not own and hasattr(value, "__dict__")


@cache
def _note_shared(key: str, kind: str) -> None:
    log.warning(f"{key} holds a {kind}, which cannot be copied. All runs share it, so no run may change it.")
