"""What the tickets that are really issued hold, as the forecast's play runs a printed pool down."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from des.games.promotion.engines.winners import winning_tickets
from des.games.promotion.exact.ticket_odds import is_plain_sample
from des.games.promotion.planning.chance import UNKNOWN, Chance, about, simulated_share
from des.games.promotion.planning.holding import from_pool, repeats_a_scarce_piece
from des.games.promotion.planning.play import Play
from des.games.promotion.planning.pool_flow import by_period, period_starts
from des.games.promotion.spec.promotion import Needs

_UNFELT = 0.01  # the share of a pool that distinct tickets may take before their odds drift
_MOST_RUNS = 20_000


def odds_drift(play: Play) -> bool:
    """Distinct tickets take more than their share of the scarcer kinds, so few of them meet the full pool's odds."""
    game = play.game
    if not (printed := game.print_order) or is_plain_sample(game):
        return False
    is_run_down = play.wanted.sum() * game.forecast.turnout.high > _UNFELT * sum(printed.values())
    return len(period_starts(game)) > 1 or (is_run_down and len(set(printed.values())) > 1)


class IssuedTickets:
    """Each method gives the chance that one ticket holds one of some ways, by itself."""

    def __init__(self, play: Play, questions: int) -> None:
        """The time for simulating is shared between so many `questions`."""
        self._play, self._game, self._questions = play, play.game, questions
        self._starts = period_starts(play.game)
        self._simulations: dict[str, np.ndarray | None] = {}

    def in_all(self, ways: Sequence[Needs]) -> Chance:
        """By simulation."""
        return self._simulated(ways, slice(None), self._game.days) if (ways := self._fitting(ways)) else Chance(0.0)

    def in_period(self, ways: Sequence[Needs], period: int) -> Chance:
        game, flow, ways = self._game, self._play.flow, self._fitting(ways)
        if not ways or flow is None:
            return UNKNOWN if ways else Chance(0.0)
        left, issued = flow.left[:, period], flow.issued[:, period].sum(axis=1)
        if odds_drift(self._play) or (period and repeats_a_scarce_piece(ways, left.mean(axis=0), game.tickets.pieces)):
            return self._simulated(ways, slice(period, period + 1), self._starts[period])
        # Every ticket of a period is as likely to win as its first. Busier scenarios count for more of the tickets.
        if not period:
            return Chance(from_pool(game, left[0], [ways])[0])
        chances = [from_pool(game, copies, [ways])[0] for copies in left]
        return about(np.average(chances, weights=issued if issued.any() else None))

    def _fitting(self, ways: Sequence[Needs]) -> list[Needs]:
        tickets = self._game.tickets
        most_copies = 1 if tickets.distinct else tickets.pieces
        return [way for way in ways if sum(way.values()) <= tickets.pieces and max(way.values()) <= most_copies]

    def _simulated(self, ways: Sequence[Needs], periods: slice, released_by: int) -> Chance:
        released = self._game.released_by_day
        assert released is not None
        if not any(all(released[released_by - 1, piece] >= way[piece] for piece in way) for way in ways):
            return Chance(0.0)
        winning, issued = self._holding(ways), self._holding([{piece: 1} for piece in range(len(self._game.pieces))])
        if winning is None or issued is None:
            return UNKNOWN
        return simulated_share(winning[:, periods].sum(axis=1), issued[:, periods].sum(axis=1))

    def _holding(self, ways: Sequence[Needs]) -> np.ndarray | None:
        """[run, period]: the tickets that hold one of these ways. None if there are too many to play."""
        if (key := repr(ways)) not in self._simulations:
            self._simulations[key] = self._play_tickets(ways)
        return self._simulations[key]

    def _play_tickets(self, ways: Sequence[Needs]) -> np.ndarray | None:
        play, game, names = self._play, self._game, list(self._game.pieces)
        if play.flow is None:
            return None
        pieces, turnout = by_period(game, play.wanted), game.forecast.turnout
        if play.depends_on_wins:
            pieces = play.flow.pieces_issued / (turnout.mean or 1)
        outright = sorted({names[piece] for way in ways if sum(way.values()) == 1 for piece in way})
        wins: list[dict[str, Any]] = [{"copies": 1, "of": outright}] if outright else []
        sets = [way for way in ways if sum(way.values()) > 1]
        wins += [{"needs": [names[piece] for piece, copies in way.items() for _ in range(copies)]} for way in sets]
        simulation = partial(winning_tickets, game, pieces / game.tickets.pieces, self._starts, wins, play.seed)
        return play.simulate(simulation, _MOST_RUNS, self._questions + 1)
