"""The figures of finished games."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from des.core.intrinsics import as_index
from des.core.jit import rule
from des.core.model import Batch, Table
from des.games.white_elephant.rules.steps import Room
from des.games.white_elephant.rules.tastes import appraise
from des.games.white_elephant.spec.party import PartySpec
from des.games.white_elephant.spec.strategies import MixedStrategy

_BY_SEAT = (float, np.int16, bool, np.int32, bool)


class Scores(NamedTuple):
    """The last axis is the run."""

    mean_utility: np.ndarray
    gini: np.ndarray
    steals: np.ndarray
    passes: np.ndarray
    utility: np.ndarray
    rank: np.ndarray
    least_favourite: np.ndarray
    gift_steals: np.ndarray
    own_gift: np.ndarray
    drawn: np.ndarray
    """Each seat's row among the strategies. It has no rows without a mix."""
    seat_of: np.ndarray
    """The seat, from 0, that each guest drew. It has no rows unless the order is drawn."""
    equals: np.ndarray
    """How many gifts each seat values just as its own, that one too. It has no rows unless a measure needs them."""
    cross_worth: np.ndarray
    """What each seat thinks of each seat's gift. It has no rows unless a measure needs them."""


def blank_scores(game: PartySpec, runs: int) -> Scores:
    kept = game.players if game.costly_measures else 0
    by_run = [np.empty(runs, kind) for kind in (float, float, np.int64, np.int64)]
    # In one block, which the allocator keeps for the next chunk. Several would go back to the system each time.
    block = np.empty((), np.dtype([("", kind, (game.players, runs)) for kind in _BY_SEAT], align=True))
    by_seat = [block[name] for name in block.dtype.names or ()]
    drawn = np.empty((game.players if game.strategies.mix else 0, runs), np.int16)
    seat_of = np.empty((game.players if game.order == "random" else 0, runs), np.int16)
    equals = np.empty((game.players if "top_third" in game.measures else 0, runs), np.int16)
    return Scores._make([*by_run, *by_seat, drawn, seat_of, equals, np.empty((kept, kept, runs))])


@rule
def score(room: Room, scores: Scores, index: int) -> None:
    party, pile = room.party, room.pile
    players, run = party.players, as_index(index)
    for spare in range(players, party.gifts):  # ranks count the gifts that stayed wrapped
        appraise(party, pile, spare)
    for number in range(players):
        seat = as_index(number)
        gift = as_index(party.held[seat])
        scores.utility[seat, run] = pile.utility[seat] = pile.worth[seat][gift]
        scores.gift_steals[seat, run] = party.gift_steals[gift]
        scores.own_gift[seat, run] = pile.parcel[gift] == number
    total = gaps = 0.0
    for number in range(players):
        seat = as_index(number)
        values, utility = pile.worth[seat], pile.utility[seat]
        least, better = utility, 0
        for other in range(party.gifts):
            better += values[as_index(other)] > utility
            least = min(least, values[as_index(other)])
        for earlier in range(number):
            gaps += abs(utility - pile.utility[as_index(earlier)])
        total += utility
        scores.rank[seat, run], scores.least_favourite[seat, run] = 1 + better, least >= utility
    scores.mean_utility[run] = total / players
    scores.gini[run] = gaps / (players * total) if total else 0.0
    scores.steals[run], scores.passes[run] = party.steals, party.passes
    for drawer in range(len(scores.drawn)):
        scores.drawn[drawer, run] = room.strategies.row[drawer]
    for drawer in range(len(scores.seat_of)):
        scores.seat_of[party.guest[drawer], run] = drawer
    for judge in range(len(scores.equals)):
        equals = 0
        for other in range(party.gifts):
            equals += pile.worth[judge][other] == pile.utility[judge]
        scores.equals[judge, run] = equals
    for judge in range(len(scores.cross_worth)):
        for holder in range(players):
            scores.cross_worth[judge, holder, run] = pile.worth[judge][party.held[holder]]


def figures(game: PartySpec, scores: Scores) -> Batch:
    metrics = {
        "utility": scores.mean_utility,
        "steals": scores.steals,
        "gini": scores.gini,
        "minutes": game.timing.minutes(game.players, scores.steals, scores.passes),
    }
    if game.costly_measures:
        from des.metrics.matchings import measure  # SciPy's solver takes a while to load

        metrics |= measure(game.costly_measures, np.ascontiguousarray(scores.cross_worth.transpose(2, 0, 1)))
    seats = {
        "utility": scores.utility,
        "rank": scores.rank,
        "favourite": scores.rank == 1,
        "least_favourite": scores.least_favourite,
        "gift_steals": scores.gift_steals,
        "own_gift": scores.own_gift,
    }
    if "top_third" in game.measures:  # Gifts that tie share the places that are left.
        seats["top_third"] = np.clip((game.top_third + 1 - scores.rank) / scores.equals, 0, 1)
    chances = frozenset(name for name, values in metrics.items() if values.dtype == bool)
    tables = {"seats": Table(game.seat_labels, seats)}
    if game.guests:
        tables["guests"] = _by_guest(game, scores.seat_of, seats)
    if game.strategies.mix and None in game.seat_strategies:
        tables["strategies"] = _by_strategy(game.strategies.mix, scores.drawn, seats)
    return Batch(metrics, tables, chances)


def _by_guest(game: PartySpec, seat_of: np.ndarray, seats: dict[str, np.ndarray]) -> Table:
    """The seats table's figures again, for each guest wherever they sat."""
    if game.order == "as-listed":
        return Table({"guest": game.guest_labels, "seat": game.seat_labels["seat"]}, seats)
    columns = {name: np.take_along_axis(values, seat_of, axis=0) for name, values in seats.items()}
    return Table({"guest": game.guest_labels}, {"seat": seat_of + 1, **columns})


def _by_strategy(mix: Sequence[MixedStrategy], drawn: np.ndarray, seats: dict[str, np.ndarray]) -> Table:
    """The seats table's figures again, over the seats that drew each strategy of the mix."""
    titles = [part.title for part in mix]
    names = [title if titles.count(title) == 1 else f"{title} #{row}" for row, title in enumerate(titles, 1)]
    runs = drawn.shape[1]
    cells = (np.minimum(drawn, len(mix), dtype=np.int64) * runs + np.arange(runs)).ravel()  # listed seats go last

    def totals(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(cells, values, (len(mix) + 1) * runs).reshape(len(mix) + 1, runs)[:-1]

    columns = {"players": totals(None), **{name: totals(values.ravel()) for name, values in seats.items()}}
    shares = frozenset(name for name, values in seats.items() if values.dtype == bool)
    return Table({"strategy": names}, columns, dict.fromkeys(seats, "players"), shares)
