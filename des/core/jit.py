"""How rules are shared between SimPy and the compiled loops."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakSet

from numba.extending import register_jitable

from des.core.checked_compiler import CHECKED
from des.core.quick_compiler import QUICK_LOOP, QUICK_RULE

F = TypeVar("F", bound=Callable[..., Any])

# Reference counting of the arrays costs far more than the rules do. It must be off in the loops too: one that
# counted would release views that a rule never took hold of.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}

LOOP_OPTIONS: dict[str, Any] = _OPTIONS | QUICK_LOOP | {"nogil": True}
RULE_OPTIONS: Any = _OPTIONS | QUICK_RULE | {"forceinline": True}  # `overload` has a private type for its options
_USERS_RULE_OPTIONS = _OPTIONS | CHECKED | {"forceinline": True}

_registered: WeakSet[Callable[..., Any]] = WeakSet()


def rule(function: F) -> F:
    """Mark a function as fit to compile. Python still calls it as it is.

    A rule works on numbers, arrays and NamedTuples of them, allocates nothing, and calls only other rules.
    """
    if function not in _registered:
        # A user's rule must fail where Python would differ. Ours are spared the checks.
        options = RULE_OPTIONS if is_ours(function) else _USERS_RULE_OPTIONS
        register_jitable(**options)(function)
        _registered.add(function)
        function.compiles = True  # type: ignore[attr-defined]
    return function


def is_ours(function: Callable[..., Any]) -> bool:
    return str(function.__module__).startswith("des.")


def is_rule(function: object) -> bool:
    return inspect.isfunction(function) and getattr(function, "compiles", False)
