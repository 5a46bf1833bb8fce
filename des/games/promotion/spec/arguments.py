"""The arguments of the tools that plan a promotion. Limits that depend on the game are checked by the tool."""

from datetime import date
from pathlib import Path
from typing import Literal

from des.core.declarations import Key
from des.core.spec import Amount, Chance, Number, Spec, Whole

DEFAULT_EARLY_RISK, DEFAULT_STOCK_OUT_RISK = 0.05, 0.01


class OddsArguments(Spec):
    tickets: tuple[Whole, ...] | None = Key(
        "A player's tickets",
        "One count or several, such as 10, 50, 200. "
        "By default, the most that anyone is forecast to earn, boosts included; with segments, the median of that "
        "most. If the pool runs short, the part of it that they can expect to receive.",
        default=None,
    )
    budget: Amount | None = Key("Budget", "Adds the chance of passing it, and by how much.", default=None, ge=0)


class StressArguments(Spec):
    risk: Number = Key(
        "Stock-out risk to allow", "For the print margin: 0.01 is 1%.", default=DEFAULT_STOCK_OUT_RISK, ge=1e-6, le=0.5
    )
    runs: Whole | None = Key("Runs for each case", "1,000 unless the game is very large.", default=None)


class DesignArguments(Spec):
    budget: Amount | None = Key(
        "Budget",
        "The most for the 95th percentile of cost, or of the total cost if there is one.",
        default=None,
        ge=0.01,
    )
    prize: str | None = Key(
        "Prize to aim at",
        "For the chance of a winner and the first day. By default, the grand prize.",
        default=None,
        names_from="prizes",
    )
    win_chance: tuple[float, float] | None = Key(
        "Chance of a winner", "From 0 to 1. With no range, it may fall by 5 points.", default=None
    )
    not_before: int | date | str | None = Key("No win before", "A day's number, or a date.", default=None)
    early_risk: Chance | None = Key(
        "Risk of an earlier win", f"The most that you accept. It is {DEFAULT_EARLY_RISK} unless you say.", default=None
    )
    later_finishers: tuple[float, float] | None = Key("Later finishers", "Their mean number.", default=None)
    runs: Whole | None = Key("Runs to check a design", "5,000 unless the game is very large.", default=None)
    pin: tuple[str, ...] = Key("Pieces to leave alone", "They keep their odds.", default=(), names_from="pieces")
    tie: tuple[tuple[str, ...], ...] = Key(
        "Pieces to keep equal", "Those of a group keep equal odds.", default=(), names_from="pieces"
    )
    hold_back: tuple[str, ...] = Key(
        "Pieces that may be held back", "Until a day that the solver finds.", default=(), names_from="pieces"
    )
    tune_values: bool = Key("Change prize values too", "Otherwise only the odds change.", default=False)
    keep_releases: bool = Key("Keep the release days", "Otherwise they may move, or one be added.", default=False)


class CollectorArguments(Spec):
    prize: str | None = Key("Prize to collect", "By default, the grand prize.", default=None, names_from="prizes")


class ReforecastArguments(Spec):
    actuals: Path = Key("Pieces handed out", "A spreadsheet of player, date and piece.")
    day: int | date | str = Key("Last full day in it", "A day's number, or a date.")
    start: date | None = Key("Date of day 1", "By default the game's first day, or the file's.", default=None)
    nobody_played: bool = Key(
        "Nobody played on the empty days", "Otherwise a day without a piece stops the reforecast.", default=False
    )
    runs: Whole | None = Key("Runs of the rest", "10,000 unless the game is very large.", default=None)


class TotalsArguments(Spec):
    totals: Path = Key("Totals so far", "A spreadsheet of date, tickets issued, and the claims of any prizes.")
    counts: Literal["per-row", "running"] | None = Key(
        "Each row counts",
        "Only needed if the totals leave it in doubt.",
        default=None,
        choices={"per-row": "The days since the row before", "running": "Everything so far"},
    )
    start: date | None = Key("First day of the game", "Only needed if the game does not give it.", default=None)
    runs: Whole | None = Key("Runs, given the totals", "10,000 unless the game is very large.", default=None)


class ReplayArguments(Spec):
    which: Literal["number", "dearest", "earliest"] = Key(
        "Which run",
        "Among those behind the figures above.",
        default="number",
        choices={"number": "By its number", "dearest": "The dearest", "earliest": "The earliest win"},
    )
    run: Whole = Key("Run number", "From 0.", default=0)
