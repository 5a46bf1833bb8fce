"""What all gauges share, and the two simplest: levels and tallies.

While a run goes on, a gauge only jots down numbers. NumPy adds them up a few thousand at a time, which is quicker
than arithmetic at each event.
"""

import math
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import isfinite
from typing import Any, ClassVar

import numpy as np

from des.measure.people import NOBODY, Register
from des.measure.window import Area, MeasuringError, Window
from des.metrics.intervals import NO_LIMITS
from des.metrics.pooled import ALL, Sample
from des.metrics.remarks import Unfinished

Limits = dict[str, tuple[float, float]]
NEVER_NEGATIVE, SHARE = (0.0, math.inf), (0.0, 1.0)


@dataclass
class Reading:
    """What a gauge gives for one run. Metrics and columns are keyed by what follows the gauge's name."""

    metrics: dict[str, Any] = field(default_factory=dict)
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    """Its part of the table `time`, laid out as `Area.by_period` is."""
    per: dict[str, str] = field(default_factory=dict)
    """The columns that hold totals, each with the column that it is to be divided by."""
    samples: dict[str, Sample] = field(default_factory=dict)
    """Its part of the table `pooled`, by kind."""
    unfinished: dict[str, Unfinished] = field(default_factory=dict)

    def __or__(self, other: "Reading") -> "Reading":
        return Reading(**{key: part | vars(other)[key] for key, part in vars(self).items()})

    def note_unfinished(self, keys: Iterable[str], times: np.ndarray, counted: np.ndarray, cut: np.ndarray) -> None:
        """These metrics rest on the `counted` times, of which those marked `cut` are times so far."""
        self.unfinished |= dict.fromkeys(keys, Unfinished.of(times[counted], cut[counted]))

    def pool(
        self,
        kind: str,
        times: np.ndarray,
        everyone: np.ndarray,
        stayed: np.ndarray,
        cut: np.ndarray,
        gave_up: np.ndarray,
        on_time: np.ndarray | None = None,
    ) -> None:
        """Of `everyone` of that kind, pool the times of those who `stayed`. Those marked `cut` are times so far."""
        counted = everyone & stayed
        values, verdicts = times[counted], None if on_time is None else on_time[everyone]
        self.samples[kind] = Sample.of(values, verdicts, Unfinished.of(values, cut[counted]), gave_up[everyone])


class Gauge:
    """Something measured under a name."""

    kind: ClassVar[str]
    order: ClassVar[tuple[str, ...]] = ()
    """The metrics to give, in order, if that is not all of them as they come."""

    def __init__(self, name: str, register: Register) -> None:
        self.name, self._register, self._env, self._events = name, register, register.env, register.events
        self._jotted: list[float] = []
        self.limits: Limits = {}

    def backlog(self) -> int:
        return len(self._jotted)

    def fold(self, window: Window) -> None:
        """Add up what has been jotted down, and forget it."""

    def read(self, window: Window, end: float) -> Reading:
        """The figures that are taken at `end`, which is now: counts, levels and averages over time."""
        return Reading()

    def follow_up(self, window: Window, end: float) -> Reading:
        """The figures of those who came by `end`, as they stand now, which may be after a cool-down."""
        return Reading()

    def named_metrics(self, reading: Reading) -> dict[str, float]:
        keys = [key for key in self.order or reading.metrics if key in reading.metrics]
        return {f"{self.name}.{key}": float(reading.metrics[key]) for key in keys}

    def _by_kind(self, entities: np.ndarray, counted: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        """All the values that count, and then those of each kind of entity."""
        yield ALL, counted
        for kind, theirs in self._register.kinds(entities).items():
            if (which := counted & theirs).any():
                yield kind, which

    def _log(self, event: str, **details: Any) -> dict[str, Any]:
        entry = {"time": self._env.now, "event": event, "name": self.name, **details}
        if self._events is not None:
            self._events.append(entry)
        return entry

    def _refusal(self, value: object) -> MeasuringError:
        return MeasuringError(
            f'the {self.kind} "{self.name}" was given {value!r:.60} at time {self._env.now:g}. It takes finite '
            "numbers only: NaN, infinity and None cannot be averaged."
        )


def drained(jotted: list[float], fields: int) -> np.ndarray:
    """A row for each field of the records, which are then forgotten."""
    columns = np.fromiter(jotted, float, len(jotted)).reshape(-1, fields).T
    jotted.clear()
    return columns


class Level(Gauge):
    """A quantity that holds until it is changed, such as stock or the people in a shop."""

    kind = "level"

    def __init__(self, name: str, register: Register, start: float = 0) -> None:
        super().__init__(name, register)
        self.area, self._least, self._most = Area(), math.inf, -math.inf
        self.start_at(start)

    def start_at(self, value: float) -> None:
        """As if it had stood there since time 0."""
        self.set(value)
        self._jotted[:] = 0, value

    @property
    def value(self) -> float:
        return self._value

    @value.setter
    def value(self, value: float) -> None:
        self.set(value)

    def set(self, value: float) -> None:
        try:
            if not isfinite(value):
                raise self._refusal(value)
        except TypeError:
            raise self._refusal(value) from None
        self._value = value
        self._jotted += self._env._now, value
        if self._events is not None:
            self._log("level", value=float(value))

    def add(self, change: float) -> None:
        try:
            value = self._value + change
            if self._events is None and isfinite(value):  # the usual case, without a second call
                self._value = value
                self._jotted += self._env._now, value
            else:
                self.set(value)
        except TypeError:
            raise self._refusal(change) from None

    def fold(self, window: Window) -> None:
        times, values = drained(self._jotted, 2)
        self._jotted.extend((times[-1], values[-1]))
        self.area.add(window, times[:-1], times[1:], values[:-1])
        counted = times >= window.start
        counted[:-1] |= times[1:] > 2 * window.warmup - window.start  # the value carried across the warm-up
        self._least = values.min(where=counted, initial=self._least)
        self._most = values.max(where=counted, initial=self._most)

    def read(self, window: Window, end: float) -> Reading:
        self._jotted.extend((end, self._value))
        self.fold(window)
        mean = np.clip(self.area.mean(window, end), self._least, self._most)  # so that a constant stays exact
        growth = self.area.rise(window, end) if self._least < self._most else 0
        metrics = {"mean": mean, "min": self._least, "max": self._most, "final": self._value, "growth": growth}
        return Reading(metrics, {"mean": self.area.by_period(window, end, self._value)} if window.every else {})


class Tally(Gauge):
    """Observations, such as each customer's bill."""

    kind = "tally"

    def __init__(self, name: str, register: Register) -> None:
        super().__init__(name, register)
        self._values, self._entities = array("d"), array("i")
        self.limits = {"count": NEVER_NEGATIVE}
        self._yes_or_no = True

    def add(self, value: float) -> None:
        try:
            if not isfinite(value):
                raise self._refusal(value)
        except TypeError:
            raise self._refusal(value) from None
        entity = self._register.current() if self._register.groups else NOBODY
        self._jotted += self._env._now, value, entity
        if self._events is not None:
            self._log("tally", value=float(value), **self._register.columns(entity))

    def fold(self, window: Window) -> None:
        self._yes_or_no = self._yes_or_no and all(isinstance(x, bool | np.bool_) for x in self._jotted[1::3])
        self.limits["mean"] = SHARE if self._yes_or_no else NO_LIMITS
        times, values, entities = drained(self._jotted, 3)
        counted = times >= window.start
        self._values.frombytes(values[counted].tobytes())
        self._entities.frombytes(entities[counted].astype(np.intc).tobytes())

    def read(self, window: Window, end: float) -> Reading:
        self.fold(window)
        values = np.array(self._values)
        kinds = self._by_kind(np.array(self._entities), np.ones(len(values), bool))
        samples = {kind: Sample.of(values[theirs]) for kind, theirs in kinds}
        mean, p50, p95, most = spread(values, 0.5, 0.95, 1)
        return Reading({"mean": mean, "p50": p50, "p95": p95, "max": most, "count": len(values)}, samples=samples)


def spread(values: np.ndarray, *levels: float) -> list[float]:
    """The mean and some quantiles, or NaN for each if there are no values. It reorders them, to save a copy."""
    if not len(values):
        return [math.nan] * (1 + len(levels))
    return [float(values.mean()), *np.quantile(values, levels, overwrite_input=True).tolist()]
