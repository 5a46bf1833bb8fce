"""A result's tables as text. Amounts are bare, under a heading that names the currency, to fit 80 columns."""

import pandas as pd

from des.core.blocks import Grid
from des.core.model import Exact
from des.core.wording import Columns, cents, money, number, percent, shortened, tabulated, thinned, with_margin
from des.experiments.result import Result
from des.games.promotion.game import Promotion
from des.games.promotion.views.units import Units

Answer = Result | Exact
_WIDTH, _GAP, _SHORTEST_NAME = 80, 3, 12


def days(game: Promotion, answer: Answer, first_day: int = 1, most: int | None = None, *, narrow: bool = True) -> Grid:
    units, frame = Units(game), answer.table("days").iloc[first_day - 1 :]
    columns: Columns = {
        "day": ("By day", lambda day: f"{day}, {units.day(day)}" if game.start else str(day)),
        **({"grand_prize_won": ("Grand prize won", percent)} if game.grand_prize else {}),
        "cost": (units.heading("Cost so far"), money),
    }
    return _fitted(answer, "days", thinned(frame, most or game.days), columns, narrow)


def prizes(game: Promotion, answer: Answer, most: int | None = None, *, narrow: bool = True) -> Grid:
    """With `most`, the dearest."""
    units, frame = Units(game), answer.table("prizes")
    dearest = frame.sort_values("cost", ascending=False, kind="stable")[:most].sort_index()
    columns: Columns = {
        "prize": ("Prize", str),
        "value": (units.heading("Value"), cents),
        "wins": ("Wins", number),
        "cost": (units.heading("Cost"), money),
    }
    return _fitted(answer, "prizes", dearest, columns, narrow)


def pieces(game: Promotion, answer: Answer) -> Grid:
    printed: Columns = {"printed": ("Print order", "{:,}".format)} if game.print_order else {}
    return _fitted(
        answer, "pieces", answer.table("pieces"), {"piece": ("Piece", str), **printed, "issued": ("Issued", number)}
    )


def segments(game: Promotion, answer: Answer, *, narrow: bool = True) -> Grid:
    frame, won = answer.table("segments"), _mean_prize(game)
    # Results that an earlier release saved lack the whole, and the exact engine does not give it.
    if "all_prizes" in frame and frame["all_prizes"].notna().all():
        won = {"all_prizes": (Units(game).heading("Mean winnings"), money)}
    columns: Columns = {
        "segment": ("Segment", str),
        "active": ("Played", percent),
        **won,
        "winless": ("Win nothing", percent),
    }
    return _fitted(answer, "segments", frame, columns, narrow)


def _mean_prize(game: Promotion) -> Columns:
    words = "Mean winnings, board aside" if game.grand_prize else "Mean winnings"
    return {"prize": (Units(game).heading(words), money)}


def players(game: Promotion, answer: Answer) -> Grid:
    columns: Columns = {
        "pieces": (f"{Units(game).earned.capitalize()} earned", str),
        "players": ("Players", number),
        **_mean_prize(game),
        **({"finished": ("Finish the board", percent)} if game.grand_prize else {}),
    }
    return _fitted(answer, "players", answer.table("players"), columns)


def _fitted(answer: Answer, table: str, frame: pd.DataFrame, columns: Columns, narrow: bool = True) -> Grid:
    """To be `narrow`, too wide a table gives each interval as a margin, and then shortens its names."""
    headings, rows = tabulated(frame, columns)
    headings = [
        f"{words} (about)" if f"{table}.{name}" in answer.approximate else words
        for words, name in zip(headings, columns, strict=True)
    ]

    def widths() -> list[int]:
        return [max(map(len, column)) + _GAP for column in zip(headings, *rows, strict=True)]

    if not narrow:
        return Grid(headings, rows)
    if sum(widths()) - _GAP > _WIDTH:
        rows = tabulated(frame, columns, with_margin)[1]
    room = max(_SHORTEST_NAME, _WIDTH - sum(widths()[1:]))
    return Grid(headings, ([shortened(name, room), *figures] for name, *figures in rows))
