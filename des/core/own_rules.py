"""Taking a user's own rules into a compiled loop."""

import inspect
from collections.abc import Callable, Sequence
from types import CellType, FunctionType, ModuleType
from typing import Any, TypeVar
from weakref import WeakKeyDictionary, WeakSet

import numpy as np
from numba.core import types
from numba.extending import overload

from des.core.fingerprint import data_hash, names_in
from des.core.jit import is_ours, is_rule, rule

F = TypeVar("F", bound=Callable[..., Any])

_copies: WeakSet[Callable[..., Any]] = WeakSet()
_adopted: WeakKeyDictionary[Callable[..., Any], tuple[Any, Any]] = WeakKeyDictionary()


def by_number(functions: Sequence[Callable[[Any], Any]]) -> Callable[[int, Any], Any]:
    """A rule that calls `functions[number]`, for users' rules of one argument that return a whole number."""
    if not functions:
        return _none_given
    *earlier, last = functions
    before, own, position = by_number(earlier), adopt(last), len(earlier)

    @rule
    def call(number: int, argument: Any) -> int:
        return _integer(own(argument)) if number == position else before(number, argument)

    return call


@rule
def _none_given(number: int, argument: Any) -> int:
    return 0


def _integer(answer: Any) -> int:
    return int(answer)


@overload(_integer)
def _compiled_integer(answer):  # type: ignore[no-untyped-def]
    # Refuses a float, which int() would quietly cut short.
    if isinstance(answer, types.Integer | types.Boolean):
        return lambda answer: np.int64(answer)


def adopt(function: F, callers: tuple[Any, ...] = ()) -> F:
    """A user's rule as it stands now: a copy, which is the same object until something that it reads changes.

    Numba freezes a function's globals when it first compiles it, so a cache of loops must go by these copies.
    """
    if is_ours(function) or function in _copies or function in callers:
        return rule(function)
    code, reading = function.__code__, _Reading(function, callers)
    scope = function.__globals__ | reading.members(function.__globals__)
    cells = tuple(CellType(reading.value(cell.cell_contents)) for cell in function.__closure__ or ())
    defaults = reading.value(function.__defaults__ or ())
    key = code, reading.found
    if function not in _adopted or _adopted[function][0] != key:
        copy = FunctionType(code, scope, function.__name__, defaults or None, cells)
        _copies.add(copy)
        _adopted[function] = key, rule(copy)
    return _adopted[function][1]


class _Reading:
    """Takes each value that a rule can read as it stands now, through any modules and tuples on the way."""

    def __init__(self, function: Callable[..., Any], callers: tuple[Any, ...]) -> None:
        self._names, self._callers = sorted(set(names_in(function.__code__))), (*callers, function)
        self._modules: dict[ModuleType, ModuleType] = {}
        self.found: list[Any] = []
        """Equal in two readings if nothing has changed between them."""

    def members(self, namespace: dict[str, Any]) -> dict[str, Any]:
        return {name: self.value(namespace[name]) for name in self._names if name in namespace}

    def value(self, value: Any) -> Any:
        if inspect.ismodule(value):
            if value not in self._modules:
                copy = self._modules[value] = ModuleType(value.__name__)
                vars(copy).update(vars(value) | self.members(vars(value)))
            return self._modules[value]
        if isinstance(value, tuple):
            self.found.append((type(value), len(value)))
            return tuple.__new__(type(value), map(self.value, value))
        if is_rule(value):
            value = adopt(value, self._callers)
        self.found.append(value if callable(value) else (type(value), data_hash(value)))
        return value
