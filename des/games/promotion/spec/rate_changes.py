"""The keys to set so that a game's claim rates, or its open rates, are others. The print order stays as it is."""

from collections.abc import Callable
from typing import Any

from des.core.keys import quoted
from des.games.promotion.spec.promotion import PromotionSpec
from des.games.promotion.spec.values import RateRange, as_range

Changes = dict[str, Any]
NewRate = Callable[[RateRange], Any]


def claim_rates_changed(game: PromotionSpec, new: NewRate) -> Changes:
    """A prize that is always claimed stays so."""
    rates = {f"prizes.{quoted(prize.name)}": prize.claims for prize in game.prizes}
    rates |= {"grand_prize": game.grand_prize.claims} if game.grand_prize else {}
    return _changed(game, {f"{table}.claim_rate": rate for table, rate in rates.items()}, new)


def open_rates_changed(game: PromotionSpec, new: NewRate) -> Changes:
    """Players who open every ticket still do."""
    rates = {"players.open_rate": as_range(game.players.open_rate)}
    for position, segment in enumerate(game.players.segments or (), 1):
        if segment.open_rate is not None:
            rates[f"players.segments.{quoted(segment.name or str(position))}.open_rate"] = as_range(segment.open_rate)
    return _changed(game, rates, new)


def at_mean_rates(game: PromotionSpec) -> Changes:
    return claim_rates_changed(game, lambda rate: rate.mean) | open_rates_changed(game, lambda rate: rate.mean)


def _changed(game: PromotionSpec, rates: dict[str, RateRange], new: NewRate) -> Changes:
    changes = {key: new(rate) for key, rate in rates.items() if rate.low < 1}
    if changes and game.has_free_tickets and game.pool and game.pool.margin is not None:
        # The forecast behind a margin counts free tickets, which follow these rates.
        changes["pool.size"] = game.size_with_margin(game.pool.margin)
    return changes
