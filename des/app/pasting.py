"""Rows that are pasted from a spreadsheet into a grid of the form."""

import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress

from des.app.typed import in_digits, tidy
from des.app.version import Version, cell
from des.core.errors import InputError
from des.core.wording import how_many
from des.present.forms import Field, Rows
from des.tables.columns import Column
from des.tables.numbers import decimal_mark, is_number, number
from des.tables.totals import GROUP_SUM, SUMMARY

MAX_ROWS = 2_000

Lines = list[list[str]]


def pasted(version: Version, place: str, text: str) -> tuple[Version, str]:
    """The new version, and a notice that says what was done.

    Whole rows replace all the rows from that one on. A paste that starts further right changes only its own cells.
    """
    key, row, column = place.split("#")
    grid, rows = version.grid(key), list(version.rows[key])
    fields = grid.columns[[field.key for field in grid.columns].index(column) :]
    lines, said = _data_in(text, grid, fields)
    start = rows.index(int(row))
    if fields[0] == grid.columns[0] and len(lines) > 1:
        filled = [old for old in rows[start:] if version.text_in(cell(grid, old, fields[0]))]
        rows[start:] = _rows_for(version, grid, filled, [line[0] for line in lines])
        done = f"Pasted {how_many(len(lines), 'row')}" + (f", in place of {len(filled):,}." if filled else ".")
    else:
        rows += version.new_rows(key, start + len(lines) - len(rows))
        done = f"Pasted into {how_many(len(lines), 'row')}."
    typed: dict[str, str] = {}
    for position, field in enumerate(fields):
        texts = {
            cell(grid, at, field): line[position]
            for at, line in zip(rows[start:], lines, strict=False)
            if line[position:]
        }
        typed |= _as_numbers(texts) if field.kind in ("number", "value", "pairs") else texts
    return version.with_rows(key, rows).with_typed(typed), " ".join([done, *said, "Undo takes it back."])


def _data_in(text: str, grid: Rows, fields: Sequence[Field]) -> tuple[Lines, list[str]]:
    """The lines without headings and closing totals, and a sentence about each that was left out or is in doubt."""
    lines = [list(map(tidy, line)) for line in csv.reader(io.StringIO(text), delimiter="\t") if "".join(line).strip()]
    if len(lines) > MAX_ROWS:
        raise InputError(f"At most {MAX_ROWS:,} rows can be pasted. Upload the spreadsheet instead.")
    if any(any(line[len(fields) :]) for line in lines):
        wanted = ", ".join(field.label for field in fields)
        raise InputError(f"Nothing was pasted, since there are too many columns. From that cell on they are: {wanted}.")
    said = []
    headings = {word.casefold().removesuffix("s") for field in fields for word in (field.label, field.key, grid.noun)}
    is_heading = len(lines) > 1 and any(word.casefold().removesuffix("s") in headings for word in lines[0])
    if is_heading and not any(map(is_number, lines[0])):
        said.append(f'"{lines.pop(0)[0]}" was left out, as a row of headings.')
    while len(lines) > 1 and re.fullmatch(SUMMARY, lines[-1][0], re.IGNORECASE):
        said.append(f'"{lines.pop()[0]}" was left out, as a total.')
    if doubtful := [line[0] for line in lines if re.fullmatch(f"{SUMMARY}|{GROUP_SUM}", line[0], re.IGNORECASE)]:
        said.append(f'"{doubtful[0]}" may be a total. If it is, remove its row.')
    return lines, said


def _rows_for(version: Version, grid: Rows, old_rows: Sequence[int], names: Sequence[str]) -> list[int]:
    """A row's other fields, such as the pieces that a prize needs, go with its name and not with its position."""
    by_name = {tidy(version.text_in(cell(grid, row, grid.columns[0]))): row for row in old_rows}
    new_rows = iter(version.new_rows(grid.key, len(names)))
    return [by_name.pop(name) if name in by_name else next(new_rows) for name in names]


def _as_numbers(texts: dict[str, str]) -> dict[str, str]:
    """A column that reads in only one way loses its currency signs and separators. Any other is left to be mended."""
    numbers = {place: text for place, text in texts.items() if is_number(text)}
    with suppress(InputError):
        if numbers:
            mark = decimal_mark([Column.listing(list(numbers.values()))], None, "\t", are_counts=False) or "."
            return texts | {place: in_digits(number(text, mark)) for place, text in numbers.items()}
    return texts
