"""Writing tables for spreadsheets, in which no name is ever taken for a formula."""

import csv
import io
import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from des.core.errors import InputError
from des.core.inputs import home_expanded
from des.core.outputs import check_outputs, ending_of, save
from des.core.progress import stage
from des.core.writing import is_stream, real_path, write_whole

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MOST_SHEET_ROWS = 1_048_575
_WIDEST = 100
_LONGEST_HEADER = 100_000


class Headings(NamedTuple):
    """How a command knows a CSV file for its own, since such a file has no place for a stamp."""

    fixed: Sequence[str]
    """Those that it always writes. Any that stand before the first of them, such as a sweep's keys, may differ."""
    occasional: Collection[str] = ()
    """Those that it writes only for some games or options."""


def check_table_paths(path: str | os.PathLike[str], headings: Mapping[str, Headings], overwrite: bool) -> None:
    """Before the work: raise unless `write_tables` may write the tables of these names."""
    path = home_expanded(path)
    if _is_workbook(path):
        check_outputs([path], overwrite)
    else:
        files = {file: headings[name] for name, file in _csv_files(path, list(headings)).items()}
        check_outputs(files, overwrite, lambda file: _is_ours(file, files[file]))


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
    `headings` tell each table's earlier CSV file from anyone else's. By default it must have just the same columns.
    """
    path = home_expanded(path)
    if _is_workbook(path):
        with stage("Writing the workbook"):
            return [save(path, _workbook(tables, formats or {}), ".xlsx", overwrite)]
    known = {name: Headings(list(table.columns)) for name, table in tables.items()} | dict(headings or {})
    files = _csv_files(path, list(known))
    names = {files[name]: name for name in tables}
    check_outputs(names, overwrite, lambda file: _is_ours(file, known[names[file]], tables[names[file]]))
    for file in names:
        text = "\n".join(_csv(table) for name, table in tables.items() if files[name] == file)
        write_whole(file, text if text.isascii() else "\ufeff" + text)  # Excel needs the mark to read UTF-8
    for name in known.keys() - tables.keys():
        _remove_outdated(files[name], known[name])
    return list(names)


def _remove_outdated(file: Path, headings: Headings) -> None:
    """An earlier answer's table, which this one lacks, would pass for a part of this one. Anyone else's file stays."""
    with suppress(InputError, OSError):
        no_rows = pd.DataFrame(columns=list(headings.fixed))
        check_outputs([file], False, lambda file: _is_ours(file, headings, no_rows))
        if not is_stream(file) and file.stat().st_size:
            file.unlink()


def _is_workbook(path: Path) -> bool:
    return ending_of(path, (".csv", ".xlsx"), "tables are written as .csv or .xlsx.") == ".xlsx"


def _csv_files(path: Path, names: Sequence[str]) -> dict[str, Path]:
    if path.suffix.lower() != ".csv":  # a stream such as /dev/stdout, which takes one table after another
        return dict.fromkeys(names, path)
    beside = {name: path.with_stem(f"{path.stem}-{name.lower().replace(' ', '-')}") for name in names[1:]}
    return {names[0]: path} | beside


def _is_ours(file: Path, headings: Headings, table: pd.DataFrame | None = None) -> bool:
    """Given the table that is to replace the file, also make sure that no column which someone added would be lost."""
    with real_path(file).open(encoding="utf-8-sig", errors="replace") as text:
        found = next(csv.reader([text.readline(_LONGEST_HEADER)]), [])
    fixed = [str(_defused(heading)) for heading in headings.fixed]
    if not fixed or not set(fixed) <= set(found):
        return False
    if table is None:
        return True
    ours = {str(_defused(heading)) for heading in [*table.columns, *headings.occasional]}
    return set(found[found.index(fixed[0]) :]) <= ours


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
                sheet.column_dimensions[column[0].column_letter].width = min(_WIDEST, width + 2)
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
    return buffer.getvalue()


def _width(value: Any, style: str | None) -> int:
    """Enough characters: a spreadsheet shows ### for a number that does not fit."""
    if style and isinstance(value, int | float):
        return len(f"{value:,.0f}") + len(style)
    return 12 if isinstance(value, int | float) else len(str(value or ""))
