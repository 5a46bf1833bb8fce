"""What really happened, in a promotion that is under way."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field, PlainValidator

from des.core.errors import InputError
from des.core.mechanics import Scope, keys
from des.core.spec import Number, Spec, Whole
from des.games.promotion.spec import mechanics as m
from des.games.promotion.spec.history import Actuals
from des.games.promotion.spec.limits import MAX_DAYS

_WINDOW = keys("prizes.moments.window")
SCOPE = Scope(
    "A reforecast",
    m.BASICS.union(
        *(m.SEGMENTS, m.QUITTING, m.HISTORY, m.HOURS, m.FORECAST, m.TRADING, m.PASSING_SPARES, m.STOCK, m.SURRENDER),
        *(m.COSTS, m.SEVERAL_GRAND_PRIZES, m.TICKETS, m.DISTINCT, m.BOOSTS, m.RELEASES, m.PITY, m.BUYING),
        *(m.MOMENTS - _WINDOW, m.OWN_RULES, m.UNDER_WAY),
    ),
    m.because("it would play your processes again over days that the actuals already hold", m.PROCESSES)
    | m.because("it keeps only the order of a day's pieces, which cannot tell the moments that lapsed", _WINDOW),
)


class Visits(NamedTuple):
    """A player's pieces of one day are one visit. They are in order of player, and then of day."""

    player: np.ndarray
    day: np.ndarray
    pieces: np.ndarray
    tickets: np.ndarray
    earned: np.ndarray
    """The tickets before boosts."""


class SoFar(Spec):
    """Up to the end of `day`."""

    day: Annotated[Whole, Field(ge=1, le=MAX_DAYS)]
    actuals: Annotated[Actuals, PlainValidator(Actuals.of)]
    gone_at: Annotated[Number, Field(ge=0, le=MAX_DAYS)] | None = None
    """When the last grand prize was won, in days from the opening. From then on the pace shows who has quit."""

    def visits(self, ticket_size: int, boosts: Sequence[int]) -> Visits:
        """Part of a ticket counts as one."""
        days = len(boosts)
        visits, pieces = np.unique(self.actuals.player * days + self.actuals.day - 1, return_counts=True)
        tickets = -(-pieces // ticket_size)
        return Visits(
            visits // days, visits % days + 1, pieces, tickets, -(-tickets // np.array(boosts)[visits % days])
        )

    def dry_days(self, days: int, available: np.ndarray | None) -> np.ndarray:
        """By day of the game: whether it is past, and ended with an empty pool. `available` is as for `check`."""
        if available is None:
            return np.zeros(days, bool)
        issued = np.bincount(self.actuals.day - 1, minlength=days).cumsum()
        return (issued >= available.sum(axis=1)) & (np.arange(days) < self.day)

    def check(self, days: int, pieces: list[str], available: np.ndarray | None) -> None:
        """`available[day - 1, piece]` is the copies that have joined a printed pool by that day."""
        day, actuals = self.day, self.actuals
        if day > days:
            raise InputError(f"the game has {days} days, so it cannot be at day {day}.")
        if not len(actuals.day) or actuals.piece.min() < 0 or actuals.piece.max() >= len(pieces):
            raise InputError("the actuals must hold at least one piece, and only pieces of this game.")
        if actuals.day.max() > day or np.any(np.diff(actuals.day) < 0):
            raise InputError(f"the actuals must be in order of time, and end by day {day}.")
        if available is None:
            return
        cells = (actuals.day - 1) * len(pieces) + actuals.piece
        drawn = np.bincount(cells, minlength=available.size).reshape(available.shape).cumsum(axis=0)
        for piece in np.flatnonzero(drawn[-1] > available[-1]):
            raise InputError(
                f'{drawn[-1, piece]:,} copies of "{pieces[piece]}" were handed out, '
                f"but only {available[-1, piece]:,} were printed."
            )
        for when, piece in np.argwhere(drawn > available):
            raise InputError(
                f'{drawn[when, piece]:,} copies of "{pieces[piece]}" were handed out by day {when + 1}, but only '
                f"{available[when, piece]:,} had been released. Correct the actuals, or the release.",
                "releases",
            )
