"""Who is on duty: a rota, and a resource's time split into service, overtime and time off."""

import heapq
import math
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any

import numpy as np
import simpy

from des.measure.gauges import Reading, drained
from des.measure.window import ROUNDING, Area, MeasuringError, Window, is_number, ratio

_BEFORE_ALL_ELSE = simpy.events.EventPriority(-1)


def checked_capacity(name: str, capacity: Any, least: int) -> Any:
    if not (is_number(capacity) and capacity >= least and (capacity == math.inf or capacity % 1 == 0)):
        raise MeasuringError(f'the capacity of "{name}" must be a whole number from {least}, not {capacity!r:.60}.')
    return capacity


class Rota:
    """A capacity for each period from time 0, which repeats."""

    def __init__(self, name: str, capacities: Iterable[float], period: Any) -> None:
        if isinstance(capacities, Mapping | Set | str) or getattr(capacities, "ndim", 1) != 1:
            raise MeasuringError(f'give the rota of "{name}" as a list of capacities, one for each period in turn.')
        self.capacities = [checked_capacity(name, capacity, 0) for capacity in capacities]
        if not any(self.capacities):
            raise MeasuringError(f'the rota of "{name}" needs a capacity above 0 in some period.')
        if not (is_number(period) and 0 < period < math.inf):
            raise MeasuringError(f'the rota of "{name}" needs a period above 0, as in period=60, not {period!r:.60}.')
        self.period = period

    def steps(self, start: float, stop: float) -> list[tuple[float, Any]]:
        """The capacity at `start` and at each later period's start up to `stop`, with those times."""
        turns = range(self._turn(start), self._turn(stop) + 1)
        return [(max(start, turn * self.period), self._capacity(turn)) for turn in turns]

    def follow(self, env: simpy.Environment, change: Callable[[Any], None]) -> None:
        """Call `change` at the start of each later period, before anything else that happens at that time."""
        self._env, self._change = env, change
        self._schedule(self._turn(env.now) + 1)

    def _schedule(self, turn: int) -> None:
        event = simpy.Event(self._env)
        event._ok, event._value = True, turn
        event.callbacks.append(self._begin)
        # SimPy's own `schedule` takes a delay, whose rounding errors would add up.
        heapq.heappush(self._env._queue, (turn * self.period, _BEFORE_ALL_ELSE, next(self._env._eid), event))

    def _begin(self, event: Any) -> None:
        self._schedule(event.value + 1)
        self._change(self._capacity(event.value))

    def begins_again(self, time: float) -> bool:
        """At the start of a period, whether it is the first."""
        return self._turn(time) % len(self.capacities) == 0

    def _turn(self, time: float) -> int:
        return int(time / self.period * (1 + ROUNDING))

    def _capacity(self, turn: int) -> Any:
        return self.capacities[turn % len(self.capacities)]


class Staffing:
    """A resource's servers through time. Services and absences are jotted down, as two times, when they end."""

    def __init__(self, steps: list[tuple[float, Any]], rota: Rota | None) -> None:
        self.services: list[float] = []
        self.absences: list[float] = []
        self.capacities: list[float] = [number for step in steps for number in step]
        """Each change, as a time and a capacity."""
        self._rota, self._folded_to = rota, 0.0
        self._ever_limited = self._ever_changed = False
        self._busy, self._on_duty, self._overtime, self._away = Area(), Area(), Area(), Area()

    def fold(self, window: Window, now: float, holders: Iterable[Any]) -> None:
        """Add up the time since the last fold. `holders` has the tickets that hold a server now."""
        for ticket in holders:
            (self.absences if ticket.away else self.services).extend((ticket.granted, now))
        services, absences = (drained(x, 2).clip(min=self._folded_to) for x in (self.services, self.absences))
        changes, capacities = drained(self.capacities, 2)
        self.capacities += now, capacities[-1]
        self._ever_limited |= bool(np.isfinite(capacities).any())
        self._ever_changed |= len(changes) > 1 or absences.size > 0
        if self._ever_limited and not self._ever_changed:  # the usual case needs no sorting
            self._busy.add(window, *services)
            self._on_duty.add(window, np.array([self._folded_to]), np.array([now]), capacities[0])
        else:
            edges = np.unique(np.concatenate([[now], changes, services.ravel(), absences.ravel()]))
            starts, stops = edges[:-1], edges[1:]
            capacity = capacities[changes.searchsorted(starts, "right") - 1]
            limited = capacity < math.inf  # no share can be taken of an unlimited capacity, so its time is left out
            starts, stops, capacity = starts[limited], stops[limited], capacity[limited]
            busy, away = _going_on(services, starts), np.minimum(_going_on(absences, starts), capacity)
            within = np.minimum(busy, capacity - away)
            self._busy.add(window, starts, stops, within)
            self._on_duty.add(window, starts, stops, capacity - away)
            self._overtime.add(window, starts, stops, busy - within)
            self._away.add(window, starts, stops, away)
        self._folded_to = now

    def read(self, window: Window, end: float) -> Reading:
        """Straight after a fold."""
        on_duty, away = self._on_duty.total, self._away.total
        utilisation = np.minimum(ratio(self._busy.total, on_duty), 1) if self._ever_limited else 0
        reading = Reading({"utilisation": utilisation, "overtime": self._overtime.total})
        reading.metrics["away"] = ratio(away, on_duty + away) if away else 0
        if window.every:
            busy = self._busy.by_period(window, end)
            staff = self._on_duty.by_period(window, end, after=self._staff_left(window, end))
            shares = np.full(len(busy), np.nan if self._ever_limited else 0.0)
            np.divide(busy, staff, out=shares, where=staff > ROUNDING)
            shares[-1] = 0  # a run that has ended is idle
            reading.columns["utilisation"] = shares.clip(0, 1)
        return reading

    def _staff_left(self, window: Window, end: float) -> float:
        """The mean capacity from the end of the run to the end of its last period."""
        stop = window.full_periods_end(end)
        if stop <= end:
            return 0
        times, capacities = np.array(self._rota.steps(end, stop) if self._rota else [(end, self.capacities[-1])]).T
        return np.diff(times, append=stop) @ np.nan_to_num(capacities, posinf=0) / (stop - end)


def _going_on(spells: np.ndarray, times: np.ndarray) -> np.ndarray:
    """How many of the spells are under way just after each time."""
    starts, stops = np.sort(spells)
    return starts.searchsorted(times, "right") - stops.searchsorted(times, "right")
