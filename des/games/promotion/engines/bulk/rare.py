"""Who draws each rare copy.

A copy tries uniformly random places in the hands of all the players until it finds one that exists, is free, and comes
while the copy is in the pool. So heavy players, and holders of several copies, come out right, and nobody else is ever
looked at. Once the pool has run dry, what is released goes to each day's first visitors.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from des.core.jit import rule
from des.core.loops import cached_loop
from des.core.streams import below, branch, uniform
from des.games.promotion.engines.bulk.counts import binomial
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.solo import (
    ANY_COMMON,
    Chosen,
    Opening,
    SoloState,
    pieces_of,
    served,
    start_player,
)
from des.games.promotion.engines.bulk.supply import Flow, weights_of
from des.games.promotion.engines.bulk.visitors import Heavy, Turnout, any_player, find, may_visit
from des.games.promotion.rules import SOURCES
from des.games.promotion.rules.calendar import day_of, time_of
from des.games.promotion.rules.prizes import NOTHING
from des.games.promotion.spec.promotion import PromotionSpec

_MOST_TRIES = 3_000_000  # met only if no player visits while the copy is in the pool


class Copies(NamedTuple):
    """The copies that are followed in one run. Placing them fills the last four."""

    piece: np.ndarray
    day: np.ndarray
    """From 0: when it joins the pool or, if the pool has run dry, when it is handed out."""
    key: np.ndarray
    row: np.ndarray
    holder: np.ndarray
    place: np.ndarray
    taken: np.ndarray
    """A hash table of the places that have a copy."""


class Places(NamedTuple):
    """Where a copy may go."""

    turnout: Turnout
    most: np.ndarray
    """By row: the largest hand."""
    ends: np.ndarray
    """The running total of each row's players times that, with the free tickets that they win."""
    visitors: np.ndarray
    opening: Opening
    dilution: np.ndarray
    """By day: the log of a draw's chance to be a given copy, which falls at each release. Only differences count."""


class RareCopies:
    """The rare copies in lots, each of one kind and joining the pool on one day."""

    def __init__(self, game: PromotionSpec, earners: Earners, rare: np.ndarray) -> None:
        weights, self._is_printed, self._earners = weights_of(game), game.print_order is not None, earners
        lots = Counter({(0, piece): weights[piece] for piece in np.flatnonzero(rare).tolist()})
        for day, piece, copies in game.release_schedule:
            lots[0, piece] -= copies
            lots[day - 1, piece] += copies
        self._opens, self._piece = np.array(sorted(lots), np.int64).reshape(-1, 2).T
        self._weight = np.array([lots[lot] for lot in sorted(lots)]) / (1 if self._is_printed else weights.sum())

    def followed(
        self, solo: SoloState, turnout: Turnout, heavy: Heavy, flow: Flow, opening: Opening, rng: np.random.Generator
    ) -> Chosen:
        """The heavy players and the holders, in order of their keys, with the copies that each is given."""
        copies, most = self._issued(flow, rng), self._earners.most * self._earners.ticket_size
        if len(copies.piece):
            ends, visitors = (
                np.cumsum(turnout.players * most * solo.terms.issued),
                may_visit(self._earners, turnout.players),
            )
            _place_copies(solo, copies, Places(turnout, most, ends, visitors, opening, self._dilution(flow)))
        order = np.lexsort((copies.place, copies.holder))
        order = order[copies.row[order] != NOTHING]
        keys, first = np.unique(np.append(heavy.key, copies.holder[order]), return_index=True)
        return Chosen(
            row=np.append(heavy.row, copies.row[order])[first],
            calendar_key=keys,
            draw_key=~np.append(heavy.key, copies.key[order])[first],  # a copy meets the same pieces, whoever draws it
            first=np.append(copies.holder[order].searchsorted(keys), len(order)),
            place=copies.place[order],
            piece=copies.piece[order],
        )

    def _dilution(self, flow: Flow) -> np.ndarray:
        if not self._is_printed:
            return np.zeros(len(flow.stock))
        carried_over = (flow.stock - flow.issued)[:-1].clip(1e-9) / flow.stock[1:].clip(1e-9)
        return np.append(0, np.log(carried_over).cumsum())

    def _issued(self, flow: Flow, rng: np.random.Generator) -> Copies:
        root, scores = rng.integers(2**63, dtype=np.uint64), rng.standard_normal(len(self._piece))
        if self._is_printed:
            stays = np.cumprod((1 - flow.issued * ~flow.first_come / np.maximum(flow.stock, 1))[::-1])[::-1]
            issued = binomial(self._weight, 1 - stays[self._opens], scores)
        else:
            issued = binomial(np.full(len(scores), flow.issued.sum()), self._weight, scores)
        lot = np.repeat(np.arange(len(issued)), issued)
        number = np.arange(len(lot)) - (issued.cumsum() - issued)[lot]
        pieces, days = [self._piece[lot]], [self._opens[lot]]
        keys = [((self._opens[lot] << 10 | self._piece[lot]) << 40 | number).astype(np.uint64) ^ root]
        pool, joined = np.zeros(0, np.int64), NOTHING
        for day in np.flatnonzero(flow.first_come & (flow.issued > 0)).tolist():
            left = (self._weight - issued).astype(np.int64) * ((joined < self._opens) & (self._opens <= day))
            pool, joined = np.append(pool, self._piece.repeat(left)), day
            commons = np.full(max(int(flow.stock[day]) - len(pool), 0), ANY_COMMON)
            today, pool = np.split(rng.permutation(np.append(pool, commons)), [flow.wanted[day]])
            pieces.append(today)
            days.append(np.full(len(today), day))
            keys.append(rng.integers(2**63, size=len(today), dtype=np.uint64))
        count = sum(map(len, pieces))
        return Copies(
            piece=np.concatenate(pieces),
            day=np.concatenate(days),
            key=np.concatenate(keys),
            row=np.full(count, NOTHING),
            holder=np.zeros(count, np.uint64),
            place=np.zeros(count, np.int64),
            taken=np.zeros(4 * count, np.uint64),
        )


@rule
def _put(copies: Copies, copy: int, row: int, holder: int, place: int) -> bool:
    """Put a copy at this place of a hand, unless another is there."""
    key = branch(holder, -2 - place)
    entry = find(copies.taken, key)
    if copies.taken[entry]:
        return False
    copies.taken[entry] = key
    copies.row[copy], copies.holder[copy], copies.place[copy] = row, holder, place
    return True


@rule
def _try_a_place(solo: SoloState, copies: Copies, places: Places, copy: int, key: int) -> int:
    """Returns how many copies were placed: one or none."""
    row, holder = any_player(places.turnout, places.ends, key)
    place, start = below(key, 2, places.most[row]), 0
    for visit in range(start_player(solo, row, holder)):
        pieces = pieces_of(solo, visit)
        if place < start + pieces:
            stamp, opens = solo.calendar.stamps[visit], copies.day[copy]
            if day_of(stamp) < opens or place - start >= served(places.opening, time_of(stamp), pieces):
                return 0
            if uniform(key, 3) >= np.exp(places.dilution[day_of(stamp)] - places.dilution[opens]):
                return 0
            return int(_put(copies, copy, row, holder, place))
        start += pieces
    return 0


@rule
def _try_a_visitor(solo: SoloState, copies: Copies, places: Places, copy: int, key: int) -> int:
    """A visitor to a pool that has run dry takes all that they can of the day's copies. Returns how many."""
    day, start, placed = copies.day[copy], 0, 0
    row, holder = any_player(places.turnout, places.visitors[day], key)
    for visit in range(start_player(solo, row, holder)):
        pieces = pieces_of(solo, visit)
        if day_of(solo.calendar.stamps[visit]) == day:
            while placed < pieces and copy + placed < len(copies.piece) and copies.day[copy + placed] == day:
                if not _put(copies, copy + placed, row, holder, start + placed):
                    break
                placed += 1
        start += pieces
    return placed


@cached_loop(SOURCES)
def _place_copies(solo: SoloState, copies: Copies, places: Places) -> None:
    copy = 0
    while copy < len(copies.piece):
        placed, tries = 0, 0
        while not placed and tries < _MOST_TRIES:
            key = branch(branch(copies.key[copy], 0), tries)
            if copies.day[copy] < places.opening.dry_at:
                placed = _try_a_place(solo, copies, places, copy, key)
            else:
                placed = _try_a_visitor(solo, copies, places, copy, key)
            tries += 1
        copy += max(placed, 1)
