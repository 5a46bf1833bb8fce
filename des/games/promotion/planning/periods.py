"""One ticket's odds in each period: between releases, and before, during and after a prize's moments."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pandas as pd

from des.games.promotion.exact.moments import most_a_ticket
from des.games.promotion.game import Promotion
from des.games.promotion.planning.chance import UNKNOWN, Chance
from des.games.promotion.planning.chances import ANY_PRIZE, Goal, chances_by_period, fits_on, held_in_period, row_names
from des.games.promotion.planning.demand import least_share_in_play, tickets_by_day
from des.games.promotion.planning.issued_tickets import IssuedTickets
from des.games.promotion.planning.play import Play
from des.games.promotion.planning.pool_flow import period_starts
from des.games.promotion.planning.supply import tickets_served
from des.games.promotion.rules.schedule import SECONDS_A_DAY
from des.games.promotion.spec.prizes import Prize

Row = dict[str, Any]


def period_chances(play: Play, goals: Sequence[Goal], issued: IssuedTickets) -> pd.DataFrame:
    rows = list(_between_releases(play.game, goals, issued)) if play.game.releases else []
    for prize in prizes_of_some_days(play.game):
        rows += _around_moments(play.game, prize)
    return pd.DataFrame(rows)


def prizes_of_some_days(game: Promotion) -> list[Prize]:
    """Those whose moments fall in only a part of the game."""
    return [prize for prize in game.prizes if prize.moments and game.moment_days(prize) != (1, game.days)]


def _between_releases(game: Promotion, goals: Sequence[Goal], issued: IssuedTickets) -> Iterator[Row]:
    """For each prize that one ticket can win, and each released piece."""
    listed = {goal.name for goal in goals if fits_on(goal.ways, game.tickets.pieces)}
    if listed and all(goal.ways is not None for goal in goals):
        listed.add(ANY_PRIZE)
    released, pieces = sorted({piece for _, piece, _ in game.release_schedule}), list(game.pieces)
    starts, chances = period_starts(game), chances_by_period(game, goals, partial(held_in_period, issued))
    for period, (first, following) in enumerate(zip(starts, [*starts[1:], game.days + 1], strict=True)):
        for name, chance in zip(row_names(game), chances[period], strict=True):
            if name in listed:
                yield _row(game, first, following - 1, chance, prize=name)
        for piece in released:
            yield _row(game, first, following - 1, issued.in_period([{piece: 1}], period), piece=pieces[piece])


def _around_moments(game: Promotion, prize: Prize) -> list[Row]:
    """The figure for the moments' own days is a bound, since some may go unwon, or wait for a later day."""
    assert prize.moments
    (first, last), window, turnout = game.moment_days(prize), prize.moments.window, game.forecast.turnout
    # A high turnout can empty the pool before these days, so it too may leave the fewest tickets in them.
    extremes = (
        tickets_by_day(game, stayers_only=bool(game.grand_prize)) * turnout.low,
        tickets_by_day(game) * turnout.high,
    )
    fewest = min(tickets_served(game, wanted)[first - 1 : last].sum() for wanted in extremes)
    fewest *= least_share_in_play(game, prize)
    waits_until = min(game.days, last + math.ceil(window / SECONDS_A_DAY)) if window else game.days
    spans = [
        (1, first - 1, Chance(0.0)),
        (first, last, UNKNOWN.at_most(most_a_ticket(game, prize, fewest))),
        (last + 1, waits_until, UNKNOWN),
        (waits_until + 1, game.days, Chance(0.0)),
    ]
    return [_row(game, start, end, chance, prize=prize.name) for start, end, chance in spans if start <= end]


def _row(
    game: Promotion, first: int, last: int, chance: Chance, prize: str | None = None, piece: str | None = None
) -> Row:
    days: Row = {"first_day": first, "last_day": last}
    if game.start:
        days |= {"first_date": str(game.date_of(first)), "last_date": str(game.date_of(last))}
    return days | {"prize": prize, "piece": piece} | chance.cells("ticket")
