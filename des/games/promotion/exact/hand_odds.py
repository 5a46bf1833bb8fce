"""Exact odds for a hand of n pieces, for every n at once.

Kinds are added one at a time: given n pieces among the kinds so far, the copies of the newest are hypergeometric,
or binomial in an unlimited pool. That needs no sum over subsets, and every term is positive, so a chance of one in
a billion keeps its digits.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import gammaln

from des.games.promotion.spec.promotion import Needs, PromotionSpec

LARGEST_HAND = 3_000
_MOST_WORK = 2e10  # multiplications: some seconds
_COST_OF_SPLIT = 30


def split(own: float, rest: float, sizes: np.ndarray, *, finite: bool) -> np.ndarray:
    """[i, x]: the chance that x of sizes[i] pieces come from `own` rather than `rest`."""
    steps = np.arange(sizes.max(initial=0))

    def log_falling(count: float) -> np.ndarray:
        # Sums of logs of ratios stay small, where differences of log-gamma lose their digits in a large pool.
        with np.errstate(divide="ignore"):
            return np.append(0, np.cumsum(np.log(np.maximum(count - finite * steps, 0) / (own + rest))))

    n, x = sizes[:, None], np.arange(len(steps) + 1)
    others, factorial, all_ways = np.maximum(n - x, 0), gammaln(x + 1), log_falling(own + rest)[n]
    ways = factorial[n] - factorial - factorial[others]
    with np.errstate(invalid="ignore", over="ignore"):
        chance = np.exp(ways + log_falling(own) + log_falling(rest)[others] - all_ways)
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


class HandOdds:
    """Each method returns an array by the size of the hand, from 0 to `most`."""

    def __init__(self, weights: Iterable[float], most: int, *, finite: bool) -> None:
        self.weights, self.most, self.finite = np.array(list(weights), float), most, finite
        self._work = 0.0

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
                wins = np.arange(self.sizes[-1] + 1) // size
                each = [self._split(piece, self._others(way)) @ wins for way in ways for piece in way]
                return np.sum(each, axis=0)[self.sizes]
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
        x = np.arange(self.sizes[-1] + 1)
        splits, won = self._splits([piece for group in groups for piece in group]), np.zeros(len(x))
        for group in groups:
            won_or_on_course = np.ones(len(x))
            for piece, copies in group.items():
                chance, outright, before = next(splits), x >= enough.get(piece, np.inf), _by_rest(won)
                on_course = np.where(x >= copies, _by_rest(won_or_on_course), before)
                won, won_or_on_course = (
                    (chance * np.where(outright, 1, odds)).sum(axis=1) for odds in (before, on_course)
                )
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
        x, sets = np.arange(self.sizes[-1] + 1), np.arange(1, most_sets + 1)[:, None]
        held = np.ones((most_sets, len(x)))
        for copies, chance in zip(needs.values(), self._splits(list(needs)), strict=True):
            held = np.einsum("nx,tx,tnx->tn", chance, (x >= sets * copies).astype(float), _by_rest(held))
        return held

    def _duplicates(self, ways: Sequence[Needs], cap: int) -> np.ndarray:
        """[t, n]: the chance of more than t wins over all the kinds."""
        self.afford(len(ways), cap)
        copies, wanted = sum(ways[0].values()), np.arange(cap + 1)
        at_least = np.zeros((cap + 1, self.sizes[-1] + 1))
        at_least[0] = 1
        for chance in self._splits([piece for way in ways for piece in way]):
            before, at_least = at_least, np.zeros_like(at_least)
            for wins in range(cap + 1):
                x = slice(wins * copies, None if wins == cap else (wins + 1) * copies)
                at_least += np.einsum(
                    "nx,tnx->tn", chance[:, x], _by_rest(before[np.maximum(wanted - wins, 0)])[:, :, x]
                )
        return at_least[1:]

    def _others(self, pieces: Iterable[int]) -> float:
        return float(np.delete(self.weights, list(pieces)).sum())

    def _split(self, piece: int, rest: float) -> np.ndarray:
        return split(self.weights[piece], rest, np.arange(self.sizes[-1] + 1), finite=self.finite)

    def _splits(self, pieces: list[int]) -> Iterator[np.ndarray]:
        rest = self._others(pieces)
        for piece in pieces:
            yield self._split(piece, rest)
            rest += self.weights[piece]

    def afford(self, kinds: int, layers: int) -> None:
        """Raise TooLarge if so many passes over so many kinds would be too slow."""
        work = kinds * (layers + _COST_OF_SPLIT) * float(self.sizes[-1]) ** 2
        if self.sizes[-1] > LARGEST_HAND or self._work + work > _MOST_WORK:
            raise TooLarge
        self._work += work


def _by_rest(odds: np.ndarray) -> np.ndarray:
    """A view [..., n, x] of odds[..., n - x], which is 0 where x > n."""
    size = odds.shape[-1]
    padded = np.concatenate([np.zeros((*odds.shape[:-1], size - 1)), odds], axis=-1)
    return sliding_window_view(padded, size, axis=-1)[..., ::-1]


def _not_implied(sets: list[Needs]) -> list[Needs]:
    """Drop each set that holds another, since whoever completes it has won already."""
    kept: list[Needs] = []
    for needs in sorted(sets, key=lambda needs: sum(needs.values())):
        if not any(all(needs.get(piece, 0) >= copies for piece, copies in other.items()) for other in kept):
            kept.append(needs)
    return kept
