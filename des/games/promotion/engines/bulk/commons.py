"""The players who are not heavy and hold no rare piece, as counts. Each group of rows is counted apart."""

import math
from functools import cache, cached_property

import numpy as np

from des.games.promotion.engines.bulk import following, means, win_variance
from des.games.promotion.engines.bulk.by_total import WinsByTotal
from des.games.promotion.engines.bulk.counts import counts
from des.games.promotion.engines.bulk.curves import Curves, Means, at
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.solo import SoloState
from des.games.promotion.engines.bulk.supply import weights_of
from des.games.promotion.engines.bulk.terms import TermsOfGame
from des.games.promotion.engines.bulk.winless import WinlessSample
from des.games.promotion.rules.pool import unlimited_pool
from des.games.promotion.spec.promotion import PromotionSpec

_STEP = 0.06  # between the stages at which slowly changing figures are worked out, as a share of the tickets so far


class Commons:
    def __init__(self, game: PromotionSpec, earners: Earners, terms: TermsOfGame, rare: np.ndarray, solo: SoloState):
        self._game, self._earners, self._solo, self._groups = game, earners, solo, terms.groups
        weights, most = means.kept_pieces(game, earners, terms, rare)
        self._shares = weights / max(weights.sum(), 1e-300)
        wins = [means.mean_wins(game, prize, weights, most) for prize in means.prizes_of(game)]
        self._by_size = np.reshape(wins, (len(wins), most + 1))
        self._fresh = win_variance.fresh_starts(game, solo, self._shares, most)
        if self._fresh is not None:
            self._fresh *= self._by_size > 0
            self._by_size += self._fresh
        self.knows_winless = not (terms.changes_hands or game.has_tiers)
        """Whether the tickets earned are all that decides a hand's chance of a win."""
        winless = means.winless(game, weights, most) if self.knows_winless else None
        self._sums_winless = winless is not None
        by_size = np.vstack([np.zeros(most + 1) if winless is None else winless, self._by_size])
        self.means = Means(earners, terms, by_size, weights.sum() / weights_of(game).sum())
        heavy_winners = following.heavy_winners(game, earners, terms.groups, self.means.usual.wins)
        self.is_heavy = following.heavy_drawers(earners) | heavy_winners
        """By row: whether all its players are played one by one."""
        self._all_tickets = earners.expected * ~self.is_heavy @ self.means.tickets
        self._terms, self.variance = terms, cache(self._variance)

    def stage(self, time: float) -> int:
        """0 at the close, and lower before it."""
        if time >= self._game.days or not self._all_tickets[-1]:
            return 0
        return round(math.log(max(float(at(self._all_tickets, time)) / self._all_tickets[-1], 1e-9)) / _STEP)

    def _time_of(self, stage: int) -> float:
        tickets = self._all_tickets
        return float(np.interp(tickets[-1] * math.exp(stage * _STEP), tickets, np.arange(len(tickets))))

    def _variance(self, group: int, stage: int) -> win_variance.WinVariance:
        """At the mean rates. Where a rate has a range, that adds far more variance than it changes."""
        earners, held = self._earners, self._earners.held_at(self._time_of(stage))
        by_tickets = (earners.usual * ~self.is_heavy * self._groups[group])[:, None] * held * self.means.spared(group)
        if not by_tickets[:, 1:].any():  # A group whose first tickets come on this very day has none at a rounded time.
            return self.variance(group, stage + 1)
        crowd = np.zeros((len(earners.expected), self._by_size.shape[1]))
        for tickets, (pieces, chances) in enumerate(self.means.hands(self.means.kept[group])):
            crowd[:, pieces] += np.outer(by_tickets[:, tickets], chances)
        return win_variance.measure(self._game, self._solo, self._shares, self._by_size, self._fresh, crowd)

    @cached_property
    def by_total(self) -> WinsByTotal:
        """At the mean rates. A win of free tickets is in proportion to the tickets."""
        by_group, terms = [], self._terms.mean
        for figures, rows in zip(self.means.by_tickets, self._groups, strict=True):
            wins = figures[3:].copy()
            wins[terms.givers["prize"]] = self._earners.sizes
            by_group.append((wins * terms.may_win[rows.argmax(), :, None], figures[0]))
        return WinsByTotal(self._earners, [by_group[group] for group in self._terms.group_of])

    def total_wins(
        self, curves: Curves, group: int, players: np.ndarray, kept: np.ndarray, dry_at: float, rng: np.random.Generator
    ) -> np.ndarray:
        """By prize: the sets that a group's counted `players` complete with the pieces `kept` of each kind."""
        players = players * self._groups[group]
        pieces, plain = kept.sum(), at(curves.sets, dry_at) @ players
        if not (pieces and plain.any()):
            return np.zeros(len(plain), np.int64)
        variance = self.variance(group, self.stage(dry_at))
        usual = variance.together.to_counts @ (plain * variance.gain)
        mean = usual + variance.per_piece * (pieces - players @ at(curves.pieces, dry_at))
        mean = np.maximum(mean + variance.per_kind @ (kept - pieces * self._shares), 0) * (usual > 0)
        wins = variance.together.wins(
            counts(mean, mean * variance.dispersion, variance.blend @ rng.standard_normal(len(mean))), rng
        )
        return np.minimum(wins * (plain > 0), self._most_wins(players.sum(), kept)).astype(np.int64)

    def _most_wins(self, players: int, kept: np.ndarray) -> np.ndarray:
        prizes = self._solo.prizes
        ways, (piece, copies) = prizes.ways[:-1], prizes.needs.T
        sets = np.minimum.reduceat(kept[piece] // copies, ways["first"].astype(np.int64))
        sets[self._solo.buying.markets["way"]] += players
        most = np.bincount(ways["prize"], sets, len(self._by_size))
        return np.minimum(most, prizes.terms["per_player"][: len(most)] * float(players))

    def winless(self, dry_at: float, gone_at: np.ndarray) -> np.ndarray:
        """By row: the chance that a player's pieces win nothing, if each prize's stock goes at that time."""
        usual = self.means.usual
        if self._sums_winless and not usual.wins[np.isfinite(gone_at), :, -1].any():
            return at(usual.winless, dry_at)
        return self._winless_sample.chances(self.stage(dry_at), dry_at, gone_at)

    @cached_property
    def _winless_sample(self) -> WinlessSample:
        earners = self._earners

        def hands(stage: int) -> np.ndarray:
            return earners.final * self.means.spared(0) ** (math.exp(stage * _STEP) * earners.are_segments)

        solo = self._solo._replace(pool=unlimited_pool(list(self._shares)))
        return WinlessSample(solo, earners.expected * ~self.is_heavy, self.means.usual.pieces[:, -1], hands)
