"""A result as text: its model's own, or the general one."""

from functools import partial

from des.core.blocks import Grid, Line, Text, caveats
from des.core.model import Exact
from des.core.views import view
from des.core.wording import estimate, number
from des.experiments.result import Result
from des.measure.readings import others
from des.measure.text import closing_sentences, grids, table_grid
from des.measure.waits_text import clock_of, marked, pooled_grid, pooled_rows, wait_sentences

_MOST_ROWS, _MOST_COLUMNS = 12, 3
_HOURS = 24  # a day on the clock is shown whole


def result_text(result: Result, whole: bool = False) -> Text:
    yield Line(f"{result.model.title}: {result.count:,} runs, seed {result.seed}, {result.engine} engine", bold=True)
    yield from caveats(result.warnings)
    text = view(result.model, "result_text", partial(_every_metric, whole=whole))
    yield from (view(result.model, "whole_result_text", text) if whole else text)(result)
    yield " ".join(["Brackets hold 95% intervals.", *result.notes])
    if result.precision_met:
        yield Line("The precision asked for was reached.")


def exact_text(exact: Exact, whole: bool = False) -> Text:
    yield Line(f"{exact.model.title}: exact engine", bold=True)
    text = view(exact.model, "exact_text", _every_mean)
    yield from (view(exact.model, "whole_exact_text", text) if whole else text)(exact)
    yield from exact.notes


def _every_metric(result: Result, whole: bool) -> Text:
    means = result.summary().to_dict("index")
    if lead := " ".join([*wait_sentences(result.estimates), *closing_sentences(result.estimates)]):
        yield lead
    if pooled_rows(result.estimates):
        yield (
            pooled_grid(result.estimates)
            if whole
            else pooled_grid(result.estimates, ["mean", "p95", "on_time", "gave_up"])
        )
    yield from grids(means, result.at_least)
    if rows := [(name, means[name]) for name in others(result.metrics)]:
        cells = (
            [name, marked(estimate(x), name, result.at_least), number(x["sd"]), estimate(x, "p50"), estimate(x, "p95")]
            for name, x in rows
        )
        yield Grid(["Metric", "Mean", "SD", "Median over runs", "95th percentile over runs"], cells)
    for name in result.estimates.tally.tables:
        table = result.table(name)
        most_rows = _HOURS if clock_of(table).opens else _MOST_ROWS
        shown = table_grid(table, *(table.shape if whole else (most_rows, _MOST_COLUMNS)))
        fits = len(table) <= most_rows and len(table.columns) <= shown.labels + 3 * _MOST_COLUMNS
        yield f"The table {name}, as means over runs" + (":" if whole or fits else ", in part (--all has the rest):")
        yield shown


def _every_mean(exact: Exact) -> Text:
    yield Grid(["Metric", "Mean"], ([name, number(mean)] for name, mean in exact.metrics.items()))
