"""The globals and class attributes that a model's code can read.

They are no part of the model, yet they decide its figures. A worker imports each module afresh, and so lacks whatever
the program has set since. A saved result may have been made with other values.
"""

import dis
import functools
import inspect
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from importlib.machinery import SourceFileLoader
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any, NamedTuple

from des.core.fingerprint import codes_in, compiled_hash, data_hash, is_installed, is_users, names_in
from des.core.model import Model
from des.core.spec import Game, Spec

_MOST_SETTINGS = 100  # a longer list of plain values is data
_LOADS = "LOAD_GLOBAL", "LOAD_NAME"
ATOMS = frozenset({type(None), bool, int, float, str, bytes})


def functions_in(node: Any) -> Iterator[Any]:
    """The user's functions in a game."""
    if isinstance(node, Spec | Mapping):
        node = tuple(dict(node).values())
    elif isinstance(node, tuple) and node and isinstance(node[0], int | float):
        return
    if isinstance(node, tuple):
        for part in node:
            yield from functions_in(part)
    elif callable(node):
        yield node


def has_own_code(model: Model) -> bool:
    return not isinstance(model, Game) or any(functions_in(model))


class Global(NamedTuple):
    """A name in a module, or in one of its classes."""

    module: str
    within: str
    """The qualified name of the class, or nothing."""
    name: str

    def __str__(self) -> str:
        return ".".join(filter(None, self))

    def owner(self) -> Any:
        """The module or class, or None if this process does not have it under that name."""
        found = sys.modules.get(self.module)
        for part in filter(None, self.within.split(".")):
            found = getattr(found, part, None)
        return found


class Globals:
    """What one model can read. It goes by the names in the code, so it may hold more than the model does read."""

    def __init__(self, model: object) -> None:
        self.values: dict[Global, Any] = {}
        self.imported_late: set[str] = set()
        """The user's modules that a function imports in its body."""
        self.texts: set[str] = set()
        """The strings in its code and settings, which may name a file or an environment variable."""
        self.names: set[str] = set()
        self._namespaces: dict[tuple[str, str], Mapping[str, Any]] = {}
        """Of the modules and classes that the code holds, and whose attributes it may name."""
        seen, waiting = dict[int, Any](), list[Any]([model])
        while waiting:
            value = waiting.pop()
            if isinstance(value, str | PurePath):
                self.texts.add(str(value))
            elif type(value) not in ATOMS and id(value) not in seen:
                seen[id(value)] = value
                waiting += self._parts(value)
            if not waiting:
                waiting += self._newly_named()

    def _parts(self, value: Any) -> Iterable[Any]:
        if isinstance(value, Spec):
            return functions_in(value)
        if isinstance(value, dict | list | tuple | set | frozenset | deque):
            items = value.values() if isinstance(value, dict) else value
            return [type(value), *(() if len(items) > _MOST_SETTINGS and set(map(type, items)) <= ATOMS else items)]
        if inspect.ismodule(value):
            if _is_users_module(value):
                self._namespaces[value.__name__, ""] = vars(value)
            return ()
        if inspect.isfunction(value):
            return self._function_parts(value)
        if inspect.isclass(value):
            if not is_users(value):
                return ()
            self._namespaces[value.__module__, value.__qualname__] = vars(value)
            self.names.update(name for name, member in vars(value).items() if inspect.isfunction(member))
            return value.__bases__
        if inspect.ismethod(value):
            return value.__func__, value.__self__
        if isinstance(value, functools.partial):
            return value.func, value.args, value.keywords
        if (function := _unwrapped(value)) is not value:
            return [function]
        is_open = (
            is_users(type(value)) or isinstance(value, SimpleNamespace) or type(value).__module__.startswith("des.")
        )
        return [type(value), getattr(value, "__dict__", None)] if is_open else ()

    def _function_parts(self, function: Any) -> Iterator[Any]:
        yield from (function.__defaults__, function.__kwdefaults__)
        yield from (cell.cell_contents for cell in function.__closure__ or () if cell != type(cell)())
        file = function.__globals__.get("__file__")
        if function.__globals__.get("__name__") in sys.stdlib_module_names or (file and is_installed(file)):
            return
        scope, codes = function.__globals__, list(codes_in(function.__code__))
        texts = [constant for code in codes for constant in code.co_consts if isinstance(constant, str)]
        self.names.update(names_in(function.__code__), texts)  # a text may go to getattr
        yield from texts
        loaded = {step.argval for code in codes for step in dis.get_instructions(code) if step.opname in _LOADS}
        yield from self._found(str(scope.get("__name__")), "", scope, loaded)
        for name in names_in(function.__code__):
            if name not in function.__globals__ and _is_users_module(module := sys.modules.get(name)):
                self.imported_late.add(name)
                yield module

    def _newly_named(self) -> list[Any]:
        return [x for place, members in self._namespaces.items() for x in self._found(*place, members, self.names)]

    def _found(self, module: str, within: str, namespace: Mapping[str, Any], names: set[str]) -> list[Any]:
        """Note the members that have these names, and give those that are new."""
        new = {
            key: namespace[name]
            for name in names & namespace.keys()
            if (key := Global(module, within, name)) not in self.values
            and (not name.startswith("__") or inspect.isfunction(namespace[name]))
        }
        self.values |= new
        return list(new.values())


def hash_of(value: Any) -> str:
    """Alike in any process for the same value."""
    value = _unwrapped(value)
    if inspect.ismodule(value):
        return value.__name__
    if inspect.isclass(value):
        return value.__qualname__
    if not inspect.isfunction(value):
        return data_hash(value)
    if not is_imported_function(value):
        return value.__qualname__
    defaults = [x for x in (*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()) if type(x) in ATOMS]
    return data_hash([value.__qualname__, compiled_hash(value.__code__), defaults])


def is_imported_function(value: Any) -> bool:
    """Whether it was compiled from one of the user's modules, whose file may have been edited since."""
    if not inspect.isfunction(function := _unwrapped(value)):
        return False
    scope = function.__globals__  # other loaders, such as pytest's, rewrite the code
    is_plain = type(scope.get("__loader__")) is SourceFileLoader and scope["__name__"] != "__main__"
    return is_plain and not is_installed(scope["__file__"])


def _unwrapped(value: Any) -> Any:
    """The function behind a property, a static or class method, or a cache."""
    if isinstance(value, property):
        return value.fget
    if isinstance(value, functools.cached_property):
        return value.func
    is_wrapper = isinstance(value, staticmethod | classmethod | functools._lru_cache_wrapper)
    return value.__wrapped__ if is_wrapper else value


def _is_users_module(module: Any) -> bool:
    if not inspect.ismodule(module) or module.__name__.partition(".")[0] in sys.stdlib_module_names:
        return False
    places = [vars(module).get("__file__") or "", *vars(module).get("__path__", ())]
    return not any(is_installed(place) for place in places if place)


class Snapshot:
    """Each global's hash when a job first met it, so that a cache which the runs fill does not count as a change."""

    def __init__(self) -> None:
        self._hashes: dict[Global, str] = {}

    def hashes(self, values: Mapping[Global, Any]) -> dict[Global, str]:
        self._hashes |= {key: hash_of(value) for key, value in values.items() if key not in self._hashes}
        return {key: self._hashes[key] for key in sorted(values)}
