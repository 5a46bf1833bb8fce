"""Ways to fit a party into its time when no common rules do: fewer steals, quicker opening, or circles."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.planning.house_rules import FEWEST_STEALS, NO_STEALING
from des.games.white_elephant.planning.plans import Plan, common_plans, plan_of

_STEP_SECONDS, _QUICKEST_SECONDS = 5, 10
_BRISK_SHARE = 2 / 3
"""Of the time to open a gift. To ask for less than that is to ask more of a host than circles do."""
_MOST_CIRCLES, _SMALLEST_CIRCLE = 4, 3


def shortcuts(
    party: WhiteElephant, limit: float, shortest: float, best_that_fits: Callable[[list[Plan]], Plan | None]
) -> list[Plan]:
    """The best plan of each kind that fits, from the one that asks least of the host.

    `shortest` is the minutes within which the shortest common rules end, 19 times in 20.
    """
    fewer_steals = best_that_fits([plan_of("Fewest steals", FEWEST_STEALS, party)])
    seconds = party.timing.open_seconds - (shortest - limit) * 60 / party.players
    seconds = math.floor(seconds / _STEP_SECONDS + 1e-9) * _STEP_SECONDS
    quicker = None
    if seconds >= _QUICKEST_SECONDS:
        hurried = party.vary({"timing.open_seconds": seconds})
        quicker = best_that_fits(common_plans(hurried, suffix=f", opening in {seconds} seconds"))
    in_circles = next(filter(None, map(best_that_fits, _plans_in_circles(party, limit))), None)
    is_brisk = seconds >= _BRISK_SHARE * party.timing.open_seconds
    found = [fewer_steals, quicker, in_circles] if is_brisk else [fewer_steals, in_circles, quicker]
    if not any(found):
        found = [best_that_fits([plan_of("No stealing", NO_STEALING, party)])]
    return [plan for plan in found if plan]


def opening_minutes(party: WhiteElephant) -> float:
    return party.players * party.timing.open_seconds / 60


def _plans_in_circles(party: WhiteElephant, limit: float) -> Iterator[list[Plan]]:
    """For two circles, then three, and so on. A user's own function is written for the seats of the whole party."""
    most = 1 if party.own_functions else min(_MOST_CIRCLES, party.players // _SMALLEST_CIRCLE)
    for count in range(2, most + 1):
        circles = [_circle(party, first, count) for first in range(count)]
        if opening_minutes(circles[0]) <= limit:
            yield common_plans(*circles, suffix=f", in {count} circles")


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
