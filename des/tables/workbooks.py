"""The sheets of an xlsx workbook."""

import io
import re
import warnings
import zipfile
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from des.core.errors import InputError
from des.tables.columns import NOT_CALCULATED
from des.tables.sources import HEAD_ROWS, SAVE_AS, TableBody, body_of, check_size, text_of

_NEVER_CALCULATED = re.compile(rb"""fullCalcOnLoad=["'](1|true)|calcCompleted=["'](0|false)""")
_STRICT = b"purl.oclc.org/ooxml/spreadsheetml"
_STYLES = "xl/styles.xml"


@dataclass(frozen=True)
class Sheet:
    name: str
    formulas: Any
    results: Any
    """openpyxl gives a sheet with either its formulas or their saved results, so we hold both."""
    calculated: bool
    """If not, the program that wrote it may have saved 0 for each formula."""
    delimiter = ""

    @property
    def title(self) -> str:
        return self.results.title

    @cached_property
    def _places(self) -> list[int]:
        """The columns in use near the top. A cell that is only formatted may lie thousands further on."""
        with closing(self._cells(self.formulas)) as rows:
            used = {cell.column - 1 for row in islice(rows, HEAD_ROWS) for cell in row if cell.value is not None}
        return sorted(used)

    def head(self) -> list[list[str]]:
        with closing(self._values()) as rows:
            return [list(map(text_of, row)) for row in islice(rows, HEAD_ROWS)]

    def below(self, header: int) -> TableBody:
        with closing(self._values()) as rows:
            return body_of(self.name, islice(rows, header + 1, None), header + 2, len(self._places), typed=True)

    def _values(self) -> Generator[list[Any], None, None]:
        saved = enumerate(self._cells(self.results))
        for number, row in enumerate(self._cells(self.formulas)):
            cells = [row[place] for place in self._places if place < len(row)]
            if any(cell.data_type == "f" for cell in cells):
                results = next(found for position, found in saved if position == number)
                yield [self._result(cell, results[place]) for cell, place in zip(cells, self._places, strict=False)]
            else:
                yield list(map(_shown, cells))

    def _result(self, cell: Any, saved: Any) -> Any:
        """A formula that no program has worked out must not pass for an empty cell, or for 0."""
        unsaved = saved.value is None and saved.data_type == "n"
        # In a cell that is formatted as a date, 0 is midnight.
        if cell.data_type == "f" and (unsaved or (not self.calculated and text_of(saved.value) in ("0", "00:00:00"))):
            return f"{getattr(cell.value, 'text', cell.value)}{NOT_CALCULATED}"
        return _shown(saved)

    def _cells(self, sheet: Any) -> Generator[Sequence[Any], None, None]:
        try:
            sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the table short.
            yield from sheet.iter_rows()
        except Exception as error:
            raise _not_a_workbook(self.name) from error


def sheets(content: bytes, name: str) -> list[Sheet]:
    import openpyxl  # It is slow to load, and most tables are text.

    try:
        with warnings.catch_warnings(action="ignore"):  # The warnings are about styles, which hold no cell.
            with zipfile.ZipFile(file := io.BytesIO(content), "a") as archive:
                check_size(f"{name}, unpacked,", sum(member.file_size for member in archive.infolist()))
                book = b"".join(archive.read(m) for m in archive.namelist() if re.search(r"workbook\d*\.xml$", m))
                if _STYLES in archive.namelist():
                    archive.writestr(_STYLES, _number_formats(archive.read(_STYLES)))
            if _STRICT in book:
                raise InputError(f'{name} is in the Strict Open XML format. Save it as a plain "Excel Workbook".')
            modes = [openpyxl.load_workbook(file, True, data_only=saved, keep_links=False) for saved in (False, True)]
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise _not_a_workbook(name) from error
    calculated = not _NEVER_CALCULATED.search(book)  # openpyxl reports the flag as set in every workbook that lacks it.
    pairs = zip(*(mode.worksheets for mode in modes), strict=True)
    return [Sheet(f'{name}, sheet "{results.title}"', formulas, results, calculated) for formulas, results in pairs]


def _number_formats(styles: bytes) -> bytes:
    """A stylesheet with nothing else. openpyxl rejects fonts and colours that Excel accepts."""
    original, plain = ElementTree.fromstring(styles), ElementTree.Element("styleSheet")
    plain.extend(original.findall("{*}numFmts"))
    cell_styles = ElementTree.SubElement(plain, "cellXfs")
    for style in original.findall("{*}cellXfs/{*}xf"):
        ElementTree.SubElement(cell_styles, "xf", numFmtId=style.get("numFmtId", "0"))
    return ElementTree.tostring(plain)


def _shown(cell: Any) -> Any:
    if isinstance(cell.value, str):  # A workbook spells a control character by its code, as in _x000D_.
        return re.sub(r"_x(00[01][0-9A-Fa-f])_", lambda code: chr(int(code[1], 16)), cell.value)
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))  # It is an id that shows as 0017.
    return cell.value


def _not_a_workbook(name: str) -> InputError:
    return InputError(f"{name} is damaged, or is not an .xlsx workbook. {SAVE_AS}")
