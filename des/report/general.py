"""The report on a user's own model."""

import logging
from itertools import islice

import pandas as pd

from des.core.views import view
from des.core.wording import Columns, estimate, number
from des.experiments.options import RunOptions
from des.experiments.result import Result
from des.measure.readings import FINISHED, others
from des.measure.text import closing_sentences, sentences, table_grid
from des.measure.waits_text import wait_sentences
from des.metrics.remarks import DEADLOCK
from des.plots.measured import main_metrics, spread
from des.report import measured
from des.report.blocks import Section, Story, chart, grid

_MOST_CHARTS, _MOST_ROWS = 8, 200

log = logging.getLogger("des")


def story(result: Result, options: RunOptions) -> Story:
    notes: list[str] = view(result.model, "report_notes", [])
    for note in notes:
        log.warning(note)
    summary = result.summary()
    shown = [metric for metric in main_metrics(result) if summary.loc[metric, "runs"]][:_MOST_CHARTS]
    means, returned = summary.to_dict("index"), others(result.metrics)
    closing = list(closing_sentences(result.estimates))
    returned = [metric for metric in returned if metric != FINISHED or not closing]
    answer = [f"The mean of {metric} is {estimate(means[metric])}." for metric in shown if metric in returned]
    # The page puts the warnings after its first sentence, and a deadlock must come before any figure.
    deadlock = ["The model can deadlock."] if result.estimates.remarks.runs_with(DEADLOCK) else []
    columns: Columns = {
        "metric": ("Metric", str),
        "mean": ("Mean", number),
        "p50": ("Median over runs", number),
        "p95": ("95th percentile over runs", number),
    }
    return Story(
        answer=[
            *deadlock,
            *wait_sentences(result.estimates),
            *closing,
            *answer[:3],
            *islice(sentences(result.estimates), 4),
        ],
        sections=[
            *measured.sections(result),
            Section(
                "Every figure",
                charts=[chart(f"The spread of {metric}", spread, result, metric) for metric in shown],
                tables=[grid(summary.reset_index(), columns)],
            ),
            *(_table(name, result.table(name)) for name in result.estimates.tally.tables),
        ],
        assumptions=[f"The model is {result.model.title}.", "Runs are independent of each other.", *notes],
    )


def _table(name: str, table: pd.DataFrame) -> Section:
    shown = table_grid(table, _MOST_ROWS)
    part = [f"These are {len(shown.rows):,} of its {len(table):,} rows."] * (len(shown.rows) < len(table))
    return Section(name.capitalize(), part, tables=[shown])
