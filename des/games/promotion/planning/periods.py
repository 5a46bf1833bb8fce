"""One ticket's odds in each period between releases."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from des.games.promotion.planning.chance import SURE, Chance
from des.games.promotion.planning.chances import ANY_PRIZE, Goal, fits_on, of_winning, row_names
from des.games.promotion.planning.issued_tickets import IssuedTickets
from des.games.promotion.planning.pool_flow import period_starts
from des.games.promotion.planning.stock import Play


def period_chances(play: Play, goals: Sequence[Goal], issued: IssuedTickets) -> pd.DataFrame:
    """For each prize that one ticket can win, and each released piece."""
    game, starts = play.game, period_starts(play.game)
    if not game.releases:
        return pd.DataFrame()
    listed = {goal.name for goal in goals if fits_on(goal.ways, game.tickets.pieces)}
    if listed and all(goal.ways is not None for goal in goals):
        listed.add(ANY_PRIZE)
    released, pieces = sorted({piece for _, piece, _ in game.release_schedule}), list(game.pieces)
    in_stock = [goal.stock.by_period() if goal.name in listed else [SURE] * len(starts) for goal in goals]

    def holding(period: int, some: Sequence[Goal]) -> Chance:
        return issued.in_period([way for goal in some for way in goal.ways or ()], period)

    rows = []
    for period, (first, following) in enumerate(zip(starts, [*starts[1:], game.days + 1], strict=True)):
        days: dict[str, Any] = {"first_day": first, "last_day": following - 1}
        if game.start:
            days |= {"first_date": str(game.date_of(first)), "last_date": str(game.date_of(following - 1))}
        chances = of_winning(game, goals, partial(holding, period), [shares[period] for shares in in_stock])
        for name, chance in zip(row_names(game), chances, strict=True):
            if name in listed:
                rows.append(days | {"prize": name, "piece": None} | chance.cells("ticket"))
        for piece in released:
            chance = issued.in_period([{piece: 1}], period)
            rows.append(days | {"prize": None, "piece": pieces[piece]} | chance.cells("ticket"))
    return pd.DataFrame(rows)
