"""The players who are not heavy and hold no rare piece, as counts."""

import math
from functools import cache, cached_property

import numpy as np

from des.games.promotion.engines.bulk import following, means, win_variance
from des.games.promotion.engines.bulk.by_total import WinsByTotal
from des.games.promotion.engines.bulk.counts import counts, deal
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.solo import SoloState
from des.games.promotion.engines.bulk.winless import WinlessSample
from des.games.promotion.rules.pool import unlimited_pool
from des.games.promotion.spec.promotion import PromotionSpec

_STEP = 0.06  # between the stages at which slowly changing figures are worked out, as a share of the tickets so far


def at(curves: np.ndarray, time: np.ndarray | float) -> np.ndarray:
    """Figures whose last axis is the start and each day's end, at a time; or at one for each of the first axis."""
    day = np.minimum(np.asarray(time).astype(int), curves.shape[-1] - 2)
    index = (..., day) if day.ndim == 0 else (np.arange(len(day)), ..., day)
    before, after = curves[index], curves[..., 1:][index]
    return before + ((time - day) * (after - before).T).T


class Commons:
    def __init__(self, game: PromotionSpec, earners: Earners, weights: np.ndarray, rare: np.ndarray, solo: SoloState):
        self._game, self._earners, self._solo, self._is_printed = game, earners, solo, game.print_order is not None
        self._weights, size = weights * ~rare, earners.ticket_size
        self._shares, pieces = self._weights / self._weights.sum(), earners.sizes * size
        wins = [means.mean_wins(game, prize, self._weights, pieces[-1]) for prize in means.prizes_of(game)]
        self._by_size = np.reshape(wins, (len(wins), pieces[-1] + 1))
        self._fresh = win_variance.fresh_starts(game, solo, self._shares, int(pieces[-1]))
        if self._fresh is not None:
            self._fresh *= self._by_size > 0
            self._by_size += self._fresh
        winless = means.winless(game, self._weights, pieces[-1])
        self._knows_winless = winless is not None
        self._spared = (self._weights.sum() / weights.sum()) ** pieces
        """By tickets held: the chance of no rare piece."""
        # Those who hold no rare piece are the lighter players of their segment.
        self._tilt = self._spared if earners.are_segments else np.ones(len(pieces))
        winless = np.zeros(len(pieces)) if winless is None else winless[::size]
        figures = self._tilt * np.vstack([np.ones(len(pieces)), pieces, winless, self._by_size[:, ::size]])
        days = [(figures @ held.T, held @ earners.sizes) for held in earners.held()]
        sums, tickets = (np.stack(each, axis=-1) for each in zip(*days, strict=True))
        by_day = sums[1:] / np.maximum(sums[0], 1e-300)
        self._pieces, self._winless, self.wins = by_day[0], by_day[1], np.maximum.accumulate(by_day[2:], axis=-1)
        """[prize, row, day]: one player's mean wins so far."""
        self.is_heavy = following.heavy_drawers(earners) | following.heavy_winners(game, earners, self.wins)
        """By row: whether all its players are played one by one."""
        self._all_tickets = earners.expected * ~self.is_heavy @ tickets
        self.variance = cache(self._variance)

    def stage(self, time: float) -> int:
        """0 at the close, and lower before it."""
        if time >= self._game.days or not self._all_tickets[-1]:
            return 0
        return round(math.log(max(float(at(self._all_tickets, time)) / self._all_tickets[-1], 1e-9)) / _STEP)

    def _time_of(self, stage: int) -> float:
        tickets = self._all_tickets
        return float(np.interp(tickets[-1] * math.exp(stage * _STEP), tickets, np.arange(len(tickets))))

    def _variance(self, stage: int) -> win_variance.WinVariance:
        earners, held = self._earners, self._earners.held_at(self._time_of(stage))
        crowd = np.zeros((len(earners.expected), self._by_size.shape[1]))
        crowd[:, :: earners.ticket_size] = (earners.usual * ~self.is_heavy)[:, None] * held * self._spared
        return win_variance.measure(self._game, self._solo, self._shares, self._by_size, self._fresh, crowd)

    @cached_property
    def by_total(self) -> WinsByTotal:
        return WinsByTotal(self._earners, self._by_size[:, :: self._earners.ticket_size], self._spared)

    def issue(self, pieces: int, drawn: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """By kind, once the holders of rare pieces have `drawn` theirs."""
        if not self._is_printed:
            return deal(self._weights, max(pieces, 0), rng, finite=False)
        left = np.maximum(self._weights - drawn, 0)
        return deal(left, min(max(pieces, 0), left.sum()), rng, finite=True)

    def total_wins(
        self, players: np.ndarray, issued: np.ndarray, dry_at: float, rng: np.random.Generator
    ) -> np.ndarray:
        """By prize, as if no stock ran out."""
        pieces, plain = issued.sum(), at(self.wins, dry_at) @ players
        if not (pieces and plain.any()):
            return np.zeros(len(self.wins), np.int64)
        variance = self.variance(self.stage(dry_at))
        usual = variance.together.to_counts @ (plain * variance.gain)
        mean = usual + variance.per_piece * (pieces - players @ at(self._pieces, dry_at))
        mean = np.maximum(mean + variance.per_kind @ (issued - pieces * self._shares), 0) * (usual > 0)
        wins = variance.together.wins(
            counts(mean, mean * variance.dispersion, variance.blend @ rng.standard_normal(len(mean))), rng
        )
        return np.minimum(wins * (plain > 0), self._most_wins(players.sum(), issued)).astype(np.int64)

    def _most_wins(self, players: int, issued: np.ndarray) -> np.ndarray:
        prizes = self._solo.prizes
        ways, (piece, copies) = prizes.ways[:-1], prizes.needs.T
        sets = np.minimum.reduceat(issued[piece] // copies, ways["first"].astype(np.int64))
        sets[self._solo.buying.markets["way"]] += players
        most = np.bincount(ways["prize"], sets, len(self.wins))
        return np.minimum(most, prizes.terms["per_player"][: len(most)] * float(players))

    def winless(self, dry_at: float, gone_at: np.ndarray) -> np.ndarray:
        """By row: the chance that a player's pieces win nothing, if each prize's stock goes at that time."""
        if self._knows_winless and not self.wins[np.isfinite(gone_at), :, -1].any():
            return at(self._winless, dry_at)
        return self._winless_sample.chances(self.stage(dry_at), dry_at, gone_at)

    @cached_property
    def _winless_sample(self) -> WinlessSample:
        def hands(stage: int) -> np.ndarray:
            return self._earners.final * self._tilt ** math.exp(stage * _STEP)

        solo = self._solo._replace(pool=unlimited_pool(list(self._shares)))
        return WinlessSample(solo, self._earners.expected * ~self.is_heavy, self._pieces[:, -1], hands)
