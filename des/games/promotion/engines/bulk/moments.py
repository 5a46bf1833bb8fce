"""Winning moments. Of the counted players' visits, only those that come while a moment waits are drawn.

Each such visitor is a particular player, picked at random among those whose calendar has a visit on that day. So caps,
second wins and the winners' other prizes come out as they would if everyone were played.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from des.core.jit import rule
from des.core.loops import cached_loop
from des.core.streams import branch, uniform
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.solo import SoloState
from des.games.promotion.engines.bulk.terms import is_opened, with_free_tickets
from des.games.promotion.engines.bulk.visitors import (
    Turnout,
    any_player,
    comes_between,
    count_up_to,
    find,
    may_visit,
    tickets_on,
)
from des.games.promotion.engines.bulk.winners import WinnersState, hand_of, note_winner
from des.games.promotion.rules import SOURCES
from des.games.promotion.rules.crowd import CLOCK, MOMENT, round_at_random
from des.games.promotion.rules.ledger import Ledger
from des.games.promotion.rules.paying import is_gone
from des.games.promotion.rules.prizes import NOTHING
from des.games.promotion.rules.schedule import Schedule, new_schedule, scatter_moments, waiting_since
from des.games.promotion.rules.visit import win_moment
from des.games.promotion.spec.promotion import PromotionSpec

_FEW = 20
_MOST_REMEMBERED = 500_000  # A day's further visitors may come twice, which favours no segment.
_PATIENCE = 30  # times the mean number of tries that it takes to find a visitor


class Visits(NamedTuple):
    """Visits that are known one by one, in order of time."""

    time: np.ndarray
    row: np.ndarray
    player: np.ndarray
    """A key."""
    tickets: np.ndarray
    """Those issued."""


class _Timed(NamedTuple):
    """What the rules need of a State's Extras."""

    schedule: Schedule
    won: np.ndarray
    """[day, row]."""


class _Drawn(NamedTuple):
    """The visitors drawn so far today, who cannot come again.

    Those who lost are kept too. Without them, a segment that wins more often would be drawn too seldom.
    """

    players: np.ndarray
    """A hash table of their keys."""
    entries: np.ndarray
    """Those that are filled, of which there are `in_use[0]`."""
    in_use: np.ndarray


class _Counted(NamedTuple):
    turnout: Turnout
    visitors: np.ndarray
    visits: np.ndarray
    """By day."""
    dry_at: float
    drawn: _Drawn


class Moments:
    def __init__(self, game: PromotionSpec, earners: Earners) -> None:
        self._earners, self._schedule = earners, new_schedule(game)
        room = min(game.players.count + 1, _MOST_REMEMBERED) * math.ceil(max(game.forecast.turnout.high, 1))
        self._drawn = _Drawn(np.zeros(2 * room, np.uint64), np.zeros(room, np.int64), np.zeros(1, np.int64))

    def play(
        self,
        state: WinnersState,
        solo: SoloState,
        turnout: Turnout,
        visits: np.ndarray,
        known: Visits,
        dry_at: float,
        ledger: Ledger,
    ) -> np.ndarray:
        """Write the wins in the ledger, and return them by [day, row].

        The counted players of `turnout` make so many `visits` each day.
        """
        timed = _Timed(self._schedule, np.zeros((len(visits), len(turnout.players)), np.int64))
        counted = _Counted(turnout, may_visit(self._earners, turnout.players), visits, dry_at, self._drawn)
        _play_moments(state, timed, solo, counted, known, ledger)
        return timed.won


@rule
def time_of_day(hours: np.ndarray, share: float) -> float:
    """When this share of a day's visits has come. It has no ticks, which a brief window would fall between."""
    if not len(hours):
        return share
    hour = count_up_to(hours, share) - 1
    return (hour + (share - hours[hour]) / (hours[hour + 1] - hours[hour])) / 24


@rule
def _share_before(hours: np.ndarray, time: float) -> float:
    if not (len(hours) and 0 < time < 1):
        return time
    hour = int(time * 24)
    return hours[hour] + (hours[hour + 1] - hours[hour]) * (time * 24 - hour)


@rule
def _binomial(trials: int, chance: float, key: int) -> int:
    """Exact while either outcome is scarce, by the gaps between its occurrences; otherwise normal."""
    scarcer = min(chance, 1 - chance)
    if trials * scarcer > _FEW:
        score = math.sqrt(-2 * math.log(1 - uniform(key, 0))) * math.cos(2 * math.pi * uniform(key, 1))
        drawn = trials * chance + score * math.sqrt(trials * chance * (1 - chance))
        return min(round_at_random(max(drawn, 0.0), uniform(key, 2)), trials)
    count, passed = 0, 0.0
    while scarcer > 0:
        passed += np.floor(math.log(1 - uniform(key, count)) / math.log1p(-scarcer)) + 1
        if passed > trials:
            break
        count += 1
    return count if chance <= 0.5 else trials - count


@rule
def _is_waiting(state: WinnersState, schedule: Schedule, ledger: Ledger, time: float) -> bool:
    """Whether a moment waits at this time. It also brings the time of the next one up to date."""
    earliest = math.inf
    for row in range(len(schedule.timed)):
        if not is_gone(state.prizes, ledger, schedule.timed[row]["prize"]):
            earliest = min(earliest, waiting_since(schedule, row, time))
    schedule.next_moment[0] = earliest
    return earliest <= time


@rule
def _comes_first_time(drawn: _Drawn, player: int) -> bool:
    """It also remembers them."""
    entry = find(drawn.players, player)
    if drawn.players[entry]:
        return False
    if drawn.in_use[0] < len(drawn.entries):
        drawn.players[entry], drawn.entries[drawn.in_use[0]] = player, entry
        drawn.in_use[0] += 1
    return True


@rule
def _forget(drawn: _Drawn) -> None:
    for visitor in range(drawn.in_use[0]):
        drawn.players[drawn.entries[visitor]] = 0
    drawn.in_use[0] = 0


@rule
def _any_visitor(solo: SoloState, counted: _Counted, day: int, key: int) -> tuple[int, int, int]:
    """The row, key and tickets of a counted player who comes on this day while the pool lasts, and only once."""
    ends = counted.visitors[day]
    usual_tries = ends[-1] / counted.visits[day] / min(counted.dry_at - day, 1.0)
    for tries in range(int(_PATIENCE**2 * usual_tries)):
        row, player = any_player(counted.turnout, ends, branch(key, tries))
        tickets = tickets_on(solo, row, player, day)
        comes = tickets > 0 and (counted.dry_at >= day + 1 or comes_between(solo, row, player, day, counted.dry_at))
        # The day's visits were drawn as a number, which may be a few more than these calendars hold.
        if comes and (_comes_first_time(counted.drawn, player) or tries > _PATIENCE * usual_tries):
            return row, player, tickets * solo.boosts[day]
    return NOTHING, branch(key, 0), 0


@rule
def _visit(
    state: Any, timed: Any, solo: SoloState, ledger: Ledger, row: int, player: int, tickets: int, time: float
) -> None:
    hand, day = hand_of(state.winners, state.fine_print, row, player), int(time)
    before, opened = state.hands.wins[hand], 0
    for ticket in range(tickets):
        if is_opened(solo.terms, row, player, day, ticket):
            opened += with_free_tickets(
                solo.terms, row, branch(branch(player, MOMENT), ticket * solo.habits.days + day)
            )
    for ticket in range(opened):
        win_moment(state, timed, ledger, hand, time, None)
        if state.hands.wins[hand] <= before + ticket:
            break
    if state.hands.wins[hand] > before:
        timed.won[day, row] += state.hands.wins[hand] - before
        note_winner(state.winners, solo, hand, row, player)


@cached_loop(SOURCES)
def _play_moments(
    state: WinnersState, timed: _Timed, solo: SoloState, counted: _Counted, known: Visits, ledger: Ledger
) -> None:
    schedule, hours, next_known = timed.schedule, state.habits.hours, 0
    scatter_moments(schedule, state.keys[MOMENT])
    for day in range(len(counted.visits)):
        _forget(counted.drawn)
        # `left` visits are yet to come, at uniformly random times after the share of the day that has `passed`.
        left, passed, step = int(counted.visits[day]) * int(day < counted.dry_at), 0.0, 0
        while True:
            key, step = branch(branch(state.keys[CLOCK], day), step), step + 1
            known_at = min(known.time[next_known] - day, 1.0) if next_known < len(known.time) else 1.0
            idle = min(max(passed, _share_before(hours, schedule.next_moment[0] - day)), known_at)
            if idle >= 1:
                break
            left -= _binomial(left, (idle - passed) / (1 - passed), branch(key, 0))
            first_left = 1 - (1 - idle) * (1 - uniform(key, 1)) ** (1 / left) if left else 1.0
            passed = min(first_left, known_at)
            if passed >= 1:
                break
            time = min(day + time_of_day(hours, passed), day + 1 - 1e-12)
            if first_left >= known_at:
                row, player, tickets = known.row[next_known], known.player[next_known], known.tickets[next_known]
                next_known += 1
            elif day + passed >= counted.dry_at:
                left = 0
                continue
            else:
                left -= 1
                if not _is_waiting(state, schedule, ledger, time):
                    continue
                row, player, tickets = _any_visitor(solo, counted, day, branch(key, 2))
            _visit(state, timed, solo, ledger, row, player, tickets, time)
            _is_waiting(state, schedule, ledger, time)
