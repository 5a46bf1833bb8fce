"""Tickets: listing their pending draws, and drawing their pieces."""

from typing import NamedTuple

import numpy as np

from des.core.intrinsics import as_index
from des.core.jit import rule
from des.core.streams import state_at, uniform_from
from des.games.promotion.rules.ledger import TICKETS, TICKETS_SOLD, Ledger
from des.games.promotion.rules.log import Log
from des.games.promotion.rules.pity import count_draw, draw_with_pity
from des.games.promotion.rules.pool import add_copies, copies_left, one_of, pieces_left, take_piece, take_pieces
from des.games.promotion.rules.prizes import NOTHING
from des.games.promotion.rules.schedule import is_release_due, release_due
from des.games.promotion.rules.state import Extras, State

_USUAL_VISIT = 4  # pieces
_WORTH_DRAWING_TOGETHER = 16  # pieces


class PendingDraws(NamedTuple):
    """A slot for each piece, in order of time. A refused draw is NOTHING."""

    player: np.ndarray
    time: np.ndarray
    random_state: np.ndarray
    """Of the generator, for the one random number that the draw takes."""
    place: np.ndarray
    """Scratch, for draws that are made together."""
    piece: np.ndarray
    opens_ticket: np.ndarray
    is_sold: np.ndarray
    """At a ticket's first slot: whether the player paid for it."""


def new_pending_draws(pieces: int) -> PendingDraws:
    kinds = np.uint32, float, np.uint64, np.int64, np.int32, bool, bool
    return PendingDraws(*(np.empty(pieces + _USUAL_VISIT, kind) for kind in kinds))


@rule
def add_tickets(
    extras: Extras | None, pending: PendingDraws, filled: int, player: int, time: float, tickets: int, sold: int
) -> int:
    """The first `sold` tickets were paid for, and the rest are free. Returns how many draws are pending."""
    size = 1
    if extras is not None:
        size = extras.ticket_size
        for ticket in range(tickets):
            pending.is_sold[as_index(filled + ticket * size)] = ticket < sold
    for place in range(_USUAL_VISIT):  # writing a few slots too many spares a random branch
        slot = as_index(filled + place)
        pending.player[slot], pending.time[slot] = player, time
    for place in range(_USUAL_VISIT, tickets * size):
        slot = as_index(filled + place)
        pending.player[slot], pending.time[slot] = player, time
    return filled + tickets * size


@rule
def draw_tickets(
    state: State, extras: Extras | None, ledger: Ledger, pending: PendingDraws, filled: int, log: Log | None
) -> None:
    """Draw each ticket's pieces from the pool as it is at that time."""
    roster, size = state.roster, 1
    for slot in range(filled):
        player = pending.player[slot]
        drawn = roster.drawn[player]
        roster.drawn[player] = drawn + 1
        pending.random_state[slot] = state_at(roster.draw_key[player], drawn)
    together = _can_draw_together(state, extras, pending, filled)
    if together:
        take_pieces(state.pool, filled, pending.random_state, pending.place, pending.piece)
    if extras is not None:
        size = extras.ticket_size
    for first in range(0, filled, size):
        if extras is not None:
            release_due(extras.schedule, state.pool, pending.time[as_index(first)], log)
        for place in range(size):
            slot = as_index(first + place)
            if not together:
                pending.piece[slot] = _draw(state, extras, pending, first, place)
            if extras is not None:
                pending.opens_ticket[slot] = place == 0
        if extras is not None:
            _close_ticket(state, extras, ledger, pending, first)


@rule
def _can_draw_together(state: State, extras: Extras | None, pending: PendingDraws, filled: int) -> bool:
    """Whether there are many draws, all from the main pool, and nothing else changes that pool between them."""
    if not _WORTH_DRAWING_TOGETHER <= filled <= pieces_left(state.pool):
        return False
    if extras is None:
        return True
    has_own_odds = len(extras.pity.counters) > 0 or len(extras.slots.tree) > 0
    return not (has_own_odds or extras.distinct or is_release_due(extras.schedule, pending.time[filled - 1]))


@rule
def _draw(state: State, extras: Extras | None, pending: PendingDraws, first: int, place: int) -> int:
    slot = as_index(first + place)
    random_number = uniform_from(pending.random_state[slot])
    if extras is not None and len(extras.pity.counters):
        return draw_with_pity(extras.pity, pending.player[slot], random_number)
    if extras is not None and len(extras.slots.tree):
        return _draw_for_place(extras, pending, first, place, random_number)
    piece = take_piece(state.pool, random_number)
    if extras is not None and extras.distinct and piece != NOTHING and place + 1 < extras.ticket_size:
        extras.set_aside[place] = copies_left(state.pool, piece)
        add_copies(state.pool, piece, -extras.set_aside[place])
    return piece


@rule
def _draw_for_place(extras: Extras, pending: PendingDraws, first: int, place: int, random_number: float) -> int:
    """From the pool of this place's own odds. The kinds on a distinct ticket are set aside for this draw alone."""
    pool, earlier = one_of(extras.slots, place), place if extras.distinct else 0
    for other in range(earlier):
        if pending.piece[first + other] != NOTHING:
            extras.set_aside[other] = copies_left(pool, pending.piece[first + other])
            add_copies(pool, pending.piece[first + other], -extras.set_aside[other])
    piece = take_piece(pool, random_number)
    for other in range(earlier):
        if pending.piece[first + other] != NOTHING:
            add_copies(pool, pending.piece[first + other], extras.set_aside[other])
    return piece


@rule
def _close_ticket(state: State, extras: Extras, ledger: Ledger, pending: PendingDraws, first: int) -> None:
    """Put back the kinds that were set aside to keep it distinct, and count it if it has a piece."""
    for place in range(extras.ticket_size - 1 if extras.distinct and not len(extras.slots.tree) else 0):
        if pending.piece[first + place] != NOTHING:
            add_copies(state.pool, pending.piece[first + place], extras.set_aside[place])
    if pending.piece[first] != NOTHING:
        ledger.counts[TICKETS] += 1
        ledger.counts[TICKETS_SOLD] += pending.is_sold[first]


@rule
def draw_as_scripted(
    state: State, extras: Extras | None, pending: PendingDraws, filled: int, line: int, log: Log | None
) -> int:
    """Put one of a reforecast's actual draws among those pending, with its piece known."""
    script = state.script
    if extras is not None:
        release_due(extras.schedule, state.pool, script.time[line], log)
        count_draw(extras.pity, script.player[line], script.piece[line])
    add_copies(state.pool, script.piece[line], -state.pool.used)
    pending.player[filled], pending.piece[filled] = script.player[line], script.piece[line]
    pending.time[filled], pending.opens_ticket[filled] = script.time[line], script.opens_ticket[line]
    return filled + 1
