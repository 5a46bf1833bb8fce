"""A tally's figures with the intervals that users see: wide enough for rare prizes, and within what is possible."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from des.core.units import Metric
from des.metrics import pooled_figures
from des.metrics.intervals import NO_LIMITS, Bounds, Limits, confined
from des.metrics.pooled_figures import POOLED, PooledFigure
from des.metrics.rare import ENOUGH_WINS, Rare, widened
from des.metrics.remarks import Remarks
from des.metrics.sums import RunningSums


class Extremes:
    """The limits of a model's figures and its rare wins, which its runs cannot tell. A metric's `table` is None."""

    def __init__(self, declared: Mapping[str, Metric] | None = None) -> None:
        self._declared = declared or {}

    @cached_property
    def wins_key(self) -> object:
        """Equal for two models whose runs have the same wins, whatever they pay for them."""
        return self

    def limits(self, sums: RunningSums, table: str | None, column: str) -> Limits:
        metric = self._declared.get(f"{table}.{column}" if table else column)
        return metric.limits if metric and metric.limits else NO_LIMITS

    def rare_wins(self, sums: RunningSums, table: str | None, column: str) -> dict[str, Rare]:
        return {}


def extremes_of(model: object) -> Extremes:
    return getattr(model, "extremes", Extremes)()


class Estimates:
    def __init__(self, sums: RunningSums, extremes: Extremes | None = None) -> None:
        self.sums, self.extremes = sums, extremes or Extremes()

    def limits(self, table: str | None, column: str) -> Limits:
        stated, known = self.sums.limits_of(table, column), self.extremes.limits(self.sums, table, column)
        return np.maximum(stated[0], known[0]), np.minimum(stated[1], known[1])

    def rare_wins(self, table: str | None, column: str) -> dict[str, Rare]:
        return self.extremes.rare_wins(self.sums, table, column)

    def bounds(self, table: str | None, column: str, figures: dict[str, Any]) -> Bounds:
        """From the plain `mean`, `low`, `high` and `runs`, and whether it is a `chance`, which is wide enough."""
        plain = figures["low"], figures["high"]
        prizes = self.rare_wins(table, column).values()
        wide = widened(*plain, figures["runs"], prizes) if prizes else plain
        low, high = np.where(figures["chance"], plain, wide)
        return confined(figures["mean"], low, high, self.limits(table, column))

    def rests_on_exact_odds(self, metric: str) -> bool:
        """Whether nearly all its variance is from rare prizes whose shortfall its interval allows for exactly."""
        if not (prizes := self.rare_wins(None, metric).values()):
            return False
        figures = self.sums.figures(None, metric)
        rare = [prize for prize in prizes if prize.seen * figures["runs"] < ENOUGH_WINS]
        wanted = 0.9 * figures["sd"] ** 2
        variances = [prize.size**2 * prize.seen for prize in rare]
        return bool(sum(variances) > wanted) and all(prize.rate()[1] for prize in rare if prize.seen)

    def metric(self, name: str) -> dict[str, float]:
        """Its `mean`, `low`, `high`, `sd`, and the `runs` that have a value."""
        figures = self.sums.figures(None, name)
        figures["low"], figures["high"] = self.bounds(None, name, figures)
        return {key: values.item() for key, values in figures.items() if key != "chance"}

    @cached_property
    def frames(self) -> dict[str, pd.DataFrame]:
        """Each table, with `_low` and `_high` beside every simulated column."""
        frames = {}
        for name, table in self.sums.tables.items():
            columns, present = dict(table["labels"]), np.ones(len(self.sums.rows(name)), bool)
            for column in table["kinds"]:
                figures = self.sums.figures(name, column)
                low, high = self.bounds(name, column, figures)
                columns |= {column: figures["mean"], f"{column}_low": low, f"{column}_high": high}
                if column in table["per"] and "period" not in table:  # a period in which nobody came has its row too
                    present &= self.sums.mean(name, table["per"][column]) > 0
            frames[name] = pd.DataFrame(columns)[present].reset_index(drop=True)
            frames[name].attrs = self.remarks.display if "period" in table else {}
        if self.pooled_names and self.sums.measurements:
            frames = {POOLED: pooled_figures.table(self.sums.measurements.pooled)} | frames
        return frames

    @cached_property
    def pooled_names(self) -> dict[str, tuple[str, str, str]]:
        """What each figure of the table `pooled` is called, with its name, kind and column."""
        return pooled_figures.cells(self.sums.measurements.pooled) if self.sums.measurements else {}

    @property
    def names(self) -> list[str]:
        """The figures that a precision or a choice can aim at."""
        return [*self.sums.metrics, *self.pooled_names]

    def pooled(self, name: str) -> PooledFigure:
        """One of `pooled_names`. It has no value if these runs met nobody of its kind."""
        if name not in self.pooled_names or not self.sums.measurements:
            return pooled_figures.ABSENT
        return pooled_figures.figure(self.sums.measurements.pooled, *self.pooled_names[name])

    @property
    def remarks(self) -> Remarks:
        return self.sums.measurements.remarks if self.sums.measurements else Remarks()

    @cached_property
    def at_least(self) -> list[str]:
        return self.sums.measurements.at_least() if self.sums.measurements else []

    def pooled_row(self, name: str) -> dict[str, float]:
        """A pooled figure in the form that `metric` gives. It stands under `mean`, though it may be a percentile."""
        figure = self.pooled(name)
        low, high = figure.interval()
        runs = self.sums.measurements.runs if self.sums.measurements else 0
        return {"mean": figure.value, "low": float(low), "high": float(high), "runs": runs}
