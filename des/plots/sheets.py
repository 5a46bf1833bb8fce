"""Whole figures made of several plots, and saving them."""

import io
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from des.core.errors import InputError
from des.core.records import Replay
from des.core.writing import write_whole
from des.experiments.result import Result
from des.plots import general, party, promotion
from des.plots.style import figure, plain
from des.promotion.spec import Promotion
from des.white_elephant.spec import WhiteElephant

_FORMATS = ".png", ".svg", ".pdf"
_MOST_PANELS = 6
_MOST_PIECES_TO_REPLAY = 1_000_000


def typical_run(result: Result) -> Replay | None:
    """The run nearest the medians of the main metrics, replayed. None if SimPy would take minutes over it."""
    game = result.model
    if isinstance(game, Promotion) and result.summary().loc["pieces_wanted", "mean"] > _MOST_PIECES_TO_REPLAY:
        return None
    distance = np.zeros(min(result.count, 10_000))
    for metric in ("cost", "grand_prize_time") if isinstance(game, Promotion) else ("utility", "minutes"):
        values = np.nan_to_num(result.values(metric)[: len(distance)], nan=np.inf)
        ordered = np.sort(values)
        middle_rank = (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2
        distance += (middle_rank / len(values) - 0.5) ** 2
    return result.replay(int(distance.argmin()))


def timeline(replay: Replay) -> Figure:
    """One run against time."""
    return _sheet(f"{replay.model.title}: run {replay.run} of seed {replay.seed}", _run_panels(replay), columns=1)


def overview(result: Result) -> Figure:
    """A typical run's timeline beside the main figures over all runs."""
    title, game = f"{result.model.title}: {result.count:,} runs, seed {result.seed}", result.model
    if not isinstance(game, Promotion | WhiteElephant):
        return _sheet(title, [partial(general.histogram, result, metric) for metric in result.metrics], columns=2)
    if isinstance(game, WhiteElephant):
        across = [party.seat_utility, party.utility_spread, party.party_length]
    else:
        across = [promotion.chance_by_day if game.grand_prize else promotion.cost_tail]
    panels: list[Callable[..., Any]] = [partial(plot, result) for plot in across]
    if typical := typical_run(result):
        title += f". Timeline: run {typical.run}, a typical one"
        panels = _run_panels(typical) + panels
    return _sheet(title, panels, columns=2)


def _run_panels(replay: Replay) -> list[Callable[..., Any]]:
    if isinstance(replay.model, WhiteElephant):
        return [partial(party.party_timeline, replay)]
    if isinstance(replay.model, Promotion):
        plots = [promotion.pieces_left, promotion.money_paid, promotion.board_finishers]
        return [partial(plot, replay) for plot in plots[: 2 + bool(replay.model.grand_prize)]]
    columns = [column for column in replay.events.select_dtypes("number") if column != "time"]
    if not columns:
        raise InputError(f"{replay.model.title} logs no numbers to plot. Log some with env.log(event, name=value).")
    return [partial(general.path, replay, column) for column in columns]


def _sheet(title: str, panels: Sequence[Callable[..., Any]], columns: int) -> Figure:
    panels = panels[:_MOST_PANELS]
    columns = min(columns, len(panels))
    rows = -(-len(panels) // columns)
    sheet = figure(8 if columns == 1 else 11.5, 5 if rows == 1 else 3.3 * rows)
    sheet.suptitle(plain(title), x=0.01, ha="left", wrap=True)
    for position, panel in enumerate(panels, 1):
        panel(sheet.add_subplot(rows, columns, position))
    return sheet


def check_path(path: str | os.PathLike[str]) -> Path:
    if Path(path).suffix.lower() not in _FORMATS:
        raise InputError(f"{path}: a picture is saved as {', '.join(_FORMATS)}.")
    return Path(path)


def save(picture: Figure, path: str | os.PathLike[str]) -> Path:
    """Save a figure, making its folder if need be."""
    path, buffer = check_path(path), io.BytesIO()
    picture.savefig(buffer, format=path.suffix[1:].lower())
    write_whole(path, buffer.getvalue())
    return path
