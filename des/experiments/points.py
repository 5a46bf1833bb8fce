"""Points: the settings of some keys that a study tries."""

import math
from collections.abc import Iterable, Mapping
from inspect import Parameter
from itertools import islice, product
from typing import Any, TypeAlias

import pandas as pd

from des.core.errors import InputError
from des.core.keys import get_key
from des.core.model import Model
from des.experiments.brief import brief
from des.experiments.function_model import FunctionModel
from des.experiments.subfolders import subfolder

MAX_POINTS = 10_000

Point: TypeAlias = dict[str, Any]
Vary: TypeAlias = Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]] | pd.DataFrame
"""Each key with its values, for every combination of them; or the points themselves."""


def points_of(vary: Vary) -> list[Point]:
    if isinstance(vary, pd.DataFrame):  # a blank cell leaves its key as it is
        rows = vary.convert_dtypes().to_dict("records")
        vary = [{str(key): value for key, value in row.items() if value is not None} for row in rows]
    if isinstance(vary, Mapping):
        return _combinations(vary)
    points: list[Any] = list(islice(vary, MAX_POINTS + 1)) if isinstance(vary, Iterable) else [vary]
    if not all(isinstance(point, Mapping) and all(isinstance(key, str) for key in point) for point in points):
        forms = 'such as {"days": [7, 14]}, or a list of points, such as [{"days": 7}, {"days": 14}]'
        raise InputError(f"give each key with its values, {forms}, not {vary!r:.60}.", "vary")
    _check_count(len(points) if any(points) else 0)
    return [dict(point) for point in points]


def _combinations(vary: Mapping[str, Any]) -> list[Point]:
    grid = {}
    for key, values in vary.items():
        if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
            raise InputError(f"give a list of values, not {values!r}.", key)
        grid[key] = list(islice(values, MAX_POINTS + 1))
    _check_count(math.prod(map(len, grid.values())) if grid else 0)
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def _check_count(count: int) -> None:
    if not count:
        raise InputError("give at least one key, and at least one value for each.", "vary")
    if count > MAX_POINTS:
        raise InputError(f"give at most {MAX_POINTS:,} points.", "vary")


def in_full(base: Model, points: list[Point]) -> dict[str, Point]:
    """The points by subfolder. One that leaves out a key of another shows the value that `base` has."""
    description = base.describe()
    unchanged = {key: value_in(description, key) for key in dict.fromkeys(key for point in points for key in point)}
    full = {subfolder(unchanged | point): unchanged | point for point in points}
    if len(full) < len(points):
        raise InputError("a value or a point is listed twice.", "vary")
    return full


def value_in(description: dict[str, Any], key: str) -> Any:
    """The value of a key in what a model's `describe` gave, or None."""
    return description["parameters"].get(key) if description.get("game") == "function" else get_key(description, key)


def model_at(base: Model, point: Mapping[str, Any]) -> Model:
    try:
        varied = base.vary(point)
        _ = varied.engines  # which names a parameter that has no value
    except InputError as error:
        raise error.found_in(f"at {label(point)}") from None
    return varied


def title_without(base: Model, keys: Iterable[str]) -> str:
    """A function's title shows its parameters, and must not show one value for those that are varied."""
    if not isinstance(base, FunctionModel):
        return base.title
    return base.vary(dict.fromkeys(base.parameters.keys() & keys, Parameter.empty)).title.removesuffix("()")


def label(point: Mapping[str, Any]) -> str:
    shown = {key: brief(value) if getattr(value, "ndim", 0) else value for key, value in point.items()}
    return ", ".join(f"{key}={getattr(value, '__name__', value)}" for key, value in shown.items())


def stacked(parts: Iterable[tuple[Point, pd.DataFrame]]) -> pd.DataFrame:
    """The points' rows as one frame, led by a column for each key. A key named like another column gets `vary.`."""
    points, frames = zip(*parts, strict=True)
    joined = pd.concat(frames, ignore_index=True)
    for position, key in enumerate(points[0]):
        values = [point[key] for point, frame in zip(points, frames, strict=True) for _ in range(len(frame))]
        column = pd.Series(values, dtype=object if any(value is None for value in values) else None)
        joined.insert(position, f"vary.{key}" if key in joined else key, column)
    return joined
