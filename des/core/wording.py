"""Figures as people read them, for the console and the reports alike."""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

Frame = TypeVar("Frame", bound=Any)
Style = Callable[[Any], str]
Columns = dict[str, tuple[str, Style]]
"""Each column of a table to show, with its heading and style."""
MISSING = "n/a"


def is_missing(value: Any) -> bool:
    return value is None or math.isnan(value)


def number(value: float | None) -> str:
    """About four significant figures, and never fewer than the whole part."""
    if value is None or math.isnan(value):
        return MISSING
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def money(value: float | None) -> str:
    """Whole units for a large estimate, else to the cent."""
    if value is None or math.isnan(value):
        return MISSING
    if 0 < abs(value) < 0.005:
        return f"{value:.2g}"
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
        return f"{chance * 100:.2g}%" if chance < 0.5 else "over 99.9999999%"
    return f"{chance:.{decimals}%}"


def how_many(count: int, noun: str) -> str:
    """Such as "1 piece" or "1,200 pieces"."""
    return f"{count:,} {noun if count == 1 else noun + 's'}"


def signed(style: Style) -> Style:
    return lambda value: ("+" if value and value > 0 else "") + style(value)


def shortened(name: str, longest: int) -> str:
    return name if len(name) <= longest else f"{name[: longest - 1]}…"


def thinned(frame: Frame, most: int = 31) -> Frame:
    """At most so many evenly spaced rows of a DataFrame, ending with the last."""
    return frame.iloc[:: -max(1, math.ceil(len(frame) / most))].iloc[::-1]


def tenths(value: float | None) -> str:
    return MISSING if value is None or math.isnan(value) else f"{value:,.1f}"


def _bounds(figures: Mapping[str, Any], name: str) -> tuple[Any, Any]:
    prefix = "" if name in ("mean", "difference") else f"{name}_"
    return figures.get(f"{prefix}low"), figures.get(f"{prefix}high")


def span(figures: Mapping[str, Any], name: str = "mean", style: Style = number) -> str:
    """The interval of a figure in a summary's or a table's row: `low to high`, or nothing if there is none."""
    low, high = _bounds(figures, name)
    if is_missing(low) and is_missing(high):
        return ""
    return f"{style(low)} to {style(high)}"


def estimate(figures: Mapping[str, Any], name: str = "mean", style: Style = number) -> str:
    """A figure with its interval in brackets, unless it has none or did not vary."""
    value, bounds = style(figures[name]), span(figures, name, style)
    if bounds != f"{value} to {value}":
        return f"{value} ({bounds})" if bounds else value
    # The bounds round to the figure itself, so give the half-width, unless it too is lost in rounding.
    low, high = _bounds(figures, name)
    half = style((high - low) / 2).lstrip("+")
    return f"{value} (\u00b1{half})" if high - low > 1e-9 * abs(high) and set(half) & set("123456789") else value


def with_margin(figures: Mapping[str, Any], name: str = "mean", style: Style = number) -> str:
    """A shorter `estimate`, which gives the distance to the further bound."""
    low, high = _bounds(figures, name)
    if is_missing(low) or is_missing(high) or low == high:
        return estimate(figures, name, style)
    margin = float(f"{max(high - figures[name], figures[name] - low):.2g}")
    return f"{style(figures[name])} (\u00b1{style(margin).lstrip('+')})"


def tabulated(frame: Any, columns: Columns, cell: Callable[..., str] = estimate) -> tuple[list[str], list[list[str]]]:
    """A DataFrame's headings and rows, each cell a figure with its interval."""
    rows = [[cell(row, name, style) for name, (_, style) in columns.items()] for row in frame.to_dict("records")]
    return [heading for heading, _ in columns.values()], rows
