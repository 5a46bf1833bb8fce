"""Which of a measured model's resources and stores hold people up the most."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from des.measure.readings import names
from des.metrics.estimates import Estimates
from des.metrics.pooled import ALL
from des.metrics.pooled_figures import POOLED, figure_name

MANY_LOST = 0.05  # of a line's requests


def share_lost(estimates: Estimates, name: str) -> float:
    """Of all runs' requests for a resource or a store, the share that was given up."""
    return float(np.nan_to_num(estimates.pooled(figure_name(name, ALL, "gave_up")).value))


def by_waiting(estimates: Estimates) -> list[str]:
    """The resources, and the stores and containers that people wait for, from the bottleneck on.

    That is the one with the longest queue, where the most time is spent waiting. But impatient people make a short
    queue, so any that loses a twentieth of its requests comes first, by the share lost.
    """

    def queue(name: str) -> float:
        return np.nan_to_num(estimates.metric(f"{name}.queue")["mean"])

    def strain(name: str) -> tuple[float, float]:
        lost = share_lost(estimates, name)
        return lost if lost >= MANY_LOST else 0, queue(name)

    stores = [name for name, gets in estimates.remarks.gets_by_people.items() if gets > 0]
    stores = [name for name in stores if queue(name) > 0 or share_lost(estimates, name)]
    return sorted(names("resource", estimates.sums.metrics) + stores, key=strain, reverse=True)


def pooled_rows(estimates: Estimates, name: str | None = None) -> list[dict[Any, Any]]:
    """Those that have values. A kind that is the only one has nothing to add to the row for all."""
    rows = estimates.frames[POOLED].to_dict("records") if estimates.pooled_names else []
    totals = {row["name"]: row["count"] for row in rows if row["kind"] == ALL}

    def adds_nothing(row: Mapping[Any, Any]) -> bool:
        is_only_kind = sum(other["name"] == row["name"] for other in rows) <= 2
        return row["kind"] != ALL and is_only_kind and row["count"] == totals[row["name"]]

    rows = [row for row in rows if not adds_nothing(row)]
    return [row for row in rows if name in (None, row["name"]) and (row["count"] or row["gave_up"] > 0)]
