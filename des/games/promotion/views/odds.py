"""The odds table in words: for the console, the report and the workbook."""

from datetime import date
from itertools import groupby
from typing import Any

import pandas as pd

from des.core.blocks import Facts, Grid, Line, Text, caveats
from des.core.wording import estimate, is_missing, number, percent, shortened
from des.games.promotion.planning.chances import FINISHING
from des.games.promotion.planning.odds import Odds
from des.games.promotion.planning.periods import prizes_of_some_days
from des.games.promotion.views.units import Units

Rows = list[list[str]]
"""The headings, then the rows."""
_WIDTH, _GAP, _SHORTEST_NAME = 80, 3, len(FINISHING)
_MOST_ROWS, _FEW_KINDS = 20, 20
_STEADY = 1.01


def odds_text(odds: Odds) -> Text:
    units = Units(odds.game)
    yield Line(f"{odds.game.title}: odds", bold=True)
    lines = [("Maximum liability", "no ceiling" if odds.ceiling is None else units.cents(odds.ceiling))]
    yield from caveats([odds.shortfall, *odds.warnings] if odds.shortfall else odds.warnings)
    yield Facts(lines + _excess(odds))
    for table in odds_table(odds), period_table(odds, changes_only=True), print_order_table(odds):
        yield from _fitted(table)
    yield odds.convention


def _excess(odds: Odds) -> list[tuple[str, str]]:
    if not (excess := odds.excess):
        return []
    units = Units(odds.game)
    return [
        (f"Chance of passing {units.cents(excess['budget'])}", estimate(excess, "chance", percent)),
        (
            "Expected excess over it",
            "none seen in any run"
            if is_missing(excess["high"]) and not excess["chance"]
            else estimate(excess, style=units.money),
        ),
        ("Simulated with", f"{excess['runs']:,} runs, seed {excess['seed']}; 95% intervals"),
    ]


def _fitted(table: Rows) -> Text:
    """For one screen: a long table keeps its first rows and its last, and a wide one goes on below."""
    if len(table) < 2:
        return
    headings, *rows = table
    shown = rows if len(rows) <= _MOST_ROWS + 1 else [*rows[: _MOST_ROWS - 1], rows[-1]]
    widths = [max(map(len, column)) + _GAP for column in zip(headings, *shown, strict=True)]
    room = _WIDTH - sum(widths[1:])
    if room < min(_SHORTEST_NAME, widths[0] - _GAP) and len(headings) > 3:
        yield from _fitted([row[:3] for row in table if any(row[1:3])])
        yield from _fitted([row[:1] + row[3:] for row in table])
        return
    yield Grid(headings, ([shortened(name, max(room, _SHORTEST_NAME)), *figures] for name, *figures in shown))
    if len(shown) < len(rows):
        yield Line(f"{len(rows) - len(shown):,} more rows are in --json, and in the workbook that --out saves.")


def odds_table(odds: Odds) -> Rows:
    units, chances = Units(odds.game), _chances(odds)
    rows = [["Prize", "Value", "Most wins", *chances]]
    for row, *words in zip(odds.prizes.to_dict("records"), *chances.values(), strict=True):
        most = "no limit" if pd.isna(row["most_wins"]) else f"{row['most_wins']:,}"
        rows.append(
            [row["prize"], *(["", ""] if is_missing(row["value"]) else [units.cents(row["value"]), most]), *words]
        )
    return rows


def _chances(odds: Odds) -> dict[str, list[str]]:
    """The columns of odds, by heading."""
    earned, rows = Units(odds.game).earned, odds.prizes.to_dict("records")
    of_some_days = {prize.name for prize in prizes_of_some_days(odds.game)}
    one_ticket = [_in_words(row, "ticket") for row in rows]
    for place, row in enumerate(rows):
        if row["prize"] in of_some_days and "1 in" in one_ticket[place]:
            one_ticket[place] += " over all days"
    columns = {f"One {earned[:-1]}": one_ticket}
    if "full_pool_chance" in odds.prizes:
        columns["From the full pool"] = [_in_words(row, "full_pool") for row in rows]
    if odds.tickets > 1 and odds.game.has_pieces:
        columns[f"With {odds.tickets:,} {earned}{' received' * bool(odds.shortfall)}"] = [
            _in_words(row, "player") for row in rows
        ]
    return columns


def period_table(odds: Odds, *, changes_only: bool = False) -> Rows:
    """With `changes_only`, a prize whose odds hardly differ between periods is left out."""
    units, rows = Units(odds.game), [["Chance of", "Days", f"One {Units(odds.game).earned[:-1]}"]]
    periods = odds.periods
    if changes_only and len(periods):
        chances = periods.groupby("prize")["ticket_chance"]
        steady = (chances.size() > 1) & (chances.max() < _STEADY * chances.min())
        periods = periods[~periods["prize"].isin(steady.index[steady])]
    for row in periods.to_dict("records"):
        days = " to ".join(dict.fromkeys(units.day(row[end]) for end in ("first_day", "last_day")))
        rows.append([_won_or_drawn(row), days, _in_period(odds, row)])
    order = list(dict.fromkeys(row[0] for row in rows))
    return sorted(rows, key=lambda row: order.index(row[0]))


def _won_or_drawn(row: dict[Any, Any]) -> str:
    return f"Drawing {row['piece']}" if pd.isna(row["prize"]) else row["prize"]


def _in_period(odds: Odds, row: dict[Any, Any]) -> str:
    for prize in prizes_of_some_days(odds.game):
        is_after = prize.name == row["prize"] and row["first_day"] > odds.game.moment_days(prize)[1]
        if is_after and is_missing(row["ticket_chance"]):
            return "only if a moment is left"
    is_absent = pd.isna(row["prize"]) and not row["ticket_chance"]
    return "none in the pool" if is_absent else _in_words(row, "ticket")


def print_order_table(odds: Odds) -> Rows:
    """With many kinds, like pieces that stand together share a row."""
    if not odds.game.has_pieces:
        return [["Piece", "Print order", "Odds"]]
    printed, records = odds.game.print_order, odds.print_order.to_dict("records")
    rows, held_back = [["Piece", "Print order", "Odds"]], Units(odds.game).held_back()
    alike = "one_in" if len(records) > _FEW_KINDS else "piece"
    for (_, held), group in groupby(records, lambda row: (row[alike], held_back.get(row["piece"]))):
        like = list(group)
        for run in [like] if len(like) > 3 else [[row] for row in like]:
            first, each = run[0], " each" * (len(run) > 1)
            name = f"{first['piece']} to {run[-1]['piece']} ({len(run):,} kinds)" if each else first["piece"]
            copies = f"{first['printed']:,}{each}" if printed else "unlimited"
            rows.append([f"{name}, {held}" if held else name, copies, _one_in(1 / first["one_in"]) + each])
    return rows + ([["Total", f"{sum(printed.values()):,}", ""]] if printed else [])


def _one_in(chance: float) -> str:
    if is_missing(chance) or not chance:
        return "not known" if chance else "cannot win"
    # Rules must not promise a win that is only nearly sure.
    return "better than 1 in 1.001" if 1 + 1e-12 < 1 / chance < 1.001 else f"1 in {number(1 / chance)}"


def _in_words(row: dict[Any, Any], whose: str) -> str:
    """The odds of a `ticket` or a `player`, with how well they are known."""
    chance, low, high, best = (row[f"{whose}_chance{ending}"] for ending in ("", "_low", "_high", "_at_best"))
    if is_missing(chance):
        if not best < 1 / _STEADY:  # there is no bound, or none that says anything
            return "not known"
        return f"at best 1 in {number(1 / best)}" if best else _one_in(0)
    is_exact = row[f"{whose}_chance_exact"]
    if whose == "player" or not is_exact:
        chance = min(chance, 1 - 1e-9)  # a chance that has rounded to 1 is no certainty
    if high > _STEADY * low > 0:
        return f"1 in {_roughly(1 / chance)} ({_roughly(1 / high)} to {_roughly(1 / low)})"
    return _one_in(chance) if is_exact or not 0 < chance < 1 / 1.001 else f"about {_one_in(chance)}"


def _roughly(one_in: float) -> str:
    return number(float(f"{one_in:.3g}"))


def odds_sheets(odds: Odds) -> tuple[dict[str, pd.DataFrame], dict[str, str]]:
    """The workbook's sheets, and the number format for each heading. Odds are words, to go into rules as they stand."""
    game, prizes, units = odds.game, odds.prizes, Units(odds.game)
    most, has_costs = prizes["most_wins"].astype(object), game.prize_costs != game.prize_values
    unbounded = prizes["value"].notna() & most.isna()
    sheets = {
        "Odds": pd.DataFrame(
            {"Prize": prizes["prize"], "Value": prizes["value"], "Most wins": most.mask(unbounded, "no limit")}
            | {f"Odds, {heading.lower()}": words for heading, words in _chances(odds).items()}
        )
    }
    if len(odds.periods):
        rows = odds.periods.to_dict("records")
        ends = {"From": "first", "To": "last"} if game.start else {"From day": "first", "To day": "last"}
        sheets["Odds by period"] = pd.DataFrame(
            {
                heading: [date.fromisoformat(row[f"{end}_date"]) if game.start else row[f"{end}_day"] for row in rows]
                for heading, end in ends.items()
            }
            | {
                "Chance of": list(map(_won_or_drawn, rows)),
                f"Odds, one {Units(odds.game).earned[:-1]}": [_in_period(odds, row) for row in rows],
            }
        )
    if game.has_pieces:
        order = odds.print_order
        copies = order["printed"] if game.print_order else "unlimited"
        one_piece = [_one_in(1 / n) for n in order["one_in"]]
        sheets["Print order"] = pd.DataFrame({"Piece": order["piece"], "Copies": copies, "Odds, one piece": one_piece})
        if game.print_order:
            sheets["Print order"].loc[len(order)] = ["Total", sum(game.print_order.values()), None]
        if held_back := Units(game).held_back():
            sheets["Print order"]["Release"] = sheets["Print order"]["Piece"].map(held_back)
    liability = pd.DataFrame(
        {
            "Prize": [*prizes["prize"][:-1], "Maximum liability"],
            "Cost of each" if has_costs else "Value": prizes["cost"],
            "Most wins": most.mask(unbounded, "no limit"),
            "Most cost": prizes["most_cost"].astype(object).fillna("no limit"),
        }
    )
    sheets["Liability"] = liability.drop(index=len(prizes) - 2) if game.grand_prize else liability  # the finishing row
    sheets["Notes"] = pd.DataFrame(_notes(odds), columns=["Note", "Detail"])
    before, _, after = units.in_currency("0").replace('"', "").rpartition("0")
    whole_units = all(float(amount).is_integer() for amount in (*game.prize_values, *game.prize_costs))
    amount = f'"{before}"' * bool(before) + "#,##0" + ".00" * (not whole_units) + f'"{after}"' * bool(after)
    formats = dict.fromkeys(["Value", "Cost of each", "Most cost"], amount) | dict.fromkeys(
        ["From", "To"], "d mmm yyyy"
    )
    words = [
        str(heading) for sheet in sheets.values() for heading in sheet if str(heading).startswith(("Odds", "Chance"))
    ]
    return sheets, formats | dict.fromkeys(words, "General") | dict.fromkeys(["Most wins", "Copies"], "#,##0")


def _notes(odds: Odds) -> list[tuple[str, str]]:
    game, units = odds.game, Units(odds.game)
    notes = [("Game", game.title), ("Length", f"{game.days:,} day{'s' * (game.days > 1)}")]
    if game.start:
        notes[-1] = "Dates", f"{units.date(1)} to {units.date(game.days)}"
    if game.tickets_printed and game.tickets.pieces > 1:
        notes.append(("Tickets printed", f"{game.tickets_printed:,}, of {game.tickets.pieces} pieces each"))
    if odds.shortfall:
        notes.append(("Warning", odds.shortfall))
    notes += [("How to read the odds", odds.convention), *_excess(odds)]
    return notes + [("Warning", text) for text in odds.warnings]
