"""A deep copy of the parameters for each run, and of the object whose method the model is.

The copy is made with pickle. `copy.deepcopy` would leave a lambda, a bound `list.append` or a slice of an array
attached to the original, so that a run would change one list and read another.
"""

import copy
import io
import logging
import pickle
import random
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import cache, partial
from types import (
    BuiltinMethodType,
    CellType,
    CodeType,
    FunctionType,
    GeneratorType,
    MappingProxyType,
    MethodType,
    ModuleType,
)
from typing import Any

import numpy as np
import pandas as pd
from numba.core.dispatcher import Dispatcher
from pandas.api.types import infer_dtype

from des.core.errors import InputError
from des.core.fingerprint import GLOBAL_GENERATORS, is_users
from des.core.streams import generator
from des.experiments.user_globals import ATOMS, Globals

_UNCHANGING = np.number, np.ufunc, re.Pattern, ModuleType, CodeType, Dispatcher, type, Enum
_GENERATORS = np.random.BitGenerator, np.random.RandomState, random.Random, np.random.SeedSequence
_FRAMES = pd.DataFrame, pd.Series
_CONTAINERS = dict, list, tuple, set, frozenset, deque
_ALWAYS_COPIED = CellType, MethodType, MappingProxyType, pickle.PickleBuffer, bytearray
_NOT_A_NAMED_STREAM = 256  # those are keyed by bytes
_COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3

log = logging.getLogger("des")


def can_change(function: Callable[..., Any], given: dict[str, Any]) -> bool:
    """Whether the model has an object or parameters that a run could change."""
    return not isinstance(function, FunctionType) or not all(map(_is_fixed, given.values()))


class Parameters:
    def __init__(self, function: Callable[..., Any], given: dict[str, Any]) -> None:
        self._function, self._given = function, given
        self._pickler: _Pickler | None = None
        if not can_change(function, given):
            return
        # What the code also reaches through a global or its closure must stay one object, so it is not copied.
        outside = [*Globals((function, given)).values.values(), *GLOBAL_GENERATORS]
        if isinstance(function, FunctionType):
            outside.append(function)
        shared = {id(part): part for part in _reached(outside, _all_parts)}
        try:
            self._pickler = _Pickler(shared, (function, given))
            self._generators = _in_seeding_order(self._pickler, shared, function, given)
            self.for_run(0, 0)  # A copy that cannot be made is no run's fault.
        except InputError:
            raise
        except RecursionError:
            raise InputError(
                "the model's objects refer to each other in a chain that is too long to copy for each run. Build them "
                "inside the model, or keep them in a global if no run changes them."
            ) from None
        except Exception as error:
            raise InputError(
                f"the model's objects cannot be copied for each run ({type(error).__name__}: {error}). Build them "
                "inside the model, or keep them in a global if no run changes them."
            ) from error

    def for_run(self, seed: int, run: int) -> tuple[Callable[..., Any], dict[str, Any]]:
        """The function to call, and its parameters."""
        if self._pickler is None:
            return self._function, self._given
        parts = dict(self._pickler.set_aside)
        for key, frame in self._pickler.frames.items():
            parts[key] = frame.copy(deep=not _COPIES_ON_WRITE)
        # A plain copy of a generator would give every run the same numbers.
        for number, original in enumerate(self._generators):
            fresh_seed = int(generator(seed, run, _NOT_A_NAMED_STREAM, number).integers(2**63))
            parts[id(original)] = _seeded_like(original, fresh_seed)
        return _Unpickler(self._pickler.pickled, parts).load()


class _Pickler(pickle.Pickler):
    """Pickles a value, less the parts that it sets aside by their ids: generators, frames, and what runs share."""

    def __init__(self, shared: dict[int, Any], value: Any) -> None:
        super().__init__(buffer := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
        self._shared = dict(shared)
        self.set_aside: dict[int, Any] = {}
        self.generators: dict[int, Any] = {}
        self.frames: dict[int, Any] = {}
        self.dump(value)
        self.pickled = buffer.getvalue()

    def persistent_id(self, value: Any) -> int | None:
        if type(value) in ATOMS:
            return None
        if id(value) in self._shared or _is_left_uncopied(value):
            self.set_aside[id(value)] = value
        elif isinstance(value, _GENERATORS):
            self.generators[id(value)] = value
        elif type(value) in _FRAMES and not _objects_in(value):  # Their own copy is far quicker, but is shallow.
            self.frames[id(value)] = value
        else:
            return None
        return id(value)

    def reducer_override(self, value: Any) -> Any:
        """How to copy the things that refer to another part, so that the copy refers to that part's copy."""
        if isinstance(value, FunctionType):
            self._shared[id(value.__globals__)] = value.__globals__
            arguments = value.__code__, value.__globals__, value.__name__, value.__defaults__, value.__closure__
            return FunctionType, arguments, (vars(value), {"__kwdefaults__": value.__kwdefaults__})
        if isinstance(value, CellType):
            return CellType, (), (None, {} if value == CellType() else {"cell_contents": value.cell_contents})
        if isinstance(value, MethodType):
            return MethodType, (value.__func__, value.__self__)
        if isinstance(value, MappingProxyType):
            return MappingProxyType, (dict(value),)
        if type(value) is np.ndarray and _is_view(value):
            base: Any = value.base
            return np.ndarray, (value.shape, value.dtype, base, value.ctypes.data - base.ctypes.data, value.strides)
        if hasattr(type(value), "__getattr__") and _is_plain(value) and not isinstance(value, _CONTAINERS):
            # Pickle would ask the empty copy for `__setstate__`, and a wrapper would hand that on to what it lacks.
            return object.__new__, (type(value),), vars(value), None, None, _set_attributes
        return NotImplemented


def _set_attributes(value: Any, attributes: dict[str, Any]) -> None:
    vars(value).update(attributes)


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes, parts: dict[int, Any]) -> None:
        super().__init__(io.BytesIO(pickled))
        self._parts = parts

    def persistent_load(self, key: int) -> Any:
        return self._parts[key]


def _is_fixed(value: Any) -> bool:
    if type(value) in (tuple, frozenset):
        return all(map(_is_fixed, value))
    if isinstance(value, FunctionType):
        defaults = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        return not is_users(value) or all(map(_is_atom, _enclosed_by(value) + defaults))
    return _is_atom(value)


def _is_atom(value: Any) -> bool:
    return type(value) in ATOMS or type(value) is object or isinstance(value, _UNCHANGING)


def _is_left_uncopied(value: Any) -> bool:
    """Whether it cannot change, or cannot be copied."""
    if type(value) in _CONTAINERS or isinstance(value, _ALWAYS_COPIED):
        return False
    if isinstance(value, FunctionType):
        return _is_fixed(value)
    if isinstance(value, np.ndarray):
        return not (value.flags.writeable or _is_view(value) or _objects_in(value))
    if _is_atom(value) or _is_distribution(value):
        return True
    if isinstance(value, GeneratorType):
        raise InputError(
            f"the model holds {value.__name__}(), a process or generator that cannot be copied for each run. Start it "
            "inside the model's function."
        )
    try:
        return isinstance(value.__reduce_ex__(pickle.HIGHEST_PROTOCOL), str)  # the name of the only one of its kind
    except Exception:  # as for a lock or an open file
        _note_shared(type(value).__name__)
        return True


def _is_view(array: np.ndarray) -> bool:
    return isinstance(array.base, np.ndarray) and array.base.flags.forc and not array.dtype.hasobject


def _is_distribution(value: Any) -> bool:
    """Whether it is one of SciPy's that holds no generator of its own. Those are slow to copy, and do not change."""
    is_scipys = type(value).__module__.startswith("scipy.stats")
    return is_scipys and any(getattr(value, "random_state", None) is each for each in GLOBAL_GENERATORS)


def _enclosed_by(function: FunctionType) -> list[Any]:
    return [cell.cell_contents for cell in function.__closure__ or () if cell != CellType()]


def _has_attributes(value: Any) -> bool:
    closed = *_UNCHANGING, *_GENERATORS, *_FRAMES, FunctionType, MethodType
    return hasattr(value, "__dict__") and not isinstance(value, closed)


def _is_plain(value: Any) -> bool:
    """Whether its attributes are all that there is to it."""
    usual = all(
        getattr(type(value), name) is getattr(object, name) for name in ("__new__", "__reduce__", "__getstate__")
    )
    return usual and _has_attributes(value) and not hasattr(type(value), "__slots__")


def _reached(values: Iterable[Any], parts_of: Callable[[Any], Iterable[Any]]) -> Iterator[Any]:
    """The values and all that they hold, depth first, from the last to the first."""
    waiting, seen = list(values), dict[int, Any]()
    while waiting:
        value = waiting.pop()
        if type(value) not in ATOMS and id(value) not in seen:
            seen[id(value)] = value
            yield value
            waiting += parts_of(value)


def _contents(value: Any) -> Iterable[Any]:
    """A container's items, or an object's attributes."""
    if isinstance(value, _CONTAINERS):
        return [*value, *value.values()] if isinstance(value, dict) else value
    return [vars(value)] if _has_attributes(value) and not isinstance(value, partial) else []


def _owners_of(function: Any) -> list[Any]:
    """Where a callable keeps state of its own."""
    if isinstance(function, partial):
        return [*_owners_of(function.func), *function.args, *function.keywords.values()]
    return [function.__self__ if isinstance(function, MethodType | BuiltinMethodType) else function]


def _all_parts(value: Any) -> Iterable[Any]:
    """A part that is missed here is copied, and is then no longer the object that the code compares it with."""
    if isinstance(value, _UNCHANGING + _GENERATORS):
        return []
    if isinstance(value, FunctionType):
        return _enclosed_by(value)
    if isinstance(value, partial | MethodType | BuiltinMethodType):
        return _owners_of(value)
    if isinstance(value, pd.DataFrame | pd.Series | pd.Index | np.ndarray):
        return _objects_in(value)
    if isinstance(value, MappingProxyType):
        return [dict(value)]
    has_state = _has_attributes(value) or hasattr(type(value), "__slots__")
    return [*_contents(value), object.__getstate__(value) if has_state else None]


def _objects_in(table: Any) -> list[Any]:
    """The cells and labels of a frame or an array that are not plain numbers, texts or dates."""
    if isinstance(table, pd.DataFrame):
        columns = [table.index, table.columns, *(column for _, column in table.items())]
    else:
        columns = [table.index, table] if isinstance(table, pd.Series) else [table.ravel()]
    columns = [column.dtype.categories if column.dtype.name == "category" else column for column in columns]
    mixed = (column for column in columns if column.dtype == object and infer_dtype(column).startswith("mixed"))
    return [cell for column in mixed for cell in column if type(cell) not in ATOMS]


def _in_seeding_order(pickler: _Pickler, shared: dict[int, Any], function: Any, given: dict[str, Any]) -> list[Any]:
    """A generator's place gives its seed, so saved results rest on this order. Objects' attributes come first."""
    if len(pickler.generators) < 2:
        return list(pickler.generators.values())
    parts = filter(_has_attributes, _reached([*_owners_of(function), *given.values()], _contents))
    objects = {id(part): part for part in parts if type(part).__getstate__ is object.__getstate__}
    met = _Pickler(shared | objects, ([vars(each) for each in objects.values()], given)).generators
    generators = (met | pickler.generators).values()
    return sorted(generators, key=lambda each: isinstance(each, np.random.SeedSequence))


def _seeded_like(original: Any, seed: int) -> Any:
    if isinstance(original, np.random.RandomState):
        bit_generator = getattr(np.random, original.get_state(legacy=False)["bit_generator"])
        return np.random.RandomState(bit_generator(seed))
    if isinstance(original, random.Random):
        fresh = copy.copy(original)
        vars(fresh).update(vars(original))  # a subclass may have settings
        fresh.seed(seed)
        return fresh
    return type(original)(seed)


@cache
def _note_shared(kind: str) -> None:
    log.warning(f"The model holds a {kind}, which cannot be copied. All runs share it, so no run may change it.")
