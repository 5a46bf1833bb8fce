"""Exact quantiles, with intervals, of values that need not fit in memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np
from scipy import special

LEVELS = {"p05": 0.05, "p50": 0.5, "p95": 0.95, "p99": 0.99}
Passes = Callable[[], Iterable[np.ndarray]]
"""Yields the same values, in parts, each time that it is called."""

_FITS = 500_000
_STRIDE = 256
_BLOCK = 250_000


def quantiles(passes: Passes, count: int, levels: Mapping[str, float] = LEVELS) -> dict[str, float]:
    """Each level's quantile, interpolated as pandas does, with `_low` and `_high` from order statistics.

    `count` is the number of values that are not NaN. A bound is NaN where there are too few runs to give one.
    """
    ranks = {name: _ranks(level, count) for name, level in levels.items()} if count else {}
    wanted = sorted({rank for four in ranks.values() for rank in four if 0 <= rank < count})
    found = dict(zip(wanted, order_statistics(passes, count, wanted), strict=True))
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


def order_statistics(passes: Passes, count: int, ranks: list[int]) -> list[float]:
    """The values at the given places, from 0, in sorted order."""
    if not ranks:
        return []
    if count <= _FITS:
        return _sorted(np.concatenate(list(passes())))[ranks].tolist()
    # A first pass keeps every 256th value of each sorted block, which brackets any rank. A second looks inside.
    marks = [block[_STRIDE - 1 :: _STRIDE].copy() for block in _blocks(passes())]
    sketch = np.concatenate([[-np.inf], np.sort(np.concatenate(marks)), [np.inf]])
    lows = sketch[[max(0, rank // _STRIDE - len(marks)) for rank in ranks]]
    highs = sketch[[min(len(sketch) - 1, rank // _STRIDE + 1) for rank in ranks]]
    up_to_low = np.zeros(len(ranks), np.int64)
    inside: list[list[np.ndarray]] = [[] for _ in ranks]
    for part in _blocks(passes()):
        starts, stops = part.searchsorted(lows, "right"), part.searchsorted(highs, "left")
        up_to_low += starts
        for kept, start, stop in zip(inside, starts, stops, strict=True):
            kept.append(part[start:stop].copy())
    values = []
    for rank, low, high, passed, kept in zip(ranks, lows, highs, up_to_low, inside, strict=True):
        between = np.concatenate([[low], np.sort(np.concatenate(kept)), [high]])
        values.append(float(between[np.clip(rank - passed + 1, 0, len(between) - 1)]))
    return values


def _blocks(parts: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """The parts, joined into large sorted blocks. Each block widens a bracket, so small ones would fill memory."""
    held, size = [], 0
    for part in parts:
        held.append(part)
        size += len(part)
        if size >= _BLOCK:
            yield _sorted(np.concatenate(held))
            held, size = [], 0
    if held:
        yield _sorted(np.concatenate(held))


def _sorted(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values.astype(float, copy=False))
    return ordered[: ordered.searchsorted(np.nan)]
