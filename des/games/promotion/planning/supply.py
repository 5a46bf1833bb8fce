"""How much of the forecast's play the pool can serve."""

import numpy as np

from des.games.promotion.planning.demand import calendar_of, most_earned, tickets_wanted
from des.games.promotion.spec.promotion import PromotionSpec


def tickets_served(game: PromotionSpec, wanted: np.ndarray) -> np.ndarray:
    """By day, of the tickets `wanted` on each. A player who finds the pool empty gets nothing for that visit."""
    if (released := game.released_by_day) is None:
        return wanted
    excess = wanted.cumsum() - np.ceil(released.sum(axis=1) / game.tickets.pieces)
    refused_so_far = np.maximum.accumulate(np.maximum(excess, 0))
    return np.maximum(wanted - np.diff(refused_so_far, prepend=0), 0)


def share_served(game: PromotionSpec, turnout: float) -> float:
    """Of the tickets earned at this turnout, if nobody quits."""
    wanted = tickets_wanted(game) * turnout
    served = tickets_served(game, wanted).sum()
    return 1.0 if wanted.sum() - served < 0.5 else float(served / wanted.sum())


def share_received(game: PromotionSpec, tickets: int) -> float:
    """Of what a player with so many tickets earns, at the likely turnout."""
    wanted, calendar = tickets_wanted(game) * game.forecast.turnout.likely, calendar_of(game, tickets)
    served = np.divide(tickets_served(game, wanted), wanted, out=np.ones(game.days), where=wanted > 0)
    return float(np.average(served, weights=calendar)) if calendar.any() else 1.0


def most_received(game: PromotionSpec) -> int:
    """The tickets that the player who earns most can expect from the pool."""
    earned = max(1, most_earned(game))
    return max(1, round(earned * share_received(game, earned)))
