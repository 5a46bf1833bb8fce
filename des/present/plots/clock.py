"""An axis of a measured model's time, which shows the clock if the model says when it opens."""

import numpy as np

from des.measure.clock import Clock
from des.present.plots.style import Axes, plain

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
    times = (seconds - clock.opening_seconds) / clock.unit_seconds
    ax.set_xticks(times, [_tick(clock.time(time)) for time in times])
    ax.set_xlabel("Time of day")
    return ax


def with_legend(ax: Axes) -> Axes:
    """Time starts at 0, and the legend gets room above what is drawn."""
    low, high = ax.get_ylim()
    ax.set(xlim=(0, None), ylim=(low, high + 0.18 * (high - low)))
    ax.legend(loc="upper right", ncols=3, frameon=False, fontsize=9, columnspacing=1, handlelength=1.4)
    return ax


def _tick(time: str) -> str:
    """The day goes under the time, to keep labels narrow."""
    day, _, time_of_day = time.rpartition(" ")
    return f"{time_of_day}\n{day}".strip()
