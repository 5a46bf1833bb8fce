"""How rules are shared between SimPy and the compiled loops."""

import hashlib
import inspect
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakSet

from numba import njit
from numba.core import event
from numba.core.errors import NumbaError
from numba.extending import register_jitable

from des.core.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])

log = logging.getLogger("des")
_registered: WeakSet[Callable[..., Any]] = WeakSet()


def rule(function: F) -> F:
    """Mark a function as fit to compile. Python still calls it as it is.

    A rule works on numbers, arrays and NamedTuples of them, allocates nothing, and calls only other rules.
    """
    if function not in _registered:
        # Reference counting of the arrays costs far more than the rules do.
        register_jitable(_nrt=False, forceinline=True, error_model="numpy")(function)
        _registered.add(function)
        function.compiles = True  # type: ignore[attr-defined]
    return function


def is_rule(function: object) -> bool:
    return inspect.isfunction(function) and getattr(function, "compiles", False)


def adopt(function: F) -> F:
    """Register a user's rule, and the rules it calls, again: a copy sent to a worker keeps only the mark."""
    if function not in _registered:
        rule(function)
        used = inspect.getclosurevars(function)
        for callee in filter(is_rule, [*used.globals.values(), *used.nonlocals.values()]):
            adopt(callee)
    return function


def sources_hash(package: str) -> str:
    """A hash of a game's sources and the core's, for its cached loop to close over.

    Numba's disk cache looks only at the cached function's own file and closure, so without this an edited rule
    would keep giving the old figures.
    """
    root = Path(__file__).parent.parent
    files = [path for folder in ("core", package) for path in sorted((root / folder).glob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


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
    dispatcher = njit(cache=built_in, error_model="numpy", nogil=True)(loop)
    message = "Compiling the fast engine" + (" (first run only)..." if built_in else " with your own rules...")

    def call(*arguments: Any) -> Any:
        try:
            with event.install_listener("numba:compile", _Announcer(message)):
                return dispatcher(*arguments)
        except NumbaError as error:
            if built_in:
                raise
            raise InputError(
                "a function marked @des.rule does not compile. Remove the mark to run it on SimPy, or keep to "
                f"numbers, arrays and other rules. Numba says:\n{str(error)[:1500]}"
            ) from error

    return call
