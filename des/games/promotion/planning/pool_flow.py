"""How the forecast's play runs the pool down, from each release to the next."""

import numpy as np
from scipy import special

from des.games.promotion.spec.promotion import PromotionSpec


def period_starts(game: PromotionSpec) -> list[int]:
    """The first day of each period between releases."""
    return sorted({1, *(day for day, _, _ in game.release_schedule)})


def by_period(game: PromotionSpec, by_day: np.ndarray) -> np.ndarray:
    """Sums over the last axis."""
    return np.add.reduceat(by_day, np.array(period_starts(game)) - 1, axis=-1)


class PoolFlow:
    """Mean copies by [scenario, period, piece], where every copy in the pool is as likely to be drawn."""

    left: np.ndarray
    """As the period begins. For an unlimited pool, the ratios."""
    issued: np.ndarray

    def __init__(self, game: PromotionSpec, wanted: np.ndarray) -> None:
        """wanted[scenario, day] is the pieces asked for. The scenarios are equally likely."""
        self._game, released, wanted = game, game.released_by_day, by_period(game, wanted)
        self.left, self.issued = np.zeros((2, *wanted.shape, len(game.pieces)))
        if released is None:
            self.left[:] = list(game.pieces.values())
            self.issued[:] = wanted[..., None] * self.left / self.left.sum(axis=2, keepdims=True)
            return
        gone = np.zeros_like(self.left[:, 0])
        for period, first in enumerate(period_starts(game)):
            self.left[:, period] = left = np.maximum(released[first - 1] - gone, 0)
            share = np.minimum(wanted[:, period] / np.maximum(left.sum(axis=1), 1e-100), 1)[:, None]
            self.issued[:, period] = left * share
            gone = np.where(share == 1, released[first - 1], gone + left * share)

    @property
    def pieces_issued(self) -> np.ndarray:
        """By period."""
        return self.issued.sum(axis=2).mean(axis=0)

    def in_stock(self, pieces: list[int], stock: int, ticket_size: int) -> tuple[np.ndarray, float]:
        """Of the tickets that hold one of these instant wins, the share that get the prize: by period, and in all."""
        drawn, winners = self.issued.sum(axis=2).cumsum(axis=1), self.issued[..., pieces].sum(axis=2).cumsum(axis=1)
        if not winners.any():
            return np.ones(winners.shape[1]), 1.0
        # A ticket may hold several wins, but the one that takes the last prize counts as a whole winning ticket.
        share = winners[:, -1].sum() / drawn[:, -1].sum()
        wins_a_ticket = ticket_size * share / -special.expm1(special.xlog1py(ticket_size, -min(share, 1)))
        released = self._game.released_by_day
        copies = (
            np.inf if released is None else released[np.array(period_starts(self._game)) - 1][:, pieces].sum(axis=1)
        )
        paid = _mean_up_to(winners, np.minimum(np.ceil(drawn), copies), stock + wins_a_ticket - 1).mean(axis=0)
        paid_in, winners_in = np.diff(paid, prepend=0), np.diff(winners.mean(axis=0), prepend=0)
        by_period = np.divide(paid_in, winners_in, out=np.ones(len(paid)), where=winners_in > 0)
        return np.clip(by_period, 0, 1), min(1.0, float(paid[-1] / winners[:, -1].mean()))


def _mean_up_to(mean: np.ndarray, trials: np.ndarray, most: float) -> np.ndarray:
    """The mean of the lesser of `most` and a binomial count, which stands in for the hypergeometric."""
    chance, spare = np.minimum(mean / np.maximum(trials, 1), 1), np.maximum(trials - most, 1e-9)
    capped = mean * special.betaincc(most, spare, chance) + most * special.betainc(most + 1, spare, chance)
    return np.where(trials > most, capped, mean)
