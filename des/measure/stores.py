"""SimPy's containers and stores, with their contents and the processes that wait to get from them measured."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, ClassVar

import simpy

from des.measure.gauges import Level, Reading
from des.measure.lines import Line, Queue
from des.measure.people import NOBODY, Register
from des.measure.window import Window

_LEVELS = "mean", "min", "max", "final"


class Stock(Line):
    """What a store or a container holds, and those who wait to get from it."""

    kind = "store or container"
    order = (*_LEVELS, "growth", "queue", "wait", "waiting", "queue_growth")

    def __init__(self, name: str, register: Register, queue: list[Any], start: float) -> None:
        super().__init__(name, register, queue)
        self.contents = Level(name, register, start)
        self.gets_by_people = 0

    def join(self, request: Any, away: bool) -> None:
        """A process that is no entity's, and keeps coming back, is a worker. Its wait is idle time, and no queueing."""
        super().join(request, away)
        person = request._ticket.person
        self.gets_by_people += -1 if person.last_store is self and person.entity == NOBODY else 1
        person.last_store = self

    def allow(self, capacity: float) -> None:
        """Its contents lie between 0 and the largest capacity that it ever has."""
        most = max(capacity, self.limits.get("mean", (0, 0))[1])
        self.limits |= dict.fromkeys(_LEVELS, (0.0, float(most)))

    def grant(self, request: Any) -> None:
        super().grant(request)
        self._end(request._ticket)

    def follow_up(self, window: Window, end: float) -> Reading:
        reading = super().follow_up(window, end)
        del reading.unfinished["wait_p95"]  # it has no such metric
        return reading

    def backlog(self) -> int:
        return super().backlog() + self.contents.backlog()

    def fold(self, window: Window) -> None:
        super().fold(window)
        self.contents.fold(window)

    def read(self, window: Window, end: float) -> Reading:
        return self.contents.read(window, end) | super().read(window, end)


class _Stocked:
    """What containers and stores have in common."""

    GetQueue: ClassVar[Any] = Queue
    get_queue: Any
    contents: Level

    def measure(self, name: str, register: Register, start: float) -> Stock:
        self.stock = self.get_queue.line = Stock(name, register, self.get_queue, start)
        self.contents = self.stock.contents
        self.stock.allow(self._room)
        return self.stock

    def _resize(self, capacity: float) -> None:
        self._room = capacity
        if hasattr(self, "stock"):
            self.stock.allow(capacity)

    _capacity: Any = property(attrgetter("_room"), _resize)  # plain SimPy models set it

    def _do_get(self, event: Any) -> bool | None:
        proceed = super()._do_get(event)  # type: ignore[misc]
        if event.triggered:
            self.stock.grant(event)
        return proceed


class Container(_Stocked, simpy.Container):
    """A `simpy.Container` that keeps a level in step with what it holds."""

    def _hold(self, amount: float) -> None:
        self._amount = amount
        if hasattr(self, "contents"):
            self.contents.set(amount)

    _level: Any = property(attrgetter("_amount"), _hold)


class Store(_Stocked, simpy.Store):
    """A `simpy.Store` that keeps a level in step with its items, which plain SimPy models also change by hand."""

    _will_count = False

    @property
    def items(self) -> list[Any]:
        if not self._will_count:  # whoever asks may change the list, so count it again before any time passes
            self._will_count = True
            self._env.timeout(0).callbacks.append(self._count_again)
        return self._items

    @items.setter
    def items(self, items: list[Any]) -> None:
        self._items = items
        if hasattr(self, "contents"):
            self._count(by_hand=True)

    def _do_put(self, event: Any) -> bool | None:
        return self._counted(super()._do_put, event)

    def _do_get(self, event: Any) -> bool | None:
        return self._counted(super()._do_get, event)

    def _counted(self, step: Callable[[Any], bool | None], event: Any) -> bool | None:
        if pending := self._will_count:
            self._count(by_hand=True)
        self._will_count = True
        proceed = step(event)
        self._will_count = pending
        self._count(by_hand=False)
        return proceed

    def _count_again(self, _: simpy.Event) -> None:
        self._will_count = False
        self._count(by_hand=True)

    def _count(self, *, by_hand: bool) -> None:
        """To stock it by hand at time 0 is to give its start: it was never empty."""
        if (held := len(self._items)) != self.contents.value:
            (self.contents.start_at if by_hand and not self._env.now else self.contents.set)(held)


class PriorityStore(Store, simpy.PriorityStore):
    pass


class FilterStore(Store, simpy.FilterStore):
    pass
