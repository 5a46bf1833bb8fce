"""Moments that are too many to play. Their wins are counted, from pilot runs at a few turnouts and open rates."""

from typing import NamedTuple

import numpy as np
from scipy import special

from des.games.promotion.engines.bulk import following
from des.games.promotion.engines.bulk.counts import in_whole_numbers, square_root
from des.games.promotion.engines.bulk.curves import at
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.pilot import Measured, Pilot, moments_by_hour
from des.games.promotion.engines.bulk.terms import Terms, TermsOfGame, weights_at
from des.games.promotion.spec.prizes import Prize
from des.games.promotion.spec.promotion import PromotionSpec

MOST_PLAYED = 5_000
"""Moments, in a game whose moments could be counted."""
BUSY = 0.6
"""The most moments for each opened ticket."""
_SCARCE = 1_000  # Fewer moments of a prize than this are taken to be won independently.
_MOST_KINDS = 200  # prizes times groups
_SELDOM_CAPPED = 0.002
_LONG_WINDOW = 3_600  # seconds
_ROOM, _NARROW = 0.03, 0.15  # in the log of the turnout: how far a run's visits may stray, and what a line can span


def can_be_counted(game: PromotionSpec, earners: Earners, terms: TermsOfGame) -> bool:
    """A pilot knows nobody's earlier wins, and its wins vary rightly only while the moments do not pile up for good."""
    timed = [(index, prize) for index, prize in enumerate(game.prizes) if prize.moments]
    if following.is_refilled(game, earners) or len(timed) * len(terms.groups) > _MOST_KINDS:
        return False
    fewest = terms.at_quantiles(0, 0)
    opened = earners.tickets * earners.boosts[:, None] * fewest.opened
    players = earners.expected * game.forecast.turnout.low
    by_day = sum(moments_by_hour(game, prize).sum(axis=1) for _, prize in timed)
    if game.moments_in_all > BUSY * (opened @ players).sum():
        return False
    for index, prize in timed:
        assert prize.moments
        theirs = opened * fewest.may_win[:, index]
        if _often_capped(game, prize, theirs.sum(axis=0), players):
            return False
        if game.moment_count(prize) >= _SCARCE and (prize.moments.window or np.inf) > _LONG_WINDOW:
            moments_left, tickets_left = np.cumsum(np.flip([by_day, theirs @ players], axis=1), axis=1)
            if (moments_left > BUSY * tickets_left).any():
                return False
    return True


def _often_capped(game: PromotionSpec, prize: Prize, tickets: np.ndarray, players: np.ndarray) -> bool:
    """Whether enough `tickets`, which are by row, go to players who have had their most wins for that to matter."""
    assert prize.moments
    if not (prize.per_player and tickets @ players):
        return False
    shares = tickets / (tickets @ players)
    capped = special.gammainc(prize.per_player, game.on_offer(prize) * shares) @ (shares * players) / 2
    if prize.moments.window is None and not prize.is_tiered:  # It goes to another player, and so is won all the same.
        capped *= min(1, game.on_offer(prize) / players.sum())
    return bool(capped > _SELDOM_CAPPED)


class MomentWins(NamedTuple):
    total: np.ndarray
    """[prize, group], as if no stock ran out."""
    curves: np.ndarray
    """[prize, row, day]: one player's mean wins so far."""
    waiting: np.ndarray
    """[row, day]: the chance that a visit finds a moment that it may win."""


class PlentifulMoments:
    def __init__(self, game: PromotionSpec, earners: Earners, terms: TermsOfGame) -> None:
        self.prizes = [index for index, prize in enumerate(game.prizes) if prize.moments]
        pilot, turnout = Pilot(game, earners, terms), game.forecast.turnout
        self._falling, self._visits = pilot.falling, (earners.visits @ earners.expected).sum()
        self._counts = np.array([game.moment_count(game.prizes[index]) for index in self.prizes])
        self._is_daily = np.array([bool(prize.moments.each_day) for prize in game.prizes if prize.moments])
        low, high = np.log(turnout.low) - _ROOM, np.log(turnout.high) + _ROOM
        points = [-1, 1] if high - low < _NARROW else np.polynomial.chebyshev.chebpts1(4 + int(high - low))
        self._levels = (low + high + (high - low) * np.array(points)) / 2
        opens = [terms.at_quantiles(quantile, 0.5) for quantile in terms.open_knots]
        self._opens = np.array([each.open_rate.mean() for each in opens])
        knots = [(np.exp(level), each) for level in self._levels for each in opens]
        found = [pilot.measure(level, each, key) for key, (level, each) in enumerate(knots)]
        self._measured = Measured(*map(np.array, zip(*found, strict=True)))

    def _weights(self, visits: float, terms: Terms) -> np.ndarray:
        by_level = weights_at(self._levels, np.log(max(visits, 1) / self._visits))
        return np.outer(by_level, weights_at(self._opens, terms.open_rate.mean())).ravel()

    def wins(self, visits: int, terms: Terms, ends_at: float, rng: np.random.Generator) -> MomentWins:
        """In a run of so many visits, whose tickets end at this time on the clock."""
        weights, measured = self._weights(visits, terms), self._measured
        by_hour, curves, share_won, _, waiting = (np.tensordot(weights, each, 1).clip(0) for each in measured)
        mean, whole = at(by_hour, 24 * ends_at), by_hour[..., -1]
        covariance = np.tensordot(weights.clip(0) / weights.clip(0).sum(), measured.covariance, 1)
        # A pilot's number of visits is a Poisson count. This run's is known, and has moved the mean already.
        slope = (
            np.tensordot(self._weights(visits * 1.001, terms) - weights, measured.by_hour[..., -1], 1).ravel() / 0.001
        )
        root = square_root(covariance - np.outer(slope, slope) / max(visits, 1))
        noise = (root @ rng.standard_normal(len(root))).reshape(mean.shape) * np.sqrt(mean / (whole + 1e-300))
        noise += np.einsum("pgd,pd->pg", share_won, self._surplus(ends_at, rng))
        total = np.floor((mean + noise).clip(0) * (mean > 0) + rng.random(mean.shape)).astype(np.int64)
        total = in_whole_numbers(total, np.minimum(total.sum(axis=1), self._counts), rng.random())
        for prize in np.flatnonzero(self._counts < _SCARCE):
            chances = mean[prize] / max(self._counts[prize], whole[prize].sum(), mean[prize].sum())
            total[prize] = rng.multinomial(self._counts[prize], np.append(chances, 0))[:-1]
        return MomentWins(total, np.maximum.accumulate(curves, axis=-1), waiting.clip(0, 1))

    def _surplus(self, ends_at: float, rng: np.random.Generator) -> np.ndarray:
        """[prize, day]: how many more moments than usual fall, before the tickets end."""
        usual, days = self._falling.sum(axis=2), self._falling.shape[1]
        fallen = rng.multinomial(self._counts, usual / usual.sum(axis=1, keepdims=True))
        fallen[self._is_daily] = np.rint(usual[self._is_daily])
        if ends_at >= days:
            return fallen - usual
        in_time = (self._falling * (24 * ends_at - np.arange(24 * days)).clip(0, 1).reshape(days, 24)).sum(axis=2)
        return rng.binomial(fallen, np.minimum(in_time / (usual + 1e-300), 1)) - in_time
