"""What the best setting is to be best at, and the conditions that it must meet."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Self

from des.core.errors import InputError, suggest
from des.experiments.points import Point

_CONDITION = re.compile(r"\s*([^<>=]*[^<>=\s])\s*(<=|>=)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(%?)\s*")


@dataclass(frozen=True)
class Figure:
    """A metric's mean, a pooled figure or a varied key. Less of it is better once it is multiplied by `sign`."""

    name: str
    sign: int
    is_key: bool

    @classmethod
    def named(cls, name: object, sign: int, metrics: Collection[str], points: list[Point], option: str) -> Self:
        """A name that is both means the metric, and `vary.NAME` the key, as in a sweep's columns."""
        if isinstance(name, str) and name in metrics:
            return cls(name, sign, False)
        if (
            not isinstance(name, str)
            or (key := name if name in points[0] else name.removeprefix("vary.")) not in points[0]
        ):
            raise InputError(
                f'there is no metric or varied key "{name}". {suggest(name, [*metrics, *points[0]])}', option
            )
        for point in points:
            if not isinstance(point[key], Real) or math.isnan(point[key]):
                raise InputError(f"{key} must be a number at every point, but is {point[key]!r:.60} at one.", option)
        return cls(key, sign, True)


@dataclass(frozen=True)
class Condition:
    figure: Figure
    limit: float
    text: str


@dataclass(frozen=True)
class Goal:
    aim: Figure
    conditions: list[Condition]

    @classmethod
    def of(
        cls,
        minimise: str | None,
        maximise: str | None,
        where: str | Iterable[str] | None,
        metrics: Collection[str],
        points: list[Point],
    ) -> Self:
        if (minimise is None) == (maximise is None):
            raise InputError("give one of minimise and maximise: a metric, or a varied key.")
        option, name, sign = ("minimise", minimise, 1) if maximise is None else ("maximise", maximise, -1)
        conditions = [_parse(text, metrics, points) for text in _texts(where)]
        return cls(Figure.named(name, sign, metrics, points, option), conditions)

    @staticmethod
    def names_in(minimise: object, maximise: object, where: object) -> list[object]:
        """The names that the options seem to use, before any of them is checked."""
        conditions = (_CONDITION.fullmatch(text) for text in _texts(where) if isinstance(text, str))
        return [minimise, maximise, *(found[1] for found in conditions if found)]

    @property
    def metrics(self) -> list[str]:
        figures = [self.aim, *(condition.figure for condition in self.conditions)]
        return list(dict.fromkeys(figure.name for figure in figures if not figure.is_key))


def _texts(where: object) -> Iterable[object]:
    if where is None:
        return []
    return where if isinstance(where, Iterable) and not isinstance(where, str) else [where]


def _parse(text: object, metrics: Collection[str], points: list[Point]) -> Condition:
    found = _CONDITION.fullmatch(text) if isinstance(text, str) else None
    if not found or not math.isfinite(limit := float(found[3]) / (100 if found[4] else 1)):
        form = 'write a metric, <= or >=, and a number, such as "wait <= 0.2"'
        raise InputError(f"{form}, not {text!r:.80}. Give several conditions one by one.", "where")
    figure = Figure.named(found[1], 1 if found[2] == "<=" else -1, metrics, points, "where")
    return Condition(figure, limit, f"{found[1]} {found[2]} {found[3]}{found[4]}")
