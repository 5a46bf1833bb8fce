"""Tables of results, picked by name and written as JSON."""

import math
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from des.core.errors import InputError, suggest

T = TypeVar("T")


def pick(kind: str, name: str, known: Mapping[str, T]) -> T:
    if name not in known:
        raise InputError(f'there is no {kind} "{name}". {suggest(name, known)}')
    return known[name]


def json_rows(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows as plain values, with None for whatever strict JSON cannot hold."""
    return json_data(frame.to_dict("records"))


def json_data(value: Any) -> Any:
    """A date becomes its text."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): json_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [json_data(item) for item in value]
    return None if pd.isna(value) is True else str(value)
