"""The rows of a shop's export that are visits, each with its day and its count of pieces."""

from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from des.core.errors import InputError
from des.games.promotion.spec import headings
from des.games.promotion.spec.column_questions import MONEY, question_columns, question_the_date
from des.games.promotion.spec.limits import MAX_DAYS, MAX_EARNED
from des.tables.columns import Column
from des.tables.dates import days_and_seconds
from des.tables.headers import is_named
from des.tables.names import is_among
from des.tables.options import keep_or_leave_out, settle
from des.tables.table import InputTable, quoted
from des.tables.totals import GROUP_SUM, SUM, TOTAL

_UNKNOWN_PLAYER = (
    r"\W*(null|nil|none|nan|n/a|\\N|blank|not set|unknown|anonymous|guest|walk[- ]?in|cash|no card|no customer"
    r"|non[- ]?member)( (customer|guest|sale))?\W*|[-?.]+|-1"
)
_NEGATIVE = r"\p{Sc}? ?[-\x{2212}].*[1-9].*|\(\p{Sc}?[\d.,]+\)|[\d.,]+-"
_DAY_NUMBER = r"\d{1,4}(\.0+)?"
_MOST_STRAYS = 5  # visits
_DUE_FOR_A_STRAY = 20  # the first days are doubted if the next ones' pace would give so many visits for each of theirs


class Visits(NamedTuple):
    table: InputTable
    """The rows that are visits."""
    counts: np.ndarray
    day: np.ndarray
    seconds: np.ndarray
    """Into the day, if the dates have times."""
    first_date: date | None
    """That of day 1. None if the file numbers its days."""

    @property
    def span(self) -> str:
        if self.first_date is None:
            return f"days {self.day.min()} to {self.day.max()}"
        last = date.fromordinal(self.first_date.toordinal() + int(self.day.max()) - 1)
        return f"{self.first_date} (day 1) to {last}"


def visits_in(table: InputTable, role: str, start: date | str | None = None) -> Visits:
    """`role` is the column that counts a row's pieces, if there is one. Day 1 is `start`, or else the first read."""
    question_the_date(table)
    labels, dated = table.labels("player"), table["date"].matches(r".*\d.*")
    figures = table.figures(labels, [table[role]] if role in table else [], are_counts=True)
    # A row with a date is a visit, even by a player named Sum, or at a shop named Total.
    may_be_total = table["player"].matches(f"{SUM}|{GROUP_SUM}") & ~table["player"].matches("sum") & (role in table)
    table = table.without_totals(labels, figures, dated & ~may_be_total)
    question_columns(table, role)
    table["date"].refuse_failures()
    numbered = are_day_numbers(table["date"])
    days, seconds = _day_numbers(table) if numbered else days_and_seconds(table["date"], table.options.dates)
    inside, first = _window(table, days, numbered)
    if start is not None:
        first = 1 if numbered else _day_meant(start, "start", table)
    if not inside.all():
        table = table.without(~inside, [f"{(~inside).sum():,} rows outside since and until"])
    table, faulty = without_faults(table, role)
    kept = np.flatnonzero(inside)[~faulty]
    if start is None and table.options.since is None and not numbered:
        first = int(days[kept].min())
        _question_stray_start(table, days[kept])
    counts = table.counts(role, MAX_EARNED) if role in table else np.ones(len(kept), np.int64)
    question_stand_in(table, counts)
    first_date = None if numbered else date.fromordinal(first)
    visits = Visits(table, counts, days[kept] - first + 1, seconds[kept], first_date)
    table["date"].refuse(visits.day < 1, f"is before the start, {first_date}. Correct one of them.")
    table["date"].refuse(
        visits.day > MAX_DAYS,
        f"is past the limit of {MAX_DAYS:,} days: the file has {visits.span}.",
        settle("To read a part of it, give the first day", "since"),
        settle("Or give the last", "until"),
    )
    return visits


def _question_stray_start(table: InputTable, days: np.ndarray) -> None:
    """A test purchase or a mistyped date before all the rest would become day 1, and shift every other day."""
    visits = np.unique(np.column_stack([days, table["player"].codes]) @ [len(table["player"].texts), 1])
    dates, players = np.unique(visits // len(table["player"].texts), return_counts=True)
    for early in range(1, min(len(dates), _MOST_STRAYS + 1)):
        strays, usual = players[:early].sum(), np.median(players[early : early + 7])
        due = usual * (dates[early] - dates[0])
        # With no empty day between, a quiet opening is likelier, so only a lone visit is doubted.
        is_apart = dates[early] - dates[early - 1] > 1 or strays == 1
        if is_apart and strays <= _MOST_STRAYS and due >= _DUE_FOR_A_STRAY * strays and usual > strays:
            row, opening = int(days.argmin()), date.fromordinal(int(dates[early]))
            raise table["date"].error(
                row,
                f"{table['date'].quote(row)} would be day 1, but nearly every row is from {opening} on. If it is a "
                "stray, delete it.",
                settle("Or read from the day on which most rows begin", "since", str(opening)),
                settle("If the game did open then, read from that day", "since", str(date.fromordinal(int(dates[0])))),
            )


def _day_numbers(table: InputTable) -> tuple[np.ndarray, np.ndarray]:
    """As `moments`, for a column that holds 1, 2, 3."""
    column = table["date"]
    for other in table.others:
        if is_named("(month|week)(no|number)?", other.heading) and len(other.texts) > 1:
            problem = f"{quoted(column.heading)} may start again with each {quoted(other.heading)}."
            raise InputError(f"{table.name}: {problem} Give one column of dates, or delete {quoted(other.heading)}.")
    days = day_numbers(column)
    return days, np.zeros(len(days))


def are_day_numbers(column: Column) -> bool:
    return bool(column.matches(_DAY_NUMBER).mean() > 0.5)


def day_numbers(column: Column) -> np.ndarray:
    column.refuse(~column.matches(_DAY_NUMBER), "is not the number of a day, as the other rows have.")
    days = column.each(float).astype(np.int64)
    column.refuse(days < 1, "is not a day of the game. Number the days from 1.")
    return days


def _window(table: InputTable, days: np.ndarray, numbered: bool) -> tuple[np.ndarray, int]:
    """The rows from `since` to `until`, and the day on which that window opens."""
    first, last = 1 if numbered else int(days.min()), int(days.max())
    since, until = table.options.since, table.options.until
    for key, given in ("since", since), ("until", until):
        if given is not None and numbered and not given.isdecimal():
            raise InputError(f"{table.name} numbers its days, so give a day's number, not {given:.60}.", f"files.{key}")
    if since is not None:
        first = int(since) if numbered else _day_meant(since, "files.since", table)
    if until is not None:
        last = int(until) if numbered else _day_meant(until, "files.until", table)
    inside = (first <= days) & (days <= last)
    if not inside.any():
        held = f"{table['date'].quote(int(days.argmin()))} to {table['date'].quote(int(days.argmax()))}"
        raise InputError(f"{table.name} has no rows between the first and the last day to read. It runs from {held}.")
    return inside, first


def _day_meant(given: date | str, key: str, table: InputTable) -> int:
    try:
        return int(days_and_seconds(Column.listing([str(given)]), table.options.dates)[0][0])
    except InputError:
        raise InputError(f"{given!r} is not a clear date. Write it like 2026-03-13.", key) from None


def without_faults(table: InputTable, role: str) -> tuple[InputTable, np.ndarray]:
    """Less the purchases by no known player and the returns, if the user lets them go. Also, which rows those were."""
    rows, returns = table["player"].rows, _returns(table, role)
    faults = {
        "blank-ids": ("no player's id", table["player"].equals("")),
        "negative-quantities": ("a negative quantity or amount", returns),
    }
    counted = {
        key: f"{wrong.sum():,} of {len(rows):,} rows with {what} (the first is row {rows[wrong.argmax()]})"
        for key, (what, wrong) in faults.items()
        if wrong.any()
    }
    if refused := [text for key, text in counted.items() if key not in table.options.skip]:
        problem = f"{table.name} has {', and '.join(refused)}. Correct them."
        if "blank-ids" in counted:
            problem += " If an id stands only on the first of its rows, as in merged cells, fill it down."
        raise InputError(problem, "", settle("Or leave them out", "skip", list(counted)))
    faulty = table["player"].equals("") | returns
    return table.without(faulty, list(counted.values())), faulty


def _returns(table: InputTable, role: str) -> np.ndarray:
    """A return earns no piece, even where the quantities do not count the pieces."""
    skipping = "negative-quantities" in table.options.skip
    signed = [table[role]] if role in table else []
    if skipping or not signed:  # Otherwise the table's own count of pieces has allowed for its returns.
        signed += [c for c in table.others if is_named("|".join([*headings.PIECES_OF_VISIT, MONEY]), c.heading)]
    if skipping and not signed:
        for column in table.others:
            problem = 'may be a return, but no column is known as a quantity or an amount. Head this one "amount".'
            column.refuse(column.matches(_NEGATIVE), problem)
    return np.any([column.matches(_NEGATIVE) for column in signed] or [np.zeros(len(table["player"].rows))], axis=0)


def question_stand_in(table: InputTable, counts: np.ndarray) -> None:
    """Systems write NULL, 0 or Guest for every unknown customer, who would then pass for one great collector."""
    ids = table["player"]
    rows, pieces = np.bincount(ids.codes)[ids.codes], np.bincount(ids.codes, counts)
    far_ahead = pieces[ids.codes] > 2 * np.sort(pieces)[-2:].min()
    suspect = ids.matches(TOTAL) | (ids.matches(_UNKNOWN_PLAYER) & (far_ahead | (rows > 1)))
    suspect |= ids.matches("NA|0+|9{3,}") & far_ahead & (rows >= 5)  # These may well be real ids.
    if len(pieces) >= 10:  # The third largest is the yardstick, since there may be two stand-ins.
        suspect |= (pieces[ids.codes] > 3 * np.sort(pieces)[-3]) & (rows >= max(10, len(rows) / 20))
    if (suspect := suspect & ~is_among(ids, table.options.keep)).any():
        row = int(suspect.argmax())
        problem = f"may be one player, or stand for many. It has {rows[row]:,} of the {len(rows):,} rows."
        raise ids.error(row, f"{ids.quote(row)} {problem}", *keep_or_leave_out([ids.text(row)]))
    _question_capitals(table)


def _question_capitals(table: InputTable) -> None:
    """People type p10 for P10, but some systems tell ids apart by case alone. An email address is never told so."""
    ids = table["player"]
    folded = ids.respelt(pc.utf8_lower(ids.texts))
    if len(folded.texts) == len(ids.texts):
        return
    first_rows = np.unique(ids.codes, return_index=True)[1]
    twins = (np.bincount(folded.codes[first_rows])[folded.codes] > 1) & ~ids.matches(".*@.*")
    if twins.any() and not (twins & is_among(ids, table.options.keep)).any():
        mend = settle("If case tells players apart in this file, keep both", "keep", [ids.text(int(twins.argmax()))])
        ids.refuse(twins, "is also written with other capitals. If that is one player, write it one way.", mend)
