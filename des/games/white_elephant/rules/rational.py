"""The rational player, who makes the move with the best prospect: what they can expect to take home after it.

A prospect depends on the seat, the round, what the gift is worth, its risk of being taken away again, and what else
there would be to take then. The prospects are learned in practice games, in which all play this way.
"""

from typing import Annotated, NamedTuple

import numpy as np

from des.core.intrinsics import as_index
from des.core.jit import rule
from des.core.packing import Record
from des.games.white_elephant.rules.moves import (
    NOTHING,
    OPEN,
    Party,
    is_frozen,
    is_safe_if_taken,
    is_takeable,
    may_be_retaken,
)
from des.games.white_elephant.rules.strategies import Glance, prefers
from des.games.white_elephant.spec.strategies import MAX_RATIONAL_PLAYERS

WRAPPED, SAFE = 0, 1
"""The first two risks. The others follow in pairs by the steals left: not in this round, and in this round too."""
MOST_STEALS_LEFT = 3
"""A gift with more steals left counts as having this many."""
RISKS = 2 + 2 * MOST_STEALS_LEFT
KNOTS = 6
"""A prospect is held for so many worths of a gift, and is a straight line between them."""
CELLS_OF_A_RISK = KNOTS + MOST_STEALS_LEFT
"""Its knots, and then the weight of the best other gift with 1, 2 and more steals left."""
CELLS = RISKS * CELLS_OF_A_RISK
TERMS = 2 + MOST_STEALS_LEFT
"""The cells that one move draws on: two knots, and the other gifts' weights."""

_BY_SEAT = MAX_RATIONAL_PLAYERS


class Prospects(Record):
    knots: Annotated[list[list[float]], np.float64, (_BY_SEAT, KNOTS)]
    """By seat, in rising order."""
    table: Annotated[list[list[list[float]]], np.float64, (_BY_SEAT, 2 * _BY_SEAT, CELLS)]
    """By seat, round and cell."""
    mean_worth: Annotated[list[float], np.float64, (_BY_SEAT,)]
    """Of a gift, by seat."""
    knows_gifts: bool
    """Fixed values are known to all, so the open gifts tell what is left in the pile."""


class Fallback(NamedTuple):
    """The two best gifts of one kind that others hold, by how much each beats the mean gift, if it does."""

    gift: int
    lead: float
    next_lead: float


Fallbacks = tuple[Fallback, Fallback, Fallback]
"""What the actor might go for if robbed, among gifts with 1, 2 and more steals left."""


class Terms(NamedTuple):
    """A move's prospect is the sum of these cells of the table, each times its weight."""

    cells: tuple[int, ...]
    weights: tuple[float, ...]


@rule
def rational_move(party: Party, seen: Glance, prospects: Prospects) -> int:
    if not seen.options:
        return OPEN
    row, fallbacks = prospects.table[as_index(party.actor)][as_index(party.round)], fallbacks_of(party, seen, prospects)
    chosen, best = OPEN, -np.inf
    for move in range(OPEN, party.opened):
        if move == OPEN or is_takeable(party, move):
            terms, prospect = terms_of(party, seen, prospects, fallbacks, move), 0.0
            for term in range(TERMS):
                prospect += row[as_index(terms.cells[term])] * terms.weights[term]
            if prospect > best or (prospect == best and chosen != OPEN and prefers(party, seen.values, move, chosen)):
                chosen, best = move, prospect
    return chosen


@rule
def fallbacks_of(party: Party, seen: Glance, prospects: Prospects) -> Fallbacks:
    one = two = more = Fallback(NOTHING, 0.0, 0.0)
    for gift in range(party.opened):
        lead = seen.values[as_index(gift)] - prospects.mean_worth[as_index(party.actor)]
        if lead > 0 and gift != seen.held and not is_frozen(party, gift):
            left = party.steals_per_gift - party.gift_steals[as_index(gift)]
            if left == 1:
                one = _with_gift(one, gift, lead)
            elif left == 2:
                two = _with_gift(two, gift, lead)
            else:
                more = _with_gift(more, gift, lead)
    return one, two, more


@rule
def _with_gift(fallback: Fallback, gift: int, lead: float) -> Fallback:
    if lead > fallback.lead:
        return Fallback(gift, lead, fallback.lead)
    return Fallback(fallback.gift, fallback.lead, max(lead, fallback.next_lead))


@rule
def _lead_without(fallback: Fallback, move: int) -> float:
    return fallback.next_lead if move == fallback.gift else fallback.lead


@rule
def terms_of(party: Party, seen: Glance, prospects: Prospects, fallbacks: Fallbacks, move: int) -> Terms:
    if move != OPEN:
        risk, worth = risk_if_taken(party, seen, move), seen.values[as_index(move)]
    elif seen.held != NOTHING:
        risk, worth = _risk_if_kept(party, seen.held), seen.values[as_index(seen.held)]
    else:
        risk, worth = WRAPPED, _worth_of_the_pile(party, seen, prospects)
    knots, below = prospects.knots[as_index(party.actor)], 0
    for knot in range(1, KNOTS - 1):
        below += worth > knots[knot]
    share = (worth - knots[as_index(below)]) / (knots[as_index(below + 1)] - knots[as_index(below)])
    first, (one, two, more) = risk * CELLS_OF_A_RISK, fallbacks
    return Terms(
        (first + below, first + below + 1, first + KNOTS, first + KNOTS + 1, first + KNOTS + 2),
        (1 - share, share, _lead_without(one, move), _lead_without(two, move), _lead_without(more, move)),
    )


@rule
def risk_if_taken(party: Party, seen: Glance, gift: int) -> int:
    if is_safe_if_taken(party, gift):
        return SAFE
    # Unless it can be taken straight back, the victim must first have another gift to go for.
    is_soon = may_be_retaken(party, gift) and (seen.options > 1 or not (party.bars_straight_back or party.bars_victims))
    return _risk(party.steals_per_gift - party.gift_steals[as_index(gift)] - 1, is_soon)


@rule
def _risk_if_kept(party: Party, gift: int) -> int:
    if party.round + 1 == party.rounds or party.robbed[as_index(party.actor)] >= party.times_robbed:
        return SAFE
    return _risk(party.steals_per_gift - party.gift_steals[as_index(gift)], False)


@rule
def _risk(steals_left: int, is_soon: bool) -> int:
    return 2 * min(steals_left, MOST_STEALS_LEFT) + is_soon


@rule
def _worth_of_the_pile(party: Party, seen: Glance, prospects: Prospects) -> float:
    """The mean, to the actor, of the gifts still wrapped."""
    mean = prospects.mean_worth[as_index(party.actor)]
    if not prospects.knows_gifts:
        return mean
    total = mean * party.gifts
    for value in seen.values:
        total -= value
    return total / seen.wrapped
