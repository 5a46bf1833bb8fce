"""The document of a reforecast from totals."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from des.core.units import COUNT, PERCENT
from des.core.wording import Quantity, Style, how_many, is_missing
from des.games.promotion.planning.totals.outlook import TotalsReforecast
from des.games.promotion.views.axes import day_axis
from des.games.promotion.views.budget import expected_budget
from des.games.promotion.views.plots import chance_by_day_chart, cost_tail_chart
from des.games.promotion.views.tables import table_sections
from des.games.promotion.views.units import Units, some
from des.metrics.intervals import wilson
from des.present.blocks import Block, Bullets, Chart, Column, Document, Fact, Facts, Grid, Section, Summary
from des.present.general.results import INTERVALS
from des.present.plots.style import BLUE, GREY, RED, Axes, axes, ticks_in

_BRIEF_ROWS = 8


def totals_document(outlook: TotalsReforecast) -> Document:
    result, game = outlook.result, outlook.game
    charts = [_band_chart(outlook, "tickets", "Tickets issued", COUNT)]
    if len(outlook.claims):
        charts.append(_band_chart(outlook, "cost_claimed", "Cost of listed claims", Units(game).money))
    charts.append(cost_tail_chart(result))
    if game.grand_prize:
        charts.append(chance_by_day_chart(result))
    blocks: list[Block] = [Summary(list(_answer(outlook))), *charts, _figures(outlook), *_stocks(outlook)]
    blocks += [*_claims(outlook), *expected_budget(result)]
    assumptions = Section("Assumptions", [Bullets(list(_assumptions(outlook)))], folded=True)
    title = f"{game.title} after {Units(game).day_in_words(outlook.day)}, from totals"
    basis = f"{result.count:,} runs, seed {result.seed}"
    appendix = [*table_sections(result, outlook.day + 1), assumptions]
    return Document(title, blocks, basis, outlook.warnings, appendix, [INTERVALS])


def _between(row: Mapping[Any, Any], style: Style, prefix: str = "") -> str:
    """The 90% interval."""
    return " to ".join(dict.fromkeys(style(row[prefix + end]) for end in ("p05", "p95")))


def _answer(outlook: TotalsReforecast) -> Iterator[str]:
    game, units, summary = outlook.game, Units(outlook.game), outlook.result.summary().to_dict("index")
    cost = summary[game.cost_metric]
    yield f"Expect a final {units.cost} of {units.money(cost['mean'])}: {_between(cost, units.money)}, 9 times in 10."
    if (pace := outlook.inference.pace).hides_demand:
        by_then = units.day_in_words(outlook.inference.totals.days[pace.whole_rows])
        yield f"The pool ran out by {by_then}. The totals cannot tell how large a reprint would be enough."
    elif outlook.runs_out_on:
        early, middle, late = outlook.runs_out_on
        when = units.day_in_words(middle) + (f", or day {early} to {late} in 9 of 10 such runs" if early < late else "")
        risk = summary["stock_out"]["mean"]
        runs_out = "ran out" if late <= outlook.day and risk == 1 else f"runs out in {PERCENT(risk)} of runs,"
        yield f"The pool {runs_out} around {when}."
        if outlook.reprint:
            yield (
                f"A reprint of {how_many(outlook.reprint, 'ticket')} is enough 19 times in 20. The {units.cost} leaves "
                "out that reprint, and the prizes that it would win."
            )
        else:
            yield "The print order is enough 19 times in 20."
    elif game.print_order:
        yield "The pool lasts in every run."


def _figures(outlook: TotalsReforecast) -> Facts:
    game, units, summary = outlook.game, Units(outlook.game), outlook.result.summary().to_dict("index")
    cost, totals = summary[game.cost_metric], outlook.inference.totals
    so_far = outlook.result.table("days").iloc[outlook.day - 1].to_dict()
    error = round(float(f"{outlook.sample_error:.2g}"), 2)
    facts = [
        Fact(f"Mean final {units.cost}", Quantity.of(cost, unit=units.money)),
        *([Fact("further error in the odds", f"about \u00b1{units.cents(error)}", is_detail=True)] if error else []),
        *(
            Fact(label, Quantity.of(cost, level, units.money), is_detail=True)
            for level, label in {"p05": "5th percentile", "p95": "95th percentile", "p99": "99th percentile"}.items()
        ),
        Fact("Mean cost of the wins so far, late claims too", Quantity.of(so_far, "cost", units.money)),
    ]
    if totals.claims:
        facts.append(Fact("claims in the totals", Quantity(outlook.cost_claimed, units.cents), is_detail=True))
    facts += [
        Fact("Tickets issued so far", Quantity(sum(totals.tickets), COUNT)),
        Fact("by the close, 9 times in 10", _between(summary["tickets_issued"], COUNT), is_detail=True),
    ]
    if not outlook.inference.pace.hides_demand:
        facts.append(Fact("Turnout against the forecast, 9 times in 10", _between(summary["turnout"], "{:.3f}".format)))
    if game.tickets_printed:
        facts.append(Fact("Pool runs out", Quantity.of(summary["stock_out"], unit=PERCENT)))
        facts.append(Fact("tickets printed", Quantity(game.tickets_printed, COUNT), is_detail=True))
    if game.grand_prize:
        facts.append(Fact("Chance of a grand prize winner", _chance(outlook, summary["grand_prize_won"], "mean", -1)))
        facts.append(Fact("won already", _chance(outlook, so_far, "grand_prize_won", -1), is_detail=True))
    return Facts(facts)


def _chance(outlook: TotalsReforecast, row: Mapping[Any, Any], name: str, prize: int) -> Quantity:
    """A chance that rests on a prize's sampled odds is no surer than that sample, however many runs there are."""
    chance, inference = Quantity.of(row, name, PERCENT), outlook.inference
    if inference.terms.has_known_odds[prize] or chance.value in (0, 1):
        return chance
    low, high = wilson(chance.value, 1 / (1 / outlook.result.count + 1 / inference.yields.plays))
    return Quantity(chance.value, PERCENT, float(low), float(high))


def _stocks(outlook: TotalsReforecast) -> Iterator[Block]:
    rows = [
        [
            row["prize"],
            row["stock"],
            _chance(outlook, row, "sold_out", outlook.game.prize_names.index(row["prize"])),
            "" if is_missing(row["day_p50"]) else _between(row, Units(outlook.game).day, "day_"),
            row["more_needed"],
        ]
        for row in outlook.stocks.to_dict("records")
    ]
    if rows:
        headings: list[str | Column] = ["Prize", Column("Stock", COUNT), "Runs out", "On day, 9 times in 10"]
        title = "Stocks, with no reprint of tickets" if outlook.reprint else "Stocks"
        yield Section(title, [Grid([*headings, Column("More, to last 19 times in 20", COUNT)], rows)])


def _claims(outlook: TotalsReforecast) -> Iterator[Block]:
    rows = [
        [row["prize"], row["so_far"], _between(row, PERCENT, "rate_"), _between(row, COUNT, "final_")]
        for row in outlook.claims.to_dict("records")
    ]
    if rows:
        most = sorted(np.argsort(-outlook.claims["so_far"].to_numpy(), kind="stable")[:_BRIEF_ROWS])
        headings: list[str | Column] = ["Prize", Column("Claims so far", COUNT)]
        headings += ["Rate, 9 times in 10", "Final claims, 9 times in 10"]
        yield Section("Claims", [Grid(headings, rows, brief_rows=most)])


def _assumptions(outlook: TotalsReforecast) -> Iterator[str]:
    game, pace, totals = outlook.game, outlook.inference.pace, outlook.inference.totals
    if len(pace.rows) > 1 and pace.chance_steady < 0.5:
        first, last = (f"{ratio:.3g}" for ratio in pace.by_row[[0, -1]])
        yield (
            f"The pace is not steady: it was {first} times the forecast in the first row, and {last} in the latest. "
            "The interval allows for it to go on drifting."
        )
    elif len(pace.rows) > 1:
        yield "The rows keep to the game's calendar, so the pace is taken as most likely steady."
    if delay := outlook.inference.claims.terms.game.forecast.claim_delay:
        yield f"A claim comes {delay:.3g} days after its win on average, and is paid even if it comes after the close."
    elif totals.claims:
        yield "Claims come at once, so a win that has not been claimed never will be. If they lag, give their delay."
    if unlisted := [name for name in game.prize_names if name not in totals.claims]:
        yield f"The totals have no claims for {some(unlisted)}, so each run draws those for the past too."
    if not outlook.inference.terms.has_known_odds.all():
        yield "More tickets are taken to mean more players. If the same players earn more, sets are won more often."
    yield from outlook.result.notes


def _draw_band(outlook: TotalsReforecast, figure: str, title: str, ax: Axes) -> Axes:
    game, bands = outlook.game, outlook.bands
    heading = "Tickets so far" if figure == "tickets" else Units(game).heading("Cost so far")
    ax = axes(ax, title=f"{title}, against the forecast", x="", y=heading)
    for prefix, colour, label in (f"forecast_{figure}", GREY, "Forecast"), (figure, BLUE, "Reforecast"):
        if f"{prefix}_p05" in bands:
            low, high = bands[f"{prefix}_p05"], bands[f"{prefix}_p95"]
            ax.fill_between(bands["day"], low, high, color=colour, alpha=0.3, label=f"{label}, 9 times in 10")
    ax.plot(bands["day"], bands[figure], "o", color="black", markersize=4, label="Totals")
    if figure == "tickets" and game.tickets_printed:
        ax.axhline(game.tickets_printed, color=RED, linestyle="--", label="Printed")
    ax.set_ylim(bottom=0)
    day_axis(ax, game)
    ticks_in(ax.yaxis)
    ax.legend(frameon=False, loc="best", fontsize=9)
    return ax


def _band_chart(outlook: TotalsReforecast, figure: str, title: str, unit: Style) -> Chart:
    columns = {
        "day": Column("By", Units(outlook.game).day_in_words),
        figure: Column(title, unit),
        f"forecast_{figure}_p05": Column("Forecast from", unit),
        f"forecast_{figure}_p95": Column("to", unit),
    }
    draw = partial(_draw_band, outlook, figure, title)
    return Chart(f"{title}, against the forecast", draw, lambda: outlook.bands.dropna(), columns, "day", figure)
