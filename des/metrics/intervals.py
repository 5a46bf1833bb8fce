"""95% intervals."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

Z = float(special.ndtri(0.975))
Bounds = tuple[np.ndarray, np.ndarray]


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


def mean_interval(values: ArrayLike) -> tuple[float, float, float]:
    """The mean of independent values, with its bounds: Wilson's for booleans, else Student's."""
    x = np.asarray(values)
    mean = float(x.mean())
    sd = x.std(ddof=1) if len(x) > 1 else np.nan
    low, high = wilson(mean, len(x)) if x.dtype == bool else student(mean, sd, len(x))
    return mean, float(low), float(high)


def paired(first: np.ndarray, second: np.ndarray, *, chance: bool) -> dict[str, float]:
    """The mean of `second` less that of `first`, where equal positions met the same luck.

    NaN marks a run without a value. Each mean is over its own runs, so that the difference is that of the
    figures which the two games report alone.
    """
    a, b = np.asarray(first, float), np.asarray(second, float)
    counts = [np.count_nonzero(~np.isnan(x)) for x in (a, b)]
    means = [float(np.nanmean(x)) if count else np.nan for x, count in zip((a, b), counts, strict=True)]
    difference, n = means[1] - means[0], len(a)
    if min(counts) < 2:
        low = high = np.nan
    elif chance and min(counts) == n:
        # Agresti and Min's half a run in each cell keeps the width when the games never disagree.
        gains, losses = np.sum(b > a) + 0.5, np.sum(b < a) + 0.5
        centre = (gains - losses) / (n + 2)
        half = Z * np.sqrt(gains + losses - (gains - losses) ** 2 / (n + 2)) / (n + 2)
        low, high = max(-1, min(centre - half, difference)), min(1, max(centre + half, difference))
    else:
        influence = np.nan_to_num(b - means[1]) / counts[1] - np.nan_to_num(a - means[0]) / counts[0]
        error = np.sqrt(np.sum(influence**2) * min(counts) / (min(counts) - 1))
        low, high = map(float, student(difference, error * np.sqrt(min(counts)), min(counts)))
    return {"baseline_mean": means[0], "mean": means[1], "difference": difference, "low": low, "high": high}
