"""A parameter's value as a title shows it. Data may be private, so only its type and shape are shown."""

from collections import deque
from collections.abc import Mapping
from typing import Any

_MOST_ITEMS, _MOST_CHARACTERS = 10, 80
_CONTAINERS = Mapping, list, tuple, set, frozenset, deque


def brief(value: Any) -> str:
    if isinstance(value, str | int | float):
        text = " ".join(repr(value).split())
        return text if len(text) <= _MOST_CHARACTERS else f"{text[: _MOST_CHARACTERS - 3]}..."
    if not _holds_data(value) and len(text := repr(value)) <= _MOST_CHARACTERS and "\n" not in text:
        return text
    name = getattr(value, "__name__", None)
    shape = _shape(value) or ((len(value),) if isinstance(value, _CONTAINERS) else ())
    kind = name if callable(value) and isinstance(name, str) else type(value).__name__
    return f"<{kind} of {' x '.join(f'{size:,}' for size in shape)}>" if shape else f"<{kind}>"


def _shape(value: Any) -> tuple[int, ...]:
    return shape if isinstance(shape := getattr(value, "shape", ()), tuple) else ()


def _holds_data(value: Any, depth: int = 3) -> bool:
    """Whether it is a frame, an array or a long container, or has one inside."""
    if isinstance(value, str | range) or callable(value) or not depth:
        return False
    if _shape(value):
        return True
    if isinstance(value, _CONTAINERS):
        if len(value) > _MOST_ITEMS:
            return True
        parts = value.values() if isinstance(value, Mapping) else value
    else:
        parts = getattr(value, "__dict__", {}).values()
    return any(_holds_data(part, depth - 1) for part in parts)
