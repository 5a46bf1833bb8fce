"""Measured metrics in words, for the console and the report alike."""

from collections.abc import Iterator, Sequence

import pandas as pd

from des.core.blocks import Grid
from des.core.wording import Columns, Style, estimate, number, percent, tabulated, thinned
from des.measure.clock import Clock
from des.measure.readings import FINISHED, Means, names
from des.measure.waits_text import clock_of, marked, period_names
from des.metrics.estimates import Estimates
from des.metrics.pooled_figures import POOLED

_MEANINGS: dict[str, dict[str, tuple[str, Style]]] = {
    "resource": {
        "utilisation": ("Share of time on duty in use", percent),
        "queue": ("Mean length of the queue", number),
        "wait": ("Mean wait of those served", number),
        "wait_p95": ("That run's own 95th percentile", number),
        "waited": ("Share who had to wait", percent),
        "on_time": ("Share within the target", percent),
        "served": ("Requests granted", number),
        "reneged": ("Gave up waiting", number),
        "reneged_share": ("Share who gave up", percent),
        "preempted": ("Put out of service", number),
        "waiting": ("Still waiting at the end", number),
        "overtime": ("Service beyond the capacity", number),
        "away": ("Share of the rota's time off", percent),
    },
    "entity": {
        "count": ("Number that came", number),
        "gave_up": ("Share who gave up a request", percent),
        "stay": ("Mean stay of the others", number),
        "wait": ("Their mean total wait", number),
    },
    "level": {
        "mean": ("Mean over time", number),
        "min": ("Lowest", number),
        "max": ("Highest", number),
        "final": ("At the end", number),
        "queue": ("Mean number waiting to get", number),
        "wait": ("Mean wait to get", number),
        "waiting": ("Still waiting at the end", number),
    },
    "tally": {
        "mean": ("Mean value", number),
        "p50": ("That run's own median", number),
        "p95": ("That run's own 95th percentile", number),
        "max": ("Largest value", number),
        "count": ("Number of values", number),
    },
}
_ONLY_IF_SEEN = {
    "resource": ("reneged", "reneged_share", "preempted", "waiting", "overtime", "away"),
    "level": ("queue", "wait", "waiting"),
}
SHARES = ".utilisation", "on_time", "gave_up", ".reneged_share"


def grids(means: Means, at_least: Sequence[str]) -> Iterator[Grid]:
    """One for the resources, one for the entities, one for the levels and one for the tallies."""
    for kind, meanings in _MEANINGS.items():
        rows = [
            [f"{name}.{key}", meaning, marked(estimate(figures, style=style), f"{name}.{key}", at_least)]
            for name in names(kind, means)
            for key, (meaning, style) in meanings.items()
            if (figures := means.get(f"{name}.{key}"))
            if figures["mean"] > 0 or key not in _ONLY_IF_SEEN.get(kind, ())
        ]
        if rows:
            yield Grid([kind.capitalize(), "Within a run", "Mean over runs"], rows, labels=2)


def closing_sentences(estimates: Estimates) -> Iterator[str]:
    if FINISHED in estimates.remarks.unfinished:
        clock, figures = Clock(estimates.remarks.unit, estimates.remarks.opens), estimates.metric(FINISHED)
        when = clock.estimate(figures)
        bound = ", or later" if FINISHED in estimates.at_least else ""
        yield f"On average the last person is done at {when}{bound}."
        if names("resource", estimates.tally.metrics):
            yield "Work after closing time counts as overtime only where it is beyond the capacity."


def sentences(estimates: Estimates) -> Iterator[str]:
    """One for each thing measured that has a value, and whose waits are not told of elsewhere."""
    metrics = estimates.tally.metrics

    def said(metric: str, style: Style = number) -> str:
        return marked(estimate(estimates.metric(metric), style=style), metric, estimates.at_least)

    def has_value(metric: str) -> bool:
        return bool(estimates.metric(metric)["runs"])

    for name in names("resource", metrics):
        if has_value(f"{name}.wait"):
            some_give_up = estimates.metric(f"{name}.reneged")["mean"] > 0
            gave_up = f", and {said(f'{name}.reneged_share', percent)} give up" if some_give_up else ""
            wait = "" if estimates.pooled_names else f" Those served wait {said(f'{name}.wait')} on average."
            yield f"The utilisation of {name} is {said(f'{name}.utilisation', percent)}{gave_up}.{wait}"
    for name in names("entity", metrics):
        if has_value(f"{name}.stay"):
            stay, wait = said(f"{name}.stay"), said(f"{name}.wait")
            yield f"In a run, the mean stay of {name} is {stay}, with {wait} of waiting."
    for name in names("level", metrics):
        yield f"Over time, {name} averages {said(f'{name}.mean')}."
    for name in filter(lambda name: has_value(f"{name}.mean"), names("tally", metrics)):
        if (pooled := f"{POOLED}.{name}.p95") in estimates.pooled_names:
            mean, p95 = (estimate(estimates.pooled_row(figure)) for figure in (f"{POOLED}.{name}.mean", pooled))
            yield f"The mean of {name} is {mean}, and 95% of its values are at most {p95}."
        else:
            yield f"The mean of {name} is {said(f'{name}.mean')}."


def table_grid(table: pd.DataFrame, most_rows: int, most_columns: int | None = None) -> Grid:
    """Evenly spaced rows of a result's table, each mean with its interval."""
    if clock_of(table).opens:
        table = table.assign(time=period_names(table))
    simulated = [column for column in table if f"{column}_low" in table]
    labels = table.columns[: table.columns.get_loc(simulated[0])] if simulated else table.columns
    columns: Columns = {label: (label, _label) for label in labels}
    columns |= {x: (x, percent if x.endswith(SHARES) else number) for x in simulated[:most_columns]}
    # A column that is called "mean" has its bounds under other names than `estimate` looks for.
    table = table.rename(columns={"mean_low": "low", "mean_high": "high"}) if "low" not in table else table
    return Grid(*tabulated(thinned(table, most_rows), columns), labels=len(labels))


def _label(value: object) -> str:
    return f"{value:,.10g}" if isinstance(value, float) else str(value)
