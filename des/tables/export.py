"""Writing tables for spreadsheets, in which no name is ever taken for a formula."""

import io
import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from des.core.errors import InputError
from des.core.inputs import home_expanded
from des.core.outputs import save
from des.core.progress import stage
from des.core.table_outputs import Headings, is_workbook, save_csv

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MOST_SHEET_ROWS = 1_048_575
_WIDEST = 100
_LINE, _TALLEST = 15, 409  # in points


def write_tables(
    path: str | os.PathLike[str],
    tables: Mapping[str, pd.DataFrame],
    formats: Mapping[str, str] | None = None,
    *,
    headings: Mapping[str, Headings] | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """A workbook with a sheet a table; or CSV, with the first table at `path` and the others beside it.

    `formats` gives a workbook's number format by heading, such as `{"Odds": '"1 in "#,##0'}`.
    `headings` tell each table's earlier CSV file from anyone else's.
    """
    path = home_expanded(path)
    if is_workbook(path):
        with stage("Writing the workbook"):
            return [save(path, _workbook(tables, formats or {}), ".xlsx", overwrite)]
    return save_csv(path, {name: _csv(table) for name, table in tables.items()}, headings or {}, overwrite)


def _csv(table: pd.DataFrame) -> str:
    return table.astype(object).map(_defused).rename(columns=_defused).to_csv(index=False, lineterminator="\n")


def _writable(cell: Any) -> Any:
    return _UNWRITABLE.sub("\ufffd", cell) if isinstance(cell, str) else cell


def _defused(cell: Any) -> Any:
    cell = _writable(cell)
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell


def _workbook(tables: Mapping[str, pd.DataFrame], formats: Mapping[str, str]) -> bytes:
    from openpyxl.styles import Alignment, Font  # slow to load, and most tables are text
    from openpyxl.worksheet.properties import PageSetupProperties

    if any(len(table) > _MOST_SHEET_ROWS for table in tables.values()):
        raise InputError(f"a sheet holds at most {_MOST_SHEET_ROWS:,} rows. Write a .csv file.")
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="openpyxl") as writer:
        for name, table in tables.items():
            cells = table.astype(object).map(_writable).rename(columns=_writable)
            cells.to_excel(writer, sheet_name=name, index=False, freeze_panes=(1, 0))
            sheet = writer.sheets[name]
            sheet.sheet_properties.pageSetUpPr, sheet.page_setup.fitToHeight = PageSetupProperties(fitToPage=True), 0
            for heading, column in zip(table.columns, sheet.columns, strict=False):
                style = formats.get(heading)
                width = max(_width(cell.value, style) for cell in column)
                sheet.column_dimensions[column[0].column_letter].width = min(_WIDEST, width + 3)
                column[0].font = Font(name="Calibri", size=11, bold=True)
                for cell in column:
                    if cell.data_type in ("f", "e"):
                        cell.data_type, cell.quotePrefix = "s", True
                    elif style and cell.data_type != "s":
                        cell.number_format = style
                    if style:
                        cell.alignment = Alignment(horizontal="right")
                    elif width > _WIDEST:
                        cell.alignment = Alignment(wrap_text=True, vertical="top")
                        _make_room(sheet.row_dimensions[cell.row], _width(cell.value, None))
                    elif cell.data_type == "s":
                        # Otherwise the 12 on its left and a "1 in 50" would read as "121 in 50".
                        cell.alignment = Alignment(horizontal="left", vertical="top", indent=int(cell.column > 1))
    return buffer.getvalue()


def _make_room(row: Any, characters: int) -> None:
    """Not every spreadsheet makes a row as tall as its wrapped text."""
    lines = math.ceil(characters / (_WIDEST * 0.9))
    row.height = min(_TALLEST, max(row.height or 0, _LINE * max(1, lines)))


def _width(value: Any, style: str | None) -> int:
    """Enough characters: a spreadsheet shows ### for a number that does not fit."""
    if style and isinstance(value, int | float):
        return len(f"{value:,.0f}") + len(style)
    return 12 if isinstance(value, int | float) else len(str(value or ""))
