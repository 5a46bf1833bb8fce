"""Poisson arrivals whose rate changes."""

import math
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import accumulate

import numpy as np
import simpy

from des.measure.window import ROUNDING, MeasuringError, is_number

_AT_A_TIME = 256


def gaps(
    env: simpy.Environment, stream: np.random.Generator, name: str, rates: Iterable[float] | float, period: float
) -> Iterator[float]:
    if isinstance(rates, Mapping | Set) or getattr(rates, "ndim", 1) > 1:  # these would give their keys, or no order
        raise MeasuringError(f'give the rates of the arrivals "{name}" as a list, one for each period in turn.')
    steps = list(rates) if isinstance(rates, Iterable) else [rates]
    for rate in steps:
        if not (is_number(rate) and 0 <= rate < math.inf):
            raise MeasuringError(f'each rate of the arrivals "{name}" must be a number of 0 or more, not {rate!r}.')
    if not any(steps):
        raise MeasuringError(f'the arrivals "{name}" need a rate above 0 in some period.')
    if not (is_number(period) and 0 < period < math.inf):
        raise MeasuringError(f'the period of the arrivals "{name}" must be a time above 0, not {period!r}.')
    return _inverted(env, stream, list(map(float, steps)), float(period))


def _inverted(
    env: simpy.Environment, stream: np.random.Generator, rates: list[float], period: float
) -> Iterator[float]:
    """Arrivals at a rate of 1, with time stretched so that as many are expected by each moment as the rates say."""
    expected, cycle = [0, *accumulate(rate * period for rate in rates)], len(rates) * period
    last = reached = -1.0
    while True:
        for unit_gap in stream.standard_exponential(_AT_A_TIME).tolist():
            if env.now > last * (1 + ROUNDING):  # at first, or if the process has waited for something else as well
                cycles, within = divmod(last := env.now, cycle)
                step = min(int(within / period), len(rates) - 1)
                reached = cycles * expected[-1] + expected[step] + (within - step * period) * rates[step]
            cycles, within = divmod(reached := reached + unit_gap, expected[-1])
            step = bisect(expected, within) - 1  # never one with a rate of 0
            time = max(last, cycles * cycle + step * period + (within - expected[step]) / rates[step])
            yield time - last
            last = time


def until_closing(env: simpy.Environment, endless: Iterator[float], closes: float) -> Iterator[float]:
    """The gaps that end before closing time."""
    time = 0.0
    for gap in endless:
        time = max(time, env.now) + gap
        if time >= closes:
            return
        yield gap
