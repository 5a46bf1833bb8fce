"""How many tickets the players of an earning table hold by each day, exactly."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logsumexp

from des.games.promotion.exact.hand_odds import LARGEST_HAND, TooLarge, chance_of_any, split
from des.games.promotion.spec.promotion import PromotionSpec

_MOST_CELLS, _MOST_BOOSTED_WORK = 2e8, 1e9


@dataclass(frozen=True)
class Earning:
    totals: np.ndarray
    counts: np.ndarray
    days: int
    daily_limit: int
    pacing: str
    boosts: tuple[int, ...] = ()
    """By day, or empty. `totals` are before boosts, and all that is held is after them."""
    largest_total: int = LARGEST_HAND
    """Past it, the chances of what is held are refused."""

    @classmethod
    def of(cls, game: PromotionSpec) -> "Earning":
        rows = sorted(row for row in (game.players.earning or {}).items() if row[1])
        totals, counts = np.array(rows, np.int64).reshape(-1, 2).T
        boosts = tuple(game.boost_by_day) if max(game.boost_by_day) > 1 else ()
        return cls(totals, counts, game.days, game.players.daily_limit or 0, game.players.pacing, boosts)

    @cached_property
    def active(self) -> int:
        return int(self.counts[self.totals > 0].sum())

    @cached_property
    def is_random(self) -> bool:
        """Whether anyone's tickets by a given day are left to chance."""
        partial = (self.totals > 0) & (self.totals < self.days * self.daily_limit)
        return self.pacing == "spread" and self.days > 1 and bool(partial.any())

    @cached_property
    def range_held(self) -> tuple[np.ndarray, np.ndarray]:
        """By row, the fewest and the most at the close."""
        if self._is_settled(self.days):
            held = np.rint(self.mean_held(self.days)).astype(np.int64)
            return held, held
        a_day = np.clip(self.totals[:, None] - self.daily_limit * np.arange(self.days), 0, self.daily_limit)
        return a_day @ sorted(self.boosts), a_day @ sorted(self.boosts, reverse=True)

    @cached_property
    def most(self) -> int:
        return int(self.range_held[1].max(initial=0))

    def _is_settled(self, day: int) -> bool:
        return not self.is_random or (day == self.days and len(set(self.boosts)) <= 1)

    def _earned(self, day: int) -> np.ndarray:
        if self.pacing == "early":
            return np.minimum(self.totals, day * self.daily_limit)
        if self.pacing == "late":
            return np.maximum(self.totals - (self.days - day) * self.daily_limit, 0)
        return self.totals * day / self.days

    @cached_property
    def _earned_each_day(self) -> np.ndarray:
        return np.diff([self._earned(day) for day in range(self.days + 1)], axis=0)

    def mean_held(self, day: int) -> np.ndarray:
        """By row, at the end of `day`."""
        if not self.boosts:
            return self._earned(day)
        if self.pacing == "spread":
            return self.totals * sum(self.boosts[:day]) / self.days
        return np.array(self.boosts[:day], np.int64) @ self._earned_each_day[:day]

    def held(self, day: int) -> np.ndarray:
        """[row, n]: the chance of holding n tickets at the end of `day`."""
        if self._is_settled(day):
            return (np.rint(self.mean_held(day))[:, None] == np.arange(self.most + 1)).astype(float)
        if self.totals[-1] > self.largest_total or self.days * len(self.totals) * self.most > _MOST_CELLS:
            raise TooLarge
        return self._boosted[day] if self.boosts else self._earned_by(day)

    def _earned_by(self, day: int) -> np.ndarray:
        return split(day * self.daily_limit, (self.days - day) * self.daily_limit, self.totals, finite=True)

    @cached_property
    def _boosted(self) -> list[np.ndarray]:
        """`held` for each day from 0. given[n, t] is the chance of t tickets, given n earned on the days so far."""
        top, limit = int(self.totals[-1]), self.daily_limit
        if (
            max(self.days * min(limit, top) * top, 50 * top, 50 * self.days * len(self.totals)) * self.most
            > _MOST_BOOSTED_WORK
        ):
            raise TooLarge
        given = np.zeros((top + 1, self.most + 1))
        given[0, 0] = 1
        held = [self._earned_by(0) @ given]
        for gone, times in enumerate(self.boosts):
            today = split(limit, gone * limit, np.arange(top + 1), finite=True)
            before, given = given, np.zeros_like(given)
            for n in range(min(limit, top, self.most // times) + 1):
                given[n:, n * times :] += today[n:, n, None] * before[: top + 1 - n, : self.most + 1 - n * times]
            held.append(self._earned_by(gone + 1) @ given)
        return held

    def average(self, by_size: np.ndarray, day: int) -> np.ndarray:
        """The mean, for each row at the end of `day`, of figures whose last axis is the tickets held."""
        if self._is_settled(day):
            return by_size[..., np.rint(self.mean_held(day)).astype(np.int64)]
        try:
            return by_size @ self.held(day).T
        except TooLarge:  # an instant win is in proportion to the tickets, so their mean is enough
            if np.allclose(by_size, by_size[..., 1:2] * np.arange(self.most + 1), rtol=1e-11, atol=0):
                return by_size[..., 1:2] * self.mean_held(day)
            raise

    def chance_of_more(self, tickets: float) -> float:
        """Chernoff's bound, or else Hoeffding's, on the chance that the players ask for more than this in all."""
        try:
            held = self.held(self.days)
        except TooLarge:
            spare, (fewest, most) = max(0, tickets - self.counts @ self.mean_held(self.days)), self.range_held
            return float(np.exp(-2 * spare**2 / (self.counts @ (most - fewest) ** 2.0)))
        with np.errstate(divide="ignore"):
            logs, sizes = np.log(held), np.arange(self.most + 1)
        tilts = np.geomspace(1e-7, 10, 60)
        return float(np.exp(min(0, *(self.counts @ logsumexp(logs + t * sizes, axis=1) - t * tickets for t in tilts))))

    def visits_by_day(self) -> np.ndarray:
        if self.pacing != "spread":
            return (self._earned_each_day > 0) @ self.counts
        slots = self.days * self.daily_limit
        return np.full(self.days, self.counts @ [chance_of_any(self.daily_limit, slots, int(n)) for n in self.totals])

    def wanted(self, day: int) -> tuple[np.ndarray, np.ndarray]:
        """The tickets that all ask for by `day`, and their chances. If random, nearly exact, and not for boosts."""
        mean = float(self.counts @ self.mean_held(day))
        if self._is_settled(day):
            return np.array([round(mean)]), np.ones(1)
        slots, share = self.days * self.daily_limit, day / self.days
        spread = np.sqrt(self.counts @ (self.totals * share * (1 - share) * (slots - self.totals) / (slots - 1)))
        if spread > 30:
            z = np.linspace(-5, 5, 81)
            return np.maximum(np.rint(mean + spread * z), 0).astype(np.int64), np.exp(-(z**2) / 2) / np.exp(
                -(z**2) / 2
            ).sum()
        # The sum's distribution by Fourier transform, on a circle so wide that its far side has no chance.
        size = 4096
        start = max(0, round(mean) - size // 2)
        transform = np.prod(np.fft.rfft(self.held(day), size) ** self.counts[:, None], axis=0)
        chances = np.roll(np.fft.irfft(transform, size), -start)
        likely = np.flatnonzero(chances > 1e-9)
        return start + likely, chances[likely] / chances[likely].sum()
