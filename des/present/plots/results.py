"""Pictures of how any model's metric varies from run to run."""

from functools import partial

import numpy as np
import pandas as pd

from des.core.errors import InputError
from des.core.units import COUNT, PERCENT, Unit
from des.core.wording import estimate
from des.experiments.result import Result
from des.measure.clock import Clock
from des.measure.readings import FINISHED
from des.present.blocks import Chart, Column
from des.present.plots.clock import show_clock
from des.present.plots.style import BLUE, COLOURS, RED, Axes, axes, plain, ticks_in

_MOST_BARS = 60


def convergence(result: Result, metric: str, ax: Axes | None = None, *, truth: float | None = None) -> Axes:
    """The mean of the first runs as they add up, with its 95% interval, and the true value if it is known."""
    runs, mean, low, high = result.so_far(metric)[["runs", "mean", "low", "high"]].to_numpy().T
    unit = _unit_of_mean(result, metric)
    title = f"{metric}: {unit(mean[-1])} ({unit(low[-1])} to {unit(high[-1])})"
    ax = axes(ax, title=title, x=f"Runs (seed {result.seed})", y="Mean so far")
    ax.plot(runs, mean, color=BLUE, label="Mean")
    ax.fill_between(runs, low, high, color=BLUE, alpha=0.2, linewidth=0, label="95% interval")
    if truth is not None:
        ax.axhline(truth, color=RED, linestyle="--", linewidth=1, label=plain(f"Exact: {unit(truth)}"))
    ax.set_xscale("log")
    ticks_in(ax.xaxis)
    ticks_in(ax.yaxis, unit)
    ax.legend(frameon=False)
    return ax


def convergence_chart(result: Result, metric: str) -> Chart:
    columns = {"runs": Column("Runs", COUNT), "mean": Column("Mean so far", _unit_of_mean(result, metric))}
    draw, data = partial(convergence, result, metric), partial(result.so_far, metric)
    return Chart(f"The mean of {metric} as runs add up", draw, data, columns, x="runs", y="mean")


def _unit_of_mean(result: Result, metric: str) -> Unit:
    return PERCENT if metric in result.chances else result.declaration(metric).unit


def histogram(result: Result, metric: str, ax: Axes | None = None, *, label: str | None = None) -> Axes:
    """The share of runs at each value, and the mean with its 95% interval. Label several to share an Axes."""
    # Histograms on one Axes share a width of bin, so that their heights can be compared.
    bars = bins(result, metric, ax.containers[0][0].get_width() if ax and ax.containers else None)
    figures, unit = result.summary().loc[metric], result.declaration(metric).unit
    if np.isnan(figures["p50"]):
        raise InputError(f"the {result.engine} engine gives only the mean of {metric}, and not how it varies.")
    ax = axes(ax, title=f"{metric} over {result.count:,} runs (seed {result.seed})", x=metric, y="Share of runs")
    colour = COLOURS[len(ax.containers) % len(COLOURS)]
    ax.bar(bars["middle"], bars["share"], bars["to"] - bars["from"], color=colour, alpha=0.5, linewidth=0)
    legend = f"{f'{label}: mean' if label else 'Mean'} {estimate(figures, style=unit)}"
    if figures["runs"] < result.count:
        legend += f"; no value in {PERCENT(1 - figures['runs'] / result.count)}"
    ax.axvline(figures["mean"], color=colour, label=plain(legend))
    if np.isfinite(figures["low"]):
        ax.axvspan(figures["low"], figures["high"], color=colour, alpha=0.3, linewidth=0)
    ax.locator_params(axis="x", nbins=5, integer=not np.nan_to_num(result.values(metric) % 1.0).any())
    ticks_in(ax.xaxis, unit)
    ticks_in(ax.yaxis, PERCENT)
    ax.margins(y=0.25)  # room for the legend
    ax.legend(loc="upper right", framealpha=0.9, edgecolor="none")
    return ax


def spread_chart(result: Result, metric: str) -> Chart:
    unit = result.declaration(metric).unit
    columns = {"from": Column("From", unit), "to": Column("To", unit), "share": Column("Share of runs", PERCENT)}
    draw, data = partial(_spread, result, metric), partial(bins, result, metric)
    return Chart(f"The spread of {metric}", draw, data, columns, x="middle", y="share")


def _spread(result: Result, metric: str, ax: Axes) -> None:
    """A histogram, on the clock if it is of the time at which everyone was done."""
    histogram(result, metric, ax)
    remarks = result.estimates.remarks
    if metric == FINISHED and FINISHED in remarks.unfinished and remarks.opens:
        clock = Clock(remarks.unit, remarks.opens)
        ax.lines[0].set_label(f"Mean {clock.estimate(result.estimates.metric(metric))}")
        show_clock(ax, clock).legend(loc="upper right", framealpha=0.9, edgecolor="none")


def bins(result: Result, metric: str, preferred_width: float | None = None, step: float = 0) -> pd.DataFrame:
    """The `share` of all runs whose value lies `from` one edge `to` the next, and the `middle` of the two.

    Values that come in steps get bins of whole steps, or some bins would hold more of them than their neighbours.
    """
    values = result.values(metric).astype(float)
    values = values[~np.isnan(values)]
    if not len(values):
        raise InputError(f"no run has a value of {metric}.")
    lowest, spread = values.min(), np.ptp(values)
    if not (values % 1).any():
        step = max(1, np.gcd.reduce((values - lowest).astype(np.int64)))
    width = (spread + step or 1) / int(np.clip(np.sqrt(len(values)), 10, _MOST_BARS))
    if step:
        width = step * np.ceil(width / step)
    if preferred_width and spread / preferred_width < 10 * _MOST_BARS:
        width = preferred_width
    start = lowest - min(step, width) / 2
    edges = start + width * np.arange((values.max() - start) // width + 2)
    shares = np.histogram(values, edges)[0] / result.count
    return pd.DataFrame({"from": edges[:-1], "to": edges[1:], "middle": edges[:-1] + width / 2, "share": shares})
