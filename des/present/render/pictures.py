"""A document's charts as one Matplotlib figure, and saving it."""

import io
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from des.core import outputs
from des.core.answers import document
from des.core.errors import InputError
from des.core.inputs import home_expanded
from des.core.model import Replay
from des.core.progress import counted, stage
from des.experiments.result import Result
from des.experiments.study import showing
from des.experiments.typical import typical_run
from des.present.blocks import Chart
from des.present.plots.style import figure, plain

_FORMATS = ".png", ".svg", ".pdf"
_MOST_CHARTS, _MOST_OF_A_RUN = 6, 3


def timeline(replay: Replay) -> Figure:
    """One run against time."""
    shown = document(replay)
    if not (charts := shown.charts()):
        raise InputError(f"{replay.model.title} logs no numbers to plot. Log some with env.log(event, name=value).")
    return _figure(f"{shown.title}: {shown.basis}", charts, columns=1 if len(charts) <= _MOST_CHARTS else 2)


def overview(result: object, metrics: Sequence[str] | None = None) -> Figure:
    """The main charts of any answer. A result's follow a typical run's timeline, and a study's are of `metrics`."""
    shown = document(result if isinstance(result, Result) else showing(result, metrics))
    title, charts = f"{shown.title}: {shown.basis}", sorted(shown.charts(), key=lambda chart: not chart.is_main)
    if isinstance(result, Result) and (typical := typical_run(result)):
        title += f". Timeline: run {typical.run}, a typical one"
        room = _MOST_CHARTS - sum(chart.is_main for chart in charts[:_MOST_CHARTS])
        charts = document(typical).charts()[: min(room, _MOST_OF_A_RUN)] + charts
    if not charts:
        raise InputError("there is nothing to plot: this answer has no chart, or no run has a value.")
    return _figure(title, charts if metrics else charts[:_MOST_CHARTS], columns=2)


def _figure(title: str, charts: Sequence[Chart], columns: int) -> Figure:
    columns = min(columns, len(charts))
    rows = math.ceil(len(charts) / columns)
    picture = figure(8 if columns == 1 else 11.5, 5 if rows == 1 else 3.3 * rows)
    picture.suptitle(plain(title), x=0.01, ha="left", wrap=True)
    for position, chart in enumerate(counted("Plotting", charts), 1):
        chart.draw(picture.add_subplot(rows, columns, position))
    return picture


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
        outermost: Any = picture.figure
        outermost.savefig(buffer, format=_ending(path)[1:])
    return outputs.save(path, buffer.getvalue(), _ending(path), overwrite)


def _ending(path: Path) -> str:
    return outputs.ending_of(path, _FORMATS, f"a picture is saved as {', '.join(_FORMATS)}.")
