"""One collector's tickets and purchases until a first win, without sampling."""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from des.games.promotion.exact.first_win import FirstWin
from des.games.promotion.exact.hand_odds import TooLarge
from des.games.promotion.exact.ticket_odds import is_plain_sample
from des.games.promotion.exact.waiting import Wait
from des.games.promotion.spec.prizes import GrandPrize, Prize
from des.games.promotion.spec.promotion import PromotionSpec

_QUICK, _MOST_WORK = 3e8, 1.5e9  # table cells
_UNFINISHED = 1e-12  # the mean loses at most this share, since a hand begun is no further from a win than a new one
ROUNDING = 1e-12
"""A chance this close to a level has reached it."""


class Finish(NamedTuple):
    mean: float
    chance: Callable[[int], float]
    """Of a win within so many tickets."""
    most: int
    """Tickets within which it has surely come."""
    outcomes: np.ndarray | None = None
    """[tickets - 1, pieces bought]: the chance of each, where the hand was followed."""

    def quantile(self, level: float) -> int:
        return bisect_left(range(self.most), level - ROUNDING, 1, key=self.chance)


def pieces_bought(game: PromotionSpec, prize: Prize | GrandPrize) -> int | None:
    """By a buyer, or None if it varies. They buy at the very draw that leaves `up_to` missing."""
    if prize.buy_missing is None:
        return 0
    return prize.buy_missing.up_to if game.for_sale(prize) == set(game.ways(prize)[0]) else None


def finish_of(game: PromotionSpec, prize: Prize | GrandPrize) -> Finish:
    """Raises TooLarge if the sums are out of reach. A printed pool must not have distinct tickets."""
    terms = game.ways(prize), prize.buy_missing.up_to if prize.buy_missing else 0, game.for_sale(prize)
    wait, tickets = None, 0
    if not (game.pity or game.tickets.slots):
        with suppress(TooLarge):
            wait = Wait(game, *terms)
            tickets = int(wait.horizon) // game.tickets.pieces + 1
    if wait is None or not is_plain_sample(game):
        return _followed(FirstWin(game, *terms), tickets // 4, _MOST_WORK)
    with suppress(TooLarge):
        return _followed(FirstWin(game, *terms), tickets, _MOST_WORK if pieces_bought(game, prize) is None else _QUICK)
    return Finish(wait.mean(), wait.chance, tickets)


def _followed(race: FirstWin, likely_tickets: int, most_work: float) -> Finish:
    affordable, outcomes = most_work / race.chain.work, []
    if likely_tickets > affordable:
        raise TooLarge
    for wins, unfinished in race.by_ticket():
        outcomes.append(wins)
        if unfinished < _UNFINISHED:
            break
        if len(outcomes) > affordable:
            raise TooLarge
    each = np.sum(outcomes, axis=1)
    by_then = np.minimum(np.cumsum(each), 1)
    mean = float(each @ np.arange(1, len(each) + 1) / each.sum())
    return Finish(mean, lambda tickets: float(by_then[min(tickets, len(each)) - 1]), len(each), np.array(outcomes))
