"""The cells of a text file or a DataFrame, as text, before any column has a meaning."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, time
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from des.core.errors import InputError
from des.core.inputs import home_expanded, note_input
from des.tables.decoding import WESTERN, decode, show_spelling

MAX_BYTES = 200_000_000
"""For a file, and for a workbook once unpacked."""
MAX_CELLS = 50_000_000
HEAD_ROWS = 50
"""The header lies within so many."""
DELIMITERS = ",;\t|"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
SAVE_AS = "Save it as CSV UTF-8 or as an .xlsx workbook."


@dataclass(frozen=True)
class TableBody:
    """The cells under a header."""

    columns: list[pa.Array]
    rows: np.ndarray
    """What the user calls each row."""
    stored: dict[int, np.ndarray] = field(default_factory=dict)
    """By column, the cells that were stored as fractions, so that their mark is a point whatever the locale."""


def read_bytes(name: str) -> bytes:
    path = home_expanded(name)
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a CSV or xlsx file.")
        check_size(str(path), path.stat().st_size)
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)  # a pipe has no size to check beforehand
    except FileNotFoundError:
        mend = "Write its path with forward slashes." if "\\" in path.name else "Check its name and folder."
        raise InputError(f"there is no file {path}. {mend}") from None
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', error)}.") from None
    check_size(str(path), len(content))
    note_input(path)
    return content


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_BYTES // 10**6} MB. Remove the columns that are not read.")


def _check_cells(name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"{name} is over the limit of {MAX_CELLS:,} cells. Remove the columns that are not read.")


def text_in(content: bytes, name: str, encoding: str | None) -> str:
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old .xls workbook, or has a password. {SAVE_AS}")
    text, used = decode(content, name, encoding)
    if encoding is None and used == WESTERN:
        show_spelling(text, name)
    if "\0" in text:
        row = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{name}, row {row}: a NUL character shows that this is not plain text. {SAVE_AS}")
    # Excel shows no row for a "sep=" line.
    return re.sub(r'\A"?sep=.?"?(\r\n?|\n)', "", text, count=1)


@dataclass(frozen=True)
class Text:
    """A text file, as one delimiter splits it."""

    name: str
    text: str
    delimiter: str
    loose: bool = False
    """Whether an empty cell leaves no trace, so that a short row could be misread."""

    def head(self) -> list[list[str]]:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(islice(self._reader(line[0] for line in _LINE.finditer(self.text)), HEAD_ROWS))
        return rows

    def below(self, header: int) -> TableBody:
        lines = _LINE.finditer(self.text)
        headings = list(islice(self._reader(line[0] for line in lines), header + 1))[-1]
        body, width = self.text[first.start() :] if (first := next(lines, None)) else "", len(headings)
        if not any(headings[-HEAD_ROWS:]):  # a spreadsheet saves every column up to a cell that is only formatted
            width = max(place for place, heading in enumerate(headings, 1) if heading)
            body = "\n".join(line.rstrip(f"{self.delimiter}\r\n") for line in _LINE.findall(body))
        if columns := self._regular(body, width):
            return TableBody(columns, np.arange(len(columns[0])) + header + 2)
        return body_of(self.name, self._irregular(body, header + 2, width), header + 2, width, typed=False)

    def _reader(self, lines: Iterable[str], strict: bool = False) -> Any:
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=strict)

    def _regular(self, body: str, width: int) -> list[pa.Array] | None:
        """Arrow's fast reading, where every line is one row of the header's width."""
        if '"' in body and (' "' in body or body.count('"') % 2):
            return None
        names = [str(position) for position in range(width)]
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(body.encode()),
                arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=2 * MAX_BYTES),
                arrow_csv.ParseOptions(delimiter=self.delimiter, ignore_empty_lines=False),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid:
            return None
        if '"' in body and table.num_rows != body.count("\n") + (not body.endswith("\n")):
            return None
        _check_cells(self.name, table.num_rows * width)
        return [column.combine_chunks() for column in table.columns]

    def _irregular(self, body: str, first_row: int, width: int) -> Iterator[list[str]]:
        lines = [*_LINE.findall(body), "\n"]  # the last lets a quote left open in the last row show
        reader, start, row = self._reader(lines), 0, first_row
        try:
            for cells in reader:
                if reader.line_num > start + 1:  # a stray quote would swallow the rows below it
                    next(self._reader(lines[start : reader.line_num], strict=True))
                if self.loose and len(cells) not in (0, width):
                    problem = f"its spaces set apart {len(cells)} values, under {width} headings."
                    raise InputError(f"{self.name}, row {row}: {problem} {SAVE_AS}")
                yield cells
                start, row = reader.line_num, row + 1
        except csv.Error:
            raise InputError(
                f"{self.name}, row {row}: a quotation mark is not closed in {lines[start].strip():.60}. Remove it."
            ) from None


def spaced(name: str, text: str) -> list[Text]:
    """A text file whose columns are set apart by several spaces, or by any."""
    lines = [line.strip() for line in _LINE.findall(text)]
    wide = "\n".join(re.sub(r"[ \t]{2,}", "\t", line) for line in lines)
    narrow = "\n".join(" ".join(line.split()) for line in lines)
    return [Text(name, wide, "\t", loose=True), Text(name, narrow, " ", loose=True)]


@dataclass(frozen=True, eq=False)
class Frame:
    """A DataFrame. Its rows go by their index labels."""

    frame: pd.DataFrame
    name = "the DataFrame"
    delimiter = ""

    def head(self) -> list[list[str]]:
        flat = self._flat(self.frame.head(HEAD_ROWS - 1))
        names = ["" if str(name).startswith("Unnamed: ") else text_of(name) for name in flat.columns]
        return [names, *(list(map(text_of, row)) for row in flat.itertuples(index=False))]

    def below(self, header: int) -> TableBody:
        _check_cells(self.name, self.frame.size)
        columns, stored = [], {}
        for position, (_, series) in enumerate(self._flat(self.frame).iloc[header:].items()):
            if series.dtype == object:  # may hold lists, which cannot be hashed
                codes, values = np.arange(len(series)), series.tolist()
            else:
                codes, distinct = pd.factorize(series, use_na_sentinel=False)
                values = list(distinct.to_numpy() if distinct.dtype == np.float32 else distinct)
            columns.append(pa.array(map(text_of, values), pa.string()).take(codes))
            stored[position] = np.array([_is_fraction(value) for value in values], bool)[codes]
        return TableBody(columns, self.frame.index[header:].to_numpy(), stored)

    def _flat(self, frame: pd.DataFrame) -> pd.DataFrame:
        """With the index as columns, if it holds more than row numbers."""
        if not any(frame.index.names) and pd.api.types.is_integer_dtype(frame.index):
            return frame
        return frame.reset_index(names=[name or "" for name in frame.index.names], allow_duplicates=True)


def body_of(name: str, rows: Iterable[Sequence[Any]], first_row: int, width: int, *, typed: bool) -> TableBody:
    kept, numbers = [], []
    for number, row in enumerate(rows, first_row):
        if row.count(None) + row.count("") < len(row):
            kept.append(row)
            numbers.append(number)
            width = max(width, len(row))
            _check_cells(name, width * len(kept))
    cells = [column[1:] for column in zip_longest([""] * width, *kept, fillvalue="")]
    columns = [pa.array(map(text_of, column) if typed else column, pa.string()) for column in cells]
    stored = {i: np.array(list(map(_is_fraction, column)), bool) for i, column in enumerate(cells) if typed}
    return TableBody(columns, np.array(numbers, int), stored)


def text_of(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or pd.isna(value) is True:
        return ""
    if isinstance(value, float | np.floating):
        value = float(str(value))  # by way of text, so that a 32-bit 0.1 stays 0.1
        # Past 2**53 a float has lost digits, which its exponent then shows.
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _is_fraction(value: Any) -> bool:
    return not isinstance(value, str | date | time) and "." in text_of(value)
