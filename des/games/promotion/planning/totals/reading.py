"""A sponsor's totals, and reading them from a table."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from des.core.errors import InputError, Mend, suggest
from des.core.spec import FrozenDict, FrozenMap, Spec
from des.core.wording import how_many
from des.games.promotion.spec import headings
from des.games.promotion.spec.limits import MAX_POOL
from des.games.promotion.spec.promotion import PromotionSpec
from des.games.promotion.spec.visit_rows import are_day_numbers, day_numbers
from des.tables.columns import Column
from des.tables.dates import days_and_seconds
from des.tables.headers import is_named
from des.tables.names import name_key
from des.tables.options import Options, settle
from des.tables.reader import Source, read_table
from des.tables.table import InputTable, quoted

PER_ROW, RUNNING = "per-row", "running"
_RUNNING_WORDS = r"(?i)\b(cumulative|cumul|cum|running( total)?|(total )?(to date|so far)|ytd)\b"
_CLAIM_WORDS = r"(?i)\b(sum of|claims?|claimed|redeemed|redemptions)\b|[()\[\]:,.-]"
_LATEST_CLAIM = 366  # days after the close
_REMARKS = "(week|wk|period)(no|number)?|notes?|comments?|remarks?"


class Totals(Spec):
    """Each row covers the days since the row before. With no rows, nothing is known yet."""

    days: tuple[int, ...] = ()
    """The last day of each row, in order."""
    tickets: tuple[int, ...] = ()
    claims: FrozenMap[str, tuple[int, ...]] = FrozenDict()
    """By the prize's name."""
    claims_until: int | None = None
    """The day after the close, if there is one, up to which the last row counts claims."""

    @property
    def claim_days(self) -> tuple[int, ...]:
        return (*self.days[:-1], self.claims_until) if self.claims_until else self.days

    @property
    def today(self) -> int:
        return self.days[-1] if self.days else 0

    @property
    def spans(self) -> list[slice]:
        """Each row's days, as positions from 0."""
        return [slice(first, stop) for first, stop in zip((0, *self.days), self.days, strict=False)]


def read_totals(source: Source, game: PromotionSpec, counts: str | None, settings: dict[str, Any]) -> Totals:
    """`counts` says whether the rows are running totals, in the columns whose headings do not."""
    options = Options(**{key: value for key, value in settings.items() if value is not None})
    if options.since or options.until:
        raise InputError("is for tables of visits.", f"files.totals.{'since' if options.since else 'until'}")
    wanted = '"date" or "day" (the last that a row covers), and "tickets"'
    table = read_table(source, [headings.TOTALS], wanted, options)
    prizes, labels = _prize_columns(table, game), table.labels("date")
    figures = table.figures(labels, [table["tickets"], *prizes.values()], are_counts=True)
    table = table.without_totals(labels, figures, table["date"].matches(r".*\d.*"))
    days, prizes = _days(table, game), _prize_columns(table, game)
    order = np.argsort(days)
    columns = [table["tickets"], *prizes.values()]
    for column in columns:
        # Deleting a row in the middle would lose its days' tickets.
        if (is_empty := column.equals("")).any():
            mend = "Fill it in, with 0 if there were none. Delete the row only if its days are still to come."
            raise column.error(int(is_empty.argmax()), f"the cell is empty. {mend}")
    is_marked = [_says_running(column.heading, name) for column, name in zip(columns, ["", *prizes], strict=True)]
    tickets, *claims = (
        _per_row(column, values, order, counts == RUNNING or marked)
        for column, values, marked in zip(
            columns, table.counts_in(columns, MAX_POOL, "Correct it."), is_marked, strict=True
        )
    )
    for column, by_row, marked in zip(columns[1:], claims, is_marked[1:], strict=True):
        if counts is None and any(is_marked) and not marked and may_be_running(by_row):
            doubt = f"some columns are running totals, and {quoted(column.heading)} may be too"
            raise ask_if_running(doubt, may_all_be=is_marked[0], key="")
    _refuse_days_outside(table["date"], days, np.array(tickets)[order.argsort()], game)
    totals = _up_to_the_close(tuple(days[order].tolist()), tickets, dict(zip(prizes, claims, strict=True)), game.days)
    claimed = how_many(sum(map(sum, claims)), "claim")
    table.tell(f"{how_many(sum(tickets), 'ticket')} and {claimed}, from day 1 to day {days.max()}")
    return totals


def may_be_running(counts: Sequence[int]) -> bool:
    """Whether the counts never fall, and would differ if they were read as running totals."""
    return bool(np.all(np.diff(counts) >= 0)) and any(counts[:-1])


def ask_if_running(doubt: str, *, may_all_be: bool = True, key: str = "totals") -> InputError:
    """`may_all_be` is false once the tickets are taken as each row's own, since "running" would misread them."""
    running = Mend(f'Say "{RUNNING}" if each row counts everything so far', "counts", [RUNNING], is_argument=True)
    per_row = Mend(f'Say "{PER_ROW}" if each row counts only its own days', "counts", [PER_ROW], is_argument=True)
    problem = f'{doubt}. To mark one column as a running total, end its heading with "to date".'
    return InputError(problem, key, *([running, per_row] if may_all_be else [per_row]))


def _says_running(heading: str, prize: str = "") -> bool:
    """A prize's own name, such as "Running shoes", says nothing."""
    rest = re.sub(r"\s*".join(map(re.escape, name_key(prize))), "", heading, count=1, flags=re.IGNORECASE)
    if not prize and is_named(f"({headings.RUNNING}).+|.+({headings.RUNNING})", heading):
        return True
    return re.search(_RUNNING_WORDS, rest.replace("_", " ").replace("-", " ")) is not None


def _per_row(column: Column, values: np.ndarray, order: np.ndarray, is_running: bool) -> tuple[int, ...]:
    if not is_running:
        return tuple(values[order].tolist())
    added = np.diff(values[order], prepend=0)
    column.refuse((added < 0)[order.argsort()], "is less than on the day before it, so it is no running total.")
    return tuple(added.tolist())


def _days(table: InputTable, game: PromotionSpec) -> np.ndarray:
    column = table["date"]
    column.refuse_failures()
    if are_day_numbers(column):
        days = day_numbers(column)
    elif game.start:
        days = days_and_seconds(column, table.options.dates)[0] - game.start.toordinal() + 1
    else:
        raise InputError(
            f"{table.name} has dates, and the game does not say when it began.",
            "",
            Mend("Give the date of day 1", "start", is_argument=True),
        )
    column.refuse_repeats(days, "Add the two rows together.")
    return days


def _refuse_days_outside(column: Column, days: np.ndarray, tickets: np.ndarray, game: PromotionSpec) -> None:
    """The game may close part way through a row, and later rows may bring late claims."""
    dates = f" ({game.start} to {game.date_of(game.days)})" if game.start else ""
    outside = f"is outside the game, which has {game.days} days{dates}."
    column.refuse((days < 1) | (days > game.days + _LATEST_CLAIM), outside)
    longest_row = np.diff(np.sort(days[days <= game.days]), prepend=0).max(initial=7)
    closing_row = min(days[days >= game.days].min(initial=game.days + longest_row), game.days + longest_row - 1)
    column.refuse((days > closing_row) & (tickets > 0), f"{outside} A later row may have claims, but no tickets.")


def _up_to_the_close(days: tuple[int, ...], tickets: tuple[int, ...], claims: dict[str, Any], close: int) -> Totals:
    """The rows after the close are added to the one in which it falls."""
    if days[-1] <= close:
        return Totals(days=days, tickets=tickets, claims=claims)
    last = int(np.searchsorted(days, close))
    claims = {name: (*by_row[:last], sum(by_row[last:])) for name, by_row in claims.items()}
    return Totals(days=(*days[:last], close), tickets=tickets[: last + 1], claims=claims, claims_until=days[-1])


def _prize_columns(table: InputTable, game: PromotionSpec) -> dict[str, Column]:
    """A misspelt prize must not pass for a column that is not needed, so every other column is asked about."""
    found: dict[str, Column] = {}
    unwanted = set(map(name_key, table.options.leave_out))
    for column in table.others:
        if name_key(column.heading) in unwanted or (not column.heading and column.equals("").all()):
            continue
        names = _prizes_named(column.heading, game.prize_names)
        if not names and is_named(_REMARKS, column.heading):
            continue
        if len(names) != 1:
            problem = f"the column {quoted(column.heading)} is not named after one prize of this game."
            mend = settle("If it counts no claims, leave it out", "leave_out", [column.heading])
            raise InputError(f"{table.name}: {problem} {suggest(column.heading, game.prize_names)}", "", mend)
        if names[0] in found:
            raise InputError(f"{table.name} has two columns for {quoted(names[0])}. Keep one.")
        found[names[0]] = column
    return {name: found[name] for name in game.prize_names if name in found}


def _prizes_named(heading: str, names: list[str]) -> list[str]:
    """By the strictest reading that fits any: as it stands, in any case, or with words such as "claimed"."""

    def bare(text: str) -> str:
        return name_key(re.sub(f"{_RUNNING_WORDS}|{_CLAIM_WORDS.removeprefix('(?i)')}", "", text.replace("_", " ")))

    for spelling in str, name_key, bare:
        if fitting := [name for name in names if spelling(name) == spelling(heading) != ""]:
            return fitting
    return []
