"""The terms that decide who can win what: uncertain rates, unopened tickets, tiers, caps, drawings and free tickets.

A game with none of them passes None for its FinePrint. The rules that take one then do nothing, and are compiled away.
"""

from typing import NamedTuple

import numpy as np

from des.core.jit import rule
from des.games.promotion.rules.caps import Caps, count_toward_caps, forget_wins, has_reached_a_cap, new_caps
from des.games.promotion.rules.crowd import Roster
from des.games.promotion.rules.drums import Drums, empty_drums, enter, new_drums
from des.games.promotion.rules.ledger import FREE_TICKETS, OPENED, Ledger
from des.games.promotion.rules.log import Log
from des.games.promotion.rules.prizes import Prizes
from des.games.promotion.rules.rates import Rates, draw_rates, new_rates, opens_next_ticket
from des.games.promotion.spec.promotion import PromotionSpec

_TIER = np.dtype([("cost", "f8"), ("value", "f8"), ("may_win", "i8"), ("gives_tickets", "i8")])
_HAS_WON, _OWED = range(2)  # the entries of FinePrint.ticket


class FinePrint(NamedTuple):
    segment: np.ndarray
    """By player. In a game without segments it is 0. A hand of a game with tiers is one player's."""
    tiers: np.ndarray
    """[prize, segment]: what one win brings. Money is in cents."""
    rates: Rates
    caps: Caps
    drums: Drums
    ticket: np.ndarray
    """Whether the ticket being opened has won, and the free tickets that its holder has yet to open."""


def new_fine_print(game: PromotionSpec, prizes: Prizes, roster: Roster) -> FinePrint | None:
    has_ranges = any(prize.claims.low < prize.claims.high for prize in game.every_prize)
    if not (has_ranges or game.has_conditions):
        return None
    players, segments = len(roster.row), game.segment_names or [""]
    tiers = np.zeros((len(prizes.terms), len(segments)), _TIER)
    tiers["cost"], tiers["value"], tiers["may_win"] = prizes.terms["cost"][:, None], prizes.terms["value"][:, None], 1
    for row, prize in enumerate(game.prizes):
        for column, (name, may_win) in enumerate(zip(segments, game.may_win(prize), strict=True)):
            cost, value = prize.money_for(name) or (0, 0)
            tiers[row, column] = round(cost * 100), round(value * 100), may_win, prize.gives_tickets or 0
    return FinePrint(
        roster.row if game.segment_names else np.zeros_like(roster.row),
        tiers,
        new_rates(game, players),
        new_caps(game, players),
        new_drums(game, players),
        np.zeros(2, np.int64),
    )


@rule
def begin_fine_print(fine_print: FinePrint | None, prizes: Prizes, players: int, keys: np.ndarray) -> None:
    if fine_print is not None:
        draw_rates(fine_print.rates, prizes, players, keys)
        forget_wins(fine_print.caps, players)
        empty_drums(fine_print.drums, players)
        fine_print.ticket[_OWED] = 0


@rule
def note_visit(fine_print: FinePrint | None, roster: Roster, player: int, time: float) -> None:
    if fine_print is not None:
        fine_print.drums.last_visit[roster.hand[player]] = time


@rule
def is_opened(fine_print: FinePrint | None, player: int, is_free: bool, keys: np.ndarray) -> bool:
    """Whether a player opens the ticket that they are handed. Whoever has just won one does."""
    if fine_print is None:
        return True
    fine_print.ticket[_HAS_WON] = 0
    return is_free or opens_next_ticket(fine_print.rates, player, fine_print.segment[player], keys)


@rule
def finish_ticket(
    fine_print: FinePrint | None,
    roster: Roster,
    ledger: Ledger,
    player: int,
    pieces: np.ndarray,
    first: int,
    stop: int,
    log: Log | None,
) -> None:
    """An opened ticket has won all that it will, and now enters the drawings."""
    if fine_print is not None:
        ledger.counts[OPENED] += 1
        lost = fine_print.ticket[_HAS_WON] == 0
        if log is not None:
            log.ticket_finished(player)
        enter(fine_print.drums, roster.hand[player], fine_print.segment[player], pieces, first, stop, lost, log)


@rule
def is_barred(fine_print: FinePrint | None, hand: int, prize: int, time: float) -> bool:
    """By its tier, or by a cap."""
    if fine_print is None:
        return False
    if not fine_print.tiers[prize, fine_print.segment[hand]]["may_win"]:
        return True
    return has_reached_a_cap(fine_print.caps, hand, prize, time)


@rule
def cents_of(fine_print: FinePrint | None, prizes: Prizes, hand: int, prize: int) -> tuple[float, float]:
    """What a win costs the sponsor, and what it is worth to this hand."""
    if fine_print is None:
        return prizes.terms[prize]["cost"], prizes.terms[prize]["value"]
    tier = fine_print.tiers[prize, fine_print.segment[hand]]
    return tier["cost"], tier["value"]


@rule
def note_win(
    fine_print: FinePrint | None, ledger: Ledger, hand: int, prize: int, claimed: bool, time: float, log: Log | None
) -> None:
    if fine_print is None:
        return
    fine_print.ticket[_HAS_WON] = 1
    count_toward_caps(fine_print.caps, hand, prize, time, len(ledger.day_cents))
    if claimed:
        tier = fine_print.tiers[prize, fine_print.segment[hand]]
        ledger.cents[prize] += tier["cost"]
        ledger.counts[FREE_TICKETS] += tier["gives_tickets"]
        fine_print.ticket[_OWED] += tier["gives_tickets"]
        if log is not None:
            log.gave_tickets(prize, tier["gives_tickets"])


@rule
def take_free_ticket(fine_print: FinePrint | None) -> bool:
    """Whether there was one to take."""
    if fine_print is None:
        return False
    is_owed = fine_print.ticket[_OWED] > 0
    fine_print.ticket[_OWED] -= int(is_owed)
    return is_owed
