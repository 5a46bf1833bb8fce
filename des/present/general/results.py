"""The documents of a result and of exact figures, for a model that has none of its own."""

from collections.abc import Iterator, Sequence

import pandas as pd

from des.core.model import Exact
from des.core.units import Metric
from des.core.wording import Quantity, Style, unrounded
from des.experiments.result import Result
from des.experiments.study_frames import figure_columns, label_columns
from des.measure.clock import clock_of, period_names
from des.measure.readings import FINISHED, others
from des.metrics.pooled_figures import POOLED
from des.metrics.remarks import DEADLOCK
from des.present.blocks import (
    Block,
    Bullets,
    Column,
    Document,
    Grid,
    Section,
    Summary,
    evenly_spaced,
    first_as_main,
    in_full,
)
from des.present.general import measured, waits
from des.present.plots.results import spread_chart

INTERVALS = "Brackets hold 95% intervals."
_MOST_CHARTS, _MOST_SENTENCES = 8, 3
_BRIEF_ROWS, _BRIEF_COLUMNS = 12, 3
_HOURS = 24  # A day on the clock is shown in full.


def about_result(result: Result, blocks: Sequence[Block], appendix: Sequence[Block] = ()) -> Document:
    """These blocks, with what every document of a result has: its runs, seed, warnings and notes."""
    notes = [INTERVALS]
    if result.precision_met:
        notes.append("The precision asked for was reached.")
    basis = f"{result.count:,} runs, seed {result.seed}, {result.engine} engine"
    return Document(result.model.title, [*result.notes, *blocks], basis, result.warnings, appendix, notes)


def about_exact(exact: Exact, blocks: Sequence[Block], appendix: Sequence[Block] = ()) -> Document:
    return Document(exact.model.title, blocks, "exact engine", appendix=appendix, notes=exact.notes)


def result_document(result: Result) -> Document:
    means = result.summary()["mean"]
    plotted = means[result.main_metrics].dropna().index[:_MOST_CHARTS]
    spreads = first_as_main(spread_chart(result, metric) for metric in plotted)
    lead = [*waits.wait_sentences(result.estimates), *measured.closing_sentences(result.estimates)]
    if result.estimates.remarks.runs_with(DEADLOCK):
        lead.insert(0, "The model can deadlock.")
    # A brief document leaves to its tables whatever they tell as well.
    further = [*_returned_sentences(result), *measured.sentences(result)]
    blocks: list[Block] = [Summary(lead), in_full(*further)] if lead else [in_full(Summary(further))]
    blocks += [
        *waits.sections(result),
        *measured.sections(result),
        Section(
            "From run to run",
            [*spreads, metrics_grid(result, others(result.metrics))],
        ),
    ]
    tables = [table_section(result, name) for name in result.tables if not _is_pooled(result, name)]
    assumptions = Bullets([f"The model is {result.model.title}.", "Runs are independent of each other."])
    return about_result(result, blocks, [*tables, Section("Assumptions", [assumptions], brief=False, folded=True)])


def _is_pooled(result: Result, table: str) -> bool:
    return table == POOLED and bool(result.estimates.pooled_names)


def _returned_sentences(result: Result) -> list[str]:
    runs = result.summary()["runs"]
    returned = [name for name in others(result.metrics) if name in result.main_metrics and runs[name]]
    if FINISHED in result.estimates.remarks.unfinished:  # The closing time has a sentence of its own.
        returned = [name for name in returned if name != FINISHED]
    return [f"The mean of {name} is {measured.mean_of(result, name)}." for name in returned[:_MOST_SENTENCES]]


def metrics_grid(result: Result, metrics: Sequence[str]) -> Grid:
    summary = result.summary().to_dict("index")

    def row(name: str) -> list[object]:
        declared = result.declaration(name)
        spread = [Quantity.of(summary[name], figure, declared.unit) for figure in ("sd", "p50", "p95")]
        return [declared.label if name in others(result.metrics) else name, measured.mean_of(result, name), *spread]

    return Grid(["Metric", "Mean", "SD", "Median run", "95th percentile"], map(row, metrics))


def table_section(result: Result, name: str) -> Section:
    """Where the document is brief, a wide table shows its first columns, and a long one evenly spaced rows."""
    table = result.table(name)
    labels, figures = label_columns(table), figure_columns(table)
    is_on_the_clock = bool(clock_of(table).opens)
    if is_on_the_clock:
        table = table.assign(time=period_names(table))
    rows = evenly_spaced(len(table), _HOURS if is_on_the_clock else _BRIEF_ROWS)

    def grid(shown: list[str]) -> Grid:
        columns = {label: Column(label, _in_full_if_fraction(table[label])) for label in labels}
        for column in shown:
            declared = result.declaration(column, name)
            is_measured = column in result.metrics and column not in others(result.metrics)
            columns[column] = Column(column if is_measured else declared.label, declared.unit)
        return Grid.of(table, columns, labels=len(labels), brief_rows=rows)

    blocks: list[Block] = [f"The table {name}, as means over runs:", grid(figures[:_BRIEF_COLUMNS])]
    if len(figures) > _BRIEF_COLUMNS:
        blocks.append(Section(f"More columns of {name}", [grid(figures[_BRIEF_COLUMNS:])], brief=False, folded=True))
    return Section(name.capitalize(), blocks)


def _in_full_if_fraction(labels: pd.Series) -> Style | None:
    """Rounding could make two rows' labels the same."""
    return unrounded if pd.api.types.is_float_dtype(labels) else None


def exact_document(exact: Exact) -> Document:
    declared: dict[str, Metric] = getattr(exact.model, "declared_metrics", dict)()

    def rows() -> Iterator[list[object]]:
        for name, mean in exact.metrics.items():
            metric, qualifier = declared.get(name, Metric(name)), "about" if name in exact.approximate else ""
            yield [metric.label, Quantity(mean, metric.unit, qualifier=qualifier)]

    return about_exact(exact, [Grid(["Metric", "Mean"], rows())])
