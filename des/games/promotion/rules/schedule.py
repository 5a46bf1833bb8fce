"""What happens by the clock: boosts, releases and winning moments, each in order of time."""

import math
from typing import NamedTuple

import numpy as np

from des.core.intrinsics import as_index
from des.core.jit import rule
from des.core.streams import branch, uniform
from des.games.promotion.rules.log import Log
from des.games.promotion.rules.pool import PiecePool, add_copies
from des.games.promotion.spec.promotion import PromotionSpec

SECONDS_A_DAY = 86_400
_TIMED = np.dtype(
    [(name, "i8") for name in ("prize", "first", "stop", "each_period")]
    + [(name, "f8") for name in ("opens", "lasts", "window", "hours_open", "hours_last")]
)


class Schedule(NamedTuple):
    boosts: np.ndarray
    """By day."""
    releases: np.ndarray
    """(time, piece, copies), ending with one that never comes."""
    released: np.ndarray
    """One entry: how many of them have come."""
    timed: np.ndarray
    """For each prize of moments: its rows of `moments`, and when they may fall. Times are in days.

    So many fall in `each_period`, which `lasts` one day or all of the prize's days.
    """
    moments: np.ndarray
    """This run's, prize by prize."""
    waiting: np.ndarray
    """By row of `timed`: its earliest moment that is neither won nor known to have lapsed."""
    next_moment: np.ndarray
    """One entry: no ticket before this time can win one."""
    places: np.ndarray
    """By visit: where in its tick it falls. Empty unless a moment has a window."""


def new_schedule(game: PromotionSpec, visits: int = 0) -> Schedule:
    timed, total = [], 0
    for index, prize in enumerate(game.prizes):
        if moments := prize.moments:
            first, last = game.moment_days(prize)
            window = (moments.window or math.inf) / SECONDS_A_DAY
            first_row, total = total, total + game.moment_count(prize)
            count, lasts = (moments.each_day, 1) if moments.each_day else (moments.count, last - first + 1)
            timed.append((index, first_row, total, count, first - 1, lasts, window, *moments.part_of_day))
    releases = [(day - 1, piece, copies) for day, piece, copies in game.release_schedule]
    has_windows = any(prize.moments and prize.moments.window for prize in game.prizes)
    return Schedule(
        boosts=np.array(game.boost_by_day, np.int64),
        releases=np.array([*releases, (2 * game.days, 0, 0)], np.int64),
        released=np.zeros(1, np.int64),
        timed=np.array(timed, _TIMED),
        moments=np.zeros(total),
        waiting=np.zeros(len(timed), np.int64),
        next_moment=np.zeros(1),
        places=np.zeros(visits if has_windows else 0, np.int32),
    )


@rule
def hold_back(schedule: Schedule, pool: PiecePool) -> None:
    schedule.released[0] = 0
    for release in range(len(schedule.releases) - 1):
        add_copies(pool, schedule.releases[release, 1], -schedule.releases[release, 2])


@rule
def is_release_due(schedule: Schedule, time: float) -> bool:
    return schedule.releases[as_index(schedule.released[0]), 0] <= time


@rule
def release_due(schedule: Schedule, pool: PiecePool, time: float, log: Log | None) -> None:
    while is_release_due(schedule, time):
        piece, copies = schedule.releases[schedule.released[0], 1], schedule.releases[schedule.released[0], 2]
        add_copies(pool, piece, copies)
        schedule.released[0] += 1
        if log is not None:
            log.released(piece, copies)


@rule
def scatter_moments(schedule: Schedule, key: int) -> None:
    schedule.next_moment[0] = 0 if len(schedule.timed) else math.inf
    for row in range(len(schedule.timed)):
        timed = schedule.timed[row]
        for period in range((timed["stop"] - timed["first"]) // timed["each_period"]):
            _scatter_in_period(schedule, row, period, branch(key, timed["prize"]))
        schedule.waiting[row] = timed["first"]


@rule
def _scatter_in_period(schedule: Schedule, row: int, period: int, gaps: int) -> None:
    """Sums of exponential gaps, scaled to the period, are uniform times already in order."""
    timed, total = schedule.timed[row], 0.0
    first = timed["first"] + period * timed["each_period"]
    stop = first + timed["each_period"]
    for moment in range(first, stop + 1):
        total -= math.log(1 - uniform(gaps, moment - timed["first"] + period))
        if moment < stop:
            schedule.moments[moment] = total
    for moment in range(first, stop):
        time = timed["opens"] + period + timed["lasts"] * schedule.moments[moment] / total
        if timed["hours_last"] < 1:
            time = int(time) + timed["hours_open"] + (time - int(time)) * timed["hours_last"]
        schedule.moments[moment] = time


@rule
def waiting_since(schedule: Schedule, row: int, time: float) -> float:
    """The time of a prize's earliest moment that is not won and has not lapsed. It may be yet to come."""
    timed = schedule.timed[row]
    while schedule.waiting[row] < timed["stop"]:
        if time <= schedule.moments[schedule.waiting[row]] + timed["window"]:
            return schedule.moments[schedule.waiting[row]]
        schedule.waiting[row] += 1
    return math.inf
