"""The print order, the odds table for official rules, and what an insurer asks."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from des.core.errors import InputError, warn
from des.core.mechanics import Scope
from des.core.records import html_summary, json_rows
from des.core.table_outputs import Headings, check_table_paths
from des.core.views import own_view
from des.experiments.options import Place, Precision, Progress, RunOptions
from des.experiments.precision import whole
from des.games.promotion.exact.ticket_odds import is_plain_sample
from des.games.promotion.game import Promotion
from des.games.promotion.planning.chances import ANY_PRIZE, period_chances, prize_chances
from des.games.promotion.planning.checks import promotion, within
from des.games.promotion.planning.excess import excess_over
from des.games.promotion.planning.liability import ceiling_of, cost_of, most_wins
from des.games.promotion.rules.rows import rows_of
from des.games.promotion.spec import mechanics as m
from des.games.promotion.spec.limits import MAX_EARNED
from des.tables.export import write_tables

SCOPE = Scope(
    "The odds table",
    m.BASICS.union(m.SEGMENTS, m.QUITTING, m.HISTORY, m.HOURS, m.FORECAST, m.TRADING, m.PASSING_SPARES, m.UNDER_WAY)
    | m.STOCK.union(m.SURRENDER, m.OWN_RULES, m.COSTS, m.SEVERAL_GRAND_PRIZES, m.TICKETS, m.DISTINCT, m.BOOSTS)
    | m.RELEASES.union(m.MOMENTS, m.PITY, m.BUYING),
    m.because(
        "a SimPy process of your own may change the pool and the prizes. Remove it to see the odds without it",
        m.PROCESSES,
    ),
)
CSV_HEADINGS = {
    "Odds": Headings(["prize", "value", "most_wins", "most_cost", "player_chance", "ticket_chance"]),
    "Print order": Headings(["piece", "printed", "one_in"]),
    "Periods": Headings(
        ["first_day", "last_day", "prize", "piece", "ticket_chance", "ticket_one_in"], ["first_date", "last_date"]
    ),
    "Notes": Headings(["note", "value"]),
}


@dataclass(frozen=True, eq=False)
class Odds:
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
    """With releases: one ticket's odds, from each release to the next, of each `prize` and released `piece`."""
    warnings: tuple[str, ...] = ()
    """What the excess should be read with."""

    @property
    def tickets(self) -> int:
        return self.pieces // self.game.tickets.pieces

    def to_json(self) -> dict[str, Any]:
        scalars = {name: getattr(self, name) for name in ("pieces", "tickets", "ceiling", "excess", "convention")}
        if self.excess:
            scalars["excess"] = json_rows(pd.DataFrame([self.excess]))[0]
        tables = {"prizes": self.prizes, "pieces": self.print_order, "periods": self.periods}
        rows = {name: json_rows(table) for name, table in tables.items()}
        return {"game": self.game.title, **scalars, "tables": rows, "warnings": list(self.warnings)}

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> list[Path]:
        """Write an .xlsx workbook for people to read, or .csv files of the plain figures. Returns the files written.

        Replacing a file that Prizefall did not write takes `overwrite`.
        """
        if Path(path).suffix.lower() == ".xlsx":
            return write_tables(path, *own_view(self.game, "odds_sheets")(self), overwrite=overwrite)
        notes = {"game": self.game.title, "convention": self.convention, "ceiling": self.ceiling}
        notes |= {f"excess {name}": value for name, value in (self.excess or {}).items()}
        listed = pd.DataFrame(
            [*notes.items(), *(("warning", text) for text in self.warnings)], columns=["note", "value"]
        )
        periods = {"Periods": self.periods} if len(self.periods) else {}
        tables = {"Odds": self.prizes, "Print order": self.print_order, **periods, "Notes": listed}
        return write_tables(path, tables, headings=CSV_HEADINGS, overwrite=overwrite)

    def _repr_html_(self) -> str:
        return html_summary(f"{self.game.title}: odds", self.prizes.set_index("prize"), [self.convention])


def check_path(game: Promotion, path: Path, overwrite: bool) -> None:
    """Raise now if `Odds.save` would refuse this path, or one of the files beside it."""
    has_periods = bool(promotion(game, SCOPE.tool).releases)
    wanted = {name: headings for name, headings in CSV_HEADINGS.items() if has_periods or name != "Periods"}
    check_table_paths(path, wanted, overwrite)


def odds(
    game: Promotion,
    pieces: int | None = None,
    budget: float | None = None,
    runs: int | None = None,
    seed: int | None = None,
    *,
    tickets: int | None = None,
    engine: str = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
    out: Place | None = None,
    precision: Precision | None = None,
    min_runs: int | None = None,
    max_runs: int | None = None,
    progress: Progress | None = None,
) -> Odds:
    """Odds for one piece, one ticket and a player with so many `pieces` or `tickets`; and the maximum liability.

    By default the player has the most that anyone is forecast to earn.
    With a `budget`, the excess over it is simulated. From `engine` on, the options are those of `des.run`.
    """
    options = RunOptions(engine, workers, scheduler, out, precision, min_runs, max_runs, progress)
    SCOPE.check(promotion(game, SCOPE.tool))
    printed, opened, most = game.print_order, _tickets(game, pieces, tickets), most_wins(game)
    chances, ceiling = prize_chances(game, opened), ceiling_of(game, most)
    table = pd.DataFrame(
        {
            "prize": [*game.prize_names, ANY_PRIZE],
            "value": [*game.prize_values, np.nan],
            "most_wins": [*most, np.nan],
            "most_cost": [*map(cost_of, most, game.prize_costs), ceiling],
            **{f"{whose}_chance": chances[whose] for whose in ("piece", "player")},
            **{f"{whose}_one_in": 1 / chances[whose] for whose in ("piece", "player")},
            "cost": [*game.prize_costs, np.nan],
            "ticket_chance": chances["ticket"],
            "ticket_one_in": 1 / chances["ticket"],
            "ticket_chance_at_best": chances["at_best"],
        }
    ).replace(np.inf, np.nan)
    weights = np.array(list((printed or game.pieces).values()), float)
    order = {
        "piece": list(game.pieces),
        "printed": printed and list(printed.values()),
        "one_in": weights.sum() / weights,
    }
    excess = None if budget is None else excess_over(game, within("budget", budget, 0), runs, seed, options)
    warn(warnings := tuple(excess.pop("warnings")) if excess else ())
    return Odds(
        game,
        opened * game.tickets.pieces,
        table.astype({"most_wins": "Int64"}),
        pd.DataFrame(order),
        float(ceiling) if np.isfinite(ceiling) else None,
        excess,
        _convention(game, opened),
        period_chances(game),
        warnings,
    )


def _tickets(game: Promotion, pieces: int | None, tickets: int | None) -> int:
    size, most = game.tickets.pieces, MAX_EARNED // game.tickets.pieces
    if pieces is not None and tickets is not None:
        raise InputError("give pieces or tickets, not both.", "pieces")
    if pieces is not None:
        if whole("pieces", pieces, 1, MAX_EARNED) % size:
            raise InputError(f"must be whole tickets, of {size} pieces each. Change it, or give tickets.", "pieces")
        return int(pieces) // size
    if tickets is not None:
        return whole("tickets", tickets, 1, most)
    boost = game.forecast_pieces / size / float(game.players.forecast_tickets([1] * game.days) or 1)
    return min(max(1, round(rows_of(game).mean_pieces().max() * boost)), most)


def _convention(game: Promotion, tickets: int) -> str:
    size, printed = game.tickets.pieces, game.print_order
    one = "piece" if size == 1 else f"ticket of {size}{' different' * game.tickets.distinct} pieces"
    source = "an unlimited pool" if not printed else "the whole print run" if is_plain_sample(game) else "the full pool"
    sentences = {
        f'"1 in N" means a chance of 1/N of winning at least once, for one {one} or for a player with {tickets:,}, '
        f"drawn at random from {source} with no trading, while a prize's stock lasts.": game.has_pieces,
        '"1 in N" means a chance of 1/N that one play wins.': not game.has_pieces,
        "For the grand prize and later finishers it is the chance of finishing the board, first or "
        "not.": game.grand_prize,
        "The odds are for a player who has surrendered no pieces.": any(prize.surrender for prize in game.prizes),
        "They are for a player who buys no missing pieces.": game.has_buyers,
        "Pity is counted from a player's first draw.": game.pity,
        "The odds of a winning moment depend on the number and the times of plays. They are an average over the plays "
        "forecast.": any(prize.moments for prize in game.prizes),
        "Releases change the odds from one period to the next. Those after the first period assume that pieces are "
        "issued as forecast.": game.releases,
        "The most that can be won assumes that every piece is issued, traded freely and claimed"
        + ", and that winners buy all the pieces they may" * game.has_buyers
        + ".": game.has_pieces,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
