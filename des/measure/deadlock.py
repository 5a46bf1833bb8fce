"""Finding processes that wait on each other for good."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import simpy
from simpy.events import Condition

from des.measure.people import person_of
from des.measure.resources import Resource


class Deadlock(NamedTuple):
    time: float
    """When the last of the circle began to wait, or was given what the others wait for."""
    resources: list[str]


def find_deadlock(resources: Sequence[Resource]) -> Deadlock | None:
    """A circle of resources, each of which is wholly held by processes that can only go on once they get another.

    It starts by supposing that every resource that is full will stay so. It then strikes off each one that has a
    holder who could go on all the same, until none is left to strike off.
    """
    jammed = [resource for resource in resources if resource.queue and resource.count >= resource.most_servers]
    while True:
        blocks = {resource: [_blocked_by(_holder(user), jammed) for user in resource.users] for resource in jammed}
        still_jammed = [resource for resource in jammed if sum(map(bool, blocks[resource])) >= resource.most_servers]
        if len(still_jammed) == len(jammed):
            break
        jammed = still_jammed
    awaited = {resource: [request for block in blocks[resource] for request in block] for resource in jammed}
    try:
        TopologicalSorter({key: [request.resource for request in awaited[key]] for key in awaited}).prepare()
    except CycleError as error:
        circle = error.args[1][1:]
        times = [request._ticket.asked for resource in circle for request in awaited[resource]]
        times += [user.usage_since for resource in circle for user in resource.users]
        return Deadlock(max(times), sorted(resource.name for resource in circle))
    return None


def _holder(request: Any) -> simpy.Process | None:
    """The process that made it. If that was a helper which has ended, it is the process that started the helper."""
    process = request.proc
    while process is not None and not process.is_alive:
        parent = person_of(process).parent
        process = parent() if parent else None
    return process


def _blocked_by(event: Any, jammed: Sequence[Resource], seen: tuple[Any, ...] = ()) -> list[Any]:
    """The requests for jammed resources that keep the event from happening. None of them, if it may yet happen."""
    if event is None or event.triggered or event in seen:
        return []
    if isinstance(event, simpy.Process):
        return _blocked_by(event.target, jammed, (*seen, event))
    if isinstance(event, Condition):
        parts = [_blocked_by(part, jammed, seen) for part in event._events]
        is_blocked = event._evaluate is Condition.all_events or all(parts)
        return [request for part in parts for request in part] if is_blocked else []
    return [event] if getattr(event, "resource", None) in jammed else []
