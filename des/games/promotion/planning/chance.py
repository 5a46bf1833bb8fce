"""A chance, with how well it is known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from des.metrics.intervals import wilson

_FEWEST_SEEN = 10  # simulated events; fewer give no figure


class Chance(NamedTuple):
    """NaN is unknown."""

    value: float
    is_exact: bool = True
    low: float = np.nan
    high: float = np.nan
    """The 95% interval, if the value was simulated."""
    at_best: float = np.nan
    """A bound, for a value that may be unknown."""

    def times(self, share: "Chance") -> "Chance":
        """The chance of this, and then of something that has the chance `share`."""
        if self.value == 0 or share.value == 0:
            return Chance(0.0, (self if self.value == 0 else share).is_exact)
        value = self.value * share.value
        if np.isnan(value):
            return Chance(value, False, at_best=np.fmax(self.value, self.at_best))
        if np.isnan(self.low) and np.isnan(share.low):
            return Chance(value, self.is_exact and share.is_exact)
        low = np.fmin(self.value, self.low) * np.fmin(share.value, share.low)
        return Chance(value, False, low, np.fmax(self.value, self.high) * np.fmax(share.value, share.high))

    def opposite(self) -> "Chance":
        if self.high == 1:  # the simulation cannot tell the opposite from never
            return UNKNOWN
        return Chance(1 - self.value, self.is_exact, 1 - self.high, 1 - self.low)

    def at_most(self, bound: float) -> "Chance":
        """Held to what is known to be possible."""
        if np.isnan(self.value):
            return self._replace(at_best=float(np.fmin(self.at_best, bound)))
        if self.is_exact and self.value <= bound * (1 + 1e-9):
            return self
        value, low, high = np.minimum([self.value, self.low, self.high], bound).tolist()
        return Chance(value, False, low, high)

    def as_bound(self) -> "Chance":
        """For a chance that something else, of which too little is known, can only lower."""
        return self.times(UNKNOWN)

    def cells(self, whose: str) -> dict[str, float]:
        """For a row of a table. Their names start with `whose`, if it is not empty."""
        cells = {
            "chance": self.value,
            "one_in": 1 / self.value if self.value else np.nan,
            "chance_low": self.low,
            "chance_high": self.high,
            "chance_at_best": self.at_best,
            "chance_exact": self.is_exact,
        }
        return {f"{whose}_{name}" if whose else name: cell for name, cell in cells.items()}


SURE, UNKNOWN = Chance(1.0), Chance(np.nan, is_exact=False)


def about(value: float) -> Chance:
    return Chance(float(value), is_exact=False)


def mean_of(chances: Sequence[Chance], weights: np.ndarray) -> Chance:
    """The interval is the mean of their intervals, which errs on the wide side."""
    counted = [chance for chance, weight in zip(chances, weights, strict=True) if weight > 0]
    if not counted:
        return UNKNOWN
    if all(chance.is_exact and chance.value == 0 for chance in counted):
        return Chance(0.0)
    ends = [(each.value, np.fmin(each.value, each.low), np.fmax(each.value, each.high)) for each in counted]
    value, low, high = np.average(ends, axis=0, weights=weights[weights > 0]).tolist()
    if np.isnan(value):
        return UNKNOWN
    return Chance(value, False, low, high) if low < high else about(value)


def simulated_share(some: np.ndarray, among: np.ndarray) -> Chance:
    """From counts by run. Those of one run hang together, so they count as fewer independent trials."""
    if some.sum() < _FEWEST_SEEN:
        return UNKNOWN
    share = some.sum() / among.sum()
    variance = np.sum((some - share * among) ** 2) / among.sum() ** 2
    trials = min(among.sum(), share * (1 - share) / variance) if variance > 1e-30 else np.count_nonzero(among)
    low, high = wilson(share, trials)
    return Chance(float(share), False, float(low), float(high))
