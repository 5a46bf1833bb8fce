"""Finding particular players among millions.

A player is a row and a number, which give a key. Their calendar is a pure function of that key, so only the players who
are picked are ever made, and one who is picked twice is the same player both times.
"""

from typing import Any, NamedTuple

import numpy as np

from des.core.jit import rule
from des.core.loops import cached_loop
from des.core.streams import below, branch, uniform
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.solo import SoloState, start_player
from des.games.promotion.rules import SOURCES
from des.games.promotion.rules.calendar import SEGMENTS, pace, tickets_by_chance, time_of
from des.games.promotion.rules.crowd import CALENDAR


class Turnout(NamedTuple):
    """One run's players."""

    players: np.ndarray
    """By row."""
    key: Any
    """A `np.uint64`, since a plain whole number would be compiled as signed."""


class Heavy(NamedTuple):
    """Every player of the heavy rows, and then every visit of theirs."""

    row: np.ndarray
    key: np.ndarray
    player: np.ndarray
    time: np.ndarray
    tickets: np.ndarray
    """Before boosts."""


@rule
def count_up_to(ascending: np.ndarray, most: float) -> int:
    """How many values are no greater than `most`. Numba takes several times as long to compile `np.searchsorted`."""
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) >> 1
        if ascending[middle] <= most:
            low = middle + 1
        else:
            high = middle
    return low


@rule
def key_of(turnout: Turnout, row: int, number: int) -> int:
    return branch(branch(turnout.key, row), number)


@rule
def any_player(turnout: Turnout, ends: np.ndarray, key: int) -> tuple[int, int]:
    """A random player's row and key. `ends` is the running total of the rows' weights."""
    row = count_up_to(ends, uniform(key, 0) * ends[-1])
    return row, key_of(turnout, row, below(key, 1, turnout.players[row]))


def may_visit(earners: Earners, players: np.ndarray) -> np.ndarray:
    """[day, row]: the running total of the players who could come on that day."""
    return np.cumsum((earners.visits > 0) * players, axis=1, dtype=float)


@rule
def tickets_on(solo: SoloState, row: int, player: int, day: int) -> int:
    """What `start_player` would plan for one day, before boosts, at a fraction of its cost."""
    habits, by_day, key = solo.habits, solo.calendar.by_day, _key_of_days(player)
    if habits.source == SEGMENTS:
        return tickets_by_chance(habits, row, day, key)
    pace(habits, int(habits.pieces[row]), by_day, key)
    tickets = by_day[day]
    for each in range(len(by_day)):
        by_day[each] = 0
    return int(tickets)


@rule
def tickets_in_all(solo: SoloState, row: int, player: int) -> int:
    """What `start_player` would plan for the whole game, before boosts."""
    if solo.habits.source != SEGMENTS:
        return int(solo.habits.pieces[row])
    tickets = 0
    for day in range(solo.habits.days):
        tickets += tickets_by_chance(solo.habits, row, day, _key_of_days(player))
    return tickets


@rule
def _key_of_days(player: int) -> int:
    return branch(branch(player, CALENDAR), 0)


@rule
def comes_between(solo: SoloState, row: int, player: int, start: int, end: float) -> bool:
    comes = False
    for visit in range(start_player(solo, row, player)):
        comes |= start <= time_of(solo.calendar.stamps[visit]) < end
    return comes


@rule
def find(table: np.ndarray, key: int) -> int:
    """Where a random key stands in a hash table that is never full, or else the empty entry for it."""
    entry = int(uniform(key, 0) * len(table))
    while table[entry] != key and table[entry] != 0:
        entry = (entry + 1) % len(table)
    return entry


def heavy_players(solo: SoloState, turnout: Turnout, is_heavy: np.ndarray) -> Heavy:
    rows = np.repeat(np.arange(len(is_heavy)), turnout.players * is_heavy)
    room = len(rows) * solo.habits.days
    heavy = Heavy(
        rows, np.empty(len(rows), np.uint64), np.empty(room, np.int64), np.empty(room), np.empty(room, np.int64)
    )
    visits = _plan_each(solo, turnout, heavy) if len(rows) else 0
    return heavy._replace(player=heavy.player[:visits], time=heavy.time[:visits], tickets=heavy.tickets[:visits])


@cached_loop(SOURCES)
def _plan_each(solo: SoloState, turnout: Turnout, heavy: Heavy) -> int:
    visits = first = 0
    for player in range(len(heavy.row)):
        row = heavy.row[player]
        if row != heavy.row[first]:
            first = player
        heavy.key[player] = key_of(turnout, row, player - first)
        for visit in range(start_player(solo, row, heavy.key[player])):
            heavy.player[visits], heavy.time[visits] = player, time_of(solo.calendar.stamps[visit])
            heavy.tickets[visits] = solo.calendar.tickets[visit]
            visits += 1
    return visits
