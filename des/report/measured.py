"""A report's sections on what a SimPy model measured."""

from collections.abc import Iterator

from des.core.wording import number
from des.experiments.result import Result
from des.experiments.warmup import suggest_warmup, time_columns
from des.measure.text import grids
from des.plots import measured
from des.plots.sheets import typical_run
from des.report.blocks import Section, chart

_MOST_CHARTS = 8


def sections(result: Result) -> Iterator[Section]:
    """None for a model that measures nothing."""
    if tables := list(grids(result.summary().to_dict("index"), result.at_least)):
        how = "Each figure is worked out within a run, after any warm-up, and then averaged over the runs."
        yield Section("What was measured", [how], tables=tables)
    if columns := time_columns(result)[:_MOST_CHARTS]:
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
