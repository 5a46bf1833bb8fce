"""95% intervals."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

Z = float(special.ndtri(0.975))
_OUTCOMES = np.array([[0, 0, 1, 1], [0, 1, 0, 1]])
Bounds = tuple[np.ndarray, np.ndarray]
Limits = tuple[Any, Any]
"""The least and the most that a figure can be: numbers, or arrays by row."""
NO_LIMITS: Limits = -np.inf, np.inf


def wilson(chance: ArrayLike, trials: ArrayLike) -> Bounds:
    """Wilson's interval, which keeps its width when every trial agrees."""
    p, n = np.asarray(chance, float), np.asarray(trials, float)
    with np.errstate(divide="ignore", invalid="ignore"):
        centre = (p + Z**2 / (2 * n)) / (1 + Z**2 / n)
        half = Z * np.sqrt(p * (1 - p) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return np.where(p == 0, 0.0, centre - half), np.where(p == 1, 1.0, centre + half)


def student(mean: ArrayLike, sd: ArrayLike, count: ArrayLike) -> Bounds:
    """Student's interval for a mean. NaN for fewer than two values."""
    m, n = np.asarray(mean, float), np.asarray(count, float)
    with np.errstate(divide="ignore", invalid="ignore"):
        half = special.stdtrit(n - 1, 0.975) * np.asarray(sd) / np.sqrt(n)
    return m - half, m + half


def confined(mean: Any, low: Any, high: Any, limits: Limits) -> Bounds:
    """The bounds, cut back to what is possible. Rounding may put a mean just outside, and it stays between them."""
    return np.maximum(low, np.fmin(limits[0], mean)), np.minimum(high, np.fmax(limits[1], mean))


def widest(*several: dict[str, Limits]) -> dict[str, Limits]:
    """Metrics' limits that hold for all runs, when each run or chunk states its own."""
    found = dict(several[0])
    for limits in several[1:]:
        for name, (least, most) in limits.items() if limits != found else ():
            known = found.get(name, (least, most))
            found[name] = min(least, known[0]), max(most, known[1])
    return found


def mean_interval(values: ArrayLike, limits: Limits = NO_LIMITS) -> tuple[float, float, float]:
    """The mean of independent values, with its bounds: Wilson's for booleans, else Student's, within `limits`."""
    x = np.asarray(values)
    mean = float(x.mean())
    sd = x.std(ddof=1) if len(x) > 1 else np.nan
    low, high = wilson(mean, len(x)) if x.dtype == bool else student(mean, sd, len(x))
    low, high = confined(mean, low, high, limits)
    return mean, float(low), float(high)


def paired(
    first: np.ndarray, second: np.ndarray, *, chance: bool, weights: tuple[np.ndarray, np.ndarray] | None = None
) -> dict[str, float]:
    """The mean of `second` less that of `first`, where equal positions used the same random numbers.

    NaN marks a run without a value. Each mean is over its own runs, by `weights` for a ratio of totals, so that the
    difference is that of the figures which the two games report alone.
    """
    values = np.array([first, second], float)
    weight = ~np.isnan(values) * np.array(weights or [[1], [1]], float)
    values, count = np.nan_to_num(values), np.count_nonzero(weight, axis=1).min()
    means, error = _weighted_difference(values, weight)
    difference = means[1] - means[0]
    low = high = np.nan
    if count > 1 and (weights or not chance):
        low, high = map(float, student(difference, error * count / np.sqrt(count - 1), count))
    if count > 1 and chance:
        # Agresti and Min's half a run for each pair of outcomes keeps the width when the games never disagree.
        shares = np.append(np.ones(values.shape[1]), [0.5] * 4)
        values, weight = np.hstack([values, _OUTCOMES]), np.hstack([weight, np.ones((2, 4))])
        (before, after), error = _weighted_difference(values, weight, shares)
        low = max(-1, np.nanmin([low, after - before - Z * error, difference]))
        high = min(1, np.nanmax([high, after - before + Z * error, difference]))
    return {"baseline_mean": means[0], "mean": means[1], "difference": difference, "low": low, "high": high}


def _weighted_difference(values: np.ndarray, weight: np.ndarray, shares: ArrayLike = 1) -> tuple[np.ndarray, float]:
    """Two weighted means, and the delta method's standard error of their difference. A run may count as a share."""
    with np.errstate(divide="ignore", invalid="ignore"):
        totals = (weight * shares).sum(axis=1, keepdims=True)
        means = (weight * shares * values).sum(axis=1, keepdims=True) / totals
        influence = weight * (values - means) / totals
    return means[:, 0], float(np.sqrt(np.sum(np.square(influence[1] - influence[0]) * shares)))
