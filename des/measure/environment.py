"""The `env` that a user's SimPy model is given."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakSet, ref

import numpy as np
import simpy
from simpy.core import BoundClass, StopSimulation

from des.core.streams import generator
from des.measure import endless, resources, stores
from des.measure.arrivals import gaps, until_closing
from des.measure.clock import Clock
from des.measure.deadlock import find_deadlock
from des.measure.ending import Doors, can_go_on
from des.measure.entities import Population
from des.measure.gauges import Gauge, Level, Tally
from des.measure.lines import Line
from des.measure.people import Entity, Person, Register
from des.measure.window import Events, MeasuringError, Window

G = TypeVar("G", bound=Gauge)

_EVENTS_BETWEEN_CHORES = 509  # a prime, so that the watch does not always meet a loop at one place
_BACKLOG = 16_384


class Environment(simpy.Environment):
    """A SimPy environment that measures. What it makes under a name becomes metrics, with no logging by the model."""

    if not TYPE_CHECKING:  # SimPy binds these ahead of time only where a class names them itself
        timeout, event = BoundClass(simpy.Timeout), BoundClass(simpy.Event)

    def __init__(self, events: Events = None, *, seed: int = 0, run: int = 0) -> None:
        super().__init__()
        self._events, self._seed_and_run = events, (seed, run)
        self._window, self._window_set, self._clock = Window(), False, Clock()
        self._last = math.inf  # the latest time at which an event still happens
        self._may_end_early = True  # whether to ask between instants if the run is over
        self._register = Register(self, events)
        self._doors: Doors | None = None
        self._gauges: dict[str, Gauge] = {}
        self._lines: list[Line] = []
        self._resources: list[resources.Resource] = []
        self._streams: dict[str, np.random.Generator] = {}
        self._has_arrivals = False

    def measure(
        self,
        *,
        warmup: float = 0,
        until: float | None = None,
        every: float | None = None,
        closes: float | None = None,
        unit: str | None = None,
        opens: str | None = None,
    ) -> None:
        """Say which part of the run counts. Call it once, before any time has passed.

        warmup: nothing before this time counts.
        until: the run ends at this time, and a cool-down then follows those who are still waiting or inside.
        every: the table `time` gets a row for each period of this length.
        closes: `env.arrivals` stops at this time, and the run goes on until everyone inside is done.
        unit, opens: such as "minutes" and "08:00". They only change how times are shown.
        """
        if self._window_set or self.now:
            raise MeasuringError("call env.measure once, before any time has passed.")
        if closes is not None and self._has_arrivals:
            raise MeasuringError("call env.measure(closes=...) before env.arrivals, so that they know when to stop.")
        self._window, self._window_set, self._clock = Window(warmup, until, every, closes), True, Clock(unit, opens)
        self._last = self._window.last
        self._doors = None if closes is None else Doors(closes, self._register, self._resources)
        self._may_end_early = closes is not None or self._last == math.inf

    def process(self, generator: Generator[Any, Any, Any]) -> simpy.Process:
        """As in SimPy. A process that is started inside an entity's block belongs to that entity."""
        started: Any = simpy.Process(self, generator)
        parent = getattr(self._active_proc, "_person", None)
        started._person = Person() if parent is None else Person(parent.entity, ref(self._active_proc))
        if self._doors:
            self._doors.admit(started)
        return started

    def entity(self, name: str, kind: Any = None) -> Entity:
        """One patient, caller or job, for a `with` block: `with env.entity("patient", "urgent"):`.

        It owns the requests that its process makes inside the block, and those of the processes started there.
        """
        try:
            group = self._register.groups[name, kind]
        except (KeyError, TypeError):  # it is the first of its kind, or its name or kind is none
            if not isinstance(self._gauges.get(_checked(name)), Population):
                self._enrol(Population(name, self._register, self._lines))
            group = self._register.add_group(name, kind)
        return Entity(self._register, group)

    def resource(
        self,
        name: str,
        capacity: float | Iterable[float] = 1,
        *,
        period: float | None = None,
        priority: bool = False,
        preemptive: bool = False,
        target: float | None = None,
    ) -> resources.Resource:
        """A `simpy.Resource`, `PriorityResource` or `PreemptiveResource`, with its queue, use and waits measured.

        capacity: a number of servers, or a rota: a list of numbers, one for each `period`, which repeats.
        target: the longest wait that is on time.
        """
        kinds = resources.Resource, resources.PriorityResource, resources.PreemptiveResource
        made = kinds[2 if preemptive else bool(priority)](_checked(name), self._register, capacity, period, target)
        self._lines.append(self._enrol(made.usage))
        self._resources.append(made)
        return made

    def container(self, name: str, capacity: float = math.inf, init: float = 0) -> simpy.Container:
        """A `simpy.Container`, with its contents and the waits to get from it measured."""
        made = stores.Container(self, capacity, init)
        self._lines.append(self._enrol(made.measure(name, self._register, init)))
        return made

    def store(
        self,
        name: str,
        capacity: float = math.inf,
        *,
        items: Sequence[Any] = (),
        priority: bool = False,
        filter: bool = False,
    ) -> stores.Store:
        """A `simpy.Store`, `PriorityStore` or `FilterStore`, with its items and the waits for them measured."""
        if priority and filter:
            raise MeasuringError(f'the store "{name}" can have priority or a filter, but not both.')
        kind = stores.PriorityStore if priority else stores.FilterStore if filter else stores.Store
        made = kind(self, capacity)
        made.items = stock = sorted(items) if priority else list(items)
        if len(stock) > capacity:
            raise MeasuringError(f'the store "{name}" has room for {capacity:g} items, not {len(stock)}.')
        self._lines.append(self._enrol(made.measure(name, self._register, len(stock))))
        return made

    def level(self, name: str, start: float = 0) -> Level:
        """A quantity to `set` or `add` to, whose mean is weighted by time."""
        return self._enrol(Level(name, self._register, start))

    def tally(self, name: str) -> Tally:
        """Observations to `add` one at a time."""
        return self._enrol(Tally(name, self._register))

    def stream(self, name: str) -> np.random.Generator:
        """A generator that depends on the seed, the run and `name` alone. Asked for again, it carries on."""
        if _checked(name) not in self._streams:
            self._streams[name] = generator(*self._seed_and_run, *name.encode(errors="surrogatepass"))
        return self._streams[name]

    def arrivals(self, name: str, rates: Iterable[float] | float, period: float = 1) -> Iterator[float]:
        """Gaps between Poisson arrivals, whose rate steps through `rates`, one for each `period`, and repeats."""
        self._has_arrivals = True
        endless_gaps = gaps(self, Environment.stream(self, name), name, rates, period)
        return until_closing(self, endless_gaps, self._doors.closes) if self._doors else endless_gaps

    def metrics(self) -> dict[str, float]:
        """This run's measured metrics so far, such as to work out a cost from them at its end."""
        window, end = self._window, min(self.now, self._window.end)
        if self._gauges and (end < window.warmup or (not end and (window.end < math.inf or self._doors))):
            mend = " Call env.run() first." * (not end)
            raise MeasuringError(f"env.metrics() has nothing to give at time {end:g}, before anything counts.{mend}")
        metrics = self._closing_metrics()
        for gauge in self._gauges.values():
            metrics |= gauge.named_metrics(gauge.read(window, end) | gauge.follow_up(window, end))
        return metrics

    def log(self, event: str, **details: Any) -> None:
        """Add to the event log, which is kept only in a replay."""
        if self._events is not None:
            self._events.append({"time": self.now, "event": event, **details})

    def run(self, until: Any = None) -> Any:
        """As in SimPy, but never past the `until` of `measure`."""
        if isinstance(until, simpy.Event):
            return self._run_to_event(until)
        try:
            if until is None or until == math.inf:
                self._run_to_end(watched=until is None)
            else:
                self._run_to_time(until if isinstance(until, int) else float(until))
        except StopSimulation as stopped:
            return stopped.args[0]
        return None

    def _run_to_end(self, *, watched: bool) -> None:
        self._step_on(lambda: self._is_over(when_done=True), endless.Watch(self, None) if watched else None)
        self._move_to_end()

    def _run_to_time(self, at: float) -> None:
        if at > self._last or self.now >= self._window.end:
            raise MeasuringError(f"env.run(until={at:g}) goes past env.measure(until={self._window.end:g}).")
        if at <= self.now:
            raise ValueError(f"until ({at}) must be greater than the current simulation time")
        if at < self._window.end:  # or else the events at that very time happen too
            stop = simpy.Event(self)
            stop._ok, stop._value = True, None
            stop.callbacks.append(StopSimulation.callback)
            self.schedule(stop, simpy.events.URGENT, at - self.now)
        self._step_on(self._is_over)
        self._move_to_end()

    def _run_to_event(self, event: simpy.Event) -> Any:
        if event.callbacks is None:
            return event.value
        event.callbacks.append(StopSimulation.callback)
        try:
            self._step_on(self._is_over, endless.Watch(self, event))
        except StopSimulation as stopped:
            return stopped.args[0]
        event.callbacks.remove(StopSimulation.callback)  # or it would stop the cool-down
        if self._window.end == math.inf and not find_deadlock(self._resources):
            raise RuntimeError(f'No scheduled events left but "until" event was not triggered: {event}')
        self._move_to_end()
        return None

    def _is_over(self, *, when_done: bool = False) -> bool:
        """Asked between two instants. With `when_done`, a run is over once everyone is done after closing time."""
        is_open_ended = self._window.end == math.inf
        if self._doors:
            if self.peek() <= self._doors.closes:
                return False
            if self._doors.look() and when_done and is_open_ended:
                return True
        return is_open_ended and bool(self._gauges) and not can_go_on(self, self._resources)

    def _move_to_end(self) -> None:
        """The clock stops at the last event, and a run lasts until its `until` or its closing time."""
        if self._doors:
            self._doors.look()
            self._now = max(self._now, self._doors.closes)
        if self._window.end < math.inf:
            self._now = max(self._now, self._window.end)

    def _step_on(self, is_over: Callable[[], bool], watch: endless.Watch | None = None) -> None:
        queue, step, standstill = self._queue, self.step, 0
        while True:
            before = self._now
            for gauge in self._gauges.values():
                if gauge.backlog() > _BACKLOG:
                    gauge.fold(self._window)
            for _ in range(_EVENTS_BETWEEN_CHORES):
                if not queue or queue[0][0] > self._last:
                    return
                if self._may_end_early and queue[0][0] > self._now and is_over():
                    return
                step()
            standstill = standstill + _EVENTS_BETWEEN_CHORES if self._now == before else 0
            if standstill > endless.MOST_EVENTS and (self._window.end < math.inf or self._doors):
                raise MeasuringError(
                    f"it is stuck at time {before:g}, after {endless.MOST_EVENTS:,} events in which no time passed. "
                    "Look for a loop with no timeout in it, or one of 0."
                )
            if watch and self._window.until is None:
                measuring = self._window_set or bool(self._gauges)
                watch.look(_EVENTS_BETWEEN_CHORES, measuring=measuring, closes=self._window.closes)

    def _closing_metrics(self) -> dict[str, float]:
        if not self._doors:
            return {}
        return {"finished": float(self._doors.finished or max(self.now, self._doors.closes))}

    def _enrol(self, gauge: G) -> G:
        if other := self._gauges.get(_checked(gauge.name)):
            raise MeasuringError(
                f'two things are named "{gauge.name}": {_a(other.kind)} and {_a(gauge.kind)}. Give each a name of its '
                "own, and make it once, outside any loop or process that repeats."
            )
        self._gauges[gauge.name] = gauge
        return gauge


def _a(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"


def _checked(name: Any) -> str:
    if not isinstance(name, str) or not name.strip():
        raise MeasuringError(f'the name comes first, as in env.resource("tills", 2), and {name!r:.60} is no name.')
    return name


@contextmanager
def clearing_up(env: Environment) -> Iterator[None]:
    """Close unfinished processes with their run. Left to the collector, their `finally` would run in a later one."""
    started, start = WeakSet[Any](), env.process

    def process(generator: Any) -> simpy.Process:
        made = start(generator)
        started.add(generator)
        return made

    env.process = process  # type: ignore[method-assign]
    try:
        yield
    finally:
        for unfinished in list(started):
            with suppress(Exception):
                unfinished.close()
