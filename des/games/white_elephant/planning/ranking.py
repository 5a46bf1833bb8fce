"""Putting plans in order, the best first."""

import math
from typing import NamedTuple

import pandas as pd

MOST_LONGER = 1.25
"""A balanced choice takes at most this many times as long as the usual rules."""
HARDLY_TOLD = 0.02
"""A difference in mean utility that a guest would not notice, as a share of the span from worst gift to best."""


class Aim(NamedTuple):
    column: str
    less_is_better: bool
    reason: str


AIMS = {
    "balance": Aim("worst_seat", False, ""),
    "fairness": Aim("seat_gap", True, "the seat matters least"),
    "happiness": Aim("utility", False, "guests like their gifts most"),
    "length": Aim("minutes", True, "the party is shortest"),
}


def ranked(
    table: pd.DataFrame, limit: float | None, prefer: str, usual_minutes: float, tolerance: float
) -> pd.DataFrame:
    """With `fits`, and a rank for each aim. Plans that overrun come last, the shortest first."""
    # There is a hair to spare, for a party that takes just the time there is.
    table = table.assign(fits=table["minutes_p95"] <= (limit or math.inf) * (1 + 1e-12))
    for aim, (column, less_is_better, _) in AIMS.items():
        table[f"{aim}_rank"] = table[column].rank(method="min", ascending=less_is_better).astype(int)
    is_brisk = table["minutes"] <= MOST_LONGER * usual_minutes
    groups = table.groupby([~table["fits"], ~is_brisk])
    order = [row for _, group in groups for row in _by_balance(group, tolerance)]
    table.loc[order, "balance_rank"] = range(1, len(table) + 1)
    fitting = table[table["fits"]].sort_values([f"{prefer}_rank", "minutes"])
    return pd.concat([fitting, table[~table["fits"]].sort_values(["minutes_p95", "minutes"])])


def with_shortcuts_first(table: pd.DataFrame, shortcuts: list[str]) -> pd.DataFrame:
    """Of the plans that fit, any common rules stay on top, and the shortcuts follow in the order given."""
    places = table["rules"].map({name: place for place, name in enumerate(shortcuts, 1)}).fillna(0)
    order = places.where(table["fits"], math.inf).sort_values(kind="stable").index
    return table.loc[order].reset_index(drop=True)


def _by_balance(table: pd.DataFrame, tolerance: float) -> list[int]:
    """Of the plans that a guest could hardly tell from the best, the shortest of the fairest; and so on down."""
    if table.empty:
        return []
    alike = table[table["worst_seat"] >= table["worst_seat"].max() - tolerance]
    fairest = alike[alike["seat_gap"] <= alike["seat_gap"].min() + 2 * tolerance]  # a gap has two ends
    first = fairest["minutes"].idxmin()
    return [first, *_by_balance(table.drop(first), tolerance)]
