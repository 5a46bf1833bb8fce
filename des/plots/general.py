"""Pictures that suit any model."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from des.core import wording
from des.core.errors import InputError
from des.core.model import Replay
from des.core.records import pick
from des.experiments.result import Result
from des.plots.style import BLUE, COLOURS, GREY, RED, axes, plain

_MOST_BARS = 60
NUMBERS = FuncFormatter(lambda value, _: f"{value:,.10g}")


def convergence(result: Result, metric: str, ax: Axes | None = None, *, truth: float | None = None) -> Axes:
    """The mean of the first runs as they add up, with its 95% interval, and the true value if it is known."""
    runs, mean, low, high = result.so_far(metric)[["runs", "mean", "low", "high"]].to_numpy().T
    style = wording.percent if metric in result.chances else wording.number
    title = f"{metric}: {style(mean[-1])} ({style(low[-1])} to {style(high[-1])})"
    ax = axes(ax, title=title, x=f"Runs (seed {result.seed})", y="Mean so far")
    ax.plot(runs, mean, color=BLUE, label="Mean")
    ax.fill_between(runs, low, high, color=BLUE, alpha=0.2, linewidth=0, label="95% interval")
    if truth is not None:
        ax.axhline(truth, color=RED, linestyle="--", linewidth=1, label=f"Exact: {style(truth)}")
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter(NUMBERS)
    ax.yaxis.set_major_formatter(PercentFormatter(1) if metric in result.chances else NUMBERS)
    ax.legend(frameon=False)
    return ax


def histogram(result: Result, metric: str, ax: Axes | None = None, *, label: str | None = None) -> Axes:
    """The share of runs at each value, and the mean with its 95% interval. Label several to share an Axes."""
    values, figures = _present(result, metric), result.summary().loc[metric]
    if np.isnan(figures["p50"]):
        raise InputError(f"the {result.engine} engine gives only the mean of {metric}, and not how it varies.")
    ax = axes(ax, title=f"{metric} over {result.count:,} runs (seed {result.seed})", x=metric, y="Share of runs")
    colour = COLOURS[len(ax.containers) % len(COLOURS)]
    edges = _edges(values, ax.containers[0][0].get_width() if ax.containers else None)
    shares = np.histogram(values, edges)[0] / result.count
    ax.bar(edges[:-1], shares, np.diff(edges), align="edge", color=colour, alpha=0.5, linewidth=0)
    legend = f"{label}: mean" if label else "Mean"
    missing = "" if len(values) == result.count else f"; no value in {wording.percent(1 - len(values) / result.count)}"
    ax.axvline(figures["mean"], color=colour, label=plain(f"{legend} {wording.estimate(figures)}{missing}"))
    if np.isfinite(figures["low"]):
        ax.axvspan(figures["low"], figures["high"], color=colour, alpha=0.3, linewidth=0)
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=bool((values % 1 == 0).all())))
    ax.xaxis.set_major_formatter(NUMBERS)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.margins(y=0.25)  # room for the legend
    ax.legend(loc="upper right", framealpha=0.9, edgecolor="none")
    return ax


def path(replay: Replay, column: str, ax: Axes | None = None) -> Axes:
    """One column of a run's event log through time."""
    values = pick("column", column, dict(replay.events.items())).dropna()
    if not pd.api.types.is_numeric_dtype(values):
        raise InputError(f'the column "{column}" does not hold numbers.')
    ax = axes(ax, title=f"{column} in run {replay.run} of seed {replay.seed}", x="Time", y=column)
    ax.step(replay.events["time"][values.index], values, where="post", color=GREY if ax.lines else BLUE)
    ax.yaxis.set_major_formatter(NUMBERS)
    return ax


def _present(result: Result, metric: str) -> np.ndarray:
    values = result.values(metric).astype(float)
    if np.isnan(values).all():
        raise InputError(f"no run has a value of {metric}.")
    return values[~np.isnan(values)]


def _edges(values: np.ndarray, shared_width: float | None) -> np.ndarray:
    """Histograms on one Axes share a width of bin, so that their heights can be compared."""
    low, spread = values.min(), np.ptp(values)
    # Whole numbers get bins of whole steps, or some bins would hold more of them than their neighbours.
    step = 0 if (values % 1).any() else max(1, np.gcd.reduce((values - low).astype(np.int64)))
    width = (spread + step or 1) / int(np.clip(np.sqrt(len(values)), 10, _MOST_BARS))
    width = step * np.ceil(width / step) if step else width
    if shared_width and spread / shared_width < 10 * _MOST_BARS:
        width = shared_width
    start = low - min(step, width) / 2
    return start + width * np.arange((values.max() - start) // width + 2)
