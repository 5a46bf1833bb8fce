"""When the wins come, where each stock cuts them off, and what is paid."""

from typing import NamedTuple

import numpy as np

from des.games.promotion.engines.bulk.commons import Commons
from des.games.promotion.engines.bulk.counts import binomial, deal, in_whole_numbers, run_out, scaled
from des.games.promotion.engines.bulk.curves import at
from des.games.promotion.engines.bulk.dealing import Dealt
from des.games.promotion.engines.bulk.means import are_timed, prizes_of
from des.games.promotion.engines.bulk.solo import Played
from des.games.promotion.engines.bulk.terms import Terms, TermsOfGame
from des.games.promotion.rules.ledger import BOUGHT, BUYING_CENTS, Ledger
from des.games.promotion.rules.prizes import new_prizes
from des.games.promotion.spec.promotion import PromotionSpec


class Counted(NamedTuple):
    """The wins that are counted, as if no stock ran out."""

    total: np.ndarray
    """[prize, group]."""
    curves: np.ndarray
    """[prize, row, day]: their means so far, which say how they fall."""


class GrandPrizes(NamedTuple):
    times: np.ndarray
    """In order: when each was won, whether or not it was then claimed."""
    is_claimed: np.ndarray
    by_row: np.ndarray
    """The mean number that the counted players of each row claimed."""
    players: np.ndarray
    """The followed players who claimed one."""


class Wins(NamedTuple):
    """By prize, with the board as one."""

    paid: np.ndarray
    """[prize, day]."""
    unpaid: np.ndarray
    gone_at: np.ndarray
    by_group: np.ndarray
    """[prize, group]: all that are paid."""
    group_shares: np.ndarray
    """[prize, group, day]: the mean share of that day's wins. With tiers, the dearer wins may come sooner."""
    by_row: np.ndarray
    """[prize, row]: those that are counted."""
    by_player: np.ndarray
    """[prize, player]: those paid to the players who are followed."""
    grand: GrandPrizes


class Payout:
    def __init__(self, game: PromotionSpec, terms: TermsOfGame, commons: Commons) -> None:
        self._commons, self._board, self._terms = commons, game.grand_prize, terms
        self._stock = np.delete(new_prizes(game).terms["limit"], [-2] if self._board else [])
        self._is_timed = are_timed(game)
        buying = {index: prize.buy_missing for index, prize in enumerate(prizes_of(game)) if prize.buy_missing}
        self._prices = {index: round(100 * terms.price) for index, terms in buying.items()}

    def wins(
        self, counted: Counted, played: Played, rows: np.ndarray, terms: Terms, dry_at: float, rng: np.random.Generator
    ) -> Wins:
        """The followed players, who are of these `rows`, win as they `played`."""
        total, groups = counted.total.sum(axis=1), self._terms.groups
        claims = self._claims_of_board(total, played, terms, rng)
        by_day, finishes = _over_days(counted.curves.sum(axis=1), total, len(claims), dry_at, rng)
        running, gone_at = (by_day + played.wins_by_day.sum(axis=1)).cumsum(axis=1), np.full(len(total), np.inf)
        by_player, by_group = played.wins.T.copy(), counted.total.copy()
        for prize in np.flatnonzero(running[:, -1] >= self._stock):
            theirs = played.stock_wins[played.stock_wins["what"] == prize]
            theirs = theirs[theirs["time"].argsort(kind="stable")]
            gone_at[prize], in_time = _sell_out(self._stock[prize], by_day[prize], theirs["time"], dry_at, rng)
            by_player[prize] = np.bincount(theirs["player"][:in_time], minlength=len(played.wins))
            curves, rest = groups @ counted.curves[prize], self._stock[prize] - in_time
            by_group[prize] = _first_wins(by_group[prize], rest, at(curves, gone_at[prize]), at(curves, dry_at), rng)
        paid = np.diff(np.minimum(running, self._stock[:, None]), prepend=0)
        means = at(counted.curves, np.minimum(gone_at, dry_at))
        by_row = scaled(means[:, None] * groups, by_group).sum(axis=1)
        by_group += by_player @ groups.T[rows] if len(groups) > 1 else by_player.sum(axis=1, keepdims=True)
        grand = _grand_prizes(counted.curves[-1:], finishes, played, claims)
        unpaid = (running[:, -1] - paid.sum(axis=1)) * ~self._is_timed  # No moment comes once its stock is gone.
        return Wins(paid, unpaid, gone_at, by_group, self._group_shares(counted, played), by_row, by_player, grand)

    def _group_shares(self, counted: Counted, played: Played) -> np.ndarray:
        if len(self._terms.groups) == 1:
            return np.ones((len(counted.total), 1, 1))
        wins = np.diff(self._terms.groups @ counted.curves) + played.wins_by_day + 1e-200
        return wins / wins.sum(axis=1, keepdims=True)

    def _claims_of_board(self, total: np.ndarray, played: Played, terms: Terms, rng: np.random.Generator) -> np.ndarray:
        """Whether each finisher claims, in order of time, for as long as a grand prize is left."""
        if not self._board:
            return np.zeros(0, bool)
        finishers, rate = total[-1] + played.wins[:, -1].sum(), terms.claim_rate[-1]
        prizes = min(self._board.limit, finishers)
        if rate in (0, 1):
            return np.full(prizes if rate else finishers, bool(rate))
        claimants = rng.geometric(rate, prizes).cumsum() - 1
        claims = np.zeros(min(claimants.max(initial=-1) + 1, finishers), bool)
        claims[claimants[claimants < finishers]] = True
        return claims

    def pay(
        self,
        wins: Wins,
        played: Played,
        dealt: Dealt,
        terms: Terms,
        dry_at: float,
        ledger: Ledger,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """Returns [row of the prizes table, group]: the cents that a player gets for a win, on average."""
        paid, by_group, grand = wins.paid, wins.by_group, wins.grand
        ledger.unpaid[: len(paid)], ledger.sold_out_at[: len(paid)] = wins.unpaid, wins.gone_at
        if self._board:
            first = np.bincount(grand.times.astype(np.int64), minlength=paid.shape[1])
            paid, by_group = np.vstack([paid[:-1], first, paid[-1] - first]), np.pad(by_group[:-1], ((0, 2), (0, 0)))
            by_group[-2:, 0] = paid[-2:].sum(axis=1)  # The board is worth the same to every group.
        rates = np.broadcast_to(terms.claim_rate[:, None], by_group.shape)
        claimed = binomial(by_group, rates, rng.standard_normal(by_group.shape))
        claimed[terms.givers["prize"]] = 0
        for group, opened in enumerate(dealt.opened):  # Those claims were drawn with the free tickets that they gave.
            np.add.at(claimed[:, group], terms.givers["prize"], opened.claimed)
        claimed = np.where(rates == 1, by_group, np.minimum(claimed, by_group))
        claimed_by_day = in_whole_numbers(paid, claimed.sum(axis=1), rng.random())
        if self._board:
            times = grand.times[grand.is_claimed]
            claimed[-2, 0], claimed_by_day[-2] = len(times), np.bincount(times.astype(np.int64), minlength=len(first))
            ledger.won_at[0] = times.min(initial=np.inf)
            ledger.sold_out_at[-2] = times[-1] if len(times) == self._board.limit else np.inf
        ledger.wins[:], ledger.claimed[:] = paid.sum(axis=1), claimed.sum(axis=1)
        ledger.day_wins[:], ledger.cents[:] = paid[: len(ledger.day_wins)], (self._terms.cost * claimed).sum(axis=1)
        cents_by_day = claimed_by_day.astype(float)
        if len(self._terms.groups) > 1:
            shares = wins.group_shares
            cents_by_day[: len(shares)] *= np.einsum("pgd,pg->pd", shares, self._terms.cost[: len(shares)])
        ledger.day_cents[:] = in_whole_numbers(cents_by_day, ledger.cents, 0.5).sum(axis=0)
        is_won = np.vstack([paid[:-2], claimed_by_day[-2:]]) > 0 if self._board else paid > 0
        ledger.first_won_at[:] = np.where(is_won.any(axis=1), is_won.argmax(axis=1), np.inf)
        self._buy(wins, played, dry_at, ledger, rng)
        return self._terms.value * claimed / np.maximum(by_group, 1)

    def _buy(self, wins: Wins, played: Played, dry_at: float, ledger: Ledger, rng: np.random.Generator) -> None:
        for prize, price in self._prices.items():
            bought = played.bought[wins.by_player[prize] > 0, prize].sum()
            stage = self._commons.stage(min(dry_at, wins.gone_at[prize]))
            for group, others in enumerate(self._terms.groups @ wins.by_row[prize]):
                if others:
                    bought += int(others * self._commons.variance(group, stage).bought[prize] + rng.random())
            ledger.counts[BOUGHT] += bought
            ledger.counts[BUYING_CENTS] += bought * price


def _over_days(
    curves: np.ndarray, total: np.ndarray, timed: int, dry_at: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each win falls as its prize's mean wins do. Also gives the times of the first `timed` finishes of the board."""
    shares = np.minimum(curves / np.maximum(at(curves, dry_at), 1e-300)[:, None], 1)
    if not (timed and total[-1]):
        return rng.multinomial(total, np.diff(shares)), np.zeros(0)
    first, days = min(timed, total[-1]), curves.shape[1] - 1
    # The least of so many uniform numbers, then the least of the others, and so on.
    passed = -np.expm1(np.cumsum(np.log1p(-rng.random(first)) / (total[-1] - np.arange(first))))
    times = np.interp(passed * at(curves[-1], dry_at), curves[-1], np.arange(days + 1)).clip(max=days - 1e-9)
    shares[-1] = np.maximum(shares[-1] - passed[-1], 0) / (1 - passed[-1])
    by_day = rng.multinomial(np.append(total[:-1], total[-1] - first), np.diff(shares))
    by_day[-1] += np.bincount(times.astype(np.int64), minlength=days)
    return by_day, times


def _grand_prizes(board: np.ndarray, finishes: np.ndarray, played: Played, claims: np.ndarray) -> GrandPrizes:
    """They go to the first finishers, whether counted or followed. `board` has the curves of the last prize alone."""
    if not len(claims):
        return GrandPrizes(finishes, claims, np.zeros(board.shape[1]), np.zeros(0, np.int64))
    followed, times = len(played.first_win), np.append(played.first_win[:, -1], finishes)
    first = times.argsort(kind="stable")[: len(claims)]
    claimants = first[claims]
    days = times[claimants[claimants >= followed]].astype(np.int64)
    by_row = scaled((board[0][:, days + 1] - board[0][:, days]).T, np.ones(len(days))).sum(axis=0)
    return GrandPrizes(times[first], claims, by_row, claimants[claimants < followed])


def _first_wins(
    wins: np.ndarray, paid: int, by_then: np.ndarray, in_all: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """By group: the first `paid` of their `wins`, whose means are `by_then` when the stock goes, and `in_all`."""
    if len(wins) == 1 or not paid:
        return np.minimum(wins, paid)
    means = scaled(wins * (by_then + 1e-200) / np.maximum(in_all, 1e-200), np.array(paid))
    noise = deal(wins, paid, rng, finite=True) - scaled(wins, np.array(paid))
    return in_whole_numbers((means + noise).clip(0), paid, rng.random())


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
