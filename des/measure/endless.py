"""Noticing a run that will never end. One that is merely long is stopped only if it measures, and is very long."""

import inspect
import logging
import time
from collections import defaultdict
from typing import Any

import simpy

from des.measure.code import endless_yields, may_catch, mentions
from des.measure.window import MeasuringError

FIRST_LOOK, LAST_LOOK = 2.0, 10.0  # seconds into a run
MOST_EVENTS = 5_000_000
_BETWEEN_LOOKS = 0.05
_EVENTS_LOOKED_AT = 200
_MEND = "Give the run an end, as in env.measure(until=1000)."

log = logging.getLogger("des")


class Watch:
    """Looks in on a run that has no time limit. It ends when `awaited` happens, or else when no event is left."""

    def __init__(self, env: simpy.Environment, awaited: simpy.Event | None) -> None:
        self._env, self._awaited, self._events = env, awaited, 0
        self._started, self._next = time.monotonic(), FIRST_LOOK
        self._on_timeouts: dict[simpy.Process, set[int]] = defaultdict(set)

    def look(self, events: int, *, measuring: bool, closes: float | None) -> None:
        """After so many more events."""
        if closes is not None and self._env.now <= closes:
            return
        self._events += events
        if closes is not None and self._events > MOST_EVENTS:
            raise MeasuringError(
                f"someone is inside at time {self._env.now:,.0f}, {MOST_EVENTS:,} events after closes={closes:g}. "
                "Take arrivals from env.arrivals, which alone stops at closing time, and mark each person with "
                "env.entity, so that a process that loops for ever is not taken for one."
            )
        if measuring and self._events > MOST_EVENTS:
            raise MeasuringError(
                f"it seems never to end: it has reached time {self._env.now:,.0f}, after {MOST_EVENTS:,} events, and "
                f"there is no `until`. {_MEND} If it is just long, say until=math.inf."
            )
        if closes is not None or (seconds := time.monotonic() - self._started) < self._next:
            return
        self._next = seconds + _BETWEEN_LOOKS
        process = self._ticking() if self._awaited is None else _holding_up(self._awaited)
        if process and not _may_end_by_raising(process):
            raise MeasuringError(
                f'it never ends: the process "{process.name}" loops for ever, and there is no `until`. {_MEND} '
                "If it does end in some other way, say until=math.inf."
            )
        if seconds > LAST_LOOK:
            self._next = float("inf")
            log.warning(
                f"A run has reached time {self._env.now:,.0f} with no `until`, and may never end. If so, press "
                f"Ctrl-C. {_MEND} If it is just long, say until=math.inf."
            )

    def _ticking(self) -> simpy.Process | None:
        """A process that cannot end, and has been seen to wait for a timeout at each of its yields."""
        for *_, event in self._env._queue[:_EVENTS_LOOKED_AT]:
            for callback in event.callbacks or () if isinstance(event, simpy.Timeout) else ():
                process: Any = getattr(callback, "__self__", None)
                generator: Any = process._generator if isinstance(process, simpy.Process) else None
                if (places := endless_yields(generator)) and generator.gi_yieldfrom is None:
                    place = generator.gi_frame.f_lasti
                    self._on_timeouts[process] |= {place, place - 2}  # from Python 3.13 it stands just past the yield
                    if places <= self._on_timeouts[process]:
                        return process
        return None


def _may_end_by_raising(process: Any) -> bool:
    """Some models stop SimPy with an exception: its own StopSimulation, or one that they catch around `env.run`."""
    frames, frame = [], inspect.currentframe()
    while frame and not (module := frame.f_globals.get("__name__", "")).startswith("des.experiments."):
        frames += [] if module.startswith("des.measure.") else [frame]
        frame = frame.f_back
    codes = [process._generator.gi_code, *(frame.f_code for frame in frames)]
    return any(map(may_catch, frames)) or any(mentions(code, "StopSimulation") for code in codes)


def _holding_up(event: Any) -> simpy.Process | None:
    """The endless process that keeps `event` from happening."""
    if isinstance(event, simpy.Process) and event.is_alive:
        outermost: Any = event._generator
        generator = outermost
        while generator is not None:
            if endless_yields(generator) is not None:
                return event
            generator = getattr(generator, "gi_yieldfrom", None)
        return None if mentions(outermost.gi_code, "Interrupt") else _holding_up(event.target)
    if isinstance(event, simpy.events.Condition) and not event.triggered:
        held = [_holding_up(part) for part in event._events]
        if event._evaluate is event.all_events or all(held):
            return next(filter(None, held), None)
    return None
