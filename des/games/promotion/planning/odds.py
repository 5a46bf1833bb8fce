"""The prize chart and the odds for official rules, the print order, and what an insurer asks."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from des.core.answers import Answer, document
from des.core.errors import InputError, warn
from des.core.mechanics import check_handled
from des.core.records import json_rows, pick
from des.core.table_outputs import Headings, check_table_paths
from des.experiments.options import RunKeywords, RunOptions, takes_run_options
from des.experiments.precision import MAX_RUNS, whole_number
from des.games.promotion.game import Promotion
from des.games.promotion.planning.chance import UNKNOWN, Chance
from des.games.promotion.planning.chances import goals_of, prize_chances, row_names
from des.games.promotion.planning.chart import prize_chart
from des.games.promotion.planning.checks import promotion
from des.games.promotion.planning.convention import convention, shortfall
from des.games.promotion.planning.excess import excess_over
from des.games.promotion.planning.issued_tickets import IssuedTickets
from des.games.promotion.planning.liability import ceiling_of, cost_of, most_wins, total_ceiling_of
from des.games.promotion.planning.periods import period_chances, prizes_of_some_days
from des.games.promotion.planning.play import Play
from des.games.promotion.planning.supply import most_received
from des.games.promotion.spec.arguments import OddsArguments
from des.games.promotion.spec.limits import MAX_EARNED
from des.games.promotion.spec.mechanics import ODDS
from des.games.promotion.spec.shares import shares_of_a_ticket
from des.present.render.workbook import write_workbook
from des.tables.export import write_tables

CSV_HEADINGS = {
    "Odds": Headings(["prize", "value", "most_wins", "most_cost", "player_chance", "ticket_chance"]),
    "Print order": Headings(["piece", "printed", "one_in"]),
    "Periods": Headings(
        ["first_day", "last_day", "prize", "piece", "ticket_chance", "ticket_one_in"],
        ["first_date", "last_date", *UNKNOWN.cells("ticket")],
    ),
    "Notes": Headings(["note", "value"]),
    "Prize chart": Headings(
        ["prize", "quantity", "value", "total_value", "one_in", "odds_of"], ["per_player", "guaranteed"]
    ),
    "With tickets": Headings(["prize", "tickets", "chance", "one_in"]),
}
_SEED = 1  # odds go into official rules, so by default the simulated ones are the same every time
_MOST_RUNS, _MOST_TICKET_COUNTS = 100_000, 20


@dataclass(frozen=True, eq=False)
class Odds(Answer):
    game: Promotion = field(repr=False)
    pieces: int
    """The size of the hand that `player_one_in` is for."""
    prizes: pd.DataFrame = field(repr=False)
    print_order: pd.DataFrame = field(repr=False)
    ceiling: float | None
    """The maximum liability: the most that the prizes could cost under unlimited trading. None if nothing bounds it."""
    excess: dict[str, Any] | None
    """For a budget: the simulated `mean` excess over it and the `chance` of any, with intervals, runs and seed."""
    convention: str
    periods: pd.DataFrame = field(repr=False, default_factory=pd.DataFrame)
    """One ticket's odds of a `prize` or a released `piece`: between releases, and around the days of its moments."""
    warnings: tuple[str, ...] = ()
    """What the excess should be read with."""
    simulation: dict[str, int] | None = None
    """The `runs` and `seed` behind the odds that have an interval, if any were simulated."""
    shortfall: str | None = None
    """A sentence, if the pool cannot cover the forecast."""
    chart: pd.DataFrame = field(repr=False, default_factory=pd.DataFrame)
    """The prize chart: a row for each prize, and a last one for their total."""
    ticket_counts: tuple[int, ...] = ()
    """Those for which the chart gives the odds of completing each set. The last is `tickets`."""
    total_ceiling: float | None = None
    """The most for the whole budget, if the game has one and something bounds it."""

    def table(self, name: str) -> pd.DataFrame:
        """A copy of "chart", "prizes", "pieces" or "periods"."""
        return pick("table", name, self._tables).copy()

    @property
    def _tables(self) -> dict[str, pd.DataFrame]:
        return {"chart": self.chart, "prizes": self.prizes, "pieces": self.print_order, "periods": self.periods}

    @property
    def tickets(self) -> int:
        return self.pieces // self.game.tickets.pieces

    @property
    def notes(self) -> list[str]:
        """What the odds must be read with."""
        return [self.shortfall, self.convention] if self.shortfall else [self.convention]

    def to_json(self) -> dict[str, Any]:
        names = "pieces", "tickets", "ceiling", "total_ceiling", "excess", "simulation", "convention", "shortfall"
        scalars = {name: getattr(self, name) for name in names}
        if self.excess:
            scalars["excess"] = json_rows(pd.DataFrame([self.excess]))[0]
        rows = {name: json_rows(table) for name, table in self._tables.items()}
        return {"game": self.game.title, **scalars, "tables": rows, "warnings": list(self.warnings)}

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> list[Path]:
        """Write an .xlsx workbook for people to read, or .csv files of the plain figures. Returns the files written.

        Replacing a file that Prizefall did not write takes `overwrite`.
        """
        if Path(path).suffix.lower() == ".xlsx":
            return write_workbook(document(self), path, overwrite=overwrite)
        notes = {"game": self.game.title, "convention": self.convention, "ceiling": self.ceiling}
        notes |= {"total_ceiling": self.total_ceiling} if self.game.budget else {}
        notes |= {"shortfall": self.shortfall} if self.shortfall else {}
        notes |= {f"excess {name}": value for name, value in (self.excess or {}).items()}
        listed = pd.DataFrame(
            [*notes.items(), *(("warning", text) for text in self.warnings)], columns=["note", "value"]
        )
        periods = {"Periods": self.periods} if len(self.periods) else {}
        tables = {
            "Odds": self.prizes,
            "Print order": self.print_order,
            **periods,
            "Notes": listed,
        }
        tables |= _with_fixed_columns(self.chart, self.ticket_counts)
        return write_tables(path, tables, headings=CSV_HEADINGS, overwrite=overwrite)


def _with_fixed_columns(chart: pd.DataFrame, ticket_counts: tuple[int, ...]) -> dict[str, pd.DataFrame]:
    """A CSV file is known for our own by its columns, so the odds for each count of tickets go in rows instead."""
    names, by_count = list(UNKNOWN.cells("")), []
    for count in ticket_counts:
        if (columns := list(UNKNOWN.cells(f"with_{count}")))[0] in chart:
            by_count.append(chart[["prize"]].assign(tickets=count).join(chart[columns].set_axis(names, axis=1)))
            chart = chart.drop(columns=columns)
    return {"Prize chart": chart} | ({"With tickets": pd.concat(by_count)} if by_count else {})


def check_path(game: Promotion, path: Path, overwrite: bool) -> None:
    """Raise now if `Odds.save` would refuse this path, or one of the files beside it."""
    has_periods = bool(promotion(game, ODDS).releases or prizes_of_some_days(game))
    wanted = {name: headings for name, headings in CSV_HEADINGS.items() if has_periods or name != "Periods"}
    check_table_paths(path, wanted, overwrite)


@takes_run_options
def odds(
    game: Promotion,
    pieces: int | None = None,
    budget: float | None = None,
    runs: int | None = None,
    seed: int | None = None,
    *,
    tickets: int | Iterable[int] | None = None,
    **keywords: Unpack[RunKeywords],
) -> Odds:
    """The prize chart; the odds for a piece, a ticket and a player with so many `pieces` or `tickets`; the liability.

    `tickets` may list several counts. The chart then has the odds for each, and the other tables for the largest.
    By default the player has the most that anyone is forecast to earn, boosts included; with segments, the median of
    that most. If the pool runs short, they have the part of it that they can expect to receive.
    Odds that depend on the other players may be simulated, as is the excess over a `budget`.
    `runs` are for the excess if there is a budget, and otherwise for the odds.
    The other options are those of `des.run`.
    """
    options = RunOptions(**keywords)
    check_handled(promotion(game, ODDS), ODDS)
    budget = OddsArguments(budget=budget).budget
    printed, counts, most = game.print_order, _ticket_counts(game, pieces, tickets), most_wins(game)
    runs_for_odds = (
        None if runs is None or budget is not None else min(whole_number("runs", runs, 1, MAX_RUNS), _MOST_RUNS)
    )
    planned = game.vary({"so_far": None}) if game.so_far else game
    plays = [Play(planned, count, runs_for_odds, _SEED if seed is None else seed, options.progress) for count in counts]
    play = plays[-1]
    goals, ceiling = goals_of(play), ceiling_of(game, most, game.prize_costs)
    issued = IssuedTickets(
        play,
        questions=sum(bool(goal.ways) for goal in goals) + 2 + len({piece for _, piece, _ in game.release_schedule}),
    )
    chances = prize_chances(play, goals, issued)
    chart = prize_chart(plays, goals, issued, chances["ticket"])
    table, total_ceiling = _prize_table(play, chances, most, ceiling), total_ceiling_of(game, most, ceiling)
    periods = period_chances(play, goals, issued)
    order = {"piece": list(game.pieces), "printed": printed and list(printed.values()), "one_in": _one_piece_in(game)}
    play.runs_played = max(each.runs_played for each in plays)
    excess = None if budget is None else excess_over(game, budget, runs, seed, options)
    warn(warnings := tuple(excess.pop("warnings")) if excess else ())
    return Odds(
        game,
        play.tickets * game.tickets.pieces,
        table,
        pd.DataFrame(order),
        float(ceiling) if np.isfinite(ceiling) else None,
        excess,
        convention(play, goals),
        periods,
        warnings,
        {"runs": play.runs_played, "seed": play.seed} if play.runs_played else None,
        shortfall(play),
        chart,
        counts,
        total_ceiling if np.isfinite(total_ceiling) else None,
    )


def _one_piece_in(game: Promotion) -> np.ndarray:
    """With slots, for one of a ticket's pieces picked at random. It is infinite for a piece that no slot gives."""
    weights = np.array(list((game.print_order or game.pieces).values()), float)
    if game.tickets.slots:
        weights = shares_of_a_ticket(game) * (np.nan if game.tickets.distinct else 1)
    return np.divide(weights.sum(), weights, out=np.full(len(weights), np.inf), where=weights != 0)


def _ticket_counts(game: Promotion, pieces: int | None, tickets: Any) -> tuple[int, ...]:
    listed = list(tickets) if isinstance(tickets, Iterable) and not isinstance(tickets, str) else [tickets]
    if len(listed) > _MOST_TICKET_COUNTS:
        raise InputError(f"may list at most {_MOST_TICKET_COUNTS} counts, each of which is a column.", "tickets")
    return tuple(sorted({_tickets(game, pieces, count) for count in listed or [None]}))


def _prize_table(play: Play, chances: dict[str, list[Chance]], most: list[float], ceiling: float) -> pd.DataFrame:
    game = play.game
    table = pd.DataFrame({"prize": row_names(game)})
    table["value"], table["most_wins"] = pd.Series(game.prize_values, dtype=float), pd.Series(most, dtype=float)
    table["most_cost"] = pd.Series(list(map(cost_of, most, game.prize_costs)), dtype=float)
    table.loc[len(table) - 1, "most_cost"] = ceiling
    table["cost"] = pd.Series(game.prize_costs, dtype=float)
    for whose, by_row in chances.items():
        table = table.join(pd.DataFrame([chance.cells(whose) for chance in by_row]))
    if game.grand_prize and not (most[-1] and (game.prize_values[-1] or game.prize_costs[-1])):
        table = table.drop(index=len(most) - 1).reset_index(drop=True)  # no later finisher gets a prize
    return table.replace(np.inf, np.nan).astype({"most_wins": "Int64"})


def _tickets(game: Promotion, pieces: int | None, tickets: int | None) -> int:
    size, most = game.tickets.pieces, MAX_EARNED // game.tickets.pieces
    if pieces is not None and tickets is not None:
        raise InputError("give pieces or tickets, not both.", "pieces")
    if pieces is not None:
        if whole_number("pieces", pieces, 1, MAX_EARNED) % size:
            raise InputError(f"must be whole tickets, of {size} pieces each. Change it, or give tickets.", "pieces")
        return _within_pool(game, "pieces", int(pieces) // size)
    if tickets is not None:
        return _within_pool(game, "tickets", whole_number("tickets", tickets, 1, most))
    return min(most_received(game), most, game.tickets_printed or most)


def _within_pool(game: Promotion, key: str, tickets: int) -> int:
    if (printed := game.tickets_printed) is not None and tickets > printed:
        most = printed * game.tickets.pieces if key == "pieces" else printed
        raise InputError(f"no player can receive more than the {most:,} printed. Give that many or fewer.", key)
    return tickets
