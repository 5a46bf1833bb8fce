"""Pictures of one run of a promotion, against time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from des.core.errors import InputError
from des.core.model import Replay
from des.core.units import COUNT
from des.core.wording import Style, shortened
from des.games.promotion.engines.bulk import RareReplay
from des.games.promotion.spec.promotion import GRAND_PRIZE
from des.games.promotion.views.axes import day_axis, mark_releases
from des.games.promotion.views.rare_pieces import rare_pieces_chart
from des.games.promotion.views.units import Units, game_of
from des.present.blocks import Chart, Column
from des.present.plots.style import BLUE, GREEN, ORANGE, PURPLE, RED, Axes, axes, plain, ticks_in

_MOST_SOLD_OUT = 3


def run_charts(replay: Replay) -> list[Chart]:
    if isinstance(replay, RareReplay):
        return [rare_pieces_chart(replay)]
    game, units = game_of(replay), Units(game_of(replay))

    def chart(what: str, draw: Callable[..., Axes], data: Callable[..., pd.DataFrame], unit: Style = COUNT) -> Chart:
        columns = {"time": Column("", units.time), "value": Column(what, unit)}
        return Chart(f"{what} over time", partial(draw, replay), partial(data, replay), columns, "time", "value", 3)

    pool = "Pieces left" if game.print_order else "Pieces issued" if game.has_pieces else "Plays"
    charts = [chart(pool, pieces_left, _pool), chart("Money paid", money_paid, _paid, units.cents)]
    if game.grand_prize:
        charts.append(chart("Boards finished", board_finishers, _boards))
    if any(prize.moments for prize in game.prizes):
        charts.append(chart("Moments waiting", moments_waiting, _waiting))
    return charts


def _events(replay: Replay) -> pd.DataFrame:
    if isinstance(replay, RareReplay):
        raise InputError("this plot needs every draw, and a bulk run has only its rare ones. Use plots.rare_pieces.")
    return replay.events


def _steps(events: pd.DataFrame, values: Any, at_first: float = 0) -> pd.DataFrame:
    """A `value` from each `time` on."""
    return pd.DataFrame({"time": np.append(0, events["time"]), "value": np.append(at_first, values)})


def _over_time(replay: Replay, ax: Axes | None, title: str, y: str, steps: pd.DataFrame, colour: str) -> Axes:
    game, values = game_of(replay), steps["value"].to_numpy()
    days, ax = game.days, axes(ax, title=title, x="", y=y)
    ax.step([*steps["time"], days], [*values, values[-1]], where="post", color=colour, clip_on=False)
    ax.set(xlim=(0, days), ylim=(0, max(1, values.max()) * 1.2))
    boosted = [day for day, times in enumerate(game.boost_by_day) if times > 1]
    for day in boosted:
        ax.axvspan(day, day + 1, color=ORANGE, alpha=0.13, linewidth=0)
    label = "Date" if game.start else "Days since the start"
    day_axis(ax, game, f"{label} (shaded: boosts)" if boosted else label, first=0)
    mark_releases(ax, game)
    ax.locator_params(axis="y", nbins=5, integer=True)
    ticks_in(ax.yaxis)
    events = replay.events
    for event in events[(events["prize"] == GRAND_PRIZE) & ~events["event"].isin(["bought", "prize unclaimed"])][
        :1
    ].itertuples():
        when = Units(game).day(event.day) if game.start else f"day {event.day}"
        label = "Grand prize drawing" if event.event == "drawing" else f"Grand prize, {when}"
        side, gap = ("right", -4) if event.time > days / 2 else ("left", 4)
        ax.axvline(event.time, color=RED, linestyle="--", linewidth=1.2, clip_on=False)
        ax.annotate(
            label,
            (event.time, 1),
            (gap, -2),
            ax.get_xaxis_transform(),
            "offset points",
            ha=side,
            va="top",
            color=RED,
            fontsize=9,
        )
    return ax


def _pool(replay: Replay) -> pd.DataFrame:
    game, changes = game_of(replay), _events(replay).query("event in ['draw', 'restock', 'release', 'withdraw']")
    if (printed := game.print_order) is None:
        return _steps(changes, np.arange(1, len(changes) + 1))
    at_first = sum(printed.values()) - sum(copies for _, _, copies in game.release_schedule)
    return _steps(changes, changes["pieces_left"].to_numpy(float), at_first)


def pieces_left(replay: Replay, ax: Axes | None = None) -> Axes:
    """One run's pool against time. For an unlimited pool, the pieces issued."""
    game = game_of(replay)
    title = "Pieces left in the pool" if game.print_order else "Pieces issued" if game.has_pieces else "Plays"
    return _over_time(replay, ax, title, "Pieces" if game.has_pieces else "Plays", _pool(replay), BLUE)


def _paid(replay: Replay) -> pd.DataFrame:
    paid = _events(replay).query("amount > 0")
    return _steps(paid, paid["amount"].cumsum())


def money_paid(replay: Replay, ax: Axes | None = None) -> Axes:
    """One run's cost against time."""
    paid = _paid(replay)
    ax = _over_time(replay, ax, "Money paid", Units(game_of(replay)).heading("Money"), paid, GREEN)
    for place, event in enumerate(replay.events.query("event == 'sold out'")[:_MOST_SOLD_OUT].itertuples()):
        height = paid.loc[paid["time"] <= event.time, "value"].max()
        words = plain(f"{shortened(event.prize, 20)} sold out")
        ax.plot(event.time, height, "X", color="black", markersize=7)
        ax.annotate(
            words, (event.time, height), (-6, 6 + 10 * place), textcoords="offset points", ha="right", fontsize=8
        )
    return ax


def _waiting(replay: Replay) -> pd.DataFrame:
    timed, events = [prize.name for prize in game_of(replay).prizes if prize.moments], _events(replay)
    changes = events[events["prize"].isin(timed) & events["event"].isin(["moment", "prize", "prize unclaimed"])]
    return _steps(changes, np.where(changes["event"] == "moment", 1, -1).cumsum())


def moments_waiting(replay: Replay, ax: Axes | None = None) -> Axes:
    """One run's winning moments that have come and are not won: still waiting, or lapsed."""
    return _over_time(replay, ax, "Moments that have come and are not won", "Moments", _waiting(replay), PURPLE)


def _boards(replay: Replay) -> pd.DataFrame:
    finished = _events(replay).query("event == 'board finished'")
    return _steps(finished, np.arange(1, len(finished) + 1))


def board_finishers(replay: Replay, ax: Axes | None = None) -> Axes:
    """One run's count of finished boards against time."""
    return _over_time(replay, ax, "Boards finished", "Boards", _boards(replay), ORANGE)
