"""How a long job says what it is doing and how far it has come, to whichever front is listening."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass
class Stage:
    """A part of a job. The job keeps `done` up to date, and a front looks at it when it likes."""

    label: str
    total: float | None = None
    done: float = 0
    must_finish: bool = False
    """Whether a front should let it end even if the job is no longer wanted, as the next job would only redo it."""

    def update(self, done: float, total: float) -> None:
        """Serves as the `progress` of `des.run`."""
        self.done, self.total = done, total


_stages: ContextVar[list[Stage] | None] = ContextVar("stages", default=None)


@contextmanager
def watching() -> Iterator[list[Stage]]:
    """For a front: a list that always holds the stages under way, the outermost first."""
    stages: list[Stage] = []
    token = _stages.set(stages)
    try:
        yield stages
    finally:
        _stages.reset(token)


@contextmanager
def stage(label: str, total: float | None = None, *, must_finish: bool = False) -> Iterator[Stage]:
    """Name the work inside, as in "Compiling". With nobody watching, this costs next to nothing."""
    current, stages = Stage(label, total, must_finish=must_finish), _stages.get()
    if stages is None:
        stages = []
    stages.append(current)
    try:
        yield current
    finally:
        stages[:] = [other for other in stages if other is not current]


def counted(label: str, items: Collection[T]) -> Iterator[T]:
    """The items, as a stage with a step for each."""
    with stage(label, len(items)) as current:
        for item in items:
            yield item
            current.done += 1
