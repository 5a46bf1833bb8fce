"""A forecast's triangular ranges, for many runs at once. A range may be a single number."""

from typing import Any

import numpy as np
from scipy import stats

from des.games.promotion.spec.values import Triangular


def _shape(stated: Triangular) -> tuple[Any, ...]:
    width = stated.high - stated.low
    return (stated.likely - stated.low) / width, stated.low, width


def at_quantile(stated: Triangular, quantiles: np.ndarray) -> np.ndarray:
    if stated.low == stated.high:
        return np.full(quantiles.shape, float(stated.low))
    return stats.triang.ppf(quantiles, *_shape(stated))


def share_below(stated: Triangular, values: np.ndarray) -> np.ndarray:
    if stated.low == stated.high:
        return 1.0 * (values >= stated.low)
    return stats.triang.cdf(values, *_shape(stated))
