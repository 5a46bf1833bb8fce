"""Numbers as spreadsheets write them in any country."""

import re
from functools import partial

import numpy as np

from des.tables.columns import Column
from des.tables.options import settle

_SPACES = "[ '\u2019]"


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{thousands}]\d{{3}})+|(?:{_SPACES}\d{{3}})+)|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    return re.compile(
        rf"'?(?P<sign>[-+]?)[$€£]?\s?(?=[{decimal}]?\d)(?P<whole>{grouped}|\d*)(?:[{decimal}](?P<part>\d*))?"
        r"(?:[eE](?P<power>[-+]?\d{1,3}))?\s?(?P<unit>[%$€£]?)"
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_PLAIN = str.maketrans("\xa0\u2009\u202f\u2212\uff0e\uff0c", "   -.,")
_USUAL_DECIMAL = {",": ".", ";": ","}  # by delimiter


def number(text: str, decimal: str) -> float:
    """NaN if the text is no number under this decimal mark."""
    found = _PATTERNS[decimal].fullmatch(text.translate(_PLAIN))
    if not found or (found["power"] and not re.fullmatch(r"\d*", found["whole"])):
        return np.nan
    power = int(found["power"] or 0) - 2 * (found["unit"] == "%")
    digits = re.sub(r"\D", "", found["whole"])
    value = float(f"{found['sign']}0{digits}.{found['part'] or 0}e{power}")
    return value if np.isfinite(value) else np.nan


def is_number(text: str) -> bool:
    return not all(np.isnan(number(text, mark)) for mark in _PATTERNS)


def decimal_mark(columns: list[Column], decimal: str | None, delimiter: str, *, are_counts: bool) -> str:
    """The mark that columns of numbers share, or "" if either would do."""
    readings = {mark: [read_under(column, mark) for column in columns] for mark in _PATTERNS}
    for column, point, comma in zip(columns, *readings.values(), strict=True):
        column.refuse(np.isnan(point) & np.isnan(comma), "is not a number. Write digits alone, such as 1500.")
    misfits = {mark: _first(columns, list(map(np.isnan, values))) for mark, values in readings.items()}
    if decimal and (misfit := misfits[decimal]):
        raise misfit[0].error(misfit[1], f'{_quote(misfit)} is not a number with "{decimal}" as its decimal mark.')
    if not decimal and (a := misfits["."]) and (b := misfits[","]):
        problem = f"{_quote(a)} needs a decimal comma, but {_quote(b)} in row {b[0].rows[b[1]]} needs a point."
        raise a[0].error(a[1], f"{problem} Write them alike.")
    return decimal or (
        "," if misfits["."] else "." if misfits[","] else _decide(columns, readings, delimiter, are_counts)
    )


def read_under(column: Column, mark: str) -> np.ndarray:
    """Each row's value under this decimal mark, or NaN."""
    values = column.each(partial(number, decimal=mark))
    if mark != "." and column.stored.any():
        return np.where(column.stored, read_under(column, "."), values)
    return values


def _first(columns: list[Column], wrong: list[np.ndarray]) -> tuple[Column, int] | None:
    return next(((c, int(rows.argmax())) for c, rows in zip(columns, wrong, strict=True) if rows.any()), None)


def _quote(cell: tuple[Column, int]) -> str:
    return cell[0].quote(cell[1])


def _decide(columns: list[Column], readings: dict[str, list[np.ndarray]], delimiter: str, are_counts: bool) -> str:
    """The decimal mark, where every cell reads under both, as 1.250 does."""
    doubt = _first(columns, [point != comma for point, comma in zip(*readings.values(), strict=True)])
    if doubt is None:
        return ""
    column, position = doubt
    seen, other = (".", ",") if "." in column.text(position) else (",", ".")
    small, large = np.concatenate(readings[seen]), np.concatenate(readings[other])
    alike = (small <= large).all()  # not so if some cells have a point and others a comma
    # A format with three decimals would show them in every cell, and a general one would show no trailing zeros.
    some_plain, rounded = (small == large).any(), (large[small != large] % 100 == 0).all()
    if alike and seen == _USUAL_DECIMAL.get(delimiter):
        if not are_counts:
            return seen
    elif alike and (
        (some_plain and rounded) or (are_counts and (some_plain or (small % 1).any() or seen == delimiter))
    ):
        return other
    low, high = sorted(number(column.text(position), mark) for mark in _PATTERNS)
    mend = settle("Name the decimal mark", "decimal", ".", ",")
    raise column.error(position, f"{_quote(doubt)} may be {low:g} or {high:g}.", mend)
