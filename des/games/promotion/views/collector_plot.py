"""One collector's chance, as a picture."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from des.core.wording import number, shortened
from des.games.promotion.planning.collect import LEVELS, Collection
from des.games.promotion.views.collector import goal
from des.games.promotion.views.units import Units
from des.present.plots.style import BLUE, ORANGE, axes, plain


def chance_by_tickets(found: Collection, ax: Axes | None = None) -> Axes:
    """The chance that one collector has finished, by the tickets that they have bought."""
    price, table = found.game.tickets.price, found.table("tickets")
    each = f", at {Units(found.game).money(price)} each" if price else ""
    simulated = f" ({found.runs:,} runs, seed {found.seed}; 95% band)" if "chance_low" in table else ""
    title = f"Tickets to {shortened(goal(found), 40)}"
    ax = axes(ax, title=title, x=f"Tickets bought{each}{simulated}", y="Chance by then")
    tickets, every_one = table["tickets"], table["tickets"].iloc[-1] == len(table)
    ax.plot([0, *tickets], [0, *table["chance"]], color=BLUE, drawstyle="steps-post" if every_one else "default")
    if simulated:
        band = table["chance_low"], table["chance_high"]
        ax.fill_between(tickets, *band, step="post" if every_one else None, color=BLUE, alpha=0.2, linewidth=0)
    for (key, level), marker in zip(LEVELS.items(), "osD", strict=True):
        count, spend = found.metrics["tickets"][key], found.metrics["spend"][key]
        label = f"{level:.0%}: {number(count)} tickets" + (
            f", {Units(found.game).money(spend)}" if price and spend > 0 else ""
        )
        ax.plot(count, level, marker, color=ORANGE, markersize=5, label=plain(label))
    ax.legend(
        loc="lower right" if found.metrics["tickets"]["p50"] < 0.7 * tickets.iloc[-1] else "upper left", frameon=False
    )
    ax.set(xlim=(0, tickets.iloc[-1] * 1.03), ylim=(0, 1.03))
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return ax
