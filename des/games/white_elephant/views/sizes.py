"""Seat against party size, as in the charts of Max Ghenis's article on White Elephant."""

from collections.abc import Sequence

import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from des.core.wording import Style, number, percent
from des.games.white_elephant.game import WhiteElephant
from des.present.plots.style import BLUE, GREEN, RED, axes

FIGURES: dict[str, tuple[str, Style]] = {
    "utility": ("Mean utility", number),
    "favourite": ("Chance of their favourite", percent),
    "least_favourite": ("Chance of their least favourite", percent),
    "gift_steals": ("Times their gift was stolen", number),
}


def at_any_size(game: WhiteElephant) -> WhiteElephant:
    """The same rules and habits, less whatever is tied to these guests."""
    tied = ["gifts", "guests", "gift_names", "households", "measures", "strategies.seats", "rules.second_turns"]
    return game.vary(dict.fromkeys([*tied, "tastes.values", "tastes.ratings"]))


def by_seat(seats: pd.DataFrame, figure: str, marked: int, ax: Axes | None = None) -> Axes:
    """From a sweep of `players` with the seats table: a line for each size, with one of them marked."""
    ax = _axes(ax, "Each seat, at each size", "Seat", figure)
    largest = seats["players"].max()
    for size, party in seats.groupby("players"):
        line = {"color": colormaps["Blues"](0.3 + 0.6 * size / largest), "linewidth": 1}
        line = {"color": RED, "marker": "o", "markersize": 4, "zorder": 3} if size == marked else line
        (drawn,) = ax.plot(party["seat"], party[figure], label=f"{size} guests", **line)
        if size == marked:
            ax.legend(handles=[drawn], frameon=False)
    return ax


def by_size(seats: pd.DataFrame, figure: str, seat: int, ax: Axes | None = None) -> Axes:
    """The first seat, the last and one other, as the party grows."""
    ax = _axes(ax, "Three seats, as the party grows", "Guests", figure)
    lines: Sequence[tuple[str, pd.Series, str]] = [
        ("First seat", seats["seat"] == 1, BLUE),
        (f"Seat {seat}", seats["seat"] == seat, RED),
        ("Last seat", seats["seat"] == seats["players"], GREEN),
    ]
    for (label, which, colour), marker in zip(lines, "os^", strict=True):
        rows = seats[which]
        ax.plot(rows["players"], rows[figure], color=colour, marker=marker, markersize=3.5, label=label)
        band = rows[f"{figure}_low"], rows[f"{figure}_high"]
        ax.fill_between(rows["players"], *band, color=colour, alpha=0.2, linewidth=0)
    ax.legend(frameon=False)
    return ax


def _axes(ax: Axes | None, title: str, x: str, figure: str) -> Axes:
    words, style = FIGURES[figure]
    ax = axes(ax, title=title, x=x, y=words)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if style is percent:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    return ax
