"""The figures of entities: how many came, how many gave up, and how long the others stayed and waited."""

from collections.abc import Sequence

import numpy as np

from des.measure.gauges import NEVER_NEGATIVE, SHARE, Gauge, Reading
from des.measure.lines import Line
from des.measure.people import Register
from des.measure.tickets import GAVE_UP
from des.measure.window import Window, ratio

IF_NONE_CAME = {"count": 0.0, "gave_up": None, "stay": None, "wait": None}
"""A run in which none came has never heard the entity's name. These are its metrics all the same."""


class Population(Gauge):
    """All the entities of one name."""

    kind = "entity"

    def __init__(self, name: str, register: Register, lines: Sequence[Line]) -> None:
        super().__init__(name, register)
        self._lines = lines
        self.limits = dict.fromkeys(["count", "stay", "wait"], NEVER_NEGATIVE) | {"gave_up": SHARE}

    def follow_up(self, window: Window, end: float) -> Reading:
        came, left = np.array(self._register.came), np.array(self._register.left)
        inside = np.isnan(left)
        stays = np.where(inside, self._env.now, left) - came
        waits, gave_up = self._totals()
        counted = self._register.named(self.name) & window.counts(came)
        stayed = counted & ~gave_up
        count, others = np.count_nonzero(counted), np.count_nonzero(stayed)
        reading = Reading({"count": count, "gave_up": ratio(count - others, count)})
        for key, times in ("stay", stays), ("wait", waits):
            reading.metrics[key] = ratio(times[stayed].sum(), others)
            reading.note_unfinished([key], times, stayed, inside)
        for kind, theirs in self._by_kind(np.arange(len(came)), counted):
            reading.pool(kind, stays, theirs, stayed, inside, gave_up)
        return reading

    def _totals(self) -> tuple[np.ndarray, np.ndarray]:
        """For every entity of any name: its total wait, and whether it gave up any request."""
        places = len(self._register.came) + 1  # the last is for the requests of no entity
        waits, gave_up = np.zeros(places), np.zeros(places, bool)
        gave_up[self._register.gave_up] = True
        for line in self._lines:
            for entity, wait in line.head_starts():
                waits[entity] += wait
            requests = line.requests()
            waits += np.bincount(requests.entity % places, requests.wait, places)
            gave_up[requests.entity[requests.having(GAVE_UP)]] = True
        for inner, outer in reversed(self._register.within.items()):
            waits[outer] += waits[inner]
            gave_up[outer] |= gave_up[inner]
        return waits[:-1], gave_up[:-1]
