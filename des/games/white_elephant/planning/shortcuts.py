"""Ways to fit a party into its time when no common rules do: fewer steals, quicker opening, or circles."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pandas as pd

from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.planning.house_rules import FEWEST_STEALS, NO_STEALING
from des.games.white_elephant.planning.plans import Plan, common_plans, plan_of

_STEP_SECONDS, _QUICKEST_SECONDS = 5, 10
_BRISK_SHARE = 2 / 3
"""Of the time to open a gift. To ask for less than that is to ask more of a host than circles do."""
_MOST_CIRCLES, _SMALLEST_CIRCLE = 4, 3


Ranking = Callable[[list[Plan]], pd.DataFrame]
"""Plays the plans, and gives their table, best first. Its index is their positions."""


def shortcuts(party: WhiteElephant, limit: float, rank: Ranking) -> list[Plan]:
    """The best plan of each kind that fits, from the one that asks least of the host.

    If none fits, it gives the shortest in circles, which at least comes nearest.
    """

    def best(plans: list[Plan]) -> Plan:
        return plans[rank(plans).index[0]]

    def if_it_fits(plans: list[Plan]) -> list[Plan]:
        return [best(plans)] if rank(plans)["fits"].any() else []

    def quicker(circles: list[WhiteElephant], quickest: float) -> list[Plan]:
        """At the slowest pace that fits, unless that is too quick."""
        overrun = rank(_plans(circles))["minutes_p95"].min() - limit
        seconds = party.timing.open_seconds - overrun * 60 / circles[0].players
        seconds = math.floor(seconds / _STEP_SECONDS + 1e-9) * _STEP_SECONDS
        if seconds < max(quickest, _QUICKEST_SECONDS):
            return []
        hurried = [circle.vary({"timing.open_seconds": seconds}) for circle in circles]
        return if_it_fits(_plans(hurried, f", opening in {seconds} seconds"))

    def first(found: Iterable[list[Plan]]) -> list[Plan]:
        return next(filter(None, found), [])

    brisk, splits = _BRISK_SHARE * party.timing.open_seconds, list(_splits(party))
    briskly = quicker([party], brisk)
    in_circles = first(if_it_fits(_plans(circles)) for circles in splits) or first(
        quicker(circles, brisk) for circles in splits
    )
    hastily = [] if briskly else quicker([party], 0)
    return (
        [*if_it_fits([plan_of("Fewest steals", FEWEST_STEALS, party)]), *briskly, *in_circles, *hastily]
        or first(quicker(circles, 0) for circles in reversed(splits))
        or if_it_fits([plan_of("No stealing", NO_STEALING, party)])
        or [best(_plans(circles)) for circles in splits[-1:]]
    )


def _plans(circles: list[WhiteElephant], suffix: str = "") -> list[Plan]:
    return common_plans(*circles, suffix=f", in {len(circles)} circles{suffix}" if len(circles) > 1 else suffix)


def opening_minutes(party: WhiteElephant) -> float:
    return party.players * party.timing.open_seconds / 60


def _splits(party: WhiteElephant) -> Iterator[list[WhiteElephant]]:
    """Two circles, then three, and so on. A user's own function is written for the seats of the whole party."""
    most = 1 if party.own_functions else min(_MOST_CIRCLES, party.players // _SMALLEST_CIRCLE)
    for count in range(2, most + 1):
        yield [_circle(party, first, count) for first in range(count)]


def _circle(party: WhiteElephant, first: int, count: int) -> WhiteElephant:
    """The guests are dealt out like cards, from place `first`, each with the gift that they brought."""
    dealt, tastes = slice(first, None, count), party.tastes
    places = range(1, party.players + 1)[dealt]

    def is_here(who: int | str) -> bool:
        return party.place_of(who) in places

    def here(who: int | str) -> int | str:
        return who if isinstance(who, str) else places.index(who) + 1

    keys: dict[str, Any] = {
        "guests": party.guests and party.guests[dealt],
        "players": len(places),
        "gifts": party.gifts and len(range(party.gifts)[dealt]),
        "gift_names": party.gift_names and party.gift_names[dealt],
        "households": [members for home in party.households if len(members := [*map(here, filter(is_here, home))]) > 1],
        "rules.second_turns": min(party.rules.second_turns, len(places)),
        "strategies.seats": {here(who): play for who, play in party.strategies.seats.items() if is_here(who)},
        "tastes.values": tastes.values and tastes.values[dealt],
        "tastes.ratings": tastes.ratings and [row[dealt] for row in tastes.ratings[dealt]],
    }
    return party.vary(keys)
