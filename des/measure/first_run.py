"""What is learnt of a SimPy model by starting one run of it, before the runs that count."""

from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any, NamedTuple

from des.measure.environment import Environment

_MOST_LATE_EVENTS = 100_000


class FirstRun(NamedTuple):
    calls_measure: bool = False
    returns_after_closing: bool = False
    """Whether the function has a closing time, yields, and returns figures. Its runs then wait for the `return`."""


class _SeenEnough(BaseException):
    """Not an Exception, so that the model's own `except` lets it pass."""


class _TrialEnvironment(Environment):
    """Stops at time 0, by which `env.measure` is called. With a closing time it plays on, but not for ever."""

    _late_events = 0

    def step(self) -> None:
        closes = self._window.closes
        if closes is None or self.now > closes:
            self._late_events += 1
        if self._late_events > _MOST_LATE_EVENTS or (closes is None and self.peek() > 0):
            raise _SeenEnough
        super().step()


def observe_first_run(start: Callable[[Environment], Any]) -> FirstRun:
    """`start(env)` calls the model's function. A failure is left for the runs that count, which can name their seed."""
    env, returned = _TrialEnvironment(), None
    with suppress(_SeenEnough, Exception):
        if isinstance(started := start(env), Generator):
            returned = env.run(env.process(started))
    return FirstRun(env._window_set, env._window.closes is not None and returned is not None)
