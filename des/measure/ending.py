"""Telling when a run is over, where no time was set for that."""

from collections.abc import Iterator, Sequence
from typing import Any

import simpy
from simpy.events import Condition

from des.measure.deadlock import find_deadlock
from des.measure.people import Register, person_of
from des.measure.resources import Resource
from des.measure.staffing import Rota


def waiting_on(event: Any) -> Iterator[Any]:
    """The processes that the event would resume, and the model's own callbacks. A rota is neither."""
    for callback in event.callbacks or ():
        owner = getattr(callback, "__self__", None)
        if isinstance(owner, Condition):
            if owner is not event and not owner.triggered:
                yield from waiting_on(owner)
        elif not isinstance(owner, Rota):
            yield owner if isinstance(owner, simpy.Process) else callback


def _due(env: simpy.Environment) -> Iterator[Any]:
    """Whatever some scheduled event will resume or call."""
    for entry in env._queue:
        yield from waiting_on(entry[-1])


def can_go_on(env: simpy.Environment, resources: Sequence[Resource]) -> bool:
    """Whether anything is still to happen, beyond timeouts that nobody waits for and shifts that nobody needs."""
    if next(_due(env), None) is not None:
        return True
    return any(resource.rota and resource.queue and resource.count < resource.most_servers for resource in resources)


class Doors:
    """Knows who is still inside after closing time.

    Those are the entities, and whoever waits for a resource or holds one. Without entities, a person who is between
    two resources must be told from a loop in the background, such as one of breakdowns. So there a process is taken
    for a person if it was started after time 0 or has made a request, unless its last request was for time off.
    """

    def __init__(self, closes: float, register: Register, resources: Sequence[Resource]) -> None:
        self.closes, self._env, self._register, self._resources = closes, register.env, register, resources
        self._entering = register.entering = set[object]()
        self._started_later: dict[simpy.Process, None] = {}
        self.finished: float | None = None
        """When everyone was done, if they were at the last look."""
        self.first_latecomer: float | None = None
        """When a process that was not inside first started another after closing time."""

    def admit(self, process: simpy.Process) -> None:
        now, parent = self._env.now, self._env.active_process
        if now > self.closes and self.first_latecomer is None and not self._is_inside(parent):
            self.first_latecomer = now
        if now and not self._register.groups:
            person_of(process).is_visitor = True
            self._started_later[process] = None
            process.callbacks.append(self._started_later.pop)

    def look(self) -> bool:
        """Whether everyone is done. To be asked between two instants, whenever the next is past closing time."""
        if not self._is_empty_or_stuck():
            self.finished = None
        elif self.finished is None:
            self.finished = max(self._env.now, self.closes)
        return self.finished is not None

    def has_anyone_inside(self) -> bool:
        if self._register.inside or any(resource.usage.waiting() for resource in self._resources):
            return True
        return any(map(self._is_inside, self._started_later))

    def _is_empty_or_stuck(self) -> bool:
        if any(map(self._is_inside, _due(self._env))):
            return False
        if not self.has_anyone_inside():
            return True
        return not can_go_on(self._env, self._resources) or find_deadlock(self._resources) is not None

    def _is_inside(self, process: Any) -> bool:
        if not isinstance(process, simpy.Process):
            return False
        person = person_of(process)
        if person.entity in self._register.inside:
            return True
        if not person.has_entered and getattr(process._generator, "gi_code", False) in self._entering:
            return True  # it is yet to come, as a booked patient who is late is
        if any(ticket.ended is None and not ticket.away for ticket in person.tickets):
            return True
        return person.is_visitor and not self._register.groups
