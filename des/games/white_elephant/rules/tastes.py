"""What no player can see: the wrapped gifts, and what each gift is worth to each player.

A parcel is a gift by who brought it: seat i brought parcel i. Parcels, and the order in which they are picked,
do not depend on the play, so that other rules meet the same gifts.
"""

from typing import Annotated

import numpy as np

from des.core.intrinsics import as_index
from des.core.jit import rule
from des.core.packing import Key, Record
from des.core.streams import branch, fill_uniform
from des.games.white_elephant.rules.moves import Integers, Party, Worths
from des.games.white_elephant.spec.parts import MAX_GIFTS

SMOOTH = -1.0
"""The share of hits, where gifts are not lumpy."""

_TASTE, _OPENING, _CHOICE, MIX, GIFT_TRAITS, GUEST_TRAITS, ORDER = range(1, 8)  # the purposes of a run's random numbers
_LANES = 4  # numbers that a processor draws at once; a full set is quicker than a part


class Pile(Record):
    is_rated: bool
    common: float
    hits: float

    choice_key: Key
    opening_uniforms: Annotated[list[float], np.float64, (MAX_GIFTS + _LANES,)]
    """For each opening in turn."""
    opinions: Annotated[list[float], np.float64, (MAX_GIFTS * (MAX_GIFTS + 1) + _LANES,)]
    """For each parcel in turn: its quality, then each seat's own opinion. One list is drawn faster than many."""
    ratings: Annotated[list[float], np.float64, (MAX_GIFTS * (MAX_GIFTS + 1),)]
    """Fixed opinions, as they are if the guests sit as listed."""
    parcel: Integers
    """The parcel that each open gift was, and after those, the parcels still wrapped."""
    worth: Worths
    """By seat and open gift."""
    utility: Annotated[list[float], np.float64, (MAX_GIFTS,)]
    """Of the gift that each seat ends with."""


@rule
def in_full_lanes(count: int) -> int:
    return (count + _LANES - 1) // _LANES * _LANES


@rule
def wrap(party: Party, pile: Pile, key: int) -> None:
    pile.choice_key = branch(key, _CHOICE)
    fill_uniform(pile.opening_uniforms, in_full_lanes(party.players), branch(key, _OPENING))
    if not pile.is_rated:
        fill_uniform(pile.opinions, in_full_lanes(party.gifts * (party.players + 1)), branch(key, _TASTE))
    for parcel in range(party.gifts):
        pile.parcel[as_index(parcel)] = parcel


@rule
def listed_gift(party: Party, parcel: int) -> int:
    """A parcel's place among the game's gifts, from 0. It goes with the guest who brought it."""
    return party.guest[parcel] if parcel < party.players else parcel


@rule
def seat_ratings(party: Party, pile: Pile) -> None:
    """Each guest takes their ratings, and the gift that they brought, to the seat that they drew."""
    for parcel in range(party.gifts):
        first, listed = place_of_quality(party, parcel), place_of_quality(party, listed_gift(party, parcel))
        for seat in range(party.players):
            pile.opinions[first + 1 + seat] = pile.ratings[listed + 1 + party.guest[seat]]


@rule
def openable(party: Party, pile: Pile) -> int:
    """How many of the wrapped parcels the actor picks from. One that they avoid is put last, out of reach."""
    wrapped = party.gifts - party.opened
    if party.avoids_own and wrapped > 1:
        for place in range(party.opened, party.gifts):
            if pile.parcel[place] == party.actor:
                _exchange(pile, place, party.gifts - 1)
                return wrapped - 1
    return wrapped


@rule
def unwrap(party: Party, pile: Pile, pick: int) -> None:
    """Make one of the `openable` parcels the next gift."""
    _exchange(pile, party.opened, party.opened + pick)
    appraise(party, pile, party.opened)


@rule
def appraise(party: Party, pile: Pile, gift: int) -> None:
    first, common = place_of_quality(party, pile.parcel[as_index(gift)]), pile.common
    quality = quality_of(pile.opinions[as_index(first)], pile.hits)
    for seat in range(party.players):
        opinion = pile.opinions[as_index(first + 1 + seat)]
        pile.worth[as_index(seat)][as_index(gift)] = blend(common, quality, opinion)


@rule
def worth_of(party: Party, pile: Pile, parcel: int, seat: int) -> float:
    first = place_of_quality(party, parcel)
    return blend(pile.common, quality_of(pile.opinions[first], pile.hits), pile.opinions[first + 1 + seat])


@rule
def place_of_quality(party: Party, parcel: int) -> int:
    return parcel * (party.players + 1)


@rule
def quality_of(draw: float, hits: float) -> float:
    if hits == SMOOTH:
        return draw
    return 1.0 if draw < hits else 0.0


@rule
def blend(common: float, quality: float, opinion: float) -> float:
    return common * quality + (1 - common) * opinion


@rule
def _exchange(pile: Pile, one: int, other: int) -> None:
    a, b = as_index(one), as_index(other)
    pile.parcel[a], pile.parcel[b] = pile.parcel[b], pile.parcel[a]
