"""An axis of a measured model's time, which shows the clock if the model says when it opens."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, FuncFormatter

from des.measure.clock import Clock
from des.plots.style import plain

_MOST_TICKS = 6
_ROUND_MINUTES = 1, 2, 5, 10, 15, 30, 60, 120, 180, 240, 360, 720, 1440


def show_clock(ax: Axes, clock: Clock) -> Axes:
    """Label the x axis of a plot that has been drawn."""
    if not clock.opens:
        ax.set_xlabel(plain(f"Time ({clock.unit})") if clock.unit else "Time")
        return ax
    first, last = np.multiply(ax.get_xlim(), clock.unit_seconds) + clock.opening_seconds
    least = (last - first) / 60 / _MOST_TICKS
    step = 60 * next((minutes for minutes in _ROUND_MINUTES if minutes >= least), 1440 * np.ceil(least / 1440))
    seconds = np.arange(np.ceil(first / step) * step, last + 1, step)
    ax.xaxis.set_major_locator(FixedLocator(((seconds - clock.opening_seconds) / clock.unit_seconds).tolist()))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda time, _: _tick(clock.time(time))))
    ax.set_xlabel("Time of day")
    return ax


def _tick(time: str) -> str:
    """The day goes under the time, to keep labels narrow."""
    day, _, time_of_day = time.rpartition(" ")
    return f"{time_of_day}\n{day}".strip()
