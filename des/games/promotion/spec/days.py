"""Days as people write them: a number from 1, a date or a weekday."""

import re
from datetime import date, datetime, timedelta
from typing import Annotated, Any

import numpy as np
from pydantic import PlainValidator

from des.core.errors import InputError, Mend

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Date(date):
    """A date that a saved result can hold."""

    def as_json(self) -> str:
        return self.isoformat()


def as_date(value: Any) -> Date:
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value.strip()):
        try:
            value = date.fromisoformat(value.strip())
        except ValueError:
            raise InputError(f"there is no date {value}. Write year-month-day, like 2027-03-01.") from None
    if isinstance(value, datetime) and value.time() != datetime.min.time():
        raise InputError(f"{value} has a time of day. Give the date alone.")
    if not isinstance(value, date) or not 1000 <= value.year < 9000:
        raise InputError(f"must be a date, written like 2027-03-01, not {value!r:.60}.")
    return Date(value.year, value.month, value.day)


def as_day(value: Any) -> int | Date | str:
    if isinstance(value, str) and value.strip().isdecimal() and len(value) < 10:
        return int(value)
    if isinstance(value, int | float | np.number) and not isinstance(value, bool) and float(value).is_integer():
        return int(value)
    word = value.strip().rstrip(".").casefold() if isinstance(value, str) else ""
    for weekday in WEEKDAYS:
        if len(word) >= 3 and weekday.casefold().startswith(word):
            return weekday[:3]
    if isinstance(value, date) or re.fullmatch(r"\d{4}-\d\d-\d\d", word):
        return as_date(value)
    raise InputError(
        f"{value!r:.60} is not a day. Write a number from 1, a date like 2027-03-01, or a weekday like Sat.",
        hint='List several one by one, like ["Sat", "Sun"].',
    )


Day = Annotated[int | Date | str, PlainValidator(as_day)]


def days_meant(day: int | date | str, start: date | None, days: int) -> list[int]:
    """The day numbers, from 1. A weekday means each one in the game."""
    if not isinstance(day, int) and start is None:
        what = "weekday" if isinstance(day, str) else "date"
        hint = "It goes at the top, like start = 2027-03-01."
        raise InputError(f'the {what} "{day}" needs the date of day 1.', "", Mend("Give that date", "start"), hint=hint)
    if isinstance(day, str) and start:
        return list(range(1 + ([name[:3] for name in WEEKDAYS].index(day) - start.weekday()) % 7, days + 1, 7))
    number = (day - start).days + 1 if isinstance(day, date) and start else day
    if not (isinstance(number, int) and 1 <= number <= days):
        dates = f" ({start} to {start + timedelta(days - 1)})" if start else ""
        problem = f"{day} is outside the game, which runs from day 1 to day {days}{dates}. Change it."
        raise InputError(problem, "", Mend("Or lengthen the game", "days"))
    return [number]
