"""Pictures of what a SimPy model measured, over many runs."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from des.core.errors import InputError, suggest
from des.core.units import NUMBER
from des.core.wording import number, percent, shortened
from des.experiments.precision import whole_number
from des.experiments.result import Result
from des.experiments.warmup import suggest_warmup, time_column, time_columns, time_table
from des.measure.bottleneck import by_waiting, pooled_rows
from des.measure.clock import clock_of, period_names
from des.metrics.pooled_figures import figure_name
from des.present.blocks import Chart, Column
from des.present.plots.clock import show_clock, with_legend
from des.present.plots.style import BLUE, RED, SKY, Axes, axes, plain, ticks_in

_MOST_KINDS = 12


def waits_by_kind(result: Result, name: str, ax: Axes | None = None) -> Axes:
    """The mean and the 95th percentile of all runs' waits for a resource, for each kind of entity, and any target."""
    rows = _waits(result, name)
    ax = axes(
        ax, title=f"Waits for {name}, over {result.count:,} runs", x=f"Wait of those served{_in_brackets(result)}", y=""
    )
    places = rows["place"]
    for column, shift, colour, label in ("mean", -0.2, SKY, "Mean"), ("p95", 0.2, BLUE, "95th percentile"):
        figure, low, high = rows[[column, f"{column}_low", f"{column}_high"]].to_numpy(float).T
        reach = np.maximum([figure - low, high - figure], 0)
        ax.barh(places + shift, figure, 0.38, xerr=reach, color=colour, label=label, error_kw={"linewidth": 1})
    if (target := result.estimates.remarks.targets.get(name)) is not None:
        ax.axvline(target, color=RED, linestyle="--", linewidth=1, label="Target")
    labels = [_kind_label(result, row) for row in rows.to_dict("records")]
    ax.set_yticks(places, map(plain, labels))
    ax.set(xlim=(0, None), ylim=(len(rows) - 0.4, -0.6 - 0.18 * len(rows)))  # room for the legend
    ax.grid(False, axis="y")
    ax.legend(loc="upper right", ncols=3, frameon=False, fontsize=9, columnspacing=1, handlelength=1.4)
    return ax


def waits_chart(result: Result, name: str) -> Chart:
    columns = {"kind": Column("Kind"), "mean": Column("Mean", NUMBER), "p95": Column("95th percentile", NUMBER)}
    draw, data = partial(waits_by_kind, result, name), partial(_waits, result, name)
    return Chart(f"Waits for {name} by kind", draw, data, columns, x="p95", y="place")


def _waits(result: Result, name: str) -> pd.DataFrame:
    known = [name for name in by_waiting(result.estimates) if pooled_rows(result.estimates, name)]
    if name not in known:
        raise InputError(f'there are no pooled waits for "{name}". {suggest(name, known)}')
    return pd.DataFrame(pooled_rows(result.estimates, name)[:_MOST_KINDS]).reset_index(names="place")


def _kind_label(result: Result, row: dict[Any, Any]) -> str:
    lines = [shortened(row["kind"], 20)]
    if figure_name(row["name"], row["kind"], "p95") in result.at_least:
        lines.append("(at least)")
    if row["gave_up"] > 0:
        lines.append(f"{percent(row['gave_up'])} gave up")
    return "\n".join(lines)


def through_time(result: Result, name: str, ax: Axes | None = None) -> Axes:
    """A column of the table `time`, period by period, in the band of its 95% interval. A wait has its target too."""
    table, column = time_table(result), time_column(result, name)
    ax = _time_axes(ax, result, f"{column} through time, over {result.count:,} runs", column)
    edges = np.append(0, table["time"])
    low, high = (np.repeat(table[f"{column}_{end}"].to_numpy(), 2) for end in ("low", "high"))
    ax.stairs(table[column], edges, baseline=None, color=BLUE, linewidth=1.5, label="Mean")
    ax.fill_between(np.repeat(edges, 2)[1:-1], low, high, color=BLUE, alpha=0.2, linewidth=0, label="95% interval")
    if resource := {f"{line}.wait": line for line in by_waiting(result.estimates)}.get(column):
        if (target := result.estimates.remarks.targets.get(resource)) is not None:
            ax.axhline(target, color=RED, linestyle="--", linewidth=1, label="Target")
        ax.set(ylabel=plain(f"Mean wait of those served{_in_brackets(result)}"), ylim=(0, None))
    return show_clock(with_legend(ax), clock_of(table))


def welch(result: Result, name: str | None = None, ax: Axes | None = None, *, window: int | None = None) -> Axes:
    """Welch's plot: the mean over runs, smoothed over `window` periods on each side, with a suggested warm-up."""
    table = time_table(result)
    column = time_columns(result)[0] if name is None else time_column(result, name)
    warmup, means = suggest_warmup(result, column), table[column].ffill().fillna(0).to_numpy()
    reach = max(1, len(means) // 10) if window is None else whole_number("window", window, 0, len(means) // 2)
    places = np.arange(len(means) - reach)
    side, sums = np.minimum(places, reach), np.append(0, means.cumsum())  # the window narrows towards time 0
    smooth = (sums[places + side + 1] - sums[places - side]) / (2 * side + 1)
    middles = _periods(result)["middle"].to_numpy()
    verdict = "not settled by halfway" if warmup is None else f"suggested warm-up {number(warmup)}"
    ax = _time_axes(ax, result, f"Welch's plot: {verdict}", column)
    ax.plot(middles, means, color=SKY, linewidth=0.8, label=f"Mean of {result.count:,} runs")
    ax.plot(middles[places], smooth, color=BLUE, linewidth=2, label="Moving average")
    if warmup is not None:
        ax.axvline(warmup, color=RED, linestyle="--", linewidth=1, label="Suggested warm-up")
    return show_clock(with_legend(ax), clock_of(table))


def through_time_chart(result: Result, column: str) -> Chart:
    columns = {"period": Column("Period"), column: Column(column, result.declaration(column, "time").unit)}
    draw, data = partial(through_time, result, column), partial(_periods, result)
    return Chart(f"{column} through time", draw, data, columns, x="middle", y=column)


def welch_chart(result: Result, column: str) -> Chart:
    return replace(through_time_chart(result, column), title="Welch's plot", draw=partial(welch, result, column))


def _periods(result: Result) -> pd.DataFrame:
    table = time_table(result)
    return table.assign(period=period_names(table), middle=table["time"] - np.diff(table["time"], prepend=0) / 2)


def _in_brackets(result: Result) -> str:
    unit = result.estimates.remarks.unit
    return f" ({unit})" if unit else ""


def _time_axes(ax: Axes | None, result: Result, title: str, column: str) -> Axes:
    ax = axes(ax, title=title, x="Time", y=column)
    ticks_in(ax.yaxis, result.declaration(column, "time").unit)
    return ax
