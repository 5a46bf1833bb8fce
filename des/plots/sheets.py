"""Whole figures made of several plots, and saving them."""

import io
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from des.core import outputs
from des.core.errors import InputError
from des.core.inputs import home_expanded
from des.core.model import Replay
from des.core.progress import counted, stage
from des.core.views import view
from des.experiments.result import Result
from des.experiments.study import Finding, frame_of, title_of
from des.plots import general, measured, studies
from des.plots.style import Panel, figure, plain

_FORMATS = ".png", ".svg", ".pdf"
_MOST_PANELS = 6


def typical_run(result: Result) -> Replay | None:
    """The run nearest the medians of the main metrics, replayed. None if the model names none, or is too large."""
    choose = view(result.model, "typical_metrics", measured.typical_metrics)
    metrics = choose(result)
    if not metrics:
        return None
    distance = np.zeros(min(result.count, 10_000))
    for metric in metrics:
        values = np.nan_to_num(result.values(metric)[: len(distance)], nan=np.inf)
        ordered = np.sort(values)
        middle_rank = (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2
        distance += (middle_rank / len(values) - 0.5) ** 2
    try:
        return result.replay(int(distance.argmin()))
    except InputError:
        if choose is measured.typical_metrics:  # a saved result, opened without its model
            return None
        raise


def timeline(replay: Replay) -> Figure:
    """One run against time."""
    panels = view(replay.model, "timeline_plots", _paths)(replay)
    title = f"{replay.model.title}: run {replay.run} of seed {replay.seed}"
    return _sheet(title, panels, columns=1 if len(panels) <= _MOST_PANELS else 2, most=3 * _MOST_PANELS)


def overview(result: Result | Finding, metrics: Sequence[str] | None = None) -> Figure:
    """A typical run's timeline beside the main figures over all runs; or a study's plots, of `metrics` if given."""
    if not isinstance(result, Result):
        if not (plots := list(studies.panels(result, metrics).values())):
            raise InputError("no run has a value to plot.")
        most = len(plots) if metrics else _MOST_PANELS
        return _sheet(f"{title_of(result)}: seed {frame_of(result)['seed'].iloc[0]}", plots, columns=2, most=most)
    title = f"{result.model.title}: {result.count:,} runs, seed {result.seed}"
    panels = view(result.model, "overview_plots", measured.result_panels)(result)
    if typical := typical_run(result):
        title += f". Timeline: run {typical.run}, a typical one"
        panels = view(result.model, "timeline_plots", _first_paths)(typical) + panels
    return _sheet(title, panels, columns=2)


def _paths(replay: Replay) -> list[Panel]:
    """What was measured, then each number that the model logged itself."""
    logged = measured.own_events(replay).dropna(axis=1, how="all").select_dtypes("number")
    own = replace(replay, events=logged)
    panels = measured.run_panels(replay) + [partial(general.path, own, x) for x in logged if x != "time"]
    if not panels:
        raise InputError(f"{replay.model.title} logs no numbers to plot. Log some with env.log(event, name=value).")
    return panels


def _first_paths(replay: Replay) -> list[Panel]:
    return _paths(replay)[:2]


def _sheet(title: str, panels: Sequence[Panel], columns: int, most: int = _MOST_PANELS) -> Figure:
    panels = panels[:most]
    columns = min(columns, len(panels))
    rows = -(-len(panels) // columns)
    sheet = figure(8 if columns == 1 else 11.5, 5 if rows == 1 else 3.3 * rows)
    sheet.suptitle(plain(title), x=0.01, ha="left", wrap=True)
    for position, panel in enumerate(counted("Plotting", panels), 1):
        panel(sheet.add_subplot(rows, columns, position))
    return sheet


def check_path(path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
    """Raise now if `save` would refuse this path."""
    _ending(path := home_expanded(path))
    outputs.check_outputs([path], overwrite)
    return path


def save(picture: Figure | Axes, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
    """Save a figure, or the one that a plot is on, making its folder if need be.

    Replacing a file that Prizefall did not write takes `overwrite`.
    """
    path, buffer = check_path(path, overwrite=overwrite), io.BytesIO()
    with stage("Drawing the picture"):
        whole: Any = picture.figure
    whole.savefig(buffer, format=_ending(path)[1:])
    return outputs.save(path, buffer.getvalue(), _ending(path), overwrite)


def _ending(path: Path) -> str:
    return outputs.ending_of(path, _FORMATS, f"a picture is saved as {', '.join(_FORMATS)}.")
