"""Telling one version of a user's code or data from another, so that a saved result is never resumed wrongly."""

import functools
import hashlib
import inspect
import json
import random
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from tokenize import TokenError
from types import CodeType
from typing import Any

import numpy as np
from joblib.hashing import NumpyHasher

from des.core.ids import without_ids

GLOBAL_GENERATORS = random.random.__self__, np.random.random.__self__  # type: ignore[attr-defined]
_LIBRARIES = [
    *(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")),
    Path(__file__).parent.parent,
]


def as_json(value: Any) -> Any:
    """`value` as JSON data. Code and other objects become a name with a hash of their contents."""
    return _plain(value, frozenset())


def has_code(node: Any) -> bool:
    """Whether what `as_json` gave holds only a hash of something."""
    if isinstance(node, dict):
        return node.keys() == {"python", "hash"} or any(map(has_code, node.values()))
    return isinstance(node, list) and bool(node) and not isinstance(node[0], int | float) and any(map(has_code, node))


def without_hashes(node: Any) -> Any:
    """What `as_json` gave, with code known by its name alone."""
    if not has_code(node):
        return node
    if isinstance(node, list):
        return list(map(without_hashes, node))
    return node["python"] if "hash" in node and "python" in node else {k: without_hashes(v) for k, v in node.items()}


def data_hash(value: Any) -> str:
    """A hash of any value. It is quick for large data, and goes by the names of the functions and classes in it."""
    return _pickle_hash(value) or _digest(as_json(value))


def _digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:16]


def _plain(value: Any, seen: frozenset[int]) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float) and not np.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if id(value) in seen:
        return "..."
    seen |= {id(value)}
    if hasattr(value, "as_json") and not inspect.isclass(value):
        return without_ids(value.as_json())
    if isinstance(value, Mapping):
        return {str(key): _plain(item, seen) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, seen) for item in value]
    if isinstance(value, set | frozenset):
        return sorted((_plain(item, seen) for item in value), key=repr)
    return {"python": getattr(value, "__name__", type(value).__name__), "hash": _digest(_plain(_contents(value), seen))}


def _contents(value: Any) -> Any:
    if isinstance(value, CodeType):
        return _source(value) or compiled_hash(value)
    if inspect.isfunction(value):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        used = {name: value.__globals__[name] for name in names_in(value.__code__) if name in value.__globals__}
        own = {name: item for name, item in used.items() if _belongs(item, value.__module__)}
        imported = _sources(item for name, item in used.items() if name not in own)
        return [value.__code__, value.__defaults__, value.__kwdefaults__, cells, own, imported]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, staticmethod | classmethod | property):
        return value.fget if isinstance(value, property) else value.__func__
    if inspect.isclass(value):
        members = [item for base in filter(is_users, value.__mro__) for item in vars(base).items()]
        return [[name, member] for name, member in members if inspect.isfunction(member) or not name.startswith("_")]
    if hasattr(value, "__wrapped__"):
        return value.__wrapped__
    if is_users(type(value)) and hasattr(value, "__dict__"):
        return [type(value), vars(value)]
    return _pickle_hash(value) or type(value).__name__  # an open file or a lock has no contents that decide a figure


class _Hasher(NumpyHasher):
    def save(self, value: Any) -> None:
        """SciPy's distributions hold the global generator. Each run seeds it, so its state decides nothing."""
        super().save("global generator" if any(value is each for each in GLOBAL_GENERATORS) else value)


def _pickle_hash(value: Any) -> str | None:
    try:
        return _Hasher().hash(value)
    except Exception:  # pickling a user's object can raise anything
        return None


def is_users(kind: Any) -> bool:
    """Whether a class or a function is defined outside Python, its installed libraries and this package."""
    if kind.__module__ in sys.builtin_module_names:
        return False
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    return file is None or not is_installed(file)


def is_installed(file: str) -> bool:
    path = Path(file)  # an environment may take in the packages of another, or the user's own
    return any(map(path.is_relative_to, _LIBRARIES)) or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def _sources(imported: Iterable[Any]) -> dict[str, str]:
    """A hash of each of the user's own files that these modules and functions come from, or that those import."""
    hashes, waiting = dict[str, str](), list(imported)
    while waiting:
        item = waiting.pop()
        module = item if inspect.ismodule(item) else sys.modules.get(str(getattr(item, "__module__", "")))
        file = getattr(module, "__file__", None)
        if module and file and module.__name__ not in hashes and not is_installed(file) and Path(file).is_file():
            hashes[module.__name__] = hashlib.sha256(Path(file).read_bytes()).hexdigest()
            # A package's own submodules are left out, since they come and go with what else has been imported.
            members = [m for m in vars(module).values() if inspect.ismodule(m) or callable(m)]
            waiting += [m for m in members if not getattr(m, "__name__", "").startswith(f"{module.__name__}.")]
    return dict(sorted(hashes.items()))


def _source(code: CodeType) -> str | None:
    """A function's text. None if it has no lines of its own, or if its file has been edited since it was loaded."""
    with suppress(OSError, SyntaxError, TokenError):
        if code.co_name != "<lambda>" and code in _functions_in("".join(inspect.findsource(code)[0])):
            return inspect.getsource(code)
    return None


@functools.lru_cache(maxsize=16)
def _functions_in(text: str) -> set[CodeType]:
    return set(codes_in(compile(text, "<source>", "exec", dont_inherit=True)))


def compiled_hash(code: CodeType) -> str:
    """A hash of the code that this process runs, whatever its file holds now."""
    constants = [compiled_hash(each) if isinstance(each, CodeType) else each for each in code.co_consts]
    return _digest(as_json([code.co_code.hex(), constants, code.co_names]))


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """The code itself, and that of each function inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def names_in(code: CodeType) -> list[str]:
    """The globals, attributes and imported modules that it names, with those of the functions inside it."""
    return [name for each in codes_in(code) for name in each.co_names]


def _belongs(item: Any, module: str) -> bool:
    """Whether it counts by its contents: data does, and code from the same module."""
    if inspect.ismodule(item):
        return False
    return not callable(item) or getattr(item, "__module__", None) == module or is_users(type(item))
