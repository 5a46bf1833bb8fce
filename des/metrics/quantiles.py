"""Exact quantiles, with intervals, of values that need not fit in memory."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
from scipy import special

LEVELS = {"p05": 0.05, "p50": 0.5, "p95": 0.95, "p99": 0.99}
Passes = Callable[[], Iterable[np.ndarray]]
"""Yields the same values, in parts, each time that it is called."""

_BUCKETS = 4096
_FITS = 250_000  # values of one bucket to hold in memory


def quantiles(passes: Passes, count: int, levels: Mapping[str, float] = LEVELS) -> dict[str, float]:
    """Each level's quantile, interpolated as pandas does, with `_low` and `_high` from order statistics.

    `count` is the number of values that are not NaN. A bound is NaN where there are too few runs to give one.
    """
    if 0 < count <= _FITS:  # one part is quicker than many
        passes = [np.concatenate(list(passes()))].copy
    ranks = {name: _ranks(level, count) for name, level in levels.items()} if count else {}
    wanted = sorted({rank for four in ranks.values() for rank in four if 0 <= rank < count})
    found = dict(zip(wanted, order_statistics(passes, np.array(wanted)).tolist(), strict=True)) if wanted else {}
    figures: dict[str, float] = {}
    for name, level in levels.items():
        low, under, over, high = (found.get(rank, np.nan) for rank in ranks.get(name, (-1,) * 4))
        figures |= {name: under + (over - under) * (level * (count - 1) % 1), f"{name}_low": low, f"{name}_high": high}
    return figures


def _ranks(level: float, count: int) -> tuple[int, int, int, int]:
    position = level * (count - 1)

    def binomial(tail: float) -> int:
        if (1 - level) ** count >= tail:
            return 0
        return int(np.ceil(special.bdtrik(tail, count, level)))

    return binomial(0.025) - 1, int(position), int(np.ceil(position)), binomial(0.975)


def order_statistics(passes: Passes, ranks: np.ndarray) -> np.ndarray:
    """The values at the given places, from 0, in sorted order. NaN is left out.

    The values are counted into buckets, and only the buckets that hold a wanted place are looked into.
    """
    ends = np.array([(np.fmin.reduce(part), np.fmax.reduce(part)) for part in passes() if len(part)], float)
    least, most = np.nanmin(ends), np.nanmax(ends)
    if least == most:
        return np.full(len(ranks), least)

    def within(chosen: np.ndarray) -> Passes:
        return lambda: (part[chosen.take(_bucket(part, least, most))] for part in passes())

    counts = np.zeros(_BUCKETS + 1, np.int64)
    for part in passes():
        counts += np.bincount(_bucket(part, least, most), minlength=len(counts))
    home = np.cumsum(counts).searchsorted(ranks, "right")
    place, found = ranks - (np.cumsum(counts) - counts)[home], np.empty(len(ranks))
    buckets, small = np.arange(len(counts)), counts[home] <= _FITS
    if small.any():
        chosen = np.isin(buckets, home[small])
        gathered = np.sort(np.concatenate(list(within(chosen)())))
        found[small] = gathered[(np.cumsum(counts * chosen) - counts)[home[small]] + place[small]]
    for crowded in np.unique(home[~small]):
        found[home == crowded] = order_statistics(within(buckets == crowded), place[home == crowded])
    return found


def _bucket(values: np.ndarray, least: float, most: float) -> np.ndarray:
    """Rising with the value, and different for `least` and `most`. NaN has the last bucket to itself."""
    with np.errstate(over="ignore", invalid="ignore"):
        if np.isfinite(most - least):
            scaled = (values - least) / (most - least) * (_BUCKETS - 1)
        else:
            scaled = np.where(np.isnan(values), np.nan, 1.0 * (values > least) + (values >= most))
    return np.fmin(scaled, _BUCKETS).astype(np.intp)
