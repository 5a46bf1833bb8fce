"""The document of one collector's wait, and its picture."""

from collections.abc import Iterator
from functools import partial

from des.core.units import COUNT, NUMBER, PERCENT
from des.core.wording import Quantity, how_many, is_missing, shortened
from des.games.promotion.planning.collect import LEVELS, Collection
from des.games.promotion.spec.promotion import GRAND_PRIZE
from des.games.promotion.views.units import Units
from des.present.blocks import Block, Chart, Column, Document, Grid, evenly_spaced
from des.present.general.results import INTERVALS
from des.present.plots.style import BLUE, ORANGE, Axes, axes, plain, ticks_in

_ROWS = 10
_CHANCES = {"tickets": Column("Tickets", COUNT), "chance": Column("Chance by then", PERCENT)}


def _goal(found: Collection) -> str:
    return "finish the board" if found.prize == GRAND_PRIZE else f"win {found.prize}"


def collection_document(found: Collection) -> Document:
    columns = {"Tickets": (found.metrics["tickets"], NUMBER)}
    if not is_missing(found.metrics["spend"]["mean"]):
        columns["Spend"] = found.metrics["spend"], Units(found.game).money
    labels = {"mean": "Mean"} | {key: f"Enough for {level:.0%}" for key, level in LEVELS.items()}
    rows = ([label, *(Quantity.of(row, key, unit) for row, unit in columns.values())] for key, label in labels.items())
    draw, data = partial(chance_by_tickets, found), partial(found.table, "tickets")
    chart = Chart("The chance of having finished, by tickets bought", draw, data, _CHANCES, x="tickets", y="chance")
    likely = found.table("tickets").query("chance >= 0.01")
    chances = Grid.of(likely.iloc[evenly_spaced(len(likely), _ROWS)], _CHANCES)
    blocks: list[Block] = [Grid(["", *columns], rows), chart, chances, *_assumed(found), *found.notes]
    how = f"{found.runs:,} runs, seed {found.seed}" if found.runs else "no sampling" if found.approximate else "exact"
    basis = f"one collector, to {_goal(found)} ({how})"
    return Document(found.game.title, blocks, basis, notes=[INTERVALS] if found.runs else [])


def _assumed(found: Collection) -> Iterator[str]:
    """Where this collector differs from the game's players."""
    game = found.game
    prize = next((prize for prize in game.prizes if prize.name == found.prize), game.grand_prize)
    if terms := prize and prize.buy_missing:
        price = f", at {Units(game).cents(terms.price)} each" if terms.price else ""
        yield f"The collector buys up to {how_many(terms.up_to, 'missing piece')} to finish{price}."
    ignored = {
        "trades with nobody": game.trading.happens,
        "gets no boosts": game.boosts,
        "waits for no release": game.releases,
    }
    if words := [word for word, applies in ignored.items() if applies]:
        yield f"The collector {' and '.join(words)}."


def chance_by_tickets(found: Collection, ax: Axes | None = None) -> Axes:
    """The chance that one collector has finished, by the tickets that they have bought."""
    price, table, money = found.game.tickets.price, found.table("tickets"), Units(found.game).money
    each = f", at {money(price)} each" if price else ""
    simulated = f" ({found.runs:,} runs, seed {found.seed}; 95% band)" if "chance_low" in table else ""
    title = f"Tickets to {shortened(_goal(found), 40)}"
    ax = axes(ax, title=title, x=f"Tickets bought{each}{simulated}", y="Chance by then")
    tickets, every_one = table["tickets"], table["tickets"].iloc[-1] == len(table)
    ax.plot([0, *tickets], [0, *table["chance"]], color=BLUE, drawstyle="steps-post" if every_one else "default")
    if simulated:
        band = table["chance_low"], table["chance_high"]
        ax.fill_between(tickets, *band, step="post" if every_one else None, color=BLUE, alpha=0.2, linewidth=0)
    for (key, level), marker in zip(LEVELS.items(), "osD", strict=True):
        count, spend = found.metrics["tickets"][key], found.metrics["spend"][key]
        label = f"{level:.0%}: {NUMBER(count)} tickets" + (f", {money(spend)}" if price and spend > 0 else "")
        ax.plot(count, level, marker, color=ORANGE, markersize=5, label=plain(label))
    rises_early = found.metrics["tickets"]["p50"] < 0.7 * tickets.iloc[-1]
    ax.legend(loc="lower right" if rises_early else "upper left", frameon=False)
    ax.set(xlim=(0, tickets.iloc[-1] * 1.03), ylim=(0, 1.03))
    ax.locator_params(axis="x", nbins=6, integer=True)
    ticks_in(ax.xaxis)
    ticks_in(ax.yaxis, PERCENT)
    return ax
