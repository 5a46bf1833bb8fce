"""Pictures of a promotion over many runs."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from des.core.wording import percent, shortened
from des.experiments.result import Result
from des.games.promotion.planning.stress import Stress
from des.games.promotion.views.axes import commas, day_axis, game_of, mark_releases, money_label
from des.games.promotion.views.units import Units
from des.present.plots.style import BLUE, COLOURS, GREY, ORANGE, PURPLE, RED, Panel, axes, plain

_MOST_PIECES_TO_REPLAY = 1_000_000  # SimPy would take minutes over more


def typical_metrics(result: Result) -> list[str]:
    too_long = result.summary().loc["pieces_wanted", "mean"] > _MOST_PIECES_TO_REPLAY
    is_counted = bool(result.approximate)  # a run of the bulk engine is told by its rare pieces, however large it is
    return [] if result.outdated or (too_long and not is_counted) else ["cost", "grand_prize_time"]


def overview_plots(result: Result) -> list[Panel]:
    return [partial(chance_by_day if game_of(result).grand_prize else cost_tail, result)]


def chance_by_day(result: Result, ax: Axes | None = None, *, label: str | None = None) -> Axes:
    """The chance that the grand prize has been won by each day. Draw several results on one Axes to compare them."""
    game, days = game_of(result), result.table("days")
    ax = axes(ax, title="When the grand prize falls", x="", y="Chance that it is won (95% band)")
    drawn = len(ax.collections)
    colour, marker = COLOURS[drawn % len(COLOURS)], "os^Dv<"[drawn % len(COLOURS)]
    ax.plot(
        days["day"],
        days["grand_prize_won"],
        color=colour,
        marker=marker if len(days) <= 31 else "",
        markersize=4,
        label=label and plain(label),
        clip_on=False,
    )
    ax.fill_between(
        days["day"], days["grand_prize_won_low"], days["grand_prize_won_high"], color=colour, alpha=0.25, linewidth=0
    )
    ax.set_ylim(0, 1)
    day_axis(ax, game)
    mark_releases(ax, game)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    if label:
        ax.legend(frameon=False)
    return ax


def cost_tail(result: Result, ax: Axes | None = None) -> Axes:
    """The spread of cost, with its mean and its 95th and 99th percentiles."""
    game = game_of(result)
    costs, summary = result.values("cost"), result.summary().loc["cost"]
    ax = axes(
        ax, title="What it costs", x=f"{money_label(game, 'Total cost')} (bands: 95% intervals)", y="Share of runs"
    )
    counts, edges = np.histogram(costs, bins=40)
    ax.stairs(counts / len(costs), edges, fill=True, color=BLUE, alpha=0.45)
    marks = (
        ("mean", "Mean", "", GREY, "-"),
        ("p95", "95th percentile", "p95_", ORANGE, "--"),
        ("p99", "99th percentile", "p99_", RED, ":"),
    )
    for name, words, prefix, colour, line in marks:
        ax.axvline(
            summary[name],
            ymax=0.74,
            color=colour,
            linestyle=line,
            label=plain(f"{words}: {Units(game).money(summary[name])}"),
        )
        if summary[[f"{prefix}low", f"{prefix}high"]].notna().all():
            ax.axvspan(
                summary[f"{prefix}low"], summary[f"{prefix}high"], ymax=0.74, color=colour, alpha=0.2, linewidth=0
            )
    ax.set_ylim(0, counts.max() / len(costs) * 1.45)
    ax.xaxis.set(major_formatter=commas(), major_locator=MaxNLocator(5))
    ax.yaxis.set(major_locator=MaxNLocator(steps=[1, 2, 5, 10]), major_formatter=PercentFormatter(1))
    ax.legend(frameon=False, loc="upper right", fontsize=9)
    return ax


def depletion(result: Result, ax: Axes | None = None) -> Axes:
    """The mean pieces left at the end of each day. For an unlimited pool, the pieces issued on each day."""
    game, days = game_of(result), result.table("days")
    x, issued = np.arange(game.days + 1), [np.append(0, days[f"pieces_issued{end}"]) for end in ("", "_low", "_high")]
    if (released := game.released_by_day) is None:
        what = "Pieces issued" if game.has_pieces else "Plays"
        ax = axes(ax, title=f"{what}, day by day", x="", y=f"Mean {what.lower()}")
        ax.bar(x[1:], np.diff(issued[0]), color=BLUE)
        day_axis(ax, game, "Day")
    else:
        ax = axes(ax, title="How the pool runs down", x="", y="Pieces left (95% band)")
        mean, high, low = released[-1].sum() - np.array(issued)
        risk = percent(result.summary().loc["stock_out", "mean"])
        ax.plot(x, mean, color=BLUE, marker="o" * (game.days <= 31), markersize=4, label=f"Ran out in {risk} of runs")
        ax.fill_between(x, low, high, color=BLUE, alpha=0.25, linewidth=0)
        held_back = released[-1].sum() - released.sum(axis=1)[np.maximum(x - 1, 0)]
        if held_back[0] > mean[0] / 50:
            ax.step(x, held_back, color=PURPLE, label="Of those, held back")
        ax.legend(frameon=False, loc="upper right")
        day_axis(ax, game)
    ax.set_ylim(bottom=0)
    ax.yaxis.set_major_formatter(commas())
    return ax


def prize_by_pieces(result: Result, ax: Axes | None = None) -> Axes:
    """A player's mean winnings by the pieces that they earned, board prizes left out."""
    units = Units(game_of(result))
    players = result.table("players")
    players = players[players["players"] * result.count >= min(30, result.count)]  # rarer totals are mostly noise
    ax = axes(
        ax,
        title="What a player wins, board prizes aside",
        x=f"{units.earned.capitalize()} earned",
        y=f"{units.heading('Mean winnings')} (95% interval)",
    )
    ax.vlines(players["pieces"], players["prize_low"], players["prize_high"], color=BLUE)
    ax.plot(players["pieces"], players["prize"], "o", color=BLUE, markersize=4)
    ax.set_ylim(bottom=0)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(commas())
    return ax


def cost_by_prize(result: Result, ax: Axes | None = None) -> Axes:
    """The mean cost of the dozen dearest prizes."""
    units = Units(game_of(result))
    prizes = result.table("prizes").nlargest(12, "cost")
    ax = axes(ax, title="Where the money goes", x=f"{units.heading('Mean cost')} (95% interval)", y="")
    return _bars(ax, prizes["prize"], prizes, "cost", [BLUE])


def stress_ranking(stress: Stress, ax: Axes | None = None) -> Axes:
    """Each stress case's effect on the mean cost. Those that run out come first, with their uncut effect too."""
    cases = stress.cases.iloc[1:]
    ax = axes(
        ax, title="What moves the cost", x=f"{Units(stress.game).heading('Change in mean cost')} (95% interval)", y=""
    )
    ax.axvline(0, color=GREY, linewidth=1)
    names = cases["case"].where(~cases["runs_out"], cases["case"] + " *")
    _bars(ax, names, cases, "cost_change", [ORANGE if change > 0 else BLUE for change in cases["cost_change"]])
    if cases["runs_out"].any():
        uncut = "cost_change_with_enough"
        rows = np.flatnonzero(cases[uncut].notna())
        supplied = cases.iloc[rows]
        ax.barh(rows, supplied[uncut], fill=False, edgecolor=ORANGE, height=0.7, label="With enough pieces")
        ax.hlines(rows, supplied[f"{uncut}_low"], supplied[f"{uncut}_high"], color="black", linewidth=1.5)
        ax.legend(loc="lower right", title="* The pool runs out")
    return ax


def _bars(ax: Axes, names: pd.Series, frame: pd.DataFrame, column: str, colours: list[str]) -> Axes:
    rows = np.arange(len(frame))
    ax.barh(rows, frame[column], color=colours, height=0.7)
    ax.hlines(rows, frame[f"{column}_low"], frame[f"{column}_high"], color="black", linewidth=1.5)
    ax.set_yticks(rows, [plain(shortened(name, 28)) for name in names])
    ax.yaxis.set_inverted(True)
    ax.grid(axis="y", visible=False)
    ax.xaxis.set(major_formatter=commas(), major_locator=MaxNLocator(4))
    return ax
