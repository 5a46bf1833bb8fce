"""A report's sections on what a SimPy model measured."""

from collections.abc import Iterator

from des.core.wording import Columns, number, percent, thinned
from des.experiments.result import Result
from des.experiments.warmup import suggest_warmup, time_columns
from des.measure.text import grids
from des.measure.waits_text import by_waiting, clock_of, period_names, pooled_grid, pooled_rows
from des.plots import measured
from des.plots.sheets import typical_run
from des.report.blocks import Section, chart, grid

_MOST_CHARTS, _MOST_PERIODS = 8, 48


def sections(result: Result) -> Iterator[Section]:
    """None for a model that measures nothing."""
    yield from _waits(result)
    if tables := list(grids(result.summary().to_dict("index"), result.at_least)):
        how = "Each figure is worked out within a run, after any warm-up, and then averaged over the runs."
        yield Section("What was measured", [how], tables=tables)
    if columns := measured.columns_to_plot(result)[:_MOST_CHARTS]:
        charts = [chart(f"{column} through time", measured.through_time, result, column) for column in columns]
        yield Section("Through time", ["Each period's mean over runs, from time 0."], charts)
    if measured.can_judge_warmup(result):
        warmup = suggest_warmup(result, columns[0])
        found = "has not settled by halfway" if warmup is None else f"settles by about time {number(warmup)}"
        found = "shows no need of a warm-up, in periods this long" if warmup == 0 else found
        said = f"{columns[0]} {found}. A model of one day, or of demand that changes, is not meant to settle."
        yield Section("Warm-up", [said], [chart("Welch's plot", measured.welch, result, columns[0])])
    if tables and (replay := typical_run(result)):
        panels = measured.run_panels(replay)[:_MOST_CHARTS]
        charts = [chart(f"Timeline {place} of run {replay.run}", panel) for place, panel in enumerate(panels, 1)]
        yield Section("A typical run", [f"Run {replay.run} is the nearest to the middle."], charts)


def _waits(result: Result) -> Iterator[Section]:
    """By kind, and then by period for each resource, from the bottleneck on."""
    estimates = result.estimates
    if not pooled_rows(estimates):
        return
    resources = [name for name in by_waiting(estimates) if pooled_rows(estimates, name)][:_MOST_CHARTS]
    unit = f" Times are in {estimates.remarks.unit}." if estimates.remarks.unit else ""
    yield Section(
        "Waits by kind" if resources else "All runs together",
        [f"These figures put the values of all {result.count:,} runs together.{unit}"],
        [chart(f"Waits for {name} by kind", measured.waits_by_kind, result, name) for name in resources],
        [pooled_grid(estimates)],
    )
    if time_columns(result):
        yield from (_by_period(result, name) for name in resources)


def _by_period(result: Result, name: str) -> Section:
    table = result.table("time")
    columns: Columns = {
        "period": ("Period", str),
        f"{name}.requests": ("Requests", number),
        f"{name}.wait": ("Mean wait of those served", number),
        f"{name}.on_time": ("On time", percent),
        f"{name}.reneged_share": ("Gave up", percent),
        f"{name}.utilisation": ("Utilisation", percent),
    }
    if not table[f"{name}.reneged_share"].any():
        del columns[f"{name}.reneged_share"]
    columns = {column: style for column, style in columns.items() if column == "period" or column in table}
    shown = thinned(table.assign(period=period_names(table)), _MOST_PERIODS)
    sentences = ["Each request counts in the period in which it was made."]
    if len(shown) < len(table):
        sentences.append(f"The table has {len(shown):,} of the {len(table):,} periods.")
    plotted = [column for column in (f"{name}.wait", f"{name}.on_time", f"{name}.reneged_share") if column in columns]
    charts = [chart(f"{column} through time", measured.through_time, result, column) for column in plotted]
    is_hourly = table["time"][0] * clock_of(table).unit_seconds == 3600
    return Section(
        f"Waits for {name} by {'hour' if is_hourly else 'period'}", sentences, charts, [grid(shown, columns)]
    )
