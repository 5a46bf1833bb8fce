"""What really happened, in a promotion that is under way."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import PlainValidator

from des.core.declarations import Key
from des.core.errors import InputError
from des.core.spec import Number, Spec, Whole
from des.games.promotion.spec import mechanics as m
from des.games.promotion.spec.history import Actuals
from des.games.promotion.spec.limits import MAX_DAYS


class Visits(NamedTuple):
    """A player's pieces of one day are one visit. They are in order of player, and then of day."""

    player: np.ndarray
    day: np.ndarray
    pieces: np.ndarray
    tickets: np.ndarray
    earned: np.ndarray
    """The tickets before boosts."""


class SoFar(Spec):
    day: Whole = Key("Day", "The actuals go up to its end.", m.UNDER_WAY, ge=1, le=MAX_DAYS)
    actuals: Annotated[Actuals, PlainValidator(Actuals.of)] = Key("Actuals", "The pieces handed out.", m.UNDER_WAY)
    gone_at: Number | None = Key(
        "Grand prize gone at",
        "When the last one was won. From then on the pace shows who has quit.",
        m.UNDER_WAY,
        default=None,
        ge=0,
        le=MAX_DAYS,
        unit="days from the opening",
    )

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
        if len(overdrawn := np.flatnonzero(drawn[-1] > available[-1])):
            piece = overdrawn[0]
            raise InputError(
                f'{drawn[-1, piece]:,} copies of "{pieces[piece]}" were handed out, '
                f"but only {available[-1, piece]:,} were printed."
            )
        if len(too_early := np.argwhere(drawn > available)):
            when, piece = too_early[0]
            raise InputError(
                f'{drawn[when, piece]:,} copies of "{pieces[piece]}" were handed out by day {when + 1}, but only '
                f"{available[when, piece]:,} had been released. Correct the actuals, or the release.",
                "releases",
            )
