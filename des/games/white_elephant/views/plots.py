"""Pictures of White Elephant."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from des.core.errors import InputError
from des.core.model import Replay
from des.core.wording import estimate, shortened, tenths
from des.experiments.result import Result
from des.experiments.run import run
from des.games.white_elephant.game import WhiteElephant
from des.present.plots.style import BLUE, COLOURS, GREY, RED, SKY, Panel, axes, plain

_FEW_SEATS = 20  # up to here, each seat has a label of its own
_LONGEST_LABEL = 16
_MOST_BARS = 40
_ROWS_FOR_SPREAD = {"compiled": 300_000, "simpy": 12_000}


def typical_metrics(result: Result) -> list[str]:
    return ["utility", "minutes"]


def overview_plots(result: Result) -> list[Panel]:
    return [partial(plot, result) for plot in (seat_utility, utility_spread, party_length)]


def timeline_plots(replay: Replay) -> list[Panel]:
    return [partial(party_timeline, replay)]


def party_timeline(replay: Replay, ax: Axes | None = None) -> Axes:
    """One game: a lane for each seat, and a line for each gift as it changes hands."""
    game, events = _party(replay, Replay), replay.events
    ax = axes(ax, title=f"Who held which gift (run {replay.run}, seed {replay.seed})", x="Minutes", y="Seat")
    few, end = game.players <= _FEW_SEATS, events["time"].max() * 1.04 or 1.0
    size, paths = 6 if few else 3, _paths(events)
    moved = [gift for gift, path in paths.items() if len(path) > 1]
    for gift, path in paths.items():
        colour = COLOURS[moved.index(gift) % len(COLOURS)] if gift in moved else "#999999"
        last = path[-1][1]
        ax.plot(*zip(*path, (end, last), strict=True), color=colour, linewidth=1.8 if few else 0.9)
        ax.plot(*path[0], "o", color=colour, markerfacecolor="white", markersize=size, zorder=3)
        for time, seat in path[2::2]:
            ax.plot(time, seat, ">", color=colour, markersize=size, zorder=3)
        if few:
            name = _short(game.gift_names[gift - 1]) if game.gift_names else f"gift {gift}"
            ax.annotate(name, (end, last), (3, 0), textcoords="offset points", va="center", fontsize=8)
    frozen = events[events["event"] == "freeze"]
    ax.plot(frozen["time"], frozen["player"], "s", color="black", markersize=size, zorder=4)
    ax.set(xlim=(0, end), ylim=(game.players + 0.6, 0.4))
    _label_seats(ax.yaxis, game)
    ax.grid(visible=False, axis="x")
    marks = [("opened", "o", "white", GREY), ("changed hands", ">", GREY, GREY), ("frozen", "s", "black", "black")]
    keys = [Line2D([], [], ls="", label=label, marker=mark, mfc=face, mec=edge) for label, mark, face, edge in marks]
    _legend(ax, handles=keys)
    return ax


def seat_utility(result: Result, ax: Axes | None = None) -> Axes:
    """Each seat's mean utility, with its 95% interval."""
    game, seats = _party(result, Result), result.table("seats")
    ax = axes(ax, title="What each seat can expect", x="Seat", y=f"Mean {_utility_label(game)}")
    ax.errorbar(
        seats["seat"],
        seats["utility"],
        [seats["utility"] - seats["utility_low"], seats["utility_high"] - seats["utility"]],
        fmt="o",
        color=BLUE,
        markersize=5 if game.players <= _FEW_SEATS else 3,
        capsize=4 if game.players <= _FEW_SEATS else 0,
        linewidth=1,
        label="mean and 95% interval",
    )
    ax.axhline(seats["utility"].mean(), color=GREY, linestyle="--", linewidth=1, label="all seats")
    _seats_across(ax, game)
    return ax


def utility_spread(result: Result, ax: Axes | None = None) -> Axes:
    """How far one night can stray from a seat's usual luck."""
    game = _party(result, Result)
    games = min(result.count, max(100, _ROWS_FOR_SPREAD[game.engines[0]] // game.players))
    sample = result if games == result.count else run(game, games, result.seed, workers=1)
    levels = sample.rows("seats").groupby("seat")["utility"].quantile([0.05, 0.25, 0.5, 0.75, 0.95]).unstack()
    title = f"The luck of one night, over {games:,} {'game' if games == 1 else 'games'}"
    ax = axes(ax, title=title, x="Seat", y=_utility_label(game).capitalize())
    for low, high, colour, label in ((0.05, 0.95, SKY, "9 nights in 10"), (0.25, 0.75, BLUE, "half of nights")):
        ax.bar(levels.index, levels[high] - levels[low], 0.6, levels[low], color=colour, label=label)
    ax.hlines(levels[0.5], levels.index - 0.4, levels.index + 0.4, color="black", linewidth=1.5, label="median")
    ax.use_sticky_edges = False
    _seats_across(ax, game)
    return ax


def party_length(result: Result, ax: Axes | None = None) -> Axes:
    """How long the party takes, with the mean and the 95th percentile."""
    _party(result, Result)
    ax = axes(ax, title="How long the party takes", x="Minutes", y="Share of parties")
    minutes, figures = result.values("minutes"), result.summary().loc["minutes"]
    counts, edges = np.histogram(minutes, _edges(np.unique(minutes.round(6))))
    ax.bar(edges[:-1], counts / len(minutes), np.diff(edges), align="edge", color=SKY, edgecolor="white", linewidth=0.5)
    for name, label, colour, style in (("mean", "mean", "black", "-"), ("p95", "19 in 20 end by", RED, "--")):
        shown = estimate(figures, name, tenths)
        ax.axvline(figures[name], color=colour, linestyle=style, label=f"{label} {shown}")
    ax.yaxis.set_major_locator(MaxNLocator(steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.grid(visible=False, axis="x")
    _legend(ax)
    return ax


def _party(source: Any, kind: type) -> WhiteElephant:
    if not isinstance(source, kind) or not isinstance(game := getattr(source, "model", None), WhiteElephant):
        example = "result.replay(0)" if kind is Replay else "des.run(game)"
        raise InputError(f"this plot needs a {kind.__name__} of a White Elephant game, such as {example}.")
    return game


def _paths(events: pd.DataFrame) -> dict[int, list[tuple[float, int]]]:
    """For each gift, as (time, seat): where it was opened, then where each of its moves began and ended."""
    paths, began = {}, 0.0
    for row in events.itertuples():
        if row.event == "turn":
            began = row.time
        elif row.event == "open":
            paths[row.gift] = [(row.time, row.player)]
        elif row.event in ("steal", "swap"):
            paths[row.gift] += [(began, row.victim), (row.time, row.player)]
            if row.event == "swap":
                paths[row.given] += [(began, row.player), (row.time, row.victim)]
    return paths


def _edges(lengths: np.ndarray) -> np.ndarray:
    """Lengths come in steps, so each bar takes a whole number of steps: otherwise the bars would be jagged."""
    step = np.diff(lengths).min() if len(lengths) > 1 else 1.0
    steps = round((lengths[-1] - lengths[0]) / step) + 1
    each = -(-steps // _MOST_BARS)
    return lengths[0] + step * (each * np.arange(-(-steps // each) + 1) - 0.5)


def _utility_label(game: WhiteElephant) -> str:
    if game.tastes.values:
        return "value of the gift"
    return "rating of the gift" if game.tastes.ratings else "utility" + " (0 to 1)" * game.tastes.is_blend


def _short(name: str) -> str:
    return plain(shortened(name, _LONGEST_LABEL))


def _label_seats(axis: Any, game: WhiteElephant, **text: Any) -> None:
    seats = range(1, game.players + 1)
    if game.players > _FEW_SEATS:
        marks = MaxNLocator(steps=[1, 2, 5, 10]).tick_values(0, game.players)
        axis.set_ticks([1, *(mark for mark in marks if 1 < mark <= game.players)])
    elif game.guests:
        axis.set_ticks(seats, [f"{seat} {_short(name)}" for seat, name in enumerate(game.guests, 1)], size=8, **text)
    else:
        axis.set_ticks(seats, map(str, seats), size=10 if game.players <= 12 else 8)


def _seats_across(ax: Axes, game: WhiteElephant) -> None:
    _label_seats(ax.xaxis, game, rotation=35, ha="right", rotation_mode="anchor")
    margin = max(0.6, game.players / 50)
    ax.set_xlim(1 - margin, game.players + margin)
    ax.grid(visible=False, axis="x")
    _legend(ax)


def _legend(ax: Axes, **options: Any) -> None:
    """In a row between the title and the data, where it can hide nothing."""
    ax.set_title(ax.get_title("left"), loc="left", fontsize=11, fontweight="bold", pad=22)
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False, fontsize=8, borderaxespad=0, **options)
