"""Exact odds for a hand of n pieces, for every n at once.

Kinds are added one at a time: given n pieces among the kinds so far, the copies of the newest are hypergeometric,
or binomial in an unlimited pool. That needs no sum over subsets, and every term is positive, so a chance of one in
a billion keeps its digits.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import gammaln

from des.games.promotion.spec.promotion import Needs, PromotionSpec

LARGEST_HAND = 3_000
_MOST_WORK = 2e10  # multiplications: some seconds
_COST_OF_SPLIT = 30
_SIZES_AT_ONCE = 128
_DEVIATIONS, _SPARE_COPIES = 11, 25  # so far from their mean, copies have a chance below 1e-25


def split(own: float, rest: float, sizes: np.ndarray, *, finite: bool, among: slice = slice(None)) -> np.ndarray:
    """[i, x]: the chance that x of sizes[i] pieces come from `own` rather than `rest`, for each x `among` these."""
    steps = np.arange(sizes.max(initial=0))

    def log_falling(count: float) -> np.ndarray:
        # Sums of logs of ratios stay small, where differences of log-gamma lose their digits in a large pool.
        with np.errstate(divide="ignore"):
            return np.append(0, np.cumsum(np.log(np.maximum(count - finite * steps, 0) / (own + rest))))

    n, x, factorial = sizes[:, None], np.arange(len(steps) + 1)[among], gammaln(np.arange(len(steps) + 1) + 1)
    others, all_ways = np.maximum(n - x, 0), log_falling(own + rest)[n]
    ways = factorial[n] - factorial[x] - factorial[others]
    with np.errstate(invalid="ignore", over="ignore"):
        chance = np.exp(ways + log_falling(own)[x] + log_falling(rest)[others] - all_ways)
    return np.where((x <= n) & np.isfinite(all_ways), chance, 0)


def chance_of_any(copies: int, pool: int, drawn: int) -> float:
    """The chance that `drawn` pieces from a printed pool include one of `copies`."""
    fewer, more = sorted((copies, drawn))
    if fewer and (fewer + more > pool or fewer * more > 50 * pool):
        return 1.0
    return float(-np.expm1(np.log1p(-more / (pool - np.arange(fewer))).sum())) + 0.0


def spare_copies(copies: int, pool: int, drawn: int) -> float:
    """The mean copies beyond the first among `drawn` pieces, without cancellation when it is tiny."""
    mean, any_at_all = copies * drawn / pool, chance_of_any(copies, pool, drawn)
    if min(copies, drawn) < 2 or mean > 0.5:
        return max(0.0, mean - any_at_all) if min(copies, drawn) > 1 else 0.0
    x = np.arange(min(copies, drawn, 40))
    chances = (1 - any_at_all) * np.cumprod((copies - x) / (x + 1) * (drawn - x) / (pool - copies - drawn + x + 1.0))
    return float(chances @ x)


class TooLarge(Exception):
    """The sums would take more than some seconds."""


class Band(NamedTuple):
    """For hands of some `sizes`, the `copies` of the newest kind that they may hold, and the chance of each."""

    sizes: slice
    copies: slice
    chance: np.ndarray

    @property
    def held(self) -> np.ndarray:
        return np.arange(self.copies.start, self.copies.stop)

    def of_rest(self, odds: np.ndarray) -> np.ndarray:
        """A view [..., n, x] of odds[..., n - x], which is 0 where x > n."""
        first, width = self.sizes.start - self.copies.stop + 1, self.chance.shape[1]
        reached = odds[..., max(first, 0) : self.sizes.stop - self.copies.start]
        padded = np.concatenate([np.zeros((*odds.shape[:-1], max(-first, 0))), reached], axis=-1)
        return sliding_window_view(padded, width, axis=-1)[..., ::-1]


class HandOdds:
    """Each method returns an array by the size of the hand, from 0 to `most`."""

    def __init__(self, weights: Iterable[float], most: int, *, finite: bool, largest: int = LARGEST_HAND) -> None:
        """Sums over hands of more than `largest` pieces are refused."""
        self.weights, self.most, self.finite = np.array(list(weights), float), most, finite
        self._work, self._largest = 0.0, largest

    @classmethod
    def of(cls, game: PromotionSpec, most: int) -> "HandOdds":
        printed = game.print_order
        return cls((printed or game.pieces).values(), most, finite=printed is not None)

    @cached_property
    def sizes(self) -> np.ndarray:
        """A hand cannot outgrow a printed pool."""
        sizes = np.arange(self.most + 1)
        return np.minimum(sizes, int(self.weights.sum() + 0.5)) if self.finite else sizes

    def share(self, ways: Sequence[Needs]) -> float:
        """The chance that one piece wins by itself."""
        return float(
            self.weights[list({piece for way in ways if sum(way.values()) == 1 for piece in way})].sum()
            / self.weights.sum()
        )

    def wins(self, ways: Sequence[Needs], cap: int | None) -> np.ndarray:
        """The mean wins of a prize: one set, or a way for each kind of duplicate."""
        size = sum(ways[0].values())
        possible = self.most // size
        if cap is None or cap >= possible:
            if size == 1:
                return self.sizes * self.share(ways)
            if len(ways[0]) == 1:
                self.afford(len(ways), 1)
                wins = np.zeros(self.sizes[-1] + 1)
                for way in ways:
                    for band in self.bands(next(iter(way)), self._others(way), size):
                        wins[band.sizes] += band.chance @ (band.held // size)
                return wins[self.sizes]
            cap = possible
        if cap == 1:
            return self.any_win(ways)
        return (self._sets(ways[0], cap) if len(ways) == 1 else self._duplicates(ways, cap)).sum(axis=0)[self.sizes]

    def any_win(self, ways: Sequence[Needs]) -> np.ndarray:
        """The chance of completing any of `ways`. Raises ValueError if two sets share a piece."""
        if all(sum(way.values()) == 1 for way in ways):
            return self._any_instant(ways)
        enough = dict[int, int]()
        for way in ways:
            if len(way) == 1:
                ((piece, copies),) = way.items()
                enough[piece] = min(copies, enough.get(piece, copies))
        sets = _not_implied([way for way in ways if all(way[piece] < enough.get(piece, np.inf) for piece in way)])
        in_sets = [piece for way in sets for piece in way]
        if len(set(in_sets)) < len(in_sets):
            raise ValueError("the sets overlap")
        groups = [*sets, *({piece: enough[piece]} for piece in enough if piece not in in_sets)]
        self.afford(sum(map(len, groups)), 3)
        rest, won = self._others(piece for group in groups for piece in group), np.zeros(self.sizes[-1] + 1)
        for group in groups:
            won_or_on_course = np.ones(len(won))
            for piece, copies in group.items():
                after = np.empty((2, len(won)))
                for band in self.bands(piece, rest, enough.get(piece, copies)):
                    outright, before = band.held >= enough.get(piece, np.inf), band.of_rest(won)
                    on_course = np.where(band.held >= copies, band.of_rest(won_or_on_course), before)
                    after[:, band.sizes] = [
                        (band.chance * np.where(outright, 1, odds)).sum(axis=1) for odds in (before, on_course)
                    ]
                (won, won_or_on_course), rest = after, rest + self.weights[piece]
            won = won_or_on_course
        return np.minimum(won, 1)[self.sizes]

    def _any_instant(self, ways: Sequence[Needs]) -> np.ndarray:
        share, drawn = self.share(ways), np.arange(self.sizes[-1])
        chances = share / (1 - drawn / self.weights.sum()) if self.finite else np.full(len(drawn), share)
        with np.errstate(divide="ignore"):
            return np.append(0, -np.expm1(np.cumsum(np.log1p(-np.minimum(chances, 1)))))[self.sizes]

    def _sets(self, needs: Needs, most_sets: int) -> np.ndarray:
        """[t, n]: the chance of more than t complete sets."""
        self.afford(len(needs), most_sets)
        held, rest = np.ones((most_sets, self.sizes[-1] + 1)), self._others(needs)
        for piece, copies in needs.items():
            before, held = held, np.zeros_like(held)
            for band in self.bands(piece, rest, copies):
                sets = np.arange(1, min(most_sets, band.held[-1] // copies) + 1)[:, None]
                has_enough, earlier = (band.held >= sets * copies).astype(float), band.of_rest(before[: len(sets)])
                held[: len(sets), band.sizes] = np.einsum("nx,tx,tnx->tn", band.chance, has_enough, earlier)
            rest += self.weights[piece]
        return held

    def _duplicates(self, ways: Sequence[Needs], cap: int) -> np.ndarray:
        """[t, n]: the chance of more than t wins over all the kinds."""
        self.afford(len(ways), cap)
        pieces, copies, wanted = [piece for way in ways for piece in way], sum(ways[0].values()), np.arange(cap + 1)
        at_least, rest = np.zeros((cap + 1, self.sizes[-1] + 1)), self._others(pieces)
        at_least[0] = 1
        for piece in pieces:
            before, at_least = at_least, np.zeros_like(at_least)
            for band in self.bands(piece, rest, copies):
                earlier, wins_by_copies = band.of_rest(before), np.minimum(band.held // copies, cap)
                for wins in np.unique(wins_by_copies):
                    x = slice(*wins_by_copies.searchsorted([wins, wins + 1]))
                    with_these = np.einsum("nx,tnx->tn", band.chance[:, x], earlier[:, :, x])
                    at_least[:, band.sizes] += with_these[np.maximum(wanted - wins, 0)]
            rest += self.weights[piece]
        return at_least[1:]

    def _others(self, pieces: Iterable[int]) -> float:
        return float(np.delete(self.weights, list(pieces)).sum())

    def bands(self, piece: int, rest: float, needed: int) -> Iterator[Band]:
        """How many of a hand's pieces are of this kind, rather than of earlier kinds that weigh `rest`.

        Only the counts that can matter are listed: those near the mean, and those up to what a prize has `needed`.
        """
        own = self.weights[piece]
        share = own / (own + rest) if own else 0.0
        for first in range(0, self.sizes[-1] + 1, _SIZES_AT_ONCE):
            sizes = np.arange(first, min(first + _SIZES_AT_ONCE, self.sizes[-1] + 1))
            margin = _DEVIATIONS * np.sqrt(sizes[-1] * share * (1 - share)) + _SPARE_COPIES
            most = min(max(sizes[-1] * share, needed) + margin, sizes[-1])
            copies = slice(max(int(first * share - margin), 0), int(most) + 1)
            yield Band(slice(first, sizes[-1] + 1), copies, split(own, rest, sizes, finite=self.finite, among=copies))

    def afford(self, kinds: int, layers: int) -> None:
        """Raise TooLarge if so many passes over so many kinds would be too slow."""
        size = float(self.sizes[-1])
        widest_band = min(size, _SIZES_AT_ONCE + _DEVIATIONS * np.sqrt(size) + 2 * _SPARE_COPIES)
        work = kinds * (layers + _COST_OF_SPLIT) * size * widest_band
        if size > self._largest or self._work + work > _MOST_WORK:
            raise TooLarge
        self._work += work


def _not_implied(sets: list[Needs]) -> list[Needs]:
    """Drop each set that holds another, since whoever completes it has won already."""
    kept: list[Needs] = []
    for needs in sorted(sets, key=lambda needs: sum(needs.values())):
        if not any(all(needs.get(piece, 0) >= copies for piece, copies in other.items()) for other in kept):
            kept.append(needs)
    return kept
