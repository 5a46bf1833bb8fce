"""What a promotion's plots share."""

from des.games.promotion.game import Promotion
from des.games.promotion.views.units import Units
from des.present.plots.style import PURPLE, Axes


def day_axis(ax: Axes, game: Promotion, label: str = "By the end of day", *, first: int = 1) -> None:
    """Label x with days, as dates if the game has a start. Day 1 is at `first`."""
    ax.set_xlabel(label)
    if game.start is None:
        ax.locator_params(axis="x", integer=True, min_n_ticks=1)
        return
    step = next(step for step in (1, 2, 7, *range(14, 200, 7)) if game.days <= 6 * step)
    days = range(1, game.days + 1, step)
    ax.set_xticks([day - 1 + first for day in days], [Units(game).day(day).partition(" ")[2] for day in days])


def mark_releases(ax: Axes, game: Promotion) -> None:
    """A line as each day of release begins, on an axis where day d ends at d."""
    days = sorted({day for day, _, _ in game.release_schedule if day > 1})
    for day in days:
        ax.axvline(day - 1, color=PURPLE, linestyle=":", linewidth=1.2)
    if days:
        place = ax.get_xaxis_transform()
        ax.annotate(
            "Release",
            (days[0] - 1, 0.3),
            (-3, 0),
            place,
            "offset points",
            ha="right",
            va="center",
            rotation=90,
            color=PURPLE,
            fontsize=8,
        )
