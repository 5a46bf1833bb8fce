"""The document of the host's page: one to print for the guests, with the rules, the length and the fairness."""

import math
from functools import partial

import pandas as pd

from des.core.units import PERCENT, TENTHS
from des.core.wording import estimate
from des.games.white_elephant.planning.host_page import HostPage
from des.games.white_elephant.planning.plans import seed_of_circle
from des.games.white_elephant.views.card import rules_card
from des.games.white_elephant.views.seats import best_and_worst, seat_list
from des.present.blocks import Block, Chart, Column, Document, Section
from des.present.plots.style import SKY, Axes, axes, ticks_in

_LARGE_GAP = 0.1  # between two seats' chances


def document(page: HostPage) -> Document:
    game, circles, chosen = page.model, page.plan.circles, page.figures
    length = (
        f"About {chosen['minutes']:,.0f} minutes. "
        f"19 parties in 20 are over within {math.ceil(chosen['minutes_p95']):,} minutes."
    )
    if not chosen["fits"]:
        length += f" That may be more than the {page.minutes:g} minutes that we have."
    prize = "their favourite gift" if game.top_third == 1 else f"one of their {game.top_third} favourite gifts"
    chances = page.chances.assign(label=page.chances["seats"].map(seat_list)).reset_index(names="bar")
    title, blind = f"Chance of {prize}", game.top_third / game.gift_count
    columns = {"label": Column("Seat"), "chance": Column(title, PERCENT)}
    chart = Chart(title, partial(_draw, chances, blind, title), chances.copy, columns, x="chance", y="bar", height=2.5)
    cards = [rules_card(game, page.seed, "House rules")]
    if len(circles) > 1:
        cards = [
            rules_card(circle, seed_of_circle(page.seed, number), f"Circle {number + 1}")
            for number, circle in enumerate(circles)
        ]
        length += f" The {len(circles)} circles play at once. The chances here are for the first."
    fairness = _fairness(chances, prize, blind, is_drawn=game.order == "random")
    blocks: list[Block] = [*cards, Section("How long will it take, and how fair is it?", [length, fairness, chart])]
    notes = [
        f'The rules are "{page.plan.name}", and guests are taken to {game.habits}.',
        f"Opening takes {game.timing.open_seconds:g} seconds, and a steal {game.timing.steal_seconds:g}.",
        f"The average length is {estimate(chosen, 'minutes', TENTHS)} minutes, and 19 in 20 end by "
        f"{estimate(chosen, 'minutes_p95', TENTHS)}.",
    ]
    basis = f"{page.runs:,} simulated parties, seed {page.seed}, with 95% intervals in brackets"
    players = sum(circle.players for circle in circles)
    return Document(f"{game.title} for {players}", blocks, basis, notes=notes)


def _fairness(chances: pd.DataFrame, prize: str, blind: float, *, is_drawn: bool) -> str:
    if (ends := best_and_worst(chances, "chance")) is None:
        return f"No seat did clearly better than another. Picking blind, the chance of {prize} would be {blind:.0%}."
    best, worst = (end.row for end in ends)
    matters = best["chance"] - worst["chance"] >= _LARGE_GAP
    mend = "which is why the order is drawn" if is_drawn else "so draw the numbers from a hat"
    verdict = f"The seat matters, {mend}." if matters else "The seat matters only a little."
    return (
        f"{verdict} The chance of {prize} runs from {estimate(worst, 'chance', PERCENT)} in {worst['label']} to "
        f"{estimate(best, 'chance', PERCENT)} in {best['label']}. Picking blind, it would be {blind:.0%}."
    )


def _draw(chances: pd.DataFrame, blind: float, title: str, ax: Axes) -> None:
    axes(ax, title=title, x="The line marks picking blind", y="")
    ax.barh(chances["label"].str.capitalize(), chances["chance"], color=SKY)
    figures = [estimate(row, "chance", PERCENT) for _, row in chances.iterrows()]
    ax.secondary_yaxis("right").set_ticks(chances["bar"], figures)
    ax.axvline(blind, color="black")
    ax.invert_yaxis()
    ticks_in(ax.xaxis, PERCENT)
