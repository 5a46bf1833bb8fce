"""The user's own tables: a forecast, pieces, visits, and the pieces handed out.

Each is a CSV, TSV or xlsx file, or a DataFrame. The keys of [files] are keyword arguments, such as `dates`,
`sheet` and `columns`. They settle what a file leaves open.
"""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pyarrow.compute as pc

from des.core.errors import suggest
from des.core.wording import how_many
from des.games.promotion.spec import headings
from des.games.promotion.spec.column_questions import question_columns, question_the_forecast, question_the_ratio
from des.games.promotion.spec.history import Actuals, History
from des.games.promotion.spec.limits import MAX_DAYS, MAX_EARNED, MAX_PLAYERS, MAX_POOL
from des.games.promotion.spec.visit_rows import question_stand_in, visits_in, without_faults
from des.tables.columns import Column
from des.tables.dates import times_of_day
from des.tables.names import name_key, names_in
from des.tables.options import Day, Headings, Options
from des.tables.reader import Source, read_table

MAX_ACTUALS = 20_000_000


def read_earning(
    source: Source,
    *,
    dates: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    columns: Headings | None = None,
    skip: Sequence[str] = (),
    keep: Sequence[str] = (),
    leave_out: Sequence[str] = (),
) -> dict[int, int]:
    """The players who earn each total of pieces, from a row per total or a row per player."""
    forms = [headings.EARNING_BY_TOTAL, headings.EARNING_BY_PLAYER]
    wanted = '"pieces" and "players" (a row per total), or "player" and "pieces" (a row per player)'
    options = Options.of(dates, decimal, sheet, encoding, columns, skip, keep, leave_out)
    table = read_table(source, forms[1:] if options.columns.get("player") else forms, wanted, options)
    if "players" in table:
        question_the_forecast(table)
        labels = table.labels("pieces")
        table = table.without_totals(labels, table.figures(labels, [table["players"]], are_counts=True))
        pieces, players = table.counts("pieces", MAX_EARNED), table.counts("players", MAX_PLAYERS)
        table["pieces"].only(players > 0).refuse_repeats(pieces[players > 0], "Add the two rows together.")
    else:
        labels = table.labels("player")
        table = table.without_totals(labels, table.figures(labels, [table["pieces"]], are_counts=True))
        question_columns(table, "pieces")
        table, _ = without_faults(table, "pieces")
        earned = table.counts("pieces", MAX_EARNED)
        question_stand_in(table, earned)
        mend = 'Give each player one row, or head the column "players" if it counts them.'
        table["player"].refuse_repeats(_ids(table["player"])[1], mend)
        pieces, players = np.unique(earned, return_counts=True)
    table.tell(_players_and_pieces(players.sum(), pieces @ players))
    return {int(total): int(count) for total, count in sorted(zip(pieces, players, strict=True)) if count}


def read_pieces(
    source: Source,
    *,
    dates: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    columns: Headings | None = None,
    skip: Sequence[str] = (),
    keep: Sequence[str] = (),
    leave_out: Sequence[str] = (),
) -> dict[str, float]:
    """Each piece's ratio, or printed count, in the order of the file."""
    options = Options.of(dates, decimal, sheet, encoding, columns, skip, keep, leave_out)
    table = read_table(
        source, [headings.RATIOS], '"piece" and "ratio" (larger for a commoner piece: not odds)', options
    )
    question_the_ratio(table)
    labels = table.labels("piece")
    table = table.without_totals(labels, table.figures(labels, [table["ratio"]]))
    names, (ratios,) = names_in(table["piece"]), table.numbers([table["ratio"]])
    table["piece"].refuse_repeats(table["piece"].each(name_key, object), "Give each piece one row.")
    table["ratio"].refuse((ratios <= 0) | (ratios > MAX_POOL), f"must be above 0 and at most {MAX_POOL:,}.")
    table.tell(f"{how_many(len(names), 'piece')}, whose figures add up to {ratios.sum():,.12g}")
    return {name: int(x) if x.is_integer() else x for name, x in zip(names, ratios.tolist(), strict=True)}


def read_history(
    source: Source,
    *,
    dates: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    columns: Headings | None = None,
    skip: Sequence[str] = (),
    keep: Sequence[str] = (),
    leave_out: Sequence[str] = (),
    since: Day | None = None,
    until: Day | None = None,
) -> History:
    """Visits, from the columns player, date and pieces; without the last, a row is one piece.

    Day 1 is the first date, or `since`. The order of rows is immaterial.
    """
    options = Options.of(dates, decimal, sheet, encoding, columns, skip, keep, leave_out, since, until)
    visits = visits_in(read_table(source, [headings.VISITS], '"player" and "date"', options), "pieces")
    ids, player = _ids(visits.table["player"])
    # One sort of a packed number orders the rows by player and day, and brings their pieces along.
    packed = np.sort((player * (MAX_DAYS + 1) + visits.day) * (MAX_EARNED + 1) + visits.counts)
    visit, pieces = np.divmod(packed, MAX_EARNED + 1)
    firsts = np.flatnonzero(np.diff(visit, prepend=-1))
    player, day = np.divmod(visit[firsts], MAX_DAYS + 1)
    each_row = "" if "pieces" in visits.table else " (one a row)"
    visits.table.tell(f"{_players_and_pieces(len(ids), pieces.sum())}{each_row}, {visits.span}")
    return History(ids, player, day, np.add.reduceat(pieces, firsts))


def read_actuals(
    source: Source,
    pieces: Sequence[str],
    *,
    start: date | str | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    columns: Headings | None = None,
    skip: Sequence[str] = (),
    keep: Sequence[str] = (),
    leave_out: Sequence[str] = (),
    since: Day | None = None,
    until: Day | None = None,
) -> Actuals:
    """The pieces handed out, from the columns player, date and piece, and optionally time and count.

    `pieces` are the game's, in its order. Day 1 is `start`, or else `since`, or else the first date.
    """
    options = Options.of(dates, decimal, sheet, encoding, columns, skip, keep, leave_out, since, until)
    table = read_table(source, [headings.ACTUALS], '"player", "date" and "piece"', options)
    visits = visits_in(table, "count", start)
    table, count = visits.table, visits.counts
    order = np.lexsort((times_of_day(table["time"]) if "time" in table else visits.seconds, visits.day))
    if "count" in table:
        table["count"].refuse(count.cumsum() > MAX_ACTUALS, f"takes the file past the limit of {MAX_ACTUALS:,} pieces.")
        order = np.repeat(order, count[order])
    ids, player = _ids(table["player"])
    positions = _positions(table["piece"], list(pieces))
    table.tell(f"{_players_and_pieces(len(ids), len(order))}, {visits.span}")
    return Actuals(ids, player[order], visits.day[order], positions[order], start=visits.first_date)


def _players_and_pieces(players: int, pieces: int) -> str:
    return f"{how_many(players, 'player')} and {how_many(pieces, 'piece')}"


def _ids(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """The ids in sorted order, and each row's place among them."""
    mend = "Export the file again with this column formatted as text."
    column.refuse_failures()
    column.refuse(column.matches(r"\d[.,]\d+E\+\d+"), f"is not the player's id. {mend}")
    if pc.any(is_email := pc.match_substring(column.texts, "@")).as_py():
        # An address is the same in any case. The spelling, which orders the players, changes only where that matters.
        folded = column.respelt(pc.if_else(is_email, pc.utf8_lower(column.texts), column.texts))
        column = folded if len(folded.texts) < len(column.texts) else column
    order = pc.sort_indices(column.texts).to_numpy()
    place = np.empty(len(order), np.int64)
    place[order] = np.arange(len(order))
    return column.texts.take(order).to_numpy(zero_copy_only=False), place[column.codes]


def _positions(column: Column, pieces: list[str]) -> np.ndarray:
    column.refuse_failures()
    exact, keys = {name: position for position, name in enumerate(pieces)}, list(map(name_key, pieces))
    loose = {key: position for position, key in enumerate(keys) if keys.count(key) == 1}
    positions = column.each(lambda name: exact.get(name, loose.get(name_key(name), -1)), int)
    if (unknown := positions < 0).any():
        column.refuse(unknown, f"is not a piece of this game. {suggest(column.text(int(unknown.argmax())), pieces)}")
    return positions
