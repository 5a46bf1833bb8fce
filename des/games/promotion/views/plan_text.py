"""Stress tests and reforecasts as text."""

import pandas as pd

from des.core.blocks import Facts, Grid, Line, Text, caveats
from des.core.wording import Columns, estimate, money, percent, shortened, signed, tabulated, tenths, with_margin
from des.games.promotion.planning.margin import goes_by_demand
from des.games.promotion.planning.reforecast import Reforecast
from des.games.promotion.planning.stress import Stress
from des.games.promotion.views.sentences import WIDTH, cases_left_out, margin_advice, running_out, width_of, winner_lost
from des.games.promotion.views.text import result_text
from des.games.promotion.views.units import Units

_MOST_NAMES, _MOST_ROWS = 5, 20
_TAIL = 0.05  # the share of runs above a 90% interval


def stress_text(stress: Stress) -> Text:
    game, units = stress.game, Units(stress.game)
    yield Line(
        f"{game.title}: {stress.runs:,} runs of each case, seed {stress.seed}, {stress.engine} engine", bold=True
    )
    yield from caveats(stress.warnings)

    cases = stress.cases.assign(date=stress.cases["grand_prize_day"])

    def show(columns: Columns, shown: pd.DataFrame = cases, heading: str = "Case") -> Text:
        """With whole intervals if they fit, and else with their margins."""
        for cell in estimate, with_margin:
            headings, rows = tabulated(shown, {"case": (heading, str), **columns}, cell)
            if width_of(zip(headings, *rows, strict=True)) <= WIDTH:
                break
        yield Grid(headings, rows)

    yield Facts([("Mean cost as forecast", estimate(cases.iloc[0], "cost", units.money))])
    yield from running_out(stress)
    yield from winner_lost(stress)
    if cases["runs_out"].any():
        uncut: Columns = {
            "cost_change": (units.heading("Change as printed"), signed(money)),
            "cost_change_with_enough": ("With enough pieces", signed(money)),
        }
        yield from show(uncut, cases[cases["runs_out"]], "Case that runs out")
    change, tail = units.heading("Change in mean cost"), "95th percentile"
    marked = cases.assign(case=cases["case"].where(~cases["runs_out"], cases["case"] + " *"))
    yield from show({"cost_change": (change, signed(money)), "cost_p95": (tail, money)}, marked)
    if cases["runs_out"].any():
        yield "* The pool runs out, so these costs leave out the players who are turned away."
    if game.grand_prize:
        timing: Columns = {
            "grand_prize_won": ("Chance of a winner", percent),
            "grand_prize_day": ("Day, if won", tenths),
        }
        yield from show(timing | ({"date": ("Date", units.day)} if game.start else {}))
    if game.print_order:
        margin = {"margin": (f"Margin for {percent(stress.risk)} risk", percent)} if goes_by_demand(game) else {}
        yield from show({"stock_out": ("Stock-out risk", percent), **margin})
        yield margin_advice(stress)
    yield from cases_left_out(stress)
    order = "Cases that run out come first, and each group is ranked by its effect on cost."
    if not len(stress.running_out):
        order = "Cases are ranked by their effect on cost, with the print order unchanged."
    yield f"{order} Brackets hold 95% intervals."


def reforecast_text(outlook: Reforecast, whole: bool = False) -> Text:
    result, game = outlook.result, outlook.game
    units, summary = Units(game), result.summary()
    yield Line(f"{game.title} after {units.day_in_words(outlook.day)}", bold=True)
    yield Line(f"{result.count:,} runs, seed {result.seed}")
    yield outlook.pace
    yield from caveats(outlook.warnings)
    so_far, cost = result.table("days").iloc[outlook.day - 1].to_dict(), summary.loc["cost"]
    final = " to ".join(dict.fromkeys([units.money(cost["p05"]), units.money(cost["p95"])]))
    if result.values("stock_out").mean() >= _TAIL:
        final += ", capped by an empty pool"
    lines = [
        ("Cost so far", estimate(so_far, "cost", units.money) if outlook.unknown else units.cents(outlook.cost_so_far)),
        ("Final cost, 9 times in 10", final),
    ]
    if so_far["grand_prize_won"] == 1 and result.values("grand_prize_day").std() == 0:
        lines.append(("Grand prize", f"won on {units.day_in_words(summary.loc['grand_prize_day', 'mean'])}"))
    elif so_far["grand_prize_won"]:
        lines.append(("Grand prize won already", estimate(so_far, "grand_prize_won", percent)))
    yield Facts(lines)
    yield from _shortage_text(outlook)
    if unknown := outlook.unknown:
        yield f"The actuals do not say {', or '.join(unknown)}. Each run draws that afresh, for the past too."
    yield from result_text(result, whole, first_day=outlook.day + 1)
    yield from _near_text(outlook.one_piece_away, None if whole else _MOST_ROWS)
    if game.trading.happens or game.has_buyers:
        yield "That goes by each player's own draws: nobody trades, and only those sure to buy do."
    yield "Brackets hold 95% intervals."


def _shortage_text(outlook: Reforecast) -> Text:
    """What a designer needs to size a reprint."""
    game, summary = outlook.game, outlook.result.summary().to_dict("index")
    if not (game.print_order and (risk := summary["stock_out"]["mean"])):
        return
    wanted, printed = summary["pieces_wanted"], sum(game.print_order.values())
    yield (
        f"The pool of {printed:,} pieces runs out in {percent(risk)} of runs. Players who are turned away win nothing, "
        "so a reprint would raise the cost."
    )

    def against_printed(figure: str) -> str:
        short = wanted[figure] - printed
        return estimate(wanted, figure) + (f", {short:,.0f} too few printed" if short >= 1 else "")

    lines = [("Pieces wanted, mean", against_printed("mean")), ("  95th percentile", against_printed("p95"))]
    if outlook.runs_out_on:
        early, middle, late = outlook.runs_out_on
        lines.append(("First empty, if it runs out", "about " * (early < late) + Units(game).day_in_words(middle)))
        if early < late:
            lines.append(("  9 times in 10", f"day {early} to day {late}"))
    yield Facts(lines)
    if game.held_back:
        yield "Copies that are held back cannot be handed out, so the pool can also be empty before a release."


def _near_text(near: pd.DataFrame, most: int | None) -> Text:
    if near.empty:
        yield "Nobody is one piece away from a set or the board."
        return
    rows = []
    for (prize, piece), group in near.groupby(["prize", "piece"], sort=False):
        first = group.iloc[0]
        left = "" if pd.isna(first["copies_left"]) else f"{first['copies_left']:,}"
        left += f" ({held:,} held)" if (held := first.get("held_back")) else ""
        rows.append([shortened(prize, 20), shortened(piece, 16), group["player"], f"{len(group):,}", left])
    headings = ["One piece away from", "Lacking", "Who", "Players", "Left"][: 4 + bool(rows[0][4])]
    hidden, rows = len(rows) - len(rows[:most]), [row[: len(headings)] for row in rows[:most]]
    room = WIDTH - 3 - width_of(column for column in zip(headings, *rows, strict=True) if column[0] != "Who")
    for row in rows:
        row[2] = shortened(", ".join(row[2][:_MOST_NAMES]) + ", ..." * (len(row[2]) > _MOST_NAMES), max(room, 5))
    yield Grid(headings, rows, labels=3)
    yield f"{f'There are {hidden:,} more rows. ' * (hidden > 0)}--export FILE saves every name."
