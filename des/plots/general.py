"""Pictures that suit any model."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from des.core import wording
from des.core.errors import InputError, suggest
from des.core.records import Replay, pick
from des.experiments.result import Result
from des.metrics.intervals import student, wilson
from des.plots.style import BLUE, COLOURS, GREY, RED, axes, plain

_MOST_BARS = 60
_MOST_NAMED_CURVES = 12
_DASHES = ("-", "--", ":", "-.")
_NUMBERS = FuncFormatter(lambda value, _: f"{value:,.10g}")


def convergence(result: Result, metric: str, ax: Axes | None = None, *, truth: float | None = None) -> Axes:
    """The mean of the first runs as they add up, with its 95% interval, and the true value if it is known."""
    runs, values = _present(result, metric)
    # Intervals from the first few runs are so wide that they would flatten the rest.
    counts = np.unique(np.geomspace(10 if len(values) > 50 else 1, len(values), 400).round().astype(int))
    shifted = values - values[0]
    total, squares = shifted.cumsum()[counts - 1], (shifted**2).cumsum()[counts - 1]
    mean = values[0] + total / counts
    sd = np.sqrt(np.maximum(squares - total**2 / counts, 0) / np.maximum(counts - 1, 1))
    low, high = wilson(mean, counts) if metric in result.chances else student(mean, sd, counts)
    style = wording.percent if metric in result.chances else wording.number
    title = f"{metric}: {style(mean[-1])} ({style(low[-1])} to {style(high[-1])})"
    ax = axes(ax, title=title, x=f"Runs (seed {result.seed})", y="Mean so far")
    ax.plot(runs[counts - 1] + 1, mean, color=BLUE, label="Mean")
    ax.fill_between(runs[counts - 1] + 1, low, high, color=BLUE, alpha=0.2, linewidth=0, label="95% interval")
    if truth is not None:
        ax.axhline(truth, color=RED, linestyle="--", linewidth=1, label=f"Exact: {style(truth)}")
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter(_NUMBERS)
    ax.yaxis.set_major_formatter(PercentFormatter(1) if metric in result.chances else _NUMBERS)
    ax.legend(frameon=False)
    return ax


def histogram(result: Result, metric: str, ax: Axes | None = None, *, label: str | None = None) -> Axes:
    """The share of runs at each value, and the mean with its 95% interval. Label several to share an Axes."""
    _, values = _present(result, metric)
    ax = axes(ax, title=f"{metric} over {result.count:,} runs (seed {result.seed})", x=metric, y="Share of runs")
    colour = COLOURS[len(ax.containers) % len(COLOURS)]
    edges = _edges(values, ax.containers[0][0].get_width() if ax.containers else None)
    shares = np.histogram(values, edges)[0] / result.count
    ax.bar(edges[:-1], shares, np.diff(edges), align="edge", color=colour, alpha=0.5, linewidth=0)
    figures = result.summary().loc[metric]
    legend = f"{label}: mean" if label else "Mean"
    missing = "" if len(values) == result.count else f"; no value in {wording.percent(1 - len(values) / result.count)}"
    ax.axvline(figures["mean"], color=colour, label=plain(f"{legend} {wording.estimate(figures)}{missing}"))
    if np.isfinite(figures["low"]):
        ax.axvspan(figures["low"], figures["high"], color=colour, alpha=0.3, linewidth=0)
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=bool((values % 1 == 0).all())))
    ax.xaxis.set_major_formatter(_NUMBERS)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.margins(y=0.25)  # room for the legend
    ax.legend(loc="upper right", framealpha=0.9, edgecolor="none")
    return ax


def sweep_curve(frame: pd.DataFrame, x: str, metric: str, ax: Axes | None = None) -> Axes:
    """A metric of `des.sweep` against one varied key, with 95% intervals: a curve for each setting of the others."""
    if "metric" not in frame:
        raise InputError("give the frame of a sweep of metrics, not of a table.")
    keys = list(frame.columns[: frame.columns.get_loc("metric")])
    x = f"vary.{x}" if f"vary.{x}" in keys else x
    if x not in keys:
        raise InputError(f'the sweep did not vary "{x}". {suggest(x, keys)}')
    rows = pick("metric", metric, dict(iter(frame.groupby("metric"))))
    numeric = pd.api.types.is_numeric_dtype(rows[x]) and rows[x].dtype != bool
    rows = rows.sort_values(x, kind="stable") if numeric else rows
    places, names = (rows[x].to_numpy(), None) if numeric else pd.factorize(rows[x].map(str))
    settings = [", ".join(f"{key} = {row[key]}" for key in keys if key != x) for row in rows.to_dict("records")]
    ax = axes(ax, title=f"{metric} by {x}, with 95% intervals (seed {rows['seed'].iloc[0]})", x=x, y=metric)
    curves = list(dict.fromkeys(settings))
    for number, setting in enumerate(curves):
        chosen = np.array(settings) == setting
        mean, low, high = rows.loc[chosen, ["mean", "low", "high"]].to_numpy(float).T
        lap, colour = divmod(number, len(COLOURS))
        ax.errorbar(
            places[chosen] + (0 if numeric else 0.4 * ((number + 0.5) / len(curves) - 0.5)),
            mean,
            np.maximum([mean - low, high - mean], 0),
            color=COLOURS[colour],
            linestyle=_DASHES[lap % len(_DASHES)] if numeric else "none",
            marker="o",
            markersize=4,
            capsize=3,
            label=plain(setting),
        )
    if names is not None:
        ax.set_xticks(range(len(names)), map(plain, names))
        ax.set_xlim(-0.5, len(names) - 0.5)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=pd.api.types.is_integer_dtype(rows[x])))
    ax.yaxis.set_major_formatter(_NUMBERS)
    if 1 < len(curves) <= _MOST_NAMED_CURVES:
        ax.legend(frameon=False)
    return ax


def path(replay: Replay, column: str, ax: Axes | None = None) -> Axes:
    """One column of a run's event log through time."""
    values = pick("column", column, dict(replay.events.items())).dropna()
    if not pd.api.types.is_numeric_dtype(values):
        raise InputError(f'the column "{column}" does not hold numbers.')
    ax = axes(ax, title=f"{column} in run {replay.run} of seed {replay.seed}", x="Time", y=column)
    ax.step(replay.events["time"][values.index], values, where="post", color=GREY if ax.lines else BLUE)
    ax.yaxis.set_major_formatter(_NUMBERS)
    return ax


def _present(result: Result, metric: str) -> tuple[np.ndarray, np.ndarray]:
    """The runs that have a value, and their values."""
    values = result.values(metric).astype(float)
    runs = np.flatnonzero(~np.isnan(values))
    if not len(runs):
        raise InputError(f"no run has a value of {metric}.")
    return runs, values[runs]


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
