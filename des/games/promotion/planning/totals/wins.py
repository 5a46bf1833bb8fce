"""Each run's wins and claims: those in the totals, those of the past that the totals do not show, and those to come."""

from typing import NamedTuple

import numpy as np
from scipy import special

from des.games.promotion.engines.bulk.counts import counts
from des.games.promotion.planning.totals.claims import Claims
from des.games.promotion.planning.totals.pace import Tickets
from des.games.promotion.planning.totals.rates import DrawnRates
from des.games.promotion.planning.totals.yields import Yields

_FAR = 8  # No count lies so many standard deviations from its mean.


class Wins(NamedTuple):
    """The arrays by [run, prize, day] leave out the board's finishers who do not claim."""

    paid: np.ndarray
    claimed: np.ndarray
    too_late: np.ndarray
    """Those that came after the stock was gone."""
    passed_over: np.ndarray
    """[run, day]: the finishers who do not claim."""


def draw_wins(claims: Claims, tickets: Tickets, rates: DrawnRates, yields: Yields, rng: np.random.Generator) -> Wins:
    terms, today, seen = claims.terms, claims.today, claims.seen
    means = yields.mean_wins(terms, tickets.wanted, tickets.issued, rates.opening)
    means = np.diff(np.minimum((means * rates.wins[:, :, None]).cumsum(axis=2), terms.copies[:, None]), prepend=0)
    crowding, crowding_to_come = claims.crowding_of(means)
    # A finisher who does not claim takes nothing, so the board is first drawn for those who do.
    unclaimed_boards = (means * (1 - rates.claimed[:, :, None]))[:, terms.is_board].sum(axis=1)
    means = means * np.where(terms.is_board, rates.claimed, 1)[:, :, None]
    claim_rate = np.where(terms.is_board, 1, rates.claimed)[:, :, None]
    past, to_come = means * (np.arange(means.shape[2]) < today), means * (np.arange(means.shape[2]) >= today)
    shown = claim_rate * claims.has_come
    scores = rng.standard_normal((3, *crowding.shape)) @ yields.mixing

    hidden_days = past * (1 - shown)
    hidden = _more(hidden_days.sum(axis=2), seen, (past * shown).sum(axis=2), crowding, scores[0])
    surplus, surplus_days = np.zeros_like(hidden), past.copy()
    for prize in np.flatnonzero(np.isfinite(claims.limits) & claims.is_listed):
        stock, mean = int(claims.limits[prize]), past[:, prize].sum(axis=1)
        reach = _FAR * (1 + np.sqrt(mean * np.maximum(1 - crowding[:, prize] * mean, 0)))
        for run in np.flatnonzero(np.maximum(mean, seen[prize]) + reach >= stock):
            at = run, prize
            won = _wins_given_stock(past[at], shown[at], crowding[at], seen[prize], stock, int(reach[run]), rng)
            hidden[at], surplus[at] = min(won, stock) - seen[prize], max(won - stock, 0)
            in_time = np.diff(np.minimum(past[at].cumsum(), mean[run] * stock / max(won, stock, 1)), prepend=0)
            hidden_days[at], surplus_days[at] = in_time * (1 - shown[at]), np.maximum(past[at] - in_time, 0)
    hidden = np.minimum(hidden, terms.copies - seen).astype(np.int64)

    # What has been won tells of the copies on offer so far, and nothing of those that are still to be offered.
    had, fresh_days = seen + hidden + surplus, to_come * terms.from_later_copies(today, tickets.issued)
    old = _more((to_come - fresh_days).sum(axis=2), had, past.sum(axis=2), crowding, scores[1])
    old = np.minimum(old, np.maximum(terms.copies - had, 0)).astype(np.int64)
    fresh = _more(fresh_days.sum(axis=2), 0, 0, crowding_to_come, scores[2])
    fresh = np.minimum(fresh, np.maximum(terms.copies - had - old, 0)).astype(np.int64)

    unknown = _over_days(hidden, hidden_days, rng) + _over_days(old, to_come - fresh_days, rng)
    unknown += _over_days(fresh, fresh_days, rng)
    paid = within(unknown, claims.limits - seen)
    still_claims = np.clip((claim_rate - shown) / np.maximum(1 - shown, 1e-12), 0, 1)
    known = claims.days_won(len(means), rng)
    of_all_copies = np.where(terms.offered.any(axis=1), 1 / terms.copies.clip(1), crowding)
    claimants, their_mean, of_board = (
        each[:, terms.is_board].sum(axis=1) for each in (had + old + fresh, means.sum(axis=2), of_all_copies)
    )
    passed_over = _more(unclaimed_boards.sum(axis=1), claimants, their_mean, of_board, rng.standard_normal(len(means)))
    return Wins(
        known + paid,
        known + rng.binomial(paid, still_claims),
        unknown - paid + _over_days(surplus, surplus_days, rng),
        _over_days(passed_over, unclaimed_boards, rng),
    )


def within(by_day: np.ndarray, stock: np.ndarray) -> np.ndarray:
    """The first so many of the counts on the last axis."""
    return np.diff(np.minimum(by_day.cumsum(axis=-1), stock[..., None]), prepend=0).astype(np.int64)


def _more(
    mean: np.ndarray, had: np.ndarray | int, mean_had: np.ndarray | int, crowding: np.ndarray, score: np.ndarray
) -> np.ndarray:
    """Further wins, of which `mean` were expected, now that so many were `had` where `mean_had` were expected.

    Of N copies, where `crowding` is 1/N, each that is left has its chance given that it is not among those had.
    """
    share_left = np.maximum(1 - crowding * had, 0)
    mean = mean * share_left / np.maximum(1 - crowding * mean_had, np.maximum(crowding * mean, 1e-12))
    return counts(mean, mean * np.maximum(1 - crowding * mean / np.maximum(share_left, 1e-12), 0), score)


def _over_days(wins: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    weights = weights + 1e-200
    return rng.multinomial(wins, weights / weights.sum(axis=-1, keepdims=True))


def _wins_given_stock(
    by_day: np.ndarray, shown: np.ndarray, crowding: float, seen: int, stock: int, reach: int, rng: np.random.Generator
) -> int:
    """The wins so far, paid or not, given that `seen` claims have come from the first `stock` of them.

    `by_day` are their means, and `shown` the chance that a paid win of each day is in the totals.
    """
    mean = max(by_day.sum(), 1e-12)
    near_mean = np.arange(max(seen + reach, int(mean) - reach), int(mean) + reach)
    wins = np.append(np.arange(seen, seen + reach), near_mean)
    if abs(crowding) < 1e-9:
        prior = wins * np.log(mean)
    elif crowding > 0:
        copies = max(1 / crowding, seen)
        wins = wins[wins < copies + 1 - 1e-6]
        prior = wins * special.logit(min(mean / copies, 1 - 1e-12)) - special.gammaln(copies - wins + 1)
    else:
        prior = wins * np.log(mean / (mean - 1 / crowding)) + special.gammaln(wins - 1 / crowding)
    paid = np.minimum(wins, stock)
    share_paid = np.maximum(paid, 1e-9) / np.maximum(wins, 1e-9)
    in_totals = np.interp(share_paid * mean, np.append(0, by_day.cumsum()), np.append(0, (by_day * shown).cumsum()))
    chance = np.clip(in_totals / (share_paid * mean), 1e-100, 1)
    ways = special.gammaln(paid + 1) - special.gammaln(paid - seen + 1)
    fit = ways + seen * np.log(chance) + special.xlog1py(paid - seen, -np.where(chance > 1 - 1e-9, 1, chance))
    return int(wins[np.argmax(prior - special.gammaln(wins + 1) + fit + rng.gumbel(size=len(wins)))])
