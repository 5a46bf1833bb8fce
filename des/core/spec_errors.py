"""Pydantic's findings as errors that name the key and the mend."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from des.core.errors import BadName, InputError, UnknownKey, together, unknown_key

# What a value must be, and how a game file writes one.
_SHAPES = {
    "dict_type": ("a table", "Write it as key = value."),
    "model_type": ("a table", "Write it as key = value."),
    "tuple_type": ("a list", "Put it in square brackets."),
    "string_type": ("text", "Put it in quotes."),
    "int_from_float": ("a whole number", ""),
    "int_type": ("a whole number", ""),
    "int_parsing": ("a whole number", ""),
    "float_type": ("a number", ""),
    "finite_number": ("a finite number", ""),
    "bool_type": ("true or false", ""),
    "bool_parsing": ("true or false", ""),
    "callable_type": ("a Python function", ""),
}
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


def explained(error: ValidationError, spec: type[BaseModel], data: Any) -> InputError:
    """All that is wrong with a table, with its unknown keys first: a slip there is often the cause of the rest."""
    faults = error.errors()
    names = [str(fault["loc"][-1]) for fault in faults if fault["type"] == "extra_forbidden"]
    unknown = [unknown_key(name, spec.model_fields) for name in names]
    meant = {each.nearest for each in unknown}
    errors: list[InputError] = [*unknown]
    for fault in faults:
        if not _follows_from_another(fault, faults, meant):
            found = BadName(_explain(fault).problem) if "[key]" in fault["loc"] else _explain(fault)
            errors.append(found.inside(_key(fault["loc"], data)))
    each = together(errors).errors
    return together(sorted(each, key=lambda found: not isinstance(found, UnknownKey)))


def _follows_from_another(fault: ErrorDetails, faults: list[ErrorDetails], meant: set[str]) -> bool:
    """A misspelt key makes the right one missing, and a list whose only item is wrong counts as empty."""
    place = fault["loc"]
    if fault["type"] == "too_short":
        return any(other["loc"][: len(place)] == place for other in faults if other is not fault)
    return fault["type"] == "extra_forbidden" or (fault["type"] == "missing" and place[-1] in meant)


def _explain(fault: ErrorDetails) -> InputError:
    kind, context, given = fault["type"], fault.get("ctx", {}), repr(fault["input"])[:60]
    if (cause := context.get("error")) is not None:
        return cause if isinstance(cause, InputError) else InputError(str(cause))
    if kind == "missing":
        return InputError("is missing. Add it.")
    if kind == "literal_error":
        return InputError(f"must be {context['expected']}, not {given}.")
    if kind in ("too_long", "string_too_long"):
        return InputError(f"is too long: the limit is {context['max_length']:,}.")
    if kind == "too_short":
        return InputError(f"needs at least {context['min_length']} entry.")
    if bound := next((name for name in _BOUNDS if name in context), None):
        return InputError(f"must be {_BOUNDS[bound]} {context[bound]:,.15g}, not {given}.")
    if kind in _SHAPES:
        shape, hint = _SHAPES[kind]
        return InputError(f"must be {shape}, not {given}.", hint=hint)
    return InputError(f"{fault['msg']}, not {given}.")


def _key(location: tuple[int | str, ...], node: Any) -> str:
    """The key as `--set` takes it: items of a list go by name, or by position from 1."""
    parts = []
    for part in location:
        if isinstance(node, list | tuple) and isinstance(part, int):
            node = node[part]
            name = node.get("name") if isinstance(node, Mapping) else None
            parts.append(name if isinstance(name, str) and name.strip() else str(part + 1))
        elif part != "[key]":
            node = node.get(part) if isinstance(node, Mapping) else None
            parts.append(str(part))
    return ".".join(parts)
