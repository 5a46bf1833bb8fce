"""Figures as people read them, for the console and the reports alike."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

Style = Callable[[Any], str]
MISSING = "n/a"
_SMALLEST_IN_FULL = 1e-12
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def is_missing(value: Any) -> bool:
    return value is None or math.isnan(value)


def number(value: float | None) -> str:
    """About four significant figures, and never fewer than the whole part."""
    if value is None or math.isnan(value):
        return MISSING
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    rounded = f"{value:.4g}"
    # Few readers can size up 4.032e-05 at a glance, but nobody can count twenty zeros.
    if "e" not in rounded or abs(value) >= _SMALLEST_IN_FULL:
        return f"{Decimal(rounded):f}"
    digits, _, power = rounded.partition("e")
    return f"{digits} \u00d7 10^{power}"


def two_figures(value: float) -> str:
    return number(float(f"{value:.2g}"))


def unrounded(value: float) -> str:
    """A figure that the user gave, such as a ratio, with no exponent."""
    return f"{Decimal(f'{value:.10g}'):,f}"


def count(value: float | None) -> str:
    return MISSING if value is None or math.isnan(value) else f"{value:,.0f}"


def money(value: float | None) -> str:
    """Whole units for a large estimate, else to the cent."""
    if value is None or math.isnan(value):
        return MISSING
    if 0 < abs(value) < 0.005:
        return two_figures(value)
    return f"{value:,.0f}" if abs(value) >= 1_000 or not value else f"{value:,.2f}"


def cents(value: float | None) -> str:
    """For an amount that is known exactly."""
    return MISSING if value is None or math.isnan(value) else f"{value:,.2f}".removesuffix(".00")


def percent(chance: float | None) -> str:
    """Never rounds a chance to 0% or 100% unless it is so."""
    if chance is None or math.isnan(chance):
        return MISSING
    nearest_end = min(abs(chance), abs(1 - chance))
    if nearest_end == 0:
        return f"{chance:.0%}"
    decimals = 1 if nearest_end >= 0.001 else math.ceil(-math.log10(nearest_end)) - 1
    if decimals > 8:
        return two_figures(chance * 100) + "%" if chance < 0.5 else "over 99.9999999%"
    return f"{chance:.{decimals}%}"


def how_many(total: int, noun: str) -> str:
    """Such as "1 piece" or "1,200 pieces"."""
    return f"{total:,} {noun if total == 1 else noun + 's'}"


def listed(items: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def signed(style: Style) -> Style:
    return lambda value: ("+" if value and value > 0 else "") + style(value)


def shortened(name: str, longest: int) -> str:
    return name if len(name) <= longest else f"{name[: longest - 1]}…"


def printable(text: object) -> str:
    """Without the characters by which a name could command a terminal."""
    return _CONTROL.sub("?", str(text))


def tenths(value: float | None) -> str:
    return MISSING if value is None or math.isnan(value) else f"{value:,.1f}"


@dataclass(frozen=True)
class Quantity:
    """A number with its unit, and with its 95% interval if it was simulated. In a sentence it reads "12 (10 to 14)"."""

    value: Any
    unit: Style = number
    low: float | None = None
    high: float | None = None
    qualifier: str = ""
    """Such as "about" or "at least"."""

    @classmethod
    def of(cls, row: Mapping[str, Any], name: str = "mean", unit: Style = number, qualifier: str = "") -> "Quantity":
        """From a row of a summary or a table, in which `cost_low` and `cost_high` bound `cost`."""
        has_bare_bounds = name in ("mean", "difference") and f"{name}_low" not in row
        prefix = "" if has_bare_bounds else f"{name}_"
        return cls(row[name], unit, row.get(f"{prefix}low"), row.get(f"{prefix}high"), qualifier)

    @property
    def figure(self) -> str:
        text = self.unit(self.value)
        return f"{self.qualifier} {text}" if self.qualifier and text != MISSING else text

    @property
    def span(self) -> str:
        """The interval as "low to high", or nothing if there is none."""
        if is_missing(self.low) and is_missing(self.high):
            return ""
        return f"{self.unit(self.low)} to {self.unit(self.high)}"

    @property
    def interval(self) -> str:
        """The span; or its half-width if both ends round to the figure; or nothing if the figure did not vary."""
        value = self.unit(self.value)
        if self.span != f"{value} to {value}" or self.low is None or self.high is None:
            return self.span
        if self.high - self.low <= 1e-9 * abs(self.high):
            return ""
        half_width = (self.high - self.low) / 2
        in_unit = self.unit(half_width).lstrip("+")
        survives_rounding = any(digit in in_unit for digit in "123456789")
        return f"\u00b1{in_unit if survives_rounding else number(float(f'{half_width:.1g}'))}"

    @property
    def margin(self) -> str:
        """A shorter form of the interval: the distance to its further end, unless that would hide a long side."""
        if self.low is None or self.high is None or not self.low < self.high:
            return self.interval
        nearer, further = sorted([self.value - self.low, self.high - self.value])
        if further > 2 * nearer:
            return self.interval
        distance = float(f"{further:.2g}")
        # It has two significant figures, so it must not show a third.
        return "\u00b1" + re.sub(r"(?<=\d\d)\.0+\b|\.00\b", "", self.unit(distance).lstrip("+"))

    def text(self, *, short: bool = False) -> str:
        in_brackets = self.margin if short else self.interval
        return f"{self.figure} ({in_brackets})" if in_brackets else self.figure

    def __str__(self) -> str:
        return self.text()


def estimate(figures: Mapping[str, Any], name: str = "mean", style: Style = number) -> str:
    """For a sentence: a figure of a summary's or a table's row, with its interval in brackets."""
    return str(Quantity.of(figures, name, style))


def span(figures: Mapping[str, Any], name: str = "mean", style: Style = number) -> str:
    return Quantity.of(figures, name, style).span
