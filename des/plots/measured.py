"""Pictures of what a SimPy model measured."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from des.core.errors import InputError, suggest
from des.core.model import Replay
from des.core.wording import number, percent, shortened
from des.experiments.precision import whole
from des.experiments.result import Result
from des.experiments.warmup import FEWEST_PERIODS, suggest_warmup, time_column, time_columns, time_table
from des.measure.clock import Clock
from des.measure.readings import FINISHED, chief, names
from des.measure.text import SHARES
from des.measure.waits_text import by_waiting, clock_of, pooled_rows
from des.metrics.pooled_figures import figure_name
from des.plots.general import histogram
from des.plots.style import BLUE, GREY, ORANGE, RED, SKY, Panel, axes, plain
from des.plots.times import show_clock

_MOST_REQUESTS_TO_REPLAY = 100_000
_MOST_VECTOR_STEPS = 1000  # more would swell a report
_MOST_KINDS = 12
_EVENTS = {
    "resource": ["request", "grant", "renege", "withdraw", "preempt", "release"],
    "entity": ["arrive", "leave"],
    "level": ["level"],
    "tally": ["tally"],
}
_ALL_EVENTS = ["capacity", *(event for events in _EVENTS.values() for event in events)]


def waits_by_kind(result: Result, name: str, ax: Axes | None = None) -> Axes:
    """The mean and the 95th percentile of all runs' waits for a resource, for each kind of entity, and any target."""
    known = [name for name in by_waiting(result.estimates) if pooled_rows(result.estimates, name)]
    if name not in known:
        raise InputError(f'there are no pooled waits for "{name}". {suggest(name, known)}')
    rows = pd.DataFrame(pooled_rows(result.estimates, name)[:_MOST_KINDS])
    ax = axes(
        ax, title=f"Waits for {name}, over {result.count:,} runs", x=f"Wait of those served{_in_brackets(result)}", y=""
    )
    places = np.arange(len(rows))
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
    ax = _time_axes(ax, f"{column} through time, over {result.count:,} runs", column)
    edges = np.append(0, table["time"])
    low, high = (np.repeat(table[f"{column}_{end}"].to_numpy(), 2) for end in ("low", "high"))
    ax.stairs(table[column], edges, baseline=None, color=BLUE, linewidth=1.5, label="Mean")
    ax.fill_between(np.repeat(edges, 2)[1:-1], low, high, color=BLUE, alpha=0.2, linewidth=0, label="95% interval")
    target = result.estimates.remarks.targets.get(column.removesuffix(".wait"))
    if target is not None:
        ax.axhline(target, color=RED, linestyle="--", linewidth=1, label="Target")
    if column.endswith(".wait"):
        ax.set(ylabel=plain(f"Mean wait of those served{_in_brackets(result)}"), ylim=(0, None))
    return show_clock(_with_legend(ax), clock_of(table))


def welch(result: Result, name: str | None = None, ax: Axes | None = None, *, window: int | None = None) -> Axes:
    """Welch's plot: the mean over runs, smoothed over `window` periods on each side, with a suggested warm-up."""
    table = time_table(result)
    column = time_columns(result)[0] if name is None else time_column(result, name)
    warmup, means = suggest_warmup(result, column), table[column].ffill().fillna(0).to_numpy()
    reach = max(1, len(means) // 10) if window is None else whole("window", window, 0, len(means) // 2)
    places = np.arange(len(means) - reach)
    side, sums = np.minimum(places, reach), np.append(0, means.cumsum())  # the window narrows towards time 0
    smooth = (sums[places + side + 1] - sums[places - side]) / (2 * side + 1)
    middles = (table["time"] - np.diff(table["time"], prepend=0) / 2).to_numpy()
    verdict = "not settled by halfway" if warmup is None else f"suggested warm-up {number(warmup)}"
    ax = _time_axes(ax, f"Welch's plot: {verdict}", column)
    ax.plot(middles, means, color=SKY, linewidth=0.8, label=f"Mean of {result.count:,} runs")
    ax.plot(middles[places], smooth, color=BLUE, linewidth=2, label="Moving average")
    if warmup is not None:
        ax.axvline(warmup, color=RED, linestyle="--", linewidth=1, label="Suggested warm-up")
    return show_clock(_with_legend(ax), clock_of(table))


def queue(replay: Replay, name: str, ax: Axes | None = None) -> Axes:
    """A resource's busy servers through one run, with its queue stacked on them."""
    steps = _steps(replay, _events_of(replay, "resource", name), ["busy", "queue"])
    ax = axes(ax, title=f"{name}: busy and waiting", x="Time", y="Requests")
    fill = partial(ax.fill_between, steps.index, step="post", linewidth=0, rasterized=len(steps) > _MOST_VECTOR_STEPS)
    fill(0, steps["busy"], color=BLUE, label="In service")
    fill(steps["busy"], steps["busy"] + steps["queue"], color=ORANGE, label="Waiting")
    ax.set_ylim(bottom=0)
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    return _with_warmup(replay, ax)


def level(replay: Replay, name: str, ax: Axes | None = None) -> Axes:
    """A level, or what a container or a store holds, through one run."""
    steps = _steps(replay, _events_of(replay, "level", name), ["value"])
    ax = axes(ax, title=f"{name} through the run", x="Time", y=name)
    dense = len(steps) > _MOST_VECTOR_STEPS
    ax.step(steps.index, steps["value"], where="post", color=BLUE, linewidth=0.5 if dense else 1, rasterized=dense)
    return _with_warmup(replay, ax)


def tally(replay: Replay, name: str, ax: Axes | None = None) -> Axes:
    """Each value of a tally in one run, at the time that it was added."""
    events = _events_of(replay, "tally", name)
    ax = axes(ax, title=f"{name}: each value", x="Time", y=name)
    ax.plot(events["time"], events["value"], ".", color=BLUE, markersize=2 if len(events) > 300 else 5, rasterized=True)
    return _with_warmup(replay, ax)


def requests(replay: Replay, name: str, ax: Axes | None = None, *, start: float | None = None, most: int = 60) -> Axes:
    """Each request's wait and service, for the `most` that came from `start` on: by default, after the warm-up."""
    events, end = _events_of(replay, "resource", name).dropna(subset="request"), _end(replay)
    events = events[events["away"].isna()]
    times = events.pivot_table("time", "request", "event", "first")
    times = times.reindex(columns=_EVENTS["resource"])
    shown = times[times["request"] >= (_warmup(replay) if start is None else start)].head(whole("most", most, 1, 10**6))
    part = f"{len(shown):,} of {len(times):,}" if len(shown) < len(times) else f"all {len(times):,}"
    ax = axes(ax, title=f"{name}: {part} requests", x="Time", y="Request")
    waited, served = (
        shown["grant"].fillna(shown["renege"]).fillna(shown["withdraw"]),
        shown["release"].fillna(shown["preempt"]),
    )
    for left, right, colour, label in (
        (shown["request"], waited.fillna(end), ORANGE, "Waiting"),
        (shown["grant"].dropna(), served.fillna(end)[shown["grant"].notna()], BLUE, "In service"),
    ):
        ax.hlines(left.index, left, right, color=colour, linewidth=np.clip(110 / (len(shown) + 1), 0.3, 6), label=label)
    for event, marker, label in ("renege", "x", "Gave up"), ("preempt", "|", "Preempted"):
        if len(ended := shown[event].dropna()):
            ax.plot(ended, ended.index, marker, color=RED, markersize=5, label=label)
    ax.invert_yaxis()
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(loc="upper right", framealpha=0.9, edgecolor="none")
    return show_clock(ax, clock_of(replay.events))


def run_panels(replay: Replay) -> list[Panel]:
    resources = names("resource", replay.metrics)
    panels: list[Panel] = [partial(plot, replay, name) for name in resources for plot in (queue, requests)]
    panels += [partial(level, replay, name) for name in names("level", replay.metrics)]
    return panels + [partial(tally, replay, name) for name in names("tally", replay.metrics)]


def own_events(replay: Replay) -> pd.DataFrame:
    """Those from `env.log`."""
    events = replay.events
    measured = [name for kind in _EVENTS for name in names(kind, replay.metrics)]
    return events[~events["name"].isin(measured) | ~events["event"].isin(_ALL_EVENTS)] if "name" in events else events


def result_panels(result: Result) -> list[Panel]:
    """The first of each kind of picture comes before the second of any."""
    columns = columns_to_plot(result)
    over_time: list[Panel] = [partial(through_time, result, column) for column in columns]
    spreads: list[Panel] = [partial(spread, result, metric) for metric in main_metrics(result)]
    settling: list[Panel] = [partial(welch, result, columns[0])] if can_judge_warmup(result) else []
    return [*wait_panels(result)[:2], *over_time[:1], *settling, *spreads[:1], *over_time[1:], *spreads[1:]]


def columns_to_plot(result: Result) -> list[str]:
    """The queues, utilisations and levels of the table `time`, with the bottleneck's queue first."""
    first = [f"{name}.queue" for name in by_waiting(result.estimates)[:1]]
    return sorted(time_columns(result), key=lambda column: column not in first)


def spread(result: Result, metric: str, ax: Axes) -> Axes:
    """A histogram, on the clock if it is of the time at which everyone was done."""
    histogram(result, metric, ax)
    remarks = result.estimates.remarks
    if metric == FINISHED and FINISHED in remarks.unfinished and remarks.opens:
        clock = Clock(remarks.unit, remarks.opens)
        ax.lines[0].set_label(f"Mean {clock.estimate(result.estimates.metric(metric))}")
        show_clock(ax, clock).legend(loc="upper right", framealpha=0.9, edgecolor="none")
    return ax


def wait_panels(result: Result) -> list[Panel]:
    """Waits by kind and by period, from the bottleneck on, for each store and each resource with kinds or a target."""
    panels: list[Panel] = []
    for name in by_waiting(result.estimates):
        rows = pooled_rows(result.estimates, name)
        is_store = name in result.estimates.remarks.gets_by_people
        if len(rows) > 1 or (rows and (is_store or name in result.estimates.remarks.targets)):
            panels.append(partial(waits_by_kind, result, name))
            panels += [partial(through_time, result, f"{name}.wait")] if time_columns(result) else []
    return panels


def can_judge_warmup(result: Result) -> bool:
    """A day with a closing time starts empty on purpose."""
    has_closing_time = FINISHED in result.estimates.remarks.unfinished
    return not has_closing_time and bool(time_columns(result)) and len(time_table(result)) >= FEWEST_PERIODS


def main_metrics(result: Result) -> list[str]:
    """The chief ones that have a value, if any has."""
    means = result.summary()["mean"]
    main = chief(means.to_dict())
    return list(means[main].dropna().index) or main


def typical_metrics(result: Result) -> list[str]:
    """None where nothing has a timeline, or where a run is too long to log."""
    resources, levels = names("resource", result.metrics), names("level", result.metrics)
    served = sum(result.summary().loc[f"{name}.served", "mean"] for name in resources)
    if served > _MOST_REQUESTS_TO_REPLAY:
        return []
    return [f"{name}.queue" for name in resources] + [f"{name}.mean" for name in levels]


def _events_of(replay: Replay, kind: str, name: str) -> pd.DataFrame:
    if name not in (known := names(kind, replay.metrics)):
        raise InputError(f'there is no {kind} "{name}". {suggest(name, known)}')
    events = replay.events.reindex(columns=["time", "event", "name", "request", "queue", "busy", "value", "away"])
    return events[(events["name"] == name) & events["event"].isin(_EVENTS[kind]) & (events["time"] <= _end(replay))]


def _end(replay: Replay) -> float:
    """A picture stops where any cool-down starts."""
    events = replay.events
    return float(events["time"][events["event"].isin(["cool_down", "ended"])].min())


def _steps(replay: Replay, events: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """The last state at each moment, carried on to the end of the run."""
    steps = events.groupby("time")[columns].last().astype(float)
    return steps.reindex(steps.index.union([_end(replay)])).ffill().fillna(0)


def _warmup(replay: Replay) -> float:
    return float(replay.events["time"][replay.events["event"] == "warmed_up"].sum())


def _with_warmup(replay: Replay, ax: Axes) -> Axes:
    if warmup := _warmup(replay):
        ax.axvspan(0, warmup, color=GREY, alpha=0.15, linewidth=0, label="Warm-up")
    return show_clock(_with_legend(ax) if ax.get_legend_handles_labels()[0] else ax, clock_of(replay.events))


def _with_legend(ax: Axes) -> Axes:
    low, high = ax.get_ylim()
    ax.set(xlim=(0, None), ylim=(low, high + 0.18 * (high - low)))  # room for the legend
    ax.legend(loc="upper right", ncols=3, frameon=False, fontsize=9, columnspacing=1, handlelength=1.4)
    return ax


def _in_brackets(result: Result) -> str:
    unit = result.estimates.remarks.unit
    return f" ({unit})" if unit else ""


def _time_axes(ax: Axes | None, title: str, column: str) -> Axes:
    ax = axes(ax, title=title, x="Time", y=column)
    if column.endswith(SHARES):
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    return ax
