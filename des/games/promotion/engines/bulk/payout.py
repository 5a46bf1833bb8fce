"""When the wins come, where each stock cuts them off, and what is paid."""

from typing import NamedTuple

import numpy as np

from des.games.promotion.engines.bulk.commons import Commons, at
from des.games.promotion.engines.bulk.counts import binomial, in_whole_numbers, run_out, scaled
from des.games.promotion.engines.bulk.means import prizes_of
from des.games.promotion.engines.bulk.solo import Played
from des.games.promotion.rules.ledger import BOUGHT, BUYING_CENTS, Ledger
from des.games.promotion.rules.prizes import new_prizes
from des.games.promotion.spec.promotion import PromotionSpec


class GrandPrizes(NamedTuple):
    times: np.ndarray
    """In order: when each was won."""
    by_row: np.ndarray
    """The mean number that went to the counted players of each row."""
    players: np.ndarray
    """The followed players who won one."""


class Wins(NamedTuple):
    """By prize, with the board as one."""

    paid: np.ndarray
    """[prize, day]."""
    unpaid: np.ndarray
    gone_at: np.ndarray
    by_row: np.ndarray
    """[prize, row]: those paid to the players who are counted."""
    by_player: np.ndarray
    """[prize, player]: those paid to the players who are followed."""
    grand: GrandPrizes


class Payout:
    def __init__(self, game: PromotionSpec, commons: Commons) -> None:
        self._commons, self._board, self._terms = commons, game.grand_prize, new_prizes(game).terms
        self._stock = np.delete(self._terms["limit"], [-2] if self._board else [])
        buying = {index: prize.buy_missing for index, prize in enumerate(prizes_of(game)) if prize.buy_missing}
        self._prices = {index: round(100 * terms.price) for index, terms in buying.items()}

    def wins(
        self, others: np.ndarray, total: np.ndarray, played: Played, dry_at: float, rng: np.random.Generator
    ) -> Wins:
        """The `others` of each row win `total`, and the followed players as they `played`."""
        by_day, finishes = self._over_days(others @ self._commons.wins, total, dry_at, rng)
        running, gone_at = (by_day + played.wins_by_day).cumsum(axis=1), np.full(len(total), np.inf)
        by_player = played.wins.T.copy()
        for prize in np.flatnonzero(running[:, -1] >= self._stock):
            theirs = played.stock_wins[played.stock_wins["what"] == prize]
            theirs = theirs[theirs["time"].argsort(kind="stable")]
            gone_at[prize], in_time = _sell_out(self._stock[prize], by_day[prize], theirs["time"], dry_at, rng)
            by_player[prize] = np.bincount(theirs["player"][:in_time], minlength=len(played.wins))
        paid = np.diff(np.minimum(running, self._stock[:, None]), prepend=0)
        in_all = paid.sum(axis=1)
        by_row = scaled(at(self._commons.wins, np.minimum(gone_at, dry_at)) * others, in_all - by_player.sum(axis=1))
        grand = self._grand_prizes(others, finishes, played)
        return Wins(paid, running[:, -1] - in_all, gone_at, by_row, by_player, grand)

    def _over_days(
        self, curves: np.ndarray, total: np.ndarray, dry_at: float, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each win falls as its prize's mean wins do. Also times the finishes that could win a grand prize."""
        shares = np.minimum(curves / np.maximum(at(curves, dry_at), 1e-300)[:, None], 1)
        if not (self._board and total[-1]):
            return rng.multinomial(total, np.diff(shares)), np.zeros(0)
        first, days = min(self._board.limit, total[-1]), curves.shape[1] - 1
        # The least of so many uniform numbers, then the least of the others, and so on.
        passed = -np.expm1(np.cumsum(np.log1p(-rng.random(first)) / (total[-1] - np.arange(first))))
        times = np.interp(passed * at(curves[-1], dry_at), curves[-1], np.arange(days + 1)).clip(max=days - 1e-9)
        shares[-1] = np.maximum(shares[-1] - passed[-1], 0) / (1 - passed[-1])
        by_day = rng.multinomial(np.append(total[:-1], total[-1] - first), np.diff(shares))
        by_day[-1] += np.bincount(times.astype(np.int64), minlength=days)
        return by_day, times

    def _grand_prizes(self, others: np.ndarray, finishes: np.ndarray, played: Played) -> GrandPrizes:
        """They go to the first finishers, whether counted or followed."""
        if not self._board:
            return GrandPrizes(finishes, np.zeros(len(others)), np.zeros(0, np.int64))
        followed, curves = len(played.first_win), self._commons.wins[-1]
        times = np.append(played.first_win[:, -1], finishes)
        first = times.argsort(kind="stable")[: min(self._board.limit, np.isfinite(times).sum())]
        days = times[first[first >= followed]].astype(np.int64)
        by_row = scaled((curves[:, days + 1] - curves[:, days]).T * others, np.ones(len(days))).sum(axis=0)
        return GrandPrizes(times[first], by_row, first[first < followed])

    def pay(self, wins: Wins, played: Played, dry_at: float, ledger: Ledger, rng: np.random.Generator) -> np.ndarray:
        """Returns the cents that a player gets for a win of each prize, on average. The board's are left out."""
        paid, terms, board = wins.paid, self._terms, self._board
        ledger.unpaid[: len(paid)], ledger.sold_out_at[: len(paid)] = wins.unpaid, wins.gone_at
        if board:
            times = wins.grand.times
            grand = np.bincount(times.astype(np.int64), minlength=paid.shape[1])
            paid, ledger.won_at[0] = np.vstack([paid[:-1], grand, paid[-1] - grand]), times.min(initial=np.inf)
            ledger.sold_out_at[-2] = times[-1] if len(times) == board.limit else np.inf
        ledger.wins[:], ledger.day_wins[:] = paid.sum(axis=1), paid[: len(ledger.day_wins)]
        ledger.claimed[:] = binomial(ledger.wins, terms["claim_rate"], rng.standard_normal(len(terms)))
        ledger.day_cents[:] = terms["cost"] @ in_whole_numbers(paid, ledger.claimed, rng.random())
        for prize, price in self._prices.items():
            bought = played.bought[wins.by_player[prize] > 0, prize].sum()
            if others := wins.by_row[prize].sum():
                stage = self._commons.stage(min(dry_at, wins.gone_at[prize]))
                bought += int(others * self._commons.variance(stage).bought[prize] + rng.random())
            ledger.counts[BOUGHT] += bought
            ledger.counts[BUYING_CENTS] += bought * price
        cents = terms["value"] * ledger.claimed / np.maximum(ledger.wins, 1)
        return np.append(cents[:-2], 0) if board else cents


def _sell_out(
    stock: int, counted: np.ndarray, times: np.ndarray, dry_at: float, rng: np.random.Generator
) -> tuple[float, int]:
    """When a stock goes, to `counted` wins each day and one at each of the `times`, and how many of those it pays."""
    if not stock:
        return 0.0, 0
    running = counted.cumsum() + times.searchsorted(np.arange(1, len(counted) + 1))
    day = int(running.searchsorted(stock))
    left, (first, stop) = stock - (running[day - 1] if day else 0), times.searchsorted([day, day + 1])
    period = day, dry_at if day < dry_at < day + 1 else day + 1
    gone_at, paid = run_out(left, period, counted[day], times[first:stop], np.ones(stop - first, np.int64), rng)
    return gone_at, first + paid.sum()
