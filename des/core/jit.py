"""How rules are shared between SimPy and the compiled loops."""

import hashlib
import inspect
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from types import CellType, FunctionType, ModuleType
from typing import Any, TypeVar
from weakref import WeakKeyDictionary, WeakSet

import numpy as np
from llvmlite import ir
from numba import njit
from numba.core import cgutils, event, types
from numba.core.errors import NumbaError
from numba.extending import intrinsic, overload, register_jitable

from des.core.checked_compiler import CHECKED
from des.core.compile_cache import cache_on_disk
from des.core.errors import InputError
from des.core.fingerprint import data_hash, names_in

F = TypeVar("F", bound=Callable[..., Any])

# Reference counting of the arrays costs far more than the rules do. It must be off in the loops too: one that
# counted would release views that a rule never took hold of.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}

_NEVER_COMPILED = {"planning", "views"}

log = logging.getLogger("des")
_registered: WeakSet[Callable[..., Any]] = WeakSet()
_copies: WeakSet[Callable[..., Any]] = WeakSet()
_adopted: WeakKeyDictionary[Callable[..., Any], tuple[Any, Any]] = WeakKeyDictionary()


def rule(function: F) -> F:
    """Mark a function as fit to compile. Python still calls it as it is.

    A rule works on numbers, arrays and NamedTuples of them, allocates nothing, and calls only other rules.
    """
    if function not in _registered:
        # A user's rule must fail where Python would differ. Ours are spared the checks.
        options = _OPTIONS if _is_ours(function) else _OPTIONS | CHECKED
        register_jitable(forceinline=True, **options)(function)
        _registered.add(function)
        function.compiles = True  # type: ignore[attr-defined]
    return function


def _is_ours(function: Callable[..., Any]) -> bool:
    return str(function.__module__).startswith("des.")


def as_index(number: int) -> int:
    """`number`, which is not negative. Compiled, it is unsigned, which spares a hot loop the test for wrapping."""
    return number


@overload(as_index, jit_options={"forceinline": True})
def _compiled_index(number):  # type: ignore[no-untyped-def]
    return lambda number: np.uint64(number)


def _prefetch(typing_context, array, row):  # type: ignore[no-untyped-def]
    def generate(context, builder, signature, arguments):  # type: ignore[no-untyped-def]
        data = context.make_array(array)(context, builder, arguments[0])
        offset = builder.mul(
            context.cast(builder, arguments[1], row, types.intp), builder.extract_value(data.strides, 0)
        )
        hint = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        address = cgutils.pointer_add(builder, data.data, offset, cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # to read, to keep close, and data rather than code
        builder.call(cgutils.get_or_insert_function(builder.module, hint, "llvm.prefetch.p0"), [address, *flags])

    return types.void(array, row), generate


prefetch: Callable[..., None] = intrinsic(_prefetch)
"""For compiled loops alone: start loading `array[row]` into the processor's cache."""


def _read_only(typing_context, array):  # type: ignore[no-untyped-def]
    return array.copy(readonly=True)(array), lambda context, builder, signature, arguments: arguments[0]


read_only: Callable[..., Any] = intrinsic(_read_only)
"""For compiled loops alone: the same array, for a user's rule, which then does not compile if it writes to it."""


def by_number(functions: Sequence[Callable[[Any], Any]]) -> Callable[[int, Any], Any]:
    """A rule that calls `functions[number]`, for users' rules of one argument that return a whole number."""
    if not functions:
        return _none_given
    *earlier, last = functions
    before, own, position = by_number(earlier), adopt(last), len(earlier)

    @rule
    def call(number: int, argument: Any) -> int:
        return _whole(own(argument)) if number == position else before(number, argument)

    return call


@rule
def _none_given(number: int, argument: Any) -> int:
    return 0


def _whole(answer: Any) -> int:
    return int(answer)


@overload(_whole)
def _compiled_whole(answer):  # type: ignore[no-untyped-def]
    # Refuses a float, which int() would quietly cut short.
    if isinstance(answer, types.Integer | types.Boolean):
        return lambda answer: np.int64(answer)


def is_rule(function: object) -> bool:
    return inspect.isfunction(function) and getattr(function, "compiles", False)


def adopt(function: F, callers: tuple[Any, ...] = ()) -> F:
    """A user's rule as it stands now: a copy, which is the same object until something that it reads changes.

    Numba freezes a function's globals when it first compiles it, so a cache of loops must go by these copies.
    """
    if _is_ours(function) or function in _copies or function in callers:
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


def _folder_hash(folder: Path) -> str:
    files = [path for path in sorted(folder.rglob("*.py")) if not _NEVER_COMPILED & set(path.relative_to(folder).parts)]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


_CORE_HASH = _folder_hash(Path(__file__).parent)


def sources_hash(game_folder: Path) -> str:
    """A hash of a game's sources and the core's, for its cached loops to close over. Take it as the rules load.

    Numba's disk cache looks only at the cached function's own file and closure, so without this an edited rule
    would keep giving the old figures. Taken later, it could name code other than that which is compiled.
    """
    return _CORE_HASH + _folder_hash(game_folder)


class _Announcer(event.Listener):
    def __init__(self, message: str) -> None:
        self.message = message

    def on_start(self, _: event.Event) -> None:
        if self.message:
            log.warning(self.message)
        self.message = ""

    def on_end(self, _: event.Event) -> None:
        pass


def compile_loop(loop: Callable[..., Any], *, built_in: bool) -> Callable[..., Any]:
    """Compile `loop` at its first call, and say so. Only loops free of users' rules are cached on disk."""
    dispatcher = njit(nogil=True, **_OPTIONS)(loop)
    if not built_in:
        message = "Compiling the fast engine with your own rules..."
    elif cache_on_disk(dispatcher):
        message = "Compiling the fast engine (first run only)..."
    else:
        message = (
            "Compiling the fast engine. To do so only once, set NUMBA_CACHE_DIR to a folder that you can write to."
        )

    def call(*arguments: Any) -> Any:
        try:
            with event.install_listener("numba:compile", _Announcer(message)):
                return dispatcher(*arguments)
        except NumbaError as error:
            if built_in:
                raise
            raise InputError(
                "a function marked @des.rule does not compile. Remove the mark to run it on SimPy, or keep to "
                f"numbers, arrays and other rules. Numba says:\n{_innermost(error)}"
            ) from error

    return call


def _innermost(error: NumbaError) -> str:
    """Numba's message starts with each of our calls that led to the rule, and the cause comes last."""
    cause = str(error).rpartition("Failed in nopython mode pipeline")[2].partition("\n")[2].partition("During:")[0]
    return "\n".join(line.strip()[:300] for line in (cause or str(error)).splitlines() if line.strip())[:1500]
