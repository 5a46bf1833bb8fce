"""The document of one run, for a model that has none of its own."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from des.core.model import Replay
from des.core.units import Metric
from des.core.wording import Quantity
from des.measure.readings import readings
from des.present.blocks import Block, Column, Document, Facts, Grid, Section
from des.present.plots.replays import run_charts

_FIRST_EVENTS, _BRIEF_EVENTS = 20, 200
_MOST_CHARTS = 18


def about_replay(replay: Replay, blocks: Sequence[Block], appendix: Sequence[Block] = ()) -> Document:
    """A report's typical run shows the blocks, and leaves out the appendix."""
    return Document(replay.model.title, blocks, f"run {replay.run} of seed {replay.seed}", appendix=appendix)


def replay_document(replay: Replay) -> Document:
    return about_replay(replay, run_charts(replay)[:_MOST_CHARTS], [run_facts(replay), events_section(replay.events)])


def run_facts(replay: Replay) -> Facts:
    """Each of the run's metrics, under its declared label."""
    declared: Mapping[str, Metric] = getattr(replay.model, "declared_metrics", dict)()
    measured = {name: Metric(name, reading.unit) for name, reading in readings(replay.metrics).items()}

    def fact(name: str, value: Any) -> tuple[str, Quantity | str]:
        metric = declared.get(name) or measured.get(name) or Metric(name)
        if pd.isna(value):
            return metric.label, "none"
        if metric.is_chance or pd.api.types.is_bool(value):
            return metric.label, "yes" if value else "no"
        return metric.label, Quantity(value, metric.unit)

    return Facts(fact(name, value) for name, value in replay.metrics.items())


def events_section(
    events: pd.DataFrame, columns: Mapping[str, Column] | None = None, is_notable: Any = True
) -> Section:
    """Where the document is brief, a long log shows its first events and then those that the mask calls notable."""
    if columns is None:
        columns = {name: Column(name) for name in events} | {"time": Column("time", "{:.4f}".format)}
    is_shown = np.asarray(is_notable) | (np.arange(len(events)) < _FIRST_EVENTS) | (len(events) <= _BRIEF_EVENTS)
    grid = Grid.of(events, columns, labels=len(columns), brief_rows=np.flatnonzero(is_shown)[:_BRIEF_EVENTS])
    return Section("Events", [grid], folded=True)
