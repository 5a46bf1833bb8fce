"""Pictures of one run of a promotion, against time."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from des.core.errors import InputError
from des.core.model import Replay
from des.core.wording import shortened
from des.games.promotion.engines.bulk import RareReplay
from des.games.promotion.spec.promotion import GRAND_PRIZE
from des.games.promotion.views.axes import commas, day_axis, game_of, mark_releases, money_label
from des.games.promotion.views.rare_pieces import rare_pieces
from des.games.promotion.views.units import Units
from des.present.plots.style import BLUE, GREEN, ORANGE, PURPLE, RED, Panel, axes, plain

_MOST_SOLD_OUT = 3


def timeline_plots(replay: Replay) -> list[Panel]:
    return [partial(plot, replay) for plot in plots_of_a_run(replay).values()]


def plots_of_a_run(replay: Replay) -> dict[str, Callable[..., Axes]]:
    """Each under what it shows."""
    if isinstance(replay, RareReplay):
        return {"Rare pieces": rare_pieces}
    game = game_of(replay)
    return {
        "The pool": pieces_left,
        "Money paid": money_paid,
        **({"Boards finished": board_finishers} if game.grand_prize else {}),
        **({"Moments waiting": moments_waiting} if any(prize.moments for prize in game.prizes) else {}),
    }


def _events(replay: Replay) -> pd.DataFrame:
    if isinstance(replay, RareReplay):
        raise InputError("this plot needs every draw, and a bulk run has only its rare ones. Use plots.rare_pieces.")
    return replay.events


def _over_time(
    replay: Replay, ax: Axes | None, title: str, y: str, steps: tuple[np.ndarray, np.ndarray], start: float, colour: str
) -> Axes:
    game, (times, values) = game_of(replay), steps
    days, ax = game.days, axes(ax, title=title, x="", y=y)
    values = np.append(start, values)
    ax.step([0, *times, days], [*values, values[-1]], where="post", color=colour, clip_on=False)
    ax.set(xlim=(0, days), ylim=(0, max(1, values.max()) * 1.2))
    boosted = [day for day, times in enumerate(game.boost_by_day) if times > 1]
    for day in boosted:
        ax.axvspan(day, day + 1, color=ORANGE, alpha=0.13, linewidth=0)
    label = ("Date" if game.start else "Days since the start") + " (shaded: boosts)" * bool(boosted)
    day_axis(ax, game, label, first=0)
    mark_releases(ax, game)
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.yaxis.set_major_formatter(commas())
    events = replay.events
    for event in events[(events["prize"] == GRAND_PRIZE) & (events["event"] != "bought")][:1].itertuples():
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


def pieces_left(replay: Replay, ax: Axes | None = None) -> Axes:
    """One run's pool against time. For an unlimited pool, the pieces issued."""
    game, events = game_of(replay), _events(replay)
    printed, what = game.print_order, "Pieces" if game.has_pieces else "Plays"
    changes = events[events["event"].isin(["draw", "restock", "release", "withdraw"])]
    if printed is None:
        steps = changes["time"].to_numpy(), np.arange(1, len(changes) + 1)
        return _over_time(replay, ax, "Pieces issued" if game.has_pieces else what, what, steps, 0, BLUE)
    steps = changes["time"].to_numpy(), changes["pieces_left"].to_numpy(float)
    at_first = sum(printed.values()) - sum(copies for _, _, copies in game.release_schedule)
    return _over_time(replay, ax, "Pieces left in the pool", what, steps, at_first, BLUE)


def money_paid(replay: Replay, ax: Axes | None = None) -> Axes:
    """One run's cost against time."""
    label, paid = money_label(game_of(replay), "Money"), _events(replay).query("amount > 0")
    steps = paid["time"].to_numpy(), paid["amount"].cumsum().to_numpy()
    ax = _over_time(replay, ax, "Money paid", label, steps, 0, GREEN)
    for place, event in enumerate(replay.events.query("event == 'sold out'")[:_MOST_SOLD_OUT].itertuples()):
        height = paid.loc[paid["time"] <= event.time, "amount"].sum()
        words = plain(f"{shortened(event.prize, 20)} sold out")
        ax.plot(event.time, height, "X", color="black", markersize=7)
        ax.annotate(
            words, (event.time, height), (-6, 6 + 10 * place), textcoords="offset points", ha="right", fontsize=8
        )
    return ax


def moments_waiting(replay: Replay, ax: Axes | None = None) -> Axes:
    """One run's winning moments that have come and are not won: still waiting, or lapsed."""
    timed, events = [prize.name for prize in game_of(replay).prizes if prize.moments], _events(replay)
    changes = events[events["prize"].isin(timed) & events["event"].isin(["moment", "prize", "prize unclaimed"])]
    steps = changes["time"].to_numpy(), np.where(changes["event"] == "moment", 1, -1).cumsum()
    return _over_time(replay, ax, "Moments that have come and are not won", "Moments", steps, 0, PURPLE)


def board_finishers(replay: Replay, ax: Axes | None = None) -> Axes:
    """One run's count of finished boards against time."""
    times = _events(replay).query("event == 'board finished'")["time"].to_numpy()
    return _over_time(replay, ax, "Boards finished", "Boards", (times, np.arange(1, len(times) + 1)), 0, ORANGE)
