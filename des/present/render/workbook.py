"""A document as a workbook, or as CSV files: a sheet for each table, and one of notes for all else."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from des.core.errors import Mend
from des.core.units import Unit
from des.core.wording import Quantity, is_missing
from des.present.blocks import Block, Bullets, Card, Column, Document, Facts, Grid, Listing, Section, Summary
from des.tables.export import write_tables

_LONGEST_NAME = 28  # A spreadsheet allows 31 characters, and a repeated name needs room for its number.
_NOT_IN_A_NAME = re.compile(r"[][:*?/\\]")


def write_workbook(document: Document, path: str | os.PathLike[str], *, overwrite: bool = False) -> list[Path]:
    """Each sheet is named for the section that its table is in."""
    sheets: dict[str, pd.DataFrame] = {}
    formats: dict[str, str] = {}
    notes = [(document.title, document.basis), *(("Warning", warning) for warning in document.warnings)]
    for title, block in _titled([*document.blocks, *document.appendix], ""):
        if not isinstance(block, Grid):
            notes += _notes(block, title or "Note")
        elif len(block.frame):
            name = _NOT_IN_A_NAME.sub(" ", title or block.headings[0] or "Figures")[:_LONGEST_NAME]
            sheets[f"{name} {len(sheets) + 1}" if name in sheets else name] = _sheet(block, formats)
    notes += [("Note", note) for note in document.notes]
    sheets["Notes"] = pd.DataFrame(notes, columns=["Note", "Detail"])
    return write_tables(path, sheets, formats, overwrite=overwrite)


def _titled(blocks: Iterable[Block], title: str) -> Iterator[tuple[str, Block]]:
    for block in blocks:
        if isinstance(block, Section):
            yield from _titled(block.blocks, block.title or title)
        else:
            yield title, block


def _notes(block: Block, title: str) -> list[tuple[str, str]]:
    match block:
        case str() | Mend():
            return [(title, str(block))]
        case Summary(lines) | Bullets(lines):
            return [(title, line) for line in lines]
        case Card():
            return [*((title, line) for line in block.lines), *((block.heading, name) for name in block.names)]
        case Listing():
            return [(title, block.text)]
        case Facts():
            return [(fact.label, f"{fact.value}, {fact.note}" if fact.note else str(fact.value)) for fact in block.rows]
    return []


def _sheet(grid: Grid, formats: dict[str, str]) -> pd.DataFrame:
    """Adds to `formats` the number format of each heading."""
    rows = grid.frame.to_dict("records")
    sheet: dict[str, list[Any]] = {}
    for name, column in grid.columns.items():
        cells = [_cell(column, row, name) for row in rows]
        quantities = [cell for cell in cells if isinstance(cell, Quantity)]
        values = {column.heading: [cell.value if isinstance(cell, Quantity) else cell for cell in cells]}
        if not all(is_missing(quantity.low) for quantity in quantities):
            values |= {f"{column.heading}, {end}": [getattr(x, end, None) for x in cells] for end in ("low", "high")}
        if quantities and isinstance(unit := quantities[0].unit, Unit):
            is_whole = unit.format == "cents" and all(quantity.value % 1 == 0 for quantity in quantities)
            pattern = unit.spreadsheet_format
            formats |= dict.fromkeys(values, pattern.replace(".00", "") if is_whole else pattern)
        sheet |= values
    return pd.DataFrame(sheet, dtype=object)


def _cell(column: Column, row: dict[Any, Any], name: Any) -> Any:
    """Numbers and dates stay so. A figure that a spreadsheet cannot write as the document does becomes text."""
    if column.unit is None and not isinstance(row[name], Quantity):
        return row[name]
    cell = column.cell(row, name)
    is_plain_number = isinstance(cell, Quantity) and isinstance(cell.unit, Unit) and not cell.qualifier
    return cell if is_plain_number else str(cell)
