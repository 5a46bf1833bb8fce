"""Drawings. Each winner is a particular player, found by trying random places where an entry could be."""

from typing import Any, NamedTuple

import numpy as np

from des.core.jit import rule
from des.core.loops import cached_loop
from des.core.streams import below, branch, uniform
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.entries import Crowd, Entries
from des.games.promotion.engines.bulk.solo import SoloState, start_player
from des.games.promotion.engines.bulk.terms import is_opened
from des.games.promotion.engines.bulk.visitors import Turnout, any_player, comes_between, find, tickets_on
from des.games.promotion.engines.bulk.winners import WinnersState, hand_of, note_winner
from des.games.promotion.rules import SOURCES
from des.games.promotion.rules.calendar import LAST_INSTANT, day_of, time_of
from des.games.promotion.rules.crowd import DRAWING
from des.games.promotion.rules.ledger import Ledger
from des.games.promotion.rules.paying import award, is_capped, is_gone, may_win
from des.games.promotion.rules.prizes import NOTHING
from des.games.promotion.spec.promotion import PromotionSpec

# A drum is taken to be empty after so many times the tries that one entry takes to find; or, in a drum of more
# entries than the second figure, that so small a share of them takes.
_PATIENCE, _SMALL_DRUM = 30, 2_000
_LEAST_SHARE = 0.02  # Scarcer entries would take too long to find, and their holders are no different.


class _Drums(NamedTuple):
    drawings: np.ndarray
    weights: np.ndarray
    """[prize, row]."""
    entries: np.ndarray
    """By drawing: their mean."""
    ends: np.ndarray
    """[drawing, row]: the running total of the places where an entry could be."""
    most: np.ndarray
    """By row: the most tickets in a day."""
    free_share: np.ndarray
    """By row: the free tickets that an opened one wins."""
    losing: np.ndarray
    turnout: Turnout
    dry_at: float
    used: np.ndarray
    """A hash table of the entries that have been picked."""


class Drawings:
    def __init__(self, game: PromotionSpec, earners: Earners) -> None:
        self._entries, (tickets, chances) = Entries(game, earners), earners.daily
        self._most = np.max([(each * (can > 0)).max(axis=1) for each, can in zip(tickets, chances, strict=True)], 0)
        self._most *= earners.boosts.max()

    def hold(
        self, state: WinnersState, solo: SoloState, turnout: Turnout, crowd: Crowd, dry_at: float, ledger: Ledger
    ) -> None:
        drawings, weights = self._entries.drawings, self._entries.weights
        days = drawings["day"] + 1 - drawings["since"]
        tickets = np.outer(days * drawings["places"], self._most / (1 - crowd.terms.free_share))
        places = np.where(drawings["one_each"][:, None], 1, tickets) * weights[drawings["prize"]] * turnout.players
        used = np.zeros(2 * drawings["winners"].sum() + 1, np.uint64)
        entries = self._entries.means(crowd).sum(axis=1)
        drums = _Drums(
            drawings,
            weights,
            entries,
            places.cumsum(axis=1),
            self._most,
            crowd.terms.free_share,
            crowd.losing,
            turnout,
            dry_at,
            used,
        )
        _hold_each(state, solo, drums, ledger)


@rule
def _opened_for(solo: SoloState, drums: _Drums, drawing: Any, row: int, player: int) -> int:
    """The earned tickets that a player opens in time for this drawing, and since its drum was emptied."""
    opened = 0
    for visit in range(start_player(solo, row, player)):
        day, time = day_of(solo.calendar.stamps[visit]), time_of(solo.calendar.stamps[visit])
        if drawing["since"] <= day <= drawing["day"] and time < drums.dry_at:
            for ticket in range(solo.calendar.tickets[visit] * solo.boosts[day]):
                opened += is_opened(solo.terms, row, player, day, ticket)
    return opened


@rule
def _passed_over(state: Any, solo: SoloState, drums: _Drums, drawing: Any) -> float:
    """Roughly, the entries of those who have had their most wins of this prize."""
    entries, prize, day = 0.0, drawing["prize"], drawing["day"]
    for hand in range(len(state.winners.key)):
        row, player = state.winners.row[hand], state.winners.key[hand]
        if not is_capped(state.prizes, state.hands, hand, prize):
            continue
        if drawing["present"] and not tickets_on(solo, row, player, day):
            continue
        opened = _opened_for(solo, drums, drawing, row, player)
        each = drawing["places"] * drawing["share"] * (drums.losing[day, row] if drawing["losers_only"] else 1.0)
        each /= 1 - drums.free_share[row]
        entries += drums.weights[prize, row] * (min(opened, 1.0) if drawing["one_each"] else opened * each)
    return entries


@rule
def _entry_of_ticket(solo: SoloState, drums: _Drums, drawing: Any, row: int, player: int, key: int) -> int:
    """A number for the entry at a random place of a player's days, or NOTHING."""
    day = drawing["since"] + below(key, 0, drawing["day"] + 1 - drawing["since"])
    ticket = below(key, 1, drums.most[row])
    if day >= drums.dry_at or ticket >= tickets_on(solo, row, player, day) * solo.boosts[day]:
        return NOTHING
    if day + 1 > drums.dry_at and not comes_between(solo, row, player, day, drums.dry_at):
        return NOTHING
    entry = (ticket * drawing["places"] + below(key, 2, drawing["places"])) * solo.habits.days + day
    chance = drums.losing[day, row] if drawing["losers_only"] else max(drawing["share"], _LEAST_SHARE)
    is_entry = uniform(branch(branch(player, DRAWING), -1 - drawing["prize"]), entry) < chance
    return entry if is_entry and is_opened(solo.terms, row, player, day, ticket) else NOTHING


@rule
def _try_a_pick(state: Any, solo: SoloState, drums: _Drums, ledger: Ledger, index: int, key: int) -> bool:
    drawing = drums.drawings[index]
    prize, time = drawing["prize"], drawing["day"] + 1 - LAST_INSTANT
    row, player = any_player(drums.turnout, drums.ends[index], key)
    if drawing["present"] and not tickets_on(solo, row, player, drawing["day"]):
        return False
    if drawing["one_each"]:
        entry = drawing["day"] if _opened_for(solo, drums, drawing, row, player) else NOTHING
    else:
        entry = _entry_of_ticket(solo, drums, drawing, row, player, branch(key, 2))
    if entry == NOTHING:
        return False
    mark = branch(branch(branch(branch(player, DRAWING), prize), entry), below(key, 3, drums.weights[prize, row]))
    place, hand = find(drums.used, mark), hand_of(state.winners, state.fine_print, row, player)
    if drums.used[place] or not may_win(state, hand, prize, time):
        return False
    drums.used[place] = mark
    award(state, ledger, hand, prize, time, None)
    note_winner(state.winners, solo, hand, row, player)
    return True


@cached_loop(SOURCES)
def _hold_each(state: WinnersState, solo: SoloState, drums: _Drums, ledger: Ledger) -> None:
    for index in range(len(drums.drawings)):
        drawing, entries = drums.drawings[index], drums.entries[index]
        if is_gone(state.prizes, ledger, drawing["prize"]) or entries < 1e-6:
            continue
        ledger.entries[drawing["prize"]] += max(round(entries - _passed_over(state, solo, drums, drawing)), 0)
        key = branch(branch(state.keys[DRAWING], drawing["prize"]), drawing["day"])
        most_tries = _PATIENCE * drums.ends[index, -1] * min(1, _SMALL_DRUM / entries)
        picked = tries = 0
        while (
            picked < drawing["winners"] and tries < most_tries and not is_gone(state.prizes, ledger, drawing["prize"])
        ):
            if _try_a_pick(state, solo, drums, ledger, index, branch(branch(key, picked), tries)):
                picked, tries = picked + 1, 0
            else:
                tries += 1
