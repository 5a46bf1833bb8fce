"""Dates and times as people and their programs spell them."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from des.tables.columns import Column
from des.tables.options import ORDERS, settle

_EPOCH = date(1970, 1, 1).toordinal()
_SERIAL_ZERO = date(1899, 12, 30).toordinal()  # spreadsheets count days from here
_MONTHS, _YEARS = ("%m", "%b", "%B"), ("%Y", "%y")
_PLAIN = [
    *(f"%Y {month} %d" for month in _MONTHS),
    *(f"%d {month} %Y" for month in _MONTHS[1:]),
    *(f"{month} %d {year}" for month in _MONTHS[1:] for year in _YEARS),
]
_FORMATS = {
    "day-first": [*_PLAIN, "%d %m %Y", *(f"%d {month} %y" for month in _MONTHS)],
    "month-first": [*_PLAIN, "%m %d %Y", "%m %d %y", "%d %b %y", "%d %B %y"],
    "year-first": [*_PLAIN, *(f"%y {month} %d" for month in _MONTHS)],
}
_CLOCKS = [
    f"{hour}:%M{seconds}{half}{zone}"
    for zone in ("", "%z")
    for hour, half in (("%H", ""), ("%I", "%p"), ("%H", "%p"))
    for seconds in (":%S", "", ":%S.%f")
]
_DATE_AND_CLOCK = r"(?is)^(?P<date>.*?)(?:(?:^|T|[\pZ,]+(?:at )?)(?P<clock>\d\d?:\d\d.*))?$"
_DATE_SPELLINGS = {
    r"\b(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\b|\bof\b|^'": "",
    r"(\d)(?:st|nd|rd|th)\b": r"\1",
    r"\bsept\b": "sep",
    r"^(\d\d)(\d\d)((?:19|20)?\d\d)$": r"\1 \2 \3",  # No month is 19 or 20, so eight such digits end in the year.
    r"^(\d{4})(\d\d)(\d\d)$": r"\1 \2 \3",
    r"([a-z]+)": r" \1 ",
    r"[\pZ\s,./\x{2013}\x{5e74}\x{6708}\x{65e5}-]+": " ",
}
_CLOCK_SPELLINGS = {
    r"\pZ[a-z]{2,3}t$|\pZ|utc|gmt|z$": "",
    r"([ap])\.m\.?": r"\1m",
    ",": ".",
    r"([-+])(\d)$": r"\10\2",
    r"([-+]\d\d)$": r"\1:00",
}
_NOT_A_DATE = "is not a date. Write it like 2026-03-13."


def days_and_seconds(column: Column, order: str | None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's date as written, as an ordinal, and its seconds into that day, less any offset from UTC."""
    with suppress(pa.ArrowInvalid):  # plain ISO dates and times, which need no pattern
        stamps = pc.utf8_rtrim(column.texts, "Z").cast(pa.timestamp("ns")).cast(pa.int64()).to_numpy()
        days, nanoseconds = np.divmod(stamps, 86_400 * 10**9)
        return (days + _EPOCH)[column.codes], (nanoseconds / 1e9)[column.codes]
    dates, seconds = _split_clock(column)
    readings = {way: _ordinals(dates, way) for way in ORDERS}
    column.refuse(np.logical_and.reduce([np.isnan(days) for days in readings.values()]), _NOT_A_DATE)
    order = order or _order(column, readings)
    column.refuse(np.isnan(readings[order]), f"is not a date when read {order}. Change it, or the order of dates.")
    days, fraction = np.divmod(readings[order], 1)
    return days.astype(np.int64), seconds + 86_400 * fraction


def times_of_day(column: Column) -> np.ndarray:
    """Seconds, from a column of times alone. An empty cell is the start of the day."""
    rest, seconds = _split_clock(column)
    column.refuse(~rest.matches(r"|\d{4}-\d\d-\d\d"), "is not a time of day. Write it like 14:30.")
    return seconds


def _order(column: Column, readings: dict[str, np.ndarray]) -> str:
    """The one order that makes sense of every date."""
    spans = {way: np.ptp(days) for way, days in readings.items() if not np.isnan(days).any()}
    if not spans:
        misfits = [np.isnan(readings[way]) for way in ORDERS[:2]]
        column.refuse(np.logical_and(*misfits), _NOT_A_DATE)
        one, other = (int(wrong.argmax()) for wrong in misfits)
        problem = f"has the month first, but {column.quote(other)} in row {column.rows[other]} has the day first."
        raise column.error(one, f"{column.quote(one)} {problem} Write them alike.")
    # Most dates with a short year also read backwards, but then a day's step becomes a year's.
    backwards = spans.pop("year-first", np.inf)
    if not spans:
        problem = "is a date only if its year comes first. Correct it."
        if backwards >= 365:
            column.refuse(np.isnan(readings["day-first"]), problem, settle("Or read it so", "dates", "year-first"))
        return "year-first"
    if backwards < 365 and min(spans.values()) > 3 * 365:
        return "year-first"
    ways = [*spans, "year-first"] if backwards < min(spans.values()) else list(spans)
    parts = "year" if "year-first" in ways else "month"
    doubt, mend = f"has a day and {parts} that cannot be told apart.", settle("Say which is which", "dates", *ways)
    column.refuse(np.ptp([readings[way] for way in ways], axis=0) > 0, doubt, mend)
    return ways[0]


def _split_clock(column: Column) -> tuple[Column, np.ndarray]:
    parts = pc.extract_regex(column.texts, _DATE_AND_CLOCK)
    clocks = column.respelt(parts.field("clock"))
    since_1900 = _parsed(_respelt(clocks.texts, _CLOCK_SPELLINGS), _CLOCKS, "1900-01-01")[clocks.codes]
    seconds = np.where(clocks.equals(""), 0, since_1900)
    column.refuse(np.isnan(seconds), "has no such time of day. Write it like 14:30.")
    return column.respelt(parts.field("date")), seconds


def _ordinals(dates: Column, order: str) -> np.ndarray:
    """NaN for no date. A spreadsheet's serial number may add a fraction of a day."""
    days = _EPOCH + _parsed(_respelt(dates.texts, _DATE_SPELLINGS), _FORMATS[order], "1970-01-01") / 86_400
    days[days < _SERIAL_ZERO] = np.nan
    serial = pc.match_substring_regex(dates.texts, r"^[3-6]\d{4}([.,]\d+)?$")
    counted = pc.replace_substring(dates.texts.filter(serial), ",", ".").cast(pa.float64()).to_numpy()
    days[serial.to_numpy(zero_copy_only=False)] = _SERIAL_ZERO + counted
    return days[dates.codes]


def _respelt(texts: pa.Array, spellings: dict[str, str]) -> np.ndarray:
    texts = pc.utf8_lower(texts)
    for pattern, plain in spellings.items():
        texts = pc.replace_substring_regex(texts, pattern, plain)
    return pc.utf8_trim_whitespace(texts).to_numpy(zero_copy_only=False)


def _parsed(texts: np.ndarray, formats: Iterable[str], zero: str) -> np.ndarray:
    """Seconds since `zero`, under the first format that fits each text."""
    seconds, since = np.full(len(texts), np.nan), pd.Timestamp(zero, tz="UTC").timestamp()
    waiting = np.flatnonzero([" " in text or ":" in text for text in texts])  # pandas would also read "today"
    for form in formats:
        if len(waiting):
            stamps = pd.to_datetime(texts[waiting], format=form, errors="coerce", utc=True).tz_localize(None)
            seconds[waiting] = (stamps.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")
            waiting = waiting[stamps.isna()]
    return seconds - since
