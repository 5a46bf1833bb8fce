"""When each player visits, and for how many tickets.

A visit's stamp is a whole number: the day, one of 2^19 ticks of that day, then the player. So no two visits are
simultaneous, sorting needs no comparisons, and a stamp is exact as a SimPy time.
"""

import math
from typing import NamedTuple

import numpy as np

from des.core.intrinsics import as_index
from des.core.jit import rule
from des.core.streams import branch, uniform
from des.games.promotion.rules.crowd import CALENDAR, CLOCK, QUIT, TOTAL, Roster, round_at_random

SPREAD, EARLY, LATE, SEGMENTS, HISTORY = range(5)

_PLAYER_BITS, _TICK_BITS = 24, 19
_DAY_SHIFT = _PLAYER_BITS + _TICK_BITS
LAST_INSTANT = 2.0**-_DAY_SHIFT
"""So long before the end of a day, every visit of it has been made."""


class Habits(NamedTuple):
    """How the players of each row of the crowd earn."""

    source: int
    days: int
    days_gone: int
    """The days that a reforecast takes from the actuals."""
    daily_limit: int
    intensity: float
    pieces: np.ndarray
    """By row: the total, or a segment's pieces per visit."""
    visit_chance: np.ndarray
    """By segment and day."""
    quit_chance: np.ndarray
    first_visit: np.ndarray
    """By player of a history: where their rows of `visits` start."""
    visits: np.ndarray
    """A history's (day from 0, pieces), by player and then day."""
    hours: np.ndarray
    """The chance that a visit comes before each hour, from 0 to 24. Empty if all hours are alike."""


class Calendar(NamedTuple):
    """One run's visits, listed player by player."""

    stamps: np.ndarray
    tickets: np.ndarray
    by_day: np.ndarray
    """Scratch: the tickets of the player being planned."""


def new_calendar(visits: int, days: int) -> Calendar:
    return Calendar(np.zeros(visits + 1, np.int64), np.zeros(visits + 1, np.int32), np.zeros(days, np.int64))


@rule
def day_of(stamp: int) -> int:
    """From 0."""
    return stamp >> _DAY_SHIFT


@rule
def player_of(stamp: int) -> int:
    return stamp & ((1 << _PLAYER_BITS) - 1)


@rule
def time_of(stamp: int) -> float:
    return stamp * LAST_INSTANT


@rule
def plan_visits(habits: Habits, roster: Roster, calendar: Calendar, players: int, keys: np.ndarray) -> int:
    """Fill the calendar, and return the number of visits."""
    totals, days = keys[TOTAL], keys[CALENDAR]
    visits = 0
    for player in range(players):
        row, key = roster.row[player], branch(days, player)
        if habits.source == SEGMENTS:
            _visit_by_chance(habits, row, calendar.by_day, key)
        elif habits.source == HISTORY:
            _visit_as_before(habits, row, calendar.by_day, key)
        else:
            total = round_at_random(habits.pieces[row] * habits.intensity, uniform(totals, player))
            pace(habits, total - int(roster.earned[player]), calendar.by_day, key)
        roster.next_visit[player] = visits
        earned = 0
        for day in range(habits.days_gone, habits.days):
            # Every day is written, and kept only if it has tickets, to spare a random branch.
            tickets = calendar.by_day[as_index(day)]
            calendar.by_day[as_index(day)] = 0
            calendar.stamps[as_index(visits)] = day << _DAY_SHIFT | player
            calendar.tickets[as_index(visits)] = tickets
            visits += int(tickets > 0)
            earned += int(tickets)
        roster.earned[player] += earned
    _set_times_of_day(calendar.stamps, visits, habits.hours, keys[CLOCK])
    return visits


@rule
def _set_times_of_day(stamps: np.ndarray, visits: int, hours: np.ndarray, key: int) -> None:
    """The plain case has a loop of its own, in which a processor can take several visits at a time."""
    if len(hours):
        for visit in range(visits):
            stamps[visit] |= _tick(hours, _clock_number(stamps[visit], key)) << _PLAYER_BITS
    else:
        for visit in range(visits):
            stamps[visit] |= int(_clock_number(stamps[visit], key) * (1 << _TICK_BITS)) << _PLAYER_BITS


@rule
def _clock_number(stamp: int, key: int) -> float:
    """The random number for the time of one player's visit on one day."""
    return uniform(branch(key, player_of(int(stamp))), day_of(int(stamp)))


@rule
def spread_within_ticks(calendar: Calendar, visits: int, places: np.ndarray) -> None:
    """Place each visit in its tick by its rank among the day's visits, which keeps their order.

    Otherwise they bunch at the start of each tick, and a moment that waits a tenth of a second can fall between two.
    """
    by_day = calendar.by_day
    for visit in range(visits):
        day = day_of(calendar.stamps[visit])
        places[visit] = by_day[day]
        by_day[day] += 1
    for visit in range(visits):
        places[visit] = (np.int64(places[visit]) << _PLAYER_BITS) // by_day[day_of(calendar.stamps[visit])]
    for day in range(len(by_day)):
        by_day[day] = 0


@rule
def at_place(stamp: int, place: int) -> int:
    """The stamp with a place in its tick, instead of its player."""
    return stamp - player_of(stamp) + place


@rule
def _tick(hours: np.ndarray, random_number: float) -> int:
    """A time of day. A tick that straddles two hours belongs to neither, so an hour of no weight has no visit."""
    ticks, hour = 1 << _TICK_BITS, 0
    for later in range(1, 24):
        hour += int(random_number >= hours[later])
    first, stop = (hour * ticks + 23) // 24, (hour + 1) * ticks // 24
    return min(first + int((random_number - hours[hour]) / (hours[hour + 1] - hours[hour]) * (stop - first)), stop - 1)


@rule
def pace(habits: Habits, total: int, by_day: np.ndarray, key: int) -> None:
    """Share out a total of tickets among the days. `by_day` starts as zeros."""
    days, limit = habits.days - habits.days_gone, habits.daily_limit
    total = min(total, days * limit)
    if habits.source != SPREAD:
        day, step = (habits.days_gone, 1) if habits.source == EARLY else (habits.days - 1, -1)
        while total > 0:
            by_day[day] = min(total, limit)
            total -= limit
            day += step
        return
    # Pick the slots that are used, or those that are not if they are fewer. A day's picked slots can be taken to
    # be its first, so a random slot is new if its place in the day is past the day's count.
    to_pick, tries = min(total, days * limit - total), 0
    while to_pick > 0:
        slot = uniform(key, tries) * days
        day = habits.days_gone + int(slot)
        new = int((slot - int(slot)) * limit >= by_day[as_index(day)])
        by_day[as_index(day)] += new
        to_pick -= new
        tries += 1
    if 2 * total > days * limit:
        for day in range(habits.days_gone, habits.days):
            by_day[day] = limit - by_day[day]


@rule
def _visit_by_chance(habits: Habits, row: int, by_day: np.ndarray, key: int) -> None:
    for day in range(habits.days_gone, habits.days):
        by_day[as_index(day)] = tickets_by_chance(habits, row, day, key)


@rule
def tickets_by_chance(habits: Habits, row: int, day: int, key: int) -> int:
    """What a player of a segment earns on one day."""
    pieces = round_at_random(habits.pieces[row] * habits.intensity, uniform(key, 2 * day + 1))
    return min(pieces, habits.daily_limit) * int(uniform(key, 2 * day) < habits.visit_chance[row, as_index(day)])


@rule
def _visit_as_before(habits: Habits, row: int, by_day: np.ndarray, key: int) -> None:
    for visit in range(habits.first_visit[row], habits.first_visit[row + 1]):
        day = habits.visits[visit, 0]
        if day >= habits.days_gone:
            by_day[day] = round_at_random(habits.visits[visit, 1] * habits.intensity, uniform(key, day))


@rule
def would_quit(habits: Habits, roster: Roster, player: int, keys: np.ndarray) -> bool:
    """Whether this player stays away once the grand prize is gone."""
    if habits.source != SEGMENTS:
        return False
    chance = habits.quit_chance[roster.row[player]]
    return chance > 0 and uniform(keys[QUIT], player) < chance


def new_buckets(days: int, visits: int) -> np.ndarray:
    """A row for each pair of passes. Few are best, until the buckets outnumber the visits or outgrow the cache."""
    bits = _TICK_BITS + (days - 1).bit_length()
    pairs = math.ceil(bits / 2 / np.clip(visits.bit_length(), 4, 12))
    return np.zeros((pairs, 2, 1 << math.ceil(bits / 2 / pairs)), np.uint32)


@rule
def sort_stamps(stamps: np.ndarray, visits: int, spare: np.ndarray, buckets: np.ndarray) -> None:
    """Order the stamps by day and tick, in stable bucket passes out to `spare` and back."""
    size = buckets.shape[2]
    bits, mask = round(math.log2(size)), size - 1
    for pair in range(len(buckets)):
        low, high, shift = buckets[pair, 0], buckets[pair, 1], (_PLAYER_BITS + 2 * pair * bits) & 63
        for digit in range(size):
            low[digit] = high[digit] = 0
        for visit in range(visits):
            digits = stamps[visit] >> shift
            low[as_index(digits & mask)] += 1
            high[as_index(digits >> bits & mask)] += 1
        _bucket(stamps, visits, spare, low, shift)
        _bucket(spare, visits, stamps, high, (shift + bits) & 63)


@rule
def _bucket(source: np.ndarray, visits: int, target: np.ndarray, counts: np.ndarray, shift: int) -> None:
    mask, passed = len(counts) - 1, 0
    for digit in range(len(counts)):
        passed, counts[digit] = passed + counts[digit], passed
    for visit in range(visits):
        stamp = source[visit]
        place = counts[as_index(stamp >> shift & mask)]
        counts[as_index(stamp >> shift & mask)] = place + 1
        target[place] = stamp
