"""The figures of pooled values, with intervals that treat runs as independent, and never values.

Each figure is a ratio of two totals, or a percentile, whose interval follows from that of the share of values below
it (Woodruff, 1952). The spread comes from the groups of runs, by the delta method.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy import special

from des.metrics.pooled import ALL, GROUPS, Pool, Pooled

POOLED = "pooled"
PERCENTILES = {"p50": 0.5, "p90": 0.9, "p95": 0.95, "p99": 0.99}
TIMES = "mean", *PERCENTILES
SHARES = "on_time", "gave_up"
COLUMNS = "count", *TIMES, *SHARES
_TAIL = 0.025
_UNKNOWN = math.nan, math.nan
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Ratio:
    """One total over another, where each is a sum over independent groups of runs."""

    parts: np.ndarray
    divisors: np.ndarray
    runs: np.ndarray

    @cached_property
    def value(self) -> float:
        return float(self.parts.sum() / self.divisors.sum()) if self.divisors.any() else math.nan

    @cached_property
    def swings(self) -> np.ndarray:
        """How far each group pulls the ratio."""
        swings = (self.parts - self.value * self.divisors) / max(self.divisors.sum(), 1)
        return np.where(np.abs(swings) > _ROUNDING * abs(self.value), swings, 0)

    @cached_property
    def groups(self) -> int:
        """Those that tell something."""
        return int(np.count_nonzero(self.divisors))

    @cached_property
    def error(self) -> float:
        return math.sqrt(self.swings @ self.swings * self.groups / (self.groups - 1))

    def margin(self, tail: float) -> float:
        """Student's: the true ratio lies further above the value, or further below, with the chance `tail`."""
        return special.stdtrit(self.groups - 1, 1 - tail) * self.error if self.groups > 1 else math.nan

    def bounds(self, tail: float) -> tuple[float, float]:
        """Student's, moved out on the side to which the groups are skewed by Johnson's (1978) correction."""
        margin, shift = self.margin(tail), 0.0
        if margin > 0:
            shift = (self.swings**3).sum() / self.error**2 * (2 * (margin / self.error) ** 2 + 1) / 6
        return self.value - margin + min(shift, 0), self.value + margin + max(shift, 0)

    def share_bounds(self, tail: float) -> tuple[float, float]:
        """For a ratio that is a share. They are even on the logit scale, so they reach further from the nearer end."""
        if self.groups < 2:
            return _UNKNOWN
        share = self.value
        if not 0 < share < 1:  # no run had an exception, so only so many runs can have one
            doubt = 1 - tail ** (1 / self.runs[self.divisors > 0].sum())
            return max(0, share - doubt), min(1, share + doubt)
        margin = self.margin(tail) / (share * (1 - share))
        low, high = special.expit(special.logit(share) + np.array([-margin, margin]))
        return min(low, share), max(high, share)


@dataclass(frozen=True, eq=False)
class PooledFigure:
    value: float
    bounds: Callable[[float], tuple[float, float]]
    """The lower and the upper bound, each wrong with the given chance. NaN where there are too few runs for one."""
    swings: np.ndarray
    """How far each group of runs pulls it, up to a factor."""

    def interval(self) -> tuple[float, float]:
        return self.bounds(_TAIL)

    def less(self, other: "PooledFigure", *, paired: bool = True) -> "PooledFigure":
        """The difference, with Zou and Donner's bounds (MOVER). It is `paired` if both are of the same runs."""
        size = np.linalg.norm(self.swings) * np.linalg.norm(other.swings) if paired else 0
        correlation = self.swings @ other.swings / size if size else 0
        difference = self.value - other.value

        def combined(one: float, another: float) -> float:
            return math.sqrt(max(one**2 + another**2 - 2 * correlation * one * another, 0))

        def bounds(tail: float) -> tuple[float, float]:
            (low, high), (other_low, other_high) = self.bounds(tail), other.bounds(tail)
            if size and not difference and np.array_equal(self.swings, other.swings):  # the very same runs
                return 0, 0
            below = combined(self.value - low, other_high - other.value)
            return difference - below, difference + combined(high - self.value, other.value - other_low)

        return PooledFigure(difference, bounds, self.swings - other.swings)


ABSENT = PooledFigure(math.nan, lambda tail: _UNKNOWN, np.zeros(GROUPS))


def figure(pooled: Pooled, name: str, kind: str, column: str) -> PooledFigure:
    pool = pooled.pools[name, kind]
    counts = _by_group(pool, pool.counts.sum(axis=1))
    totals, on_time, judged, gave_up, everyone = _by_group(pool, pool.sums).T
    if column == "count":
        ratio = Ratio(counts, pooled.runs, pooled.runs)
        return PooledFigure(ratio.value, partial(_confined, ratio, 0), ratio.swings)
    if column in SHARES:
        ratio = Ratio(on_time, judged, pooled.runs) if column == "on_time" else Ratio(gave_up, everyone, pooled.runs)
        return PooledFigure(ratio.value, ratio.share_bounds, ratio.swings)
    if column == "mean" or not counts.any():
        ratio = Ratio(totals, counts, pooled.runs)
        floor = 0 if (pool.least >= 0).all() else -math.inf
        return PooledFigure(ratio.value, partial(_confined, ratio, floor), ratio.swings)
    return _percentile(pool, PERCENTILES[column], counts, pooled.runs)


def _by_group(pool: Pool, values: np.ndarray) -> np.ndarray:
    every_group = np.zeros((GROUPS, *values.shape[1:]))
    every_group[pool.groups] = values
    return every_group


def _confined(ratio: Ratio, floor: float, tail: float) -> tuple[float, float]:
    low, high = ratio.bounds(tail)
    return float(np.maximum(low, floor)), high


def _percentile(pool: Pool, level: float, counts: np.ndarray, runs: np.ndarray) -> PooledFigure:
    """Interpolated as pandas does, with each bucket's values spread evenly from its least to its most."""
    sizes = pool.counts.sum(axis=0)
    ends = sizes.cumsum()
    ranks, values = np.column_stack([ends - sizes, ends - 1]).ravel(), np.column_stack([pool.least, pool.most]).ravel()

    def at(share: float) -> float:
        return float(np.interp(share * (ends[-1] - 1), ranks, values))

    part_below = np.clip((level * ends[-1] - (ends - sizes)) / sizes, 0, 1)  # of each bucket
    below = Ratio(_by_group(pool, pool.counts @ part_below), counts, runs)

    def bounds(tail: float) -> tuple[float, float]:
        low, high = map(at, below.share_bounds(tail))
        if level > 0.5 and low < high:
            slope = (at(level) - at(1 - 4 * (1 - level))) / math.log(4)
            high = max(high, at(level) + slope * _tail_reach(level, below.margin(tail), runs.sum()))
        # With so few values, even independent ones might all lie on one side of the percentile.
        has_floor, has_ceiling = (not below.swings.any() or side ** ends[-1] < tail for side in (1 - level, level))
        return low if has_floor else math.nan, high if has_ceiling else math.nan

    return PooledFigure(at(level), bounds, -below.swings)


def _tail_reach(level: float, margin: float, runs: int) -> float:
    """The log of the factor by which more values may lie beyond a high percentile than the runs suggest.

    The longest waits come from a few bad runs. A job that has met none of them has a low percentile, a small spread,
    and no values up there to take a bound from. So the bound follows the tail on at its own exponential slope. The
    first term is Woodruff's. The other two fade as runs are added, and their constants were fitted so that the
    intervals of queues hold about 95% of the time. `benchmarks/pooled.py` checks that on other seeds and queues.
    """
    relative_margin, depth = margin / (1 - level), -math.log(1 - level)
    return (relative_margin + relative_margin**2 / 3) * (1 + depth**3 / (30 * math.sqrt(runs)))


def figure_name(name: str, kind: str, column: str) -> str:
    """What a cell of the table is called where a metric could stand, such as "pooled.doctors.urgent.p95"."""
    return f"{POOLED}.{name}.{column}" if kind == ALL else f"{POOLED}.{name}.{kind}.{column}"


def is_pooled(name: str) -> bool:
    """Whether it has the form that `figure_name` gives."""
    return name.startswith(f"{POOLED}.") and name.count(".") > 1 and name.rpartition(".")[2] in COLUMNS


def cells(pooled: Pooled) -> dict[str, tuple[str, str, str]]:
    """The name, kind and column of each figure, under what it is called."""
    return {figure_name(*row, column): (*row, column) for row in pooled.rows() for column in COLUMNS}


def table(pooled: Pooled) -> pd.DataFrame:
    rows = []
    for name, kind in pooled.rows():
        row: dict[str, object] = {"name": name, "kind": kind}
        for column in COLUMNS:
            found = figure(pooled, name, kind, column)
            low, high = found.interval()
            row |= {column: found.value, f"{column}_low": float(low), f"{column}_high": float(high)}
        rows.append(row)
    return pd.DataFrame(rows)
