"""The simple strategies. Each gives its chance of stealing its favourite, which the exact engine can use too."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np

from des.core.intrinsics import as_index
from des.core.jit import rule
from des.core.packing import Record
from des.core.streams import uniform
from des.games.white_elephant.rules.moves import (
    NOTHING,
    Integers,
    Party,
    ask_house_rule,
    in_hand,
    is_free,
    is_plain_turn,
    is_takeable,
    may_take,
    move_number,
)
from des.games.white_elephant.spec.parts import MAX_GIFTS
from des.games.white_elephant.spec.strategies import BUILT_IN, MAX_MIX

PROPORTIONAL, ALWAYS, NEVER, THRESHOLD, ABOVE_AVERAGE, LEARNER, LOOK_AHEAD, RATIONAL = range(len(BUILT_IN))
OWN = len(BUILT_IN)  # users' strategies are numbered from here


class Strategies(Record):
    """The strategies of a game, in rows, and which one each seat plays."""

    row: Integers
    """By seat."""
    listed_row: Integers
    """As the game lists them: by seat, or by guest if they `follow_guests`."""
    follow_guests: bool
    kind: Annotated[list[int], np.int32, (MAX_MIX + MAX_GIFTS,)]
    setting: Annotated[list[list[float]], np.float64, (MAX_MIX + MAX_GIFTS, MAX_GIFTS + 1)]
    """By row, and the count of open gifts."""
    mixed: int
    """So many of the first rows are the mix."""
    chance: Annotated[list[float], np.float64, (MAX_MIX,)]
    """That each of those is drawn, given that none before it was."""


class Glance(NamedTuple):
    """All that a simple strategy knows."""

    values: Sequence[float]
    """What each open gift is worth to the actor."""
    favourite: int
    options: int
    """How many gifts are takeable."""
    wrapped: int
    held: int


@rule
def look(party: Party, worth: list[list[float]], house_rule: Any) -> Glance:
    values = worth[as_index(party.actor)]
    favourite, options = NOTHING, 0
    if may_take(party):
        ask_house_rule(party, house_rule)
        favourite, options = (
            _best(party, values, is_free) if is_plain_turn(party) else _best(party, values, is_takeable)
        )
        if party.ties_by_seat and options:
            for gift in range(party.opened):
                if prefers(party, values, gift, favourite) and is_takeable(party, gift):
                    favourite = gift
    # `max` tells the compiler that the slice does not count from the end.
    return Glance(values[: max(party.opened, 0)], favourite, options, party.gifts - party.opened, in_hand(party))


@rule
def _best(party: Party, values: Sequence[float], is_there: Callable[[Party, int], bool]) -> tuple[int, int]:
    """The first of the best gifts that are there to take, and how many are there."""
    favourite, best, options = NOTHING, -1.0, 0
    for gift in range(party.opened):
        there = is_there(party, gift)
        value = values[as_index(gift)] - party.handicap[as_index(there)]
        options += there
        favourite = gift if value > best else favourite
        best = max(best, value)
    return favourite, options


@rule
def prefers(party: Party, values: Sequence[float], gift: int, other: int) -> bool:
    """Whether the actor would rather take `gift`."""
    if values[gift] != values[other]:
        return values[gift] > values[other]
    return party.holder[gift] < party.holder[other] if party.ties_by_seat else gift < other


@rule
def mean(values: Sequence[float]) -> float:
    """Measured from the first value, so that equal values have no spread."""
    total = 0.0
    for value in values:
        total += value - values[0]
    return values[0] + total / len(values)


@rule
def _lead(best: float, centre: float) -> float:
    """Less a hair, or rounding would put 0.3 above the mean of 0.1, 0.3 and 0.5."""
    return best * (1 - 1e-12) - centre


@rule
def _stands_out(values: Sequence[float], best: float, deviations: float) -> bool:
    """Whether `best` is that far up the normal curve which the values seen predict for the next gift."""
    seen, centre, squares = len(values), mean(values), 0.0
    for value in values:
        squares += (value - centre) * (value - centre)
    if squares == 0:  # with no spread to go by, the next gift is as likely better as worse
        return deviations < 0
    return _lead(best, centre) > deviations * math.sqrt(squares / (seen - 1) * (1 + 1 / seen))


@rule
def take_chance(kind: int, setting: float, seen: Glance) -> float:
    """The chance that a simple strategy steals, or swaps for, its favourite."""
    if seen.options == 0 or kind == NEVER:
        return 0.0
    best = seen.values[as_index(seen.favourite)]
    if seen.held != NOTHING:
        sure = best > seen.values[as_index(seen.held)]
    elif kind == PROPORTIONAL:
        return min(1.0, setting * seen.options / (seen.options + seen.wrapped))
    elif kind == THRESHOLD:
        sure = best > setting
    elif kind == ABOVE_AVERAGE:
        sure = _lead(best, mean(seen.values)) > 0
    elif kind == LEARNER:
        sure = _stands_out(seen.values, best, setting)
    else:
        sure = kind == ALWAYS
    return 1.0 if sure else 0.0


@rule
def choice_uniform(party: Party, key: int) -> float:
    return uniform(key, move_number(party))
