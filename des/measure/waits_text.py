"""How long people wait, in words and tables. These are the pooled figures: those of all runs' people together."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from des.core.blocks import Grid
from des.core.wording import Style, estimate, number, percent
from des.measure.clock import Clock
from des.measure.readings import names
from des.metrics.estimates import Estimates
from des.metrics.pooled import ALL
from des.metrics.pooled_figures import POOLED, figure_name

_HEADINGS = {
    "count": "In a run",
    "mean": "Mean",
    "p50": "Half at most",
    "p90": "90% at most",
    "p95": "95% at most",
    "p99": "99% at most",
    "on_time": "On time",
}
_MOST_RESOURCES_IN_WORDS, _MOST_KINDS_IN_WORDS = 3, 4


def marked(text: str, figure: str, at_least: Sequence[str]) -> str:
    return f"at least {text}" if figure in at_least else text


def clock_of(frame: pd.DataFrame) -> Clock:
    """That of the table `time`, or of a replay's events."""
    return Clock(**frame.attrs.get("clock", {}))


def pooled_rows(estimates: Estimates, name: str | None = None) -> list[dict[Any, Any]]:
    """Those that have values. A kind that is the only one has nothing to add to the row for all."""
    rows = estimates.frames[POOLED].to_dict("records") if estimates.pooled_names else []
    totals = {row["name"]: row["count"] for row in rows if row["kind"] == ALL}
    rows = [row for row in rows if row["kind"] == ALL or row["count"] != totals[row["name"]] or _has_others(row, rows)]
    return [row for row in rows if name in (None, row["name"]) and (row["count"] or pd.notna(row["on_time"]))]


def _has_others(row: Mapping[Any, Any], rows: Sequence[Mapping[Any, Any]]) -> bool:
    return sum(other["name"] == row["name"] for other in rows) > 2


def pooled_grid(estimates: Estimates, columns: Sequence[str] = tuple(_HEADINGS)) -> Grid:
    rows, metrics = pooled_rows(estimates), estimates.tally.metrics
    columns = [column for column in columns if column != "on_time" or estimates.remarks.targets]
    nouns = dict.fromkeys(names("entity", metrics), "Stay of") | dict.fromkeys(names("tally", metrics), "Value of")

    def label(row: Mapping[Any, Any]) -> str:
        what = f"{nouns.get(row['name'], 'Wait for')} {row['name']}"
        return what if row["kind"] == ALL else f"{what}: {row['kind']}"

    cells = ([label(row), *(_cell(estimates, row, column) for column in columns)] for row in rows)
    return Grid(["All runs together", *(_HEADINGS[column] for column in columns)], cells)


def _cell(estimates: Estimates, row: Mapping[Any, Any], column: str, unit: str = "") -> str:
    if column == "on_time":
        return "" if pd.isna(row[column]) else estimate(row, column, percent)
    text = _with_unit(row, column, unit)
    return marked(text, figure_name(row["name"], row["kind"], column), estimates.at_least)


def _with_unit(row: Any, column: str, unit: str) -> str:
    """Such as "12 minutes (11 to 13)"."""
    bounds = {"mean": row[column], "low": row[f"{column}_low"], "high": row[f"{column}_high"]}
    figure, bracket, interval = estimate(bounds).partition(" (")
    return f"{figure}{unit}{bracket}{interval}"


def wait_sentences(estimates: Estimates) -> Iterator[str]:
    """The waits for the resources with the longest queues, and then which is the bottleneck."""
    unit, resources = Clock(estimates.remarks.unit).in_units, by_waiting(estimates)
    for name in resources[:_MOST_RESOURCES_IN_WORDS]:
        rows = pooled_rows(estimates, name)
        if not rows:
            continue
        everyone, *kinds = rows
        if everyone["count"]:
            p95, mean = (_cell(estimates, everyone, column, unit) for column in ("p95", "mean"))
            is_bound = figure_name(name, ALL, "p95") in estimates.at_least
            lead = f"The 95th percentile of waits for {name} is" if is_bound else f"95% of waits for {name} are at most"
            whose = ", among those who do not give up" if estimates.metric(f"{name}.reneged_share")["mean"] > 0 else ""
            yield f"{lead} {p95}, and the mean wait is {mean}{whose}."
        if (target := estimates.remarks.targets.get(name)) is not None:
            each = ", ".join(f"{row['kind']} {_cell(estimates, row, 'on_time')}" for row in kinds)
            by_kind = f" By kind: {each}." if 0 < len(kinds) <= _MOST_KINDS_IN_WORDS else ""
            share = _cell(estimates, everyone, "on_time")
            yield f"{share} of requests for {name} meet the target of {number(target)}{unit}.{by_kind}"
    if resources and estimates.pooled_names and (bottleneck := _bottleneck(estimates, resources)):
        yield bottleneck


def by_waiting(estimates: Estimates) -> list[str]:
    """The resources, from the one at which the most time is spent waiting. That is the one with the longest queue."""
    resources = names("resource", estimates.tally.metrics)
    return sorted(resources, key=lambda name: -np.nan_to_num(estimates.metric(f"{name}.queue")["mean"]))


def _bottleneck(estimates: Estimates, resources: Sequence[str]) -> str | None:
    name, queues = resources[0], [estimates.metric(f"{name}.queue") for name in resources]
    if not queues[0]["mean"] > 0:
        return None

    def said(key: str, style: Style) -> str:
        return estimate(estimates.metric(f"{name}.{key}"), style=style)

    is_close = len(resources) > 1 and queues[1]["high"] >= queues[0]["low"]
    sentence = (
        f"The bottleneck is {name}, with a mean queue of {said('queue', number)} and a utilisation of "
        f"{said('utilisation', percent)}{f', though {resources[1]} may match it' if is_close else ''}."
    )
    periods = estimates.frames.get("time", pd.DataFrame())
    if f"{name}.wait" not in periods:
        return sentence
    periods = periods.assign(period=period_names(periods)).dropna(subset=f"{name}.wait")
    periods = periods[periods["time"] > estimates.remarks.warmup]
    if len(periods) < 2:
        return sentence
    # The lower bound goes first, or a period in which hardly anyone came would often be named.
    worst = periods.sort_values([f"{name}.wait_low", f"{name}.wait"], ascending=False).iloc[0]
    if not worst[f"{name}.wait_low"] > estimates.pooled_row(figure_name(name, ALL, "mean"))["high"]:
        return sentence  # no period stands out
    wait = marked(_with_unit(worst, f"{name}.wait", clock_of(periods).in_units), f"{name}.wait", estimates.at_least)
    return f"{sentence} Its worst period is {worst['period']}: those who come then wait {wait} on average."


def period_names(table: pd.DataFrame) -> list[str]:
    """Such as "08:00 to 09:00", for each row of the table `time`."""
    clock, ends = clock_of(table), table["time"].tolist()
    return [f"{clock.time(start)} to {clock.time(end)}" for start, end in zip([0, *ends], ends, strict=False)]
