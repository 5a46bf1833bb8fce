"""Running means and sums of squares, so that any number of runs is summarised in fixed memory."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from des.core.errors import ModelError
from des.core.fingerprint import as_json
from des.core.model import Batch, Table, period_ends, with_full_periods
from des.metrics.intervals import NO_LIMITS, Limits, student, widest, wilson
from des.metrics.measurements import Measurements
from des.metrics.remarks import CUT_OFF, LONE_FIGURE


def _sums_of_rows(values: np.ndarray) -> np.ndarray:
    """Count, mean and summed squared deviation of each row of `values`, leaving NaN out."""
    runs = values.shape[1]
    if values.dtype == bool:
        yes = np.array([np.count_nonzero(row) for row in values], float)
        return np.array([np.full(len(values), runs), yes / runs, yes * (runs - yes) / runs])
    # Measuring from the first value keeps the squares small, and a constant exact.
    shifted = np.subtract(values, values[:, :1], dtype=float)
    total = shifted.sum(axis=1)
    squares = np.einsum("ij,ij->i", shifted, shifted) - total**2 / runs
    found = np.array([np.full(len(values), runs), values[:, 0] + total / runs, np.maximum(squares, 0)])
    for row in np.flatnonzero(np.isnan(total)):
        present = values[row][~np.isnan(values[row])]
        found[:, row] = _sums_of_rows(present[None])[:, 0] if len(present) else 0
    return found


@dataclass(frozen=True, eq=False)
class RunningSums:
    """The count, mean and summed squared deviation of every metric and table cell, over some runs."""

    metrics: list[str]
    zero_or_one: list[str]
    tables: dict[str, dict[str, Any]]
    """For each table: its `labels`, the `kinds` of its columns, which are `per` another, and any `period`."""
    cells: np.ndarray
    """Shape (3, cells): the metrics, then each table column by column."""
    numbers: list[str] = field(default_factory=list)
    """Those of `zero_or_one` that were given as numbers, and not as yes or no."""
    limits: dict[str, Limits] = field(default_factory=dict)
    measurements: Measurements | None = None
    endings: "RunningSums | None" = None
    """For each table of periods, the two rows of its `Table.ending`."""

    @classmethod
    def of(cls, batch: Batch) -> "RunningSums":
        parts = [_sums_of_rows(values[None]) for values in batch.metrics.values()]
        tables = {}
        for name, table in batch.tables.items():
            kinds = {}
            for column, values in table.columns.items():
                kinds[column] = "chance" if values.dtype == bool else "share" if column in table.shares else "mean"
                parts.append(_sums_of_rows(values))
                if column in table.per:  # the spread of the sum gives the covariance that a ratio's interval needs
                    parts.append(_sums_of_rows(np.add(values, table.columns[table.per[column]], dtype=float)))
            tables[name] = {"labels": as_json(table.labels), "kinds": kinds, "per": table.per}
            tables[name] |= {"limits": table.limits} | ({"period": float(table.period)} if table.period else {})
        either, numbers = sorted(batch.chances | batch.zero_or_one), sorted(batch.zero_or_one - batch.chances)
        endings = {name: Table({"row": [0, 1]}, x.ending, x.per) for name, x in batch.tables.items() if x.period}
        cells, ending = np.hstack([np.zeros((3, 0)), *parts]), cls.of(Batch({}, endings)) if endings else None
        return cls(list(batch.metrics), either, tables, cells, numbers, batch.limits, batch.measurements, ending)

    def __add__(self, other: "RunningSums") -> "RunningSums":
        measurements = self.measurements + other.measurements if self.measurements and other.measurements else None
        return replace(self._laid_out_as(other)._plus(other._laid_out_as(self)), measurements=measurements)

    def _plus(self, other: "RunningSums") -> "RunningSums":
        if set(self.metrics) != set(other.metrics) or self.cells.shape != other.cells.shape:
            raise ModelError(f"every run must give the same figures, but got {self.metrics} and {other.metrics}.")
        order = np.arange(self.cells.shape[1])
        order[: len(self.metrics)] = [other.metrics.index(name) for name in self.metrics]
        (n, mean, squares), (m, other_mean, other_squares) = self.cells, other.cells[:, order]
        step, weight = other_mean - mean, m / np.maximum(n + m, 1)
        cells = np.array([n + m, mean + step * weight, squares + other_squares + step**2 * n * weight])
        either = [name for name in self.zero_or_one if name in other.zero_or_one]
        numbers, limits = sorted({*self.numbers, *other.numbers}), widest(self.limits, other.limits)
        endings = self.endings + other.endings if self.endings and other.endings else None
        tables = {name: _with_limits_of(table, other.tables.get(name, {})) for name, table in self.tables.items()}
        return RunningSums(self.metrics, either, tables, cells, numbers, limits, endings=endings)

    def _laid_out_as(self, other: "RunningSums") -> "RunningSums":
        """Measured runs may lack an entity that never came, what they never got to return, and later periods."""
        if not (self.measurements and other.measurements):
            return self
        sums, absent = self, other.measurements.remarks.if_absent
        if self.measurements.has_no_returned_figures:
            tables = {name: table for name, table in other.tables.items() if name not in self.tables}
            empty = [0 * cells for (table, _), cells in other.blocks.items() if table in tables]
            sums = replace(self, tables=self.tables | tables, cells=np.hstack([self.cells, *empty]))
            sums = replace(sums, zero_or_one=other.zero_or_one, numbers=other.numbers)
            absent = dict.fromkeys(other.metrics) | absent
        elif LONE_FIGURE in {*other.metrics} - {*self.metrics} and not self.measurements.remarks.runs_with(CUT_OFF):
            # Each of these runs returned None, where some of the others returned a figure.
            sums = replace(self, zero_or_one=other.zero_or_one, numbers=other.numbers)
            absent = absent | {LONE_FIGURE: None}
        for metric, value in absent.items():
            if metric not in self.metrics:
                known = [0, 0, 0] if value is None else [self.measurements.runs, value, 0]
                cells = np.insert(sums.cells, len(sums.metrics), known, axis=1)
                sums = replace(sums, metrics=[*sums.metrics, metric], cells=cells)
        for name in self.endings.tables if self.endings and other.endings else ():
            theirs = other.tables.get(name, {})
            if theirs.get("period") == self.tables[name]["period"] and other.rows(name) != self.rows(name):
                sums = sums._lasting(name, max(len(self.rows(name)), len(other.rows(name))))
        return sums

    def _lasting(self, name: str, rows: int) -> "RunningSums":
        """As `Table.lasting`."""
        assert self.endings
        table, blocks, endings = self.tables[name], dict(self.blocks), dict(self.endings.blocks)
        for column in table["kinds"]:
            # A ratio's block holds its rows twice. The axes become row, which time it is, and which sum.
            times = 1 + (column in table["per"])
            cells, ending = (block[name, column].reshape(3, times, -1).T for block in (blocks, endings))
            cells = with_full_periods(cells, ending, rows)
            blocks[name, column] = cells.T.reshape(3, -1)
            endings[name, column] = np.stack([cells[-1], ending[1]]).T.reshape(3, -1)
        labels = dict.fromkeys(table["labels"], period_ends(table["period"], rows))
        return replace(
            self,
            tables=self.tables | {name: table | {"labels": labels}},
            cells=np.hstack(list(blocks.values())),
            endings=replace(self.endings, cells=np.hstack(list(endings.values()))),
        )

    def as_json(self) -> dict[str, Any]:
        data = {"metrics": self.metrics, "chances": self.zero_or_one, "tables": self.tables}
        parts = {"measurements": self.measurements, "endings": self.endings}
        data |= {key: part.as_json() for key, part in parts.items() if part}
        return data | {"cells": self.cells.tolist(), "numbers": self.numbers, "limits": self.limits}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "RunningSums":
        later = data.get("numbers", []), data.get("limits", {})
        measurements = Measurements.from_json(data["measurements"]) if "measurements" in data else None
        endings = cls.from_json(data["endings"]) if "endings" in data else None
        cells = np.array(data["cells"])
        return cls(data["metrics"], data["chances"], data["tables"], cells, *later, measurements, endings)

    @cached_property
    def chances(self) -> list[str]:
        """The metrics that are yes or no."""
        listed = [name for name in self.zero_or_one if name in self.metrics]
        return [name for name in listed if name not in self.numbers or self.mean(None, name) != 1]

    def rows(self, table: str) -> list[Any]:
        return _rows(self.tables[table])

    def mean(self, table: str | None, column: str) -> np.ndarray:
        return self.blocks[table, column][1, : len(self.rows(table)) if table else 1]

    def limits_of(self, table: str | None, column: str) -> Limits:
        return (self.tables[table].get("limits", {}) if table else self.limits).get(column, NO_LIMITS)

    @cached_property
    def blocks(self) -> dict[tuple[str | None, str], np.ndarray]:
        """The cells of each (table, column). A metric's table is None."""
        sizes: dict[tuple[str | None, str], int] = {(None, metric): 1 for metric in self.metrics}
        for name, table in self.tables.items():
            sizes |= {(name, column): len(_rows(table)) * (1 + (column in table["per"])) for column in table["kinds"]}
        return dict(zip(sizes, np.split(self.cells, np.cumsum(list(sizes.values()))[:-1], axis=1), strict=True))

    def within(self, other: "RunningSums") -> "RunningSums":
        """Only the figures that `other` has too, in its order. A later release may have more of them."""
        metrics, tables = [name for name in other.metrics if name in self.metrics], {}
        for name, theirs in other.tables.items():
            if (ours := self.tables.get(name)) and _rows(ours) == _rows(theirs):
                kinds = {column: ours["kinds"][column] for column in theirs["kinds"] if column in ours["kinds"]}
                tables[name] = ours | {"kinds": kinds}
        cells = [self.blocks[None, name] for name in metrics]
        cells += [self.blocks[name, column] for name, table in tables.items() for column in table["kinds"]]
        kept = replace(self, metrics=metrics, tables=tables, cells=np.hstack([self.cells[:, :0], *cells]))
        return kept if other.measurements else replace(kept, measurements=None, endings=None)

    def has_layout_of(self, other: "RunningSums") -> bool:
        def layout(sums: RunningSums) -> Any:
            tables = [(name, table["labels"], list(table["kinds"])) for name, table in sums.tables.items()]
            return set(sums.metrics), tables, sums.measurements is None

        return layout(self._laid_out_as(other)) == layout(other._laid_out_as(self))

    def repeats(self, earlier: "RunningSums") -> bool:
        """Whether it has every metric of `earlier`, and the same values of all the figures that both have."""
        ours = self.within(earlier)
        theirs = earlier.within(ours).cells
        return ours.metrics == earlier.metrics and np.allclose(ours.cells, theirs, 1e-9, 1e-12, equal_nan=True)

    def figures(self, table: str | None, column: str) -> dict[str, np.ndarray]:
        """By row: the `mean`, its plain `low` and `high`, the `runs` with a value, and whether it is a `chance`."""
        cells = self.blocks[table, column]
        if table is None:
            return estimate(cells, np.array([column in self.chances]))
        kind, per, rows = self.tables[table]["kinds"][column], self.tables[table]["per"], len(self.rows(table))
        if column in per:
            divisor = self.blocks[table, per[column]]
            runs = _effective_runs(divisor) if "period" in self.tables[table] else cells[0, :rows]
            return _ratio(cells[:, :rows], cells[:, rows:], divisor, runs, kind == "share")
        return estimate(cells, (kind == "chance") | (kind == "share") & _is_yes_or_no(cells))


def _rows(table: dict[str, Any]) -> list[Any]:
    return next(iter(table["labels"].values()))


def _with_limits_of(table: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    """A container's capacity, for one, may differ from run to run."""
    ours, theirs = table.get("limits", {}), other.get("limits", {})
    return table if ours == theirs else table | {"limits": widest(ours, theirs)}


def _is_yes_or_no(cells: np.ndarray) -> np.ndarray:
    """Whether whole numbers were all 0 or 1: any other adds at least 2 to the sum of x (x - 1)."""
    count, mean, squares = cells
    return squares + count * mean * (mean - 1) < 1


def estimate(cells: np.ndarray, chance: np.ndarray) -> dict[str, np.ndarray]:
    count, mean, squares = cells
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.where(chance, np.round(mean * count) / count, np.where(count > 0, mean, np.nan))
        sd = np.where(count > 1, np.sqrt(squares / (count - 1)), np.nan)
    low, high = np.where(chance, wilson(mean, count), student(mean, sd, count))
    return {"mean": mean, "low": low, "high": high, "sd": sd, "runs": count.astype(int), "chance": chance}


def _effective_runs(divisor: np.ndarray) -> np.ndarray:
    """Kish's effective number of runs. In a quiet period, only a few runs may have had any request."""
    count, mean, squares = divisor
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.ceil((count * mean) ** 2 / (squares + count * mean**2) - 1e-6)


def _ratio(
    part: np.ndarray, both: np.ndarray, divisor: np.ndarray, runs: np.ndarray, share: bool
) -> dict[str, np.ndarray]:
    """The ratio of two totals over all runs, with the delta method's interval. `runs` tell of its spread."""
    count = part[0]
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where(count > 0, part[1] / divisor[1], np.nan)
        residual = part[2] - ratio * (both[2] - part[2] - divisor[2]) + ratio**2 * divisor[2]
        low, high = student(ratio, np.sqrt(np.maximum(residual, 0) / (runs - 1)) / divisor[1] * (runs / count), runs)
    if share:  # a share that was never seen is not known to be zero
        floor, ceiling = wilson(np.clip(ratio, 0, 1), count * divisor[1])
        low, high = np.clip(np.fmin(low, floor), 0, 1), np.clip(np.fmax(high, ceiling), 0, 1)
    return {"mean": ratio, "low": low, "high": high, "runs": count, "chance": np.array(share)}
