"""A user's table, once its header is found: its columns by role, and its figures."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from des.core.errors import InputError
from des.core.wording import how_many
from des.tables.columns import Column
from des.tables.numbers import decimal_mark, is_number, read_under
from des.tables.options import Options, settle
from des.tables.totals import SUM, SUMMARY, find_totals

_MOST_LISTED = 12


def quoted(name: str) -> str:
    return f'"{name:.60}"'


@dataclass(frozen=True)
class InputTable:
    name: str
    columns: list[Column]
    places: dict[str, int]
    delimiter: str
    options: Options
    left_out: tuple[str, ...] = ()
    """What has been taken away so far, in words."""

    def __contains__(self, role: str) -> bool:
        return role in self.places

    def __getitem__(self, role: str) -> Column:
        return self.columns[self.places[role]]

    @property
    def others(self) -> list[Column]:
        return [column for place, column in enumerate(self.columns) if place not in self.places.values()]

    def without(self, rows: np.ndarray | bool, what: Sequence[str] = ()) -> Self:
        if np.all(rows):
            raise InputError(f"{self.name} has no rows of data under its header. Add some.")
        columns = [column.only(~np.asarray(rows)) for column in self.columns] if np.any(rows) else self.columns
        return replace(self, columns=columns, left_out=(*self.left_out, *what))

    def labels(self, role: str) -> Column:
        """Each row's name. Its first cell stands in if that is a word for a total, or if the name is blank."""
        labels, first = self[role], np.ones(len(self[role].rows), bool)
        for column in self.columns:
            stands_in = column.matches(SUMMARY) | (labels.equals("") & column.matches(r".*\pL.*"))
            labels = labels.filled_from(column, first & stands_in)
            if not (first := first & column.equals("")).any():
                break
        return labels

    def without_totals(self, labels: Column, figures: np.ndarray, is_data: np.ndarray | bool = False) -> Self:
        found = find_totals(labels, figures, self.options, lambda row: f"{self.name}, row {labels.rows[row]}", is_data)
        names = [f"row {labels.rows[row]} ({labels.quote(row)})" for row in np.flatnonzero(found)[:_MOST_LISTED]]
        if found.sum() > len(names):
            names.append(f"{found.sum() - len(names):,} more such rows")
        return self.without(found, names)

    def figures(self, labels: Column, columns: list[Column], *, are_counts: bool = False) -> np.ndarray:
        """A row of values for each row, with NaN for a cell that is no number."""
        data = ~labels.matches(SUMMARY)
        cells = [column.only(data & column.each(is_number, bool)) for column in columns]
        mark = decimal_mark(cells, self.options.decimal, self.delimiter, are_counts=are_counts)
        readings = np.array([[read_under(column, mark or either) for column in columns] for either in ".,"])
        readings = readings.reshape(2, len(columns), len(data))
        # Under plain whole numbers, a total's 2.040 has a thousands separator and an average's 4.667 has decimals.
        return np.where(labels.matches(SUM), np.fmax(*readings), np.fmin(*readings)).T

    def numbers(self, columns: list[Column], *, are_counts: bool = False) -> list[np.ndarray]:
        for column in columns:
            column.refuse_failures()
        mark = decimal_mark(columns, self.options.decimal, self.delimiter, are_counts=are_counts)
        return [read_under(column, mark or ".") for column in columns]

    def counts(self, role: str, most: int) -> np.ndarray:
        return self.counts_in([self[role]], most)[0]

    def counts_in(
        self, columns: list[Column], most: int, mend: str = "Correct it, or delete the row."
    ) -> list[np.ndarray]:
        found = self.numbers(columns, are_counts=True)
        for column, values in zip(columns, found, strict=True):
            column.refuse((values < 0) | (values > most), f"must be from 0 to {most:,}. {mend}")
            column.refuse(column.matches(".*[$€£].*"), "is a sum of money, and not a count.")
            column.refuse((values != np.floor(values)) | column.matches(".*%"), "is not a whole number. Round it.")
        return [values.astype(np.int64) for values in found]

    def which_column(self, role: str, columns: Sequence[Column]) -> InputError:
        """The question to ask when several columns could play a role."""
        headings = [column.heading for column in columns]
        problem = f"{' and '.join(map(quoted, headings))} could each be the {role} column."
        return InputError(f"{self.name}: {problem}", "", settle("Pick one", f"columns.{role}", *headings))

    def tell(self, totals: str) -> None:
        """Say what was read, so that the user can check it against their spreadsheet."""
        used = ", ".join(f"{role} from {quoted(self[role].heading)}" for role in self.places if self[role].heading)
        rows = how_many(len(self.columns[0].rows), "row")
        sentences = [f"Read {rows} of {self.name}{f' ({used})' if used else ''}: {totals}."]
        if self.left_out:
            sentences.append(f"Left out {', '.join(self.left_out)}.")
        logging.getLogger("des").warning(" ".join(sentences))
