"""What all plots share."""

from typing import TYPE_CHECKING, Any

from des.core.units import NUMBER, Unit
from des.core.wording import unrounded

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
    from matplotlib.figure import Figure
else:
    Axes = Any  # Plots name this type, and the console must not wait for Matplotlib to load.

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
GREY = "#666666"
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY)


def axes(ax: Axes | None, *, title: str, x: str, y: str) -> Axes:
    """`ax`, or the axes of a new pyplot figure, titled and labelled."""
    if ax is None:
        from matplotlib import pyplot  # only here, so that drawing to a file never starts a window system

        ax = pyplot.subplots(figsize=(7, 4), layout="constrained")[1]
    ax.set_title(plain(title), loc="left", fontsize=11, fontweight="bold")
    ax.set(xlabel=plain(x), ylabel=plain(y))
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#e6e6e6", linewidth=0.8)
    ax.set_axisbelow(True)
    return ax


def figure(width: float = 7, height: float = 4) -> "Figure":
    """A figure, in inches, that pyplot does not know of: it needs no screen and no closing."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), dpi=130, layout="constrained")


def ticks_in(axis: Any, unit: Unit = NUMBER) -> None:
    """Write an axis' ticks as percentages, or else as numbers with commas."""
    if unit.format == "percent":
        axis.set_major_formatter(lambda share, _: f"{unrounded(round(100 * share, 10) + 0)}%")
    else:
        axis.set_major_formatter(lambda value, _: unrounded(round(value, 12) + 0))


def plain(text: Any) -> str:
    """Users' text, safe from being read as mathematics."""
    return str(text).replace("$", r"\$")
