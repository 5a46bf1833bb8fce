"""Who is asking: the person behind a process, and the entities that came and left."""

import math
from array import array
from enum import Enum
from numbers import Integral
from typing import Any, Self

import numpy as np
import simpy

from des.measure.window import Events, MeasuringError
from des.metrics.pooled import ALL, MOST_KINDS

NOBODY = -1
"""Stands for the entity of a process that has none, and for the kind of an entity that has none."""


class Person:
    """What is known of one process."""

    __slots__ = "dropped", "entity", "has_entered", "is_visitor", "last_store", "parent", "round", "tickets"

    def __init__(self, entity: int = NOBODY, parent: Any = None) -> None:
        self.entity = entity
        self.parent = parent
        """A weak reference to the process that started it."""
        self.has_entered = False
        """Whether it has begun an entity's block."""
        self.last_store: object = None
        self.tickets: dict[Any, Any] = {}
        """Its requests whose outcome is still open, each under its ticket, from the oldest to the newest."""
        self.dropped: tuple[Any, ...] = ()
        """The tickets that it has just cancelled or lost to preemption, and may yet take up again."""
        self.round = 0
        """Requests that it made side by side, without waiting for a grant between them, share a round."""
        self.is_visitor = False
        """Whether it keeps a model that has no entities open after closing time."""


def person_of(process: Any) -> Person:
    """`env.process` gives each process one. A request made outside any process is a person of its own."""
    try:
        return process._person
    except AttributeError:
        person = Person()
        if process is not None:
            process._person = person
        return person


class Register:
    """Every entity of a run, by its number. Numbers go in order of arrival."""

    def __init__(self, env: simpy.Environment, events: Events) -> None:
        self.env, self.events = env, events
        self.came, self.left = array("d"), array("d")
        self.inside: dict[int, None] = {}
        """The numbers of those that have not left, in order."""
        self.within: dict[int, int] = {}
        """For an entity that began inside another's block, the number of that other."""
        self.groups: dict[tuple[str, Any], int] = {}
        """A number for each pair of a name and a kind, as the model gave them."""
        self.group_of = array("i")
        self.gave_up: list[int] = []
        """Those that said so themselves."""
        self.entering: set[object] | None = None
        """Kept for a model with a closing time: the code of the processes that have begun an entity's block."""
        self._labels: list[tuple[str, str | None]] = []

    def add_group(self, name: str, kind: Any) -> int:
        label = None if kind is None else _kind_in_words(name, kind)
        if len(self._labels) >= MOST_KINDS:
            raise MeasuringError(
                f'there are over {MOST_KINDS} kinds of entity, such as "{label}". A kind is a group, such as "urgent", '
                "and not the name or number of one member."
            )
        self.groups[name, kind] = len(self._labels)
        self._labels.append((name, label))
        return len(self._labels) - 1

    def current(self) -> int:
        """The entity whose process is running."""
        person = getattr(self.env._active_proc, "_person", None)
        return NOBODY if person is None else person.entity

    def owner(self, entity: int) -> int:
        """That entity, unless it has left. What its processes ask for after that is none of its waiting."""
        while entity != NOBODY and entity not in self.inside:
            entity = self.within.get(entity, NOBODY)
        return entity

    def named(self, name: str) -> np.ndarray:
        """For each entity, whether it has that name."""
        groups = [group for group, label in enumerate(self._labels) if label[0] == name]
        return np.isin(np.array(self.group_of), groups)

    def kinds(self, entities: np.ndarray) -> dict[str, np.ndarray]:
        """Each kind, and which of these entities have it."""
        kinds = list(dict.fromkeys(kind for _, kind in self._labels if kind is not None))
        if not kinds:
            return {}
        by_group = np.array([NOBODY if kind is None else kinds.index(kind) for _, kind in self._labels])
        by_entity = np.append(by_group[np.array(self.group_of)], NOBODY)  # the last place is that of NOBODY
        for inner, outer in self.within.items():
            if by_entity[inner] == NOBODY:
                by_entity[inner] = by_entity[outer]
        theirs = by_entity[entities]
        return {kind: theirs == place for place, kind in enumerate(kinds)}

    def columns(self, entity: int) -> dict[str, Any]:
        """What the event log says of an entity."""
        return {} if entity == NOBODY else {"entity": entity, "kind": self._labels[self.group_of[entity]][1]}

    def log(self, event: str, entity: int) -> None:
        if self.events is not None:
            name = self._labels[self.group_of[entity]][0]
            self.events.append({"time": self.env.now, "event": event, "name": name, **self.columns(entity)})


def _kind_in_words(name: str, kind: Any) -> str:
    if isinstance(kind, Enum):
        return kind.name
    if not isinstance(kind, str | Integral | np.bool_) or not str(kind).strip():
        raise MeasuringError(f'the kind of a "{name}" is a word or a whole number, such as "urgent", not {kind!r:.60}.')
    if kind == ALL:
        raise MeasuringError(f'the kind "{ALL}" is kept for all kinds together. Give this "{name}" another, or none.')
    return str(kind)


class Entity:
    """One patient, caller or job. It is in the system from the start of its `with` block to the end."""

    __slots__ = "_group", "_number", "_outer", "_person", "_register"

    def __init__(self, register: Register, group: int) -> None:
        self._register, self._group, self._number = register, group, NOBODY

    def __enter__(self) -> Self:
        register = self._register
        env = register.env
        if env._active_proc is None or self._number != NOBODY:
            raise MeasuringError("write `with env.entity(...):` inside a process, and call env.entity anew each time.")
        self._person = person = person_of(env._active_proc)
        self._outer = person.entity if person.entity == NOBODY else register.owner(person.entity)
        person.has_entered = True
        if register.entering is not None:
            register.entering.add(getattr(env._active_proc._generator, "gi_code", None))
        self._number = person.entity = number = len(register.came)
        register.came.append(env._now)
        register.left.append(math.nan)
        register.group_of.append(self._group)
        register.inside[number] = None
        if self._outer != NOBODY:
            register.within[number] = self._outer
        if register.events is not None:
            register.log("arrive", number)
        return self

    def give_up(self) -> None:
        """Count it as having given up, as for one who balks at a long queue, or leaves when preempted."""
        if self._number == NOBODY:
            raise MeasuringError("call give_up inside the block, as in `with env.entity(...) as patient:`.")
        self._register.gave_up.append(self._number)

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error is GeneratorExit:  # the run is over, and its process is being cleared away
            return
        register, number = self._register, self._number
        self._person.entity = self._outer
        register.left[number] = register.env._now
        del register.inside[number]
        if register.events is not None:
            register.log("leave", number)
