"""How long people wait, in words and tables. These are the pooled figures: those of all runs' people together."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from des.core.blocks import Grid
from des.core.wording import estimate, number, percent
from des.measure.clock import Clock
from des.measure.readings import names
from des.metrics.estimates import Estimates
from des.metrics.pooled import ALL
from des.metrics.pooled_figures import POOLED, SHARES, figure_name

_HEADINGS = {
    "count": "In a run",
    "mean": "Mean",
    "p50": "Half at most",
    "p90": "90% at most",
    "p95": "95% at most",
    "p99": "99% at most",
    "on_time": "On time",
    "gave_up": "Gave up",
}
_MOST_RESOURCES_IN_WORDS, _MOST_KINDS_IN_WORDS = 3, 4
_MANY_LOST = 0.05  # of a line's requests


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
    return [row for row in rows if name in (None, row["name"]) and (row["count"] or row["gave_up"] > 0)]


def _has_others(row: Mapping[Any, Any], rows: Sequence[Mapping[Any, Any]]) -> bool:
    return sum(other["name"] == row["name"] for other in rows) > 2


def pooled_grid(estimates: Estimates, columns: Sequence[str] = tuple(_HEADINGS)) -> Grid:
    rows, metrics = pooled_rows(estimates), estimates.tally.metrics
    some_give_up = any(row["gave_up"] > 0 for row in rows)
    is_wanted = {"on_time": bool(estimates.remarks.targets), "gave_up": some_give_up}
    columns = [column for column in columns if is_wanted.get(column, True)]
    heading = "All runs together" + (" (times are of those served)" if some_give_up else "")
    nouns = dict.fromkeys(names("entity", metrics), "Stay of") | dict.fromkeys(names("tally", metrics), "Value of")

    def label(row: Mapping[Any, Any]) -> str:
        what = f"{nouns.get(row['name'], 'Wait for')} {row['name']}"
        return what if row["kind"] == ALL else f"{what}: {row['kind']}"

    cells = ([label(row), *(_cell(estimates, row, column) for column in columns)] for row in rows)
    return Grid([heading, *(_HEADINGS[column] for column in columns)], cells)


def _cell(estimates: Estimates, row: Mapping[Any, Any], column: str, unit: str = "") -> str:
    if column in SHARES and pd.isna(row[column]):
        return ""
    text = estimate(row, column, percent) if column in SHARES else _with_unit(row, column, unit)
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
            whose = ", of those served" if everyone["gave_up"] > 0 else ""
            yield f"{lead} {p95}, and the mean wait is {mean}{whose}."
        if everyone["gave_up"] > 0:
            yield f"{_cell(estimates, everyone, 'gave_up')} of those who ask for {name} give up."
        if (target := estimates.remarks.targets.get(name)) is not None:
            each = ", ".join(f"{row['kind']} {_cell(estimates, row, 'on_time')}" for row in kinds)
            by_kind = f" By kind: {each}." if 0 < len(kinds) <= _MOST_KINDS_IN_WORDS else ""
            share = _cell(estimates, everyone, "on_time")
            yield f"{share} of requests for {name} meet the target of {number(target)}{unit}.{by_kind}"
    if resources and estimates.pooled_names and (bottleneck := _bottleneck(estimates, resources)):
        yield bottleneck


def share_lost(estimates: Estimates, name: str) -> float:
    """Of all runs' requests for a resource or a store, the share that was given up."""
    return float(np.nan_to_num(estimates.pooled(figure_name(name, ALL, "gave_up")).value))


def by_waiting(estimates: Estimates) -> list[str]:
    """The resources, and the stores and containers that people wait for, from the bottleneck on.

    That is the one with the longest queue, where the most time is spent waiting. But impatient people make a short
    queue, so any that loses a twentieth of its requests comes first, by the share lost.
    """
    stores = [name for name, gets in estimates.remarks.gets_by_people.items() if gets > 0]
    stores = [name for name in stores if _queue(estimates, name)["mean"] > 0 or share_lost(estimates, name)]

    def strain(name: str) -> tuple[float, float]:
        lost = share_lost(estimates, name)
        return lost if lost >= _MANY_LOST else 0, np.nan_to_num(_queue(estimates, name)["mean"])

    return sorted(names("resource", estimates.tally.metrics) + stores, key=strain, reverse=True)


def _queue(estimates: Estimates, name: str) -> dict[str, float]:
    return estimates.metric(f"{name}.queue")


def _bottleneck(estimates: Estimates, lines: Sequence[str]) -> str | None:
    name, queue, lost = lines[0], _queue(estimates, lines[0]), share_lost(estimates, lines[0])
    if not (queue["mean"] > 0 or lost):
        return None
    facts = [f"a mean queue of {estimate(queue)}"]
    if f"{name}.utilisation" in estimates.tally.metrics:
        facts.append(f"a utilisation of {estimate(estimates.metric(f'{name}.utilisation'), style=percent)}")
    sentence = f"The bottleneck is {name}, with {' and '.join(facts)}"
    if lost >= _MANY_LOST:
        sentence += ": it loses the largest share of its requests."
    elif len(lines) > 1 and _queue(estimates, lines[1])["high"] >= queue["low"]:
        sentence += f", though {lines[1]} may match it."
    else:
        sentence += "."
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
    return (
        f"{sentence} Its worst period is {worst['period']}: those who come then and are served wait {wait} on average."
    )


def period_names(table: pd.DataFrame) -> list[str]:
    """Such as "08:00 to 09:00", for each row of the table `time`."""
    clock, ends = clock_of(table), table["time"].tolist()
    return [f"{clock.time(start)} to {clock.time(end)}" for start, end in zip([0, *ends], ends, strict=False)]
