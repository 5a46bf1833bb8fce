"""A visit, step by step, for both engines.

`visit` adds a player's tickets to the pending draws. `hand_out` draws their pieces, gives those to the hands, and pays
what they win. Unless players quit or win free tickets, no draw depends on a prize. The compiled engine then gathers the
draws of many visits, since a processor overlaps the same step of many draws.
"""

import math
from collections.abc import Callable

from des.core.intrinsics import as_index
from des.core.jit import rule
from des.games.promotion.rules.calendar import would_quit
from des.games.promotion.rules.crowd import SPARE
from des.games.promotion.rules.fine_print import finish_ticket, is_opened, note_visit, take_free_ticket
from des.games.promotion.rules.hands import Hands, collect, fetch_hand
from des.games.promotion.rules.ledger import VISITS, VISITS_LOST, Ledger, day_at
from des.games.promotion.rules.log import Log
from des.games.promotion.rules.paying import award, is_gone, may_win, settle
from des.games.promotion.rules.prizes import NOTHING
from des.games.promotion.rules.schedule import waiting_since
from des.games.promotion.rules.spares import keeper
from des.games.promotion.rules.state import Extras, State
from des.games.promotion.rules.tickets import PendingDraws, add_tickets, draw_tickets
from des.games.promotion.spec.limits import MAX_EARNED

_FETCHED_AHEAD = 6  # draws

OwnWins = Callable[[int, Hands, int, int, int, int, float], int]
"""Asks a user's rule, by its number, what a draw wins: (number, hands, hand, piece, player, day, time)."""


@rule
def visit(
    state: State,
    extras: Extras | None,
    ledger: Ledger,
    pending: PendingDraws,
    filled: int,
    player: int,
    time: float,
    times: int,
    log: Log | None,
) -> int:
    """A player comes, and takes `times` the tickets that they have earned. Returns how many draws are pending."""
    earned = _arrive(state, ledger, player, time)
    if log is not None:
        log.visited(player, earned)
    if extras is not None:
        times *= extras.schedule.boosts[day_at(time, state.habits.days)]
    return add_tickets(extras, pending, filled, player, time, earned * times, earned)


@rule
def _arrive(state: State, ledger: Ledger, player: int, time: float) -> int:
    """Take a player's next visit off the calendar. Returns its tickets, or 0 if they have quit."""
    roster, prizes = state.roster, state.prizes
    tickets = state.calendar.tickets[roster.next_visit[player]]
    roster.next_visit[player] += 1
    if (
        would_quit(state.habits, roster, player, state.keys)
        and prizes.grand != NOTHING
        and is_gone(prizes, ledger, prizes.grand)
    ):
        roster.earned[player] -= tickets
        ledger.counts[VISITS_LOST] += 1
        return 0
    ledger.counts[VISITS] += 1
    note_visit(state.fine_print, roster, player, time)
    return tickets


@rule
def hand_out(
    state: State,
    extras: Extras | None,
    ledger: Ledger,
    pending: PendingDraws,
    filled: int,
    needs_drawing: bool,
    own_wins: OwnWins | None,
    log: Log | None,
    are_free: bool,
) -> None:
    """Open the pending tickets, and then, one by one, any free tickets that they win. No free one stays unopened."""
    free_tickets = 0
    while True:
        if needs_drawing:
            draw_tickets(state, extras, ledger, pending, filled, log)
        _open_tickets(state, extras, ledger, pending, filled, are_free or free_tickets > 0, own_wins, log)
        if not take_free_ticket(state.fine_print):
            return
        free_tickets += 1
        if free_tickets > MAX_EARNED:
            raise OverflowError("one visit won over a million free tickets. Give fewer, or make their prize rarer.")
        filled = add_tickets(extras, pending, 0, pending.player[0], pending.time[0], 1, 0)


@rule
def _open_tickets(
    state: State,
    extras: Extras | None,
    ledger: Ledger,
    pending: PendingDraws,
    filled: int,
    are_free: bool,
    own_wins: OwnWins | None,
    log: Log | None,
) -> None:
    """A ticket first wins a moment, if one is waiting. Then its pieces win prizes, and it enters any drawings."""
    is_open, first = True, 0
    for slot in range(filled):
        if slot + _FETCHED_AHEAD < filled:
            fetch_hand(state.hands, state.roster.hand[pending.player[as_index(slot + _FETCHED_AHEAD)]])
        player, piece, time = pending.player[slot], pending.piece[slot], pending.time[slot]
        opens_ticket = extras is not None and pending.opens_ticket[slot]
        if opens_ticket:
            is_open, first = is_opened(state.fine_print, player, are_free, state.keys), slot
        if log is not None:
            log.drew(player, piece, opens_ticket, is_open)
        if piece >= 0:
            ledger.issued[piece] += 1
            ledger.day_issued[day_at(time, state.habits.days)] += 1
            if is_open:
                if extras is not None and time >= extras.schedule.next_moment[0] and opens_ticket:
                    win_moment(state, extras, ledger, state.roster.hand[player], time, log)
                _receive(state, extras, ledger, player, piece, time, own_wins, log)
            if log is not None:
                log.settled()
        if extras is not None and slot + 1 == first + extras.ticket_size and is_open and pending.piece[first] >= 0:
            finish_ticket(state.fine_print, state.roster, ledger, player, pending.piece, first, slot + 1, log)


@rule
def _receive(
    state: State,
    extras: Extras | None,
    ledger: Ledger,
    player: int,
    piece: int,
    time: float,
    own_wins: OwnWins | None,
    log: Log | None,
) -> None:
    """A piece goes to a hand, and wins what it completes."""
    prizes, hands, hand = state.prizes, state.hands, state.roster.hand[player]
    if extras is not None and len(extras.spares.friend):
        hand = state.roster.hand[keeper(extras.spares, hands, player, piece, state.keys[SPARE])]
        if log is not None and hand != player:
            log.passed(hand, piece)
        player = hand
    first, stop = collect(prizes, hands, hand, piece)
    for use in range(first, stop):
        settle(state, extras, ledger, hand, prizes.uses[piece, as_index(use), 0], time, log)
    if own_wins is not None:
        for number in range(len(prizes.own)):
            for _ in range(own_wins(number, hands, hand, piece, player, day_at(time, state.habits.days) + 1, time)):
                award(state, ledger, hand, prizes.own[number], time, log)


@rule
def win_moment(state: State, extras: Extras, ledger: Ledger, hand: int, time: float, log: Log | None) -> None:
    """Win the earliest moment, of any prize, that has come and that this hand may win."""
    schedule, best, earliest = extras.schedule, NOTHING, math.inf
    schedule.next_moment[0] = math.inf
    for row in range(len(schedule.timed)):
        prize = schedule.timed[row]["prize"]
        since = math.inf if is_gone(state.prizes, ledger, prize) else waiting_since(schedule, row, time)
        schedule.next_moment[0] = min(schedule.next_moment[0], since)
        if since <= time and since < earliest and may_win(state, hand, prize, time):
            best, earliest = row, since
    if best != NOTHING:
        schedule.waiting[best] += 1
        award(state, ledger, hand, schedule.timed[best]["prize"], time, log)
