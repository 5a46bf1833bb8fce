"""The tickets until a first win, where each draw is by the pool alone, however rare or many the pieces.

Let the draws come at random times: as a Poisson stream or, for a printed pool, with a uniform time for each piece.
The copies held of each kind at time t are then independent, and the chance of no win yet is a product. Marking each
draw with a turn of angle a, and averaging over a, picks out any one number of draws (Cauchy's integral).
"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import special

from des.games.promotion.exact.hand_odds import TooLarge
from des.games.promotion.spec.promotion import Needs, PromotionSpec

_MOST_TERMS = 3_000
_ANGLES_AT_A_TIME = 64
_NO_CHANCE = 1e-12


class Wait:
    """For one set, of which a buyer may lack `up_to` pieces among `for_sale`; or for duplicates."""

    def __init__(self, game: PromotionSpec, ways: Sequence[Needs], up_to: int, for_sale: set[int]) -> None:
        weights = list((game.print_order or game.pieces).values())
        self._size, self._total, self._printed = game.tickets.pieces, math.fsum(weights), game.print_order is not None
        needs = {piece: copies for way in ways for piece, copies in way.items()}
        self._is_set, self._up_to = len(ways) == 1, up_to
        self._rest = math.fsum(weight for piece, weight in enumerate(weights) if piece not in needs)
        self._kinds = Counter((weights[piece], copies, piece in for_sale) for piece, copies in needs.items())
        if sum(copies for _, copies, _ in self._kinds) > _MOST_TERMS:
            raise TooLarge
        # Time is in draws, or nearly so early in a printed pool.
        times = np.minimum(2.0 ** np.arange(70), 40 * self._total if self._printed else np.inf)
        self.horizon = float(times[np.argmax(self._unwon(times, 0).real * self._pace(times) < _NO_CHANCE)])
        """A time by which the win has surely come."""

    def mean(self) -> float:
        """The sum over tickets of the chance of no win yet. Averaging over roots of unity keeps whole tickets."""

        def integrand(s: np.ndarray) -> float:
            times, size = np.exp(s - np.exp(-s)), self._size
            turns = Counter(min(turn, size - turn) for turn in range(size))
            unwon = sum(count * self._unwon(times, 2 * np.pi * turn / size).real for turn, count in turns.items())
            return float(unwon / size * self._pace(times) @ (times * (1 + np.exp(-s))))

        # The trapezium rule converges geometrically where the integrand dies away at both ends.
        first, last, step = -3.7, math.log(self.horizon) + 0.5, 0.25
        area = step * integrand(np.arange(first, last, step))
        while step > 1e-4:
            before, area = area, (area + step * integrand(np.arange(first + step / 2, last, step))) / 2
            step /= 2
            if abs(area - before) < 1e-11 * area:
                return area
        raise TooLarge

    def chance(self, tickets: int) -> float:
        """Of a win within so many."""
        draws = tickets * self._size
        if self._printed and draws >= self._total:
            return 1.0
        time = -self._total * math.log1p(-draws / self._total) if self._printed else draws
        # Other numbers of draws are picked out too, but only those ten standard deviations away.
        angles, unwon, total = 2 * int(5 * math.sqrt(draws) + 20) + 1, 0.0, 0.0
        for first in range(0, angles // 2 + 1, _ANGLES_AT_A_TIME):
            turns = np.arange(first, min(first + _ANGLES_AT_A_TIME, angles // 2 + 1))
            angle = 2 * np.pi * turns / angles
            back = np.where(turns, 2, 1) * np.exp(-1j * angle * draws)
            some, every = self._unwon(time, angle), self._any_number(self._total, time, angle)
            unwon, total = unwon + (some @ back).real, total + (every @ back).real
            if max(abs(some[-8:]).max(), abs(every[-1])) < 1e-17:
                break
        return min(1.0, max(0.0, 1 - unwon / total))

    def _pace(self, times: np.ndarray) -> np.ndarray:
        return (1 + 1 / self._total) * np.exp(-times / self._total) if self._printed else np.ones_like(times)

    def _any_number(self, weight: float, time: np.ndarray | float, angle: np.ndarray | float) -> np.ndarray:
        """The characteristic function of the copies held of pieces of this weight."""
        turn = special.expm1(1j * angle)
        if self._printed:
            return np.exp(weight * special.log1p(-np.expm1(-time / self._total) * turn))
        return np.exp(weight / self._total * time * turn)

    def _too_few(
        self, weight: float, copies: int, time: np.ndarray | float, angle: np.ndarray | float
    ) -> list[np.ndarray]:
        """Its terms for 0 copies held, for 1, and so on short of `copies`."""
        rate, terms = time / self._total, []
        log_term = -weight * rate + 0j * angle
        for held in range(min(copies, int(weight) + 1) if self._printed else copies):
            if held:
                odds = (
                    np.log(weight - held + 1) + rate + np.log(-np.expm1(-rate))
                    if self._printed
                    else np.log(weight * rate)
                )
                log_term = log_term + odds - math.log(held) + 1j * angle
            terms.append(np.exp(log_term))
        return terms

    def _unwon(self, time: np.ndarray | float, angle: np.ndarray | float) -> np.ndarray:
        """The characteristic function of the draws by `time`, over the hands that have not won."""
        every = product = self._any_number(self._rest, time, angle)
        by_missing = np.zeros((self._up_to + 1, *product.shape), complex)
        by_missing[0] = 1
        for (weight, copies, for_sale), kinds in self._kinds.items():
            few = self._too_few(weight, copies, time, angle)
            if not self._is_set:
                product = product * sum(few) ** kinds
                continue
            any_number = self._any_number(weight, time, angle)
            every, enough = every * any_number**kinds, any_number - sum(few)
            product = product if for_sale else product * enough**kinds
            for _ in range(kinds * for_sale):
                before, by_missing = by_missing, by_missing * enough
                for held, term in enumerate(few):
                    by_missing[copies - held :] += term * before[: held - copies]
        return every - product * by_missing.sum(axis=0) if self._is_set else product
