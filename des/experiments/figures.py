"""From what a user's function returns and measures to metrics and tables."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from decimal import Decimal
from functools import reduce
from numbers import Real
from operator import add
from typing import Any

import numpy as np
import pandas as pd

from des.core.model import Batch, Table
from des.measure.finishing import Measured
from des.metrics.intervals import widest
from des.metrics.measurements import Measurements
from des.metrics.pooled import Pooled
from des.metrics.pooled_figures import POOLED
from des.metrics.remarks import CUT_OFF, LONE_FIGURE, RETURNED, Remarks

MOST_ROWS = 10_000
_NUMBERS = float, int, np.bool_, Real, Decimal  # the quick checks first
_YES_OR_NO = bool, np.bool_, type(None)
_MEND = "Return finite numbers, booleans or None, alone, in a dict or in an array."
_NO_REMARKS = Remarks()


@dataclass
class Figures:
    """One run's. A table's columns have one dimension, since there is one run."""

    metrics: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    measured: Measured | None = None

    def add_returned(self, outcome: Any) -> None:
        named = _named(outcome)
        for name, value in ({LONE_FIGURE: outcome} if named is None else named).items():
            self._add(str(name), value)

    def add_measured(self, measured: Measured) -> None:
        """What was measured goes before what was returned."""
        returned_metrics, returned_tables = self.metrics, self.tables
        self.metrics, self.measured = dict(measured.metrics), measured
        self.tables = {"time": measured.time} if measured.time else {}
        if measured.samples and POOLED in returned_tables:
            raise ValueError(f'the name "{POOLED}" is kept for the table of all runs\' values.')
        for figures, returned in (self.metrics, returned_metrics), (self.tables, returned_tables):
            for name, value in returned.items():
                _put(figures, name, value)

    @property
    def remarks(self) -> Remarks:
        return self.measured.remarks if self.measured else _NO_REMARKS

    def complete(self) -> None:
        if "run" in self.metrics:
            raise ValueError('the name "run" is kept for the number of the run.')
        if not self.metrics:  # a result needs some, to count its runs by
            for name, table in self.tables.items():
                for column, cells in table.columns.items():
                    self.metrics[f"{name}.mean" if column == "value" else f"{name}.{column}"] = pd.Series(cells).mean()
        if not self.metrics:
            raise ValueError("it returned no figures.")

    def _add(self, name: str, value: Any) -> None:
        if isinstance(value, np.ndarray) and not value.ndim:
            value = value.item()
        if value is None or (isinstance(value, _NUMBERS) and not math.isinf(value)):
            _put(self.metrics, name, value)
        elif isinstance(value, pd.DataFrame | pd.Series):
            frame = value.to_frame("value") if isinstance(value, pd.Series) else value
            labels: dict[str, list[Any]]
            labels = {str(frame.index.name or "index"): [x if isinstance(x, Real) else str(x) for x in frame.index]}
            _put(self.tables, name, Table(labels, {str(key): _cells(name, x) for key, x in frame.items()}))
        elif (named := _named(value)) is not None:
            for key, part in named.items():
                self._add(f"{name}.{key}", part)
        elif isinstance(value, np.ndarray | Sequence) and not isinstance(value, str | bytes):
            cells = _cells(name, value)
            axes = ["index"] if cells.ndim == 1 else ["row", "column"]
            labels = {axis: places.ravel().tolist() for axis, places in zip(axes, np.indices(cells.shape), strict=True)}
            _put(self.tables, name, Table(labels, {"value": cells.ravel()}))
        else:
            raise TypeError(f"{name} is {value!r:.60}. {_MEND}")

    def numbers(self) -> dict[str, float]:
        return {name: math.nan if value is None else float(value) for name, value in self.metrics.items()}

    def unlike(self, other: "Figures", other_run: int) -> str | None:
        """Why the two cannot be averaged, if they cannot."""
        differing, optional = self.metrics.keys() ^ other.metrics.keys(), set[str]()
        if self.measured and other.measured:
            if {CUT_OFF, RETURNED} <= {*self.remarks.incidents, *other.remarks.incidents}:
                return None  # Measurements refuses these two, and says why
            if differing:
                optional = {LONE_FIGURE, *self.remarks.if_absent, *other.remarks.if_absent}
        if differing - optional or self.tables.keys() != other.tables.keys():
            mine, theirs = ([x for x in (*run.metrics, *run.tables) if x not in optional] for run in (self, other))
            more, fewer = [x for x in mine if x not in theirs], [x for x in theirs if x not in mine]
            ways = [f"{verb} {names}" for verb, names in (("gave", more), ("lacks", fewer)) if names]
            return (
                f"Unlike run {other_run}, it {' and '.join(ways) or 'gave a table for a number'}. Use None for no "
                "value, and measure the same things in every run."
            )
        if (self.remarks.targets, self.remarks.unit) != (other.remarks.targets, other.remarks.unit):
            return f"Its targets or its unit are unlike those of run {other_run}. Give the same in every run."
        for name, table in self.tables.items():
            theirs_too = other.tables[name]
            same_rows = table.period == theirs_too.period and (table.period or table.labels == theirs_too.labels)
            if not same_rows or table.columns.keys() != theirs_too.columns.keys():
                rows = [_rows(x) for x in (table, theirs_too)]
                mend = (
                    "Give `every` the same value in every run."
                    if table.period
                    else "An array needs the same length and labels in every run: pad it with NaN, or use env.tally."
                )
                return f"Its {name} ({rows[0]:,} rows) is unlike that of run {other_run} ({rows[1]:,} rows). {mend}"
        return None


def batch_of(runs: Sequence[Figures], span: range) -> Batch:
    measured = {number: run.measured for number, run in zip(span, runs, strict=True) if run.measured}
    measurements, if_absent = None, {}
    if measured:
        pooled = Pooled.of({number: run.samples for number, run in measured.items()})
        measurements = Measurements(pooled, reduce(add, (run.remarks for run in measured.values())))
        if_absent = measurements.remarks.if_absent
    names = dict.fromkeys(name for run in runs for name in run.metrics) if measured else runs[0].metrics
    given = {name: [run.metrics.get(name, if_absent.get(name)) for run in runs] for name in names}
    chances = frozenset(name for name, values in given.items() if all(isinstance(x, _YES_OR_NO) for x in values))
    metrics = {name: np.array(values, float) for name, values in given.items()}
    returned = metrics.keys() - {name for run in measured.values() for name in run.metrics}
    # Among those, int(hit) is as good a chance as the boolean.
    zero_or_one = frozenset(x for x in returned - chances if np.isin(np.nan_to_num(metrics[x]), (0, 1)).all())
    table_names = dict.fromkeys(name for run in runs for name in run.tables)
    tables = {name: _stacked([run.tables.get(name) for run in runs]) for name in table_names}
    return Batch(
        metrics, tables, chances, zero_or_one, widest({}, *(x.limits for x in measured.values())), measurements
    )


def _stacked(tables: Sequence[Table | None]) -> Table:
    """Each run's table, side by side. A run that deadlocked before its `return` has none."""
    first = next(filter(None, tables))
    empty = (
        first if all(tables) else replace(first, columns=dict.fromkeys(first.columns, np.full(_rows(first), np.nan)))
    )
    each = [table or empty for table in tables]
    if first.period and any(table.labels != first.labels for table in each):
        rows = max(map(_rows, each))
        each = [table.lasting(rows) for table in each]
    columns = {name: np.stack([table.columns[name] for table in each], 1) for name in first.columns}
    ending = {name: np.stack([table.ending[name] for table in each], 1) for name in first.ending}
    return replace(each[0], columns=columns, ending=ending, limits=widest(*(table.limits for table in each)))


def _rows(table: Table) -> int:
    return len(next(iter(table.labels.values())))


def _named(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, dict | Mapping | pd.Series):
        return dict(value)
    if is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in fields(value)}
    return value._asdict() if hasattr(value, "_asdict") else None


def _put(figures: dict[str, Any], name: str, value: Any) -> None:
    if name in figures:
        raise ValueError(f'two figures are named "{name}". Give each a name of its own.')
    figures[name] = value


def _cells(name: str, values: Any) -> np.ndarray:
    try:
        cells = np.array(values)
    except ValueError:
        raise ValueError(f"the rows of {name} differ in length. {_MEND}") from None
    if cells.dtype == object and all(x is None or isinstance(x, _NUMBERS) for x in cells.flat):
        cells = cells.astype(float)
    if cells.dtype.kind not in "biuf" or np.isinf(cells).any():
        raise TypeError(f"{name} is {' '.join(repr(values).split()):.60}. {_MEND}")
    if not 0 < cells.size <= MOST_ROWS or cells.ndim > 2:
        raise ValueError(
            f"{name} has the shape {cells.shape}. An array takes 1 to {MOST_ROWS:,} numbers, in one or two dimensions."
        )
    return cells if cells.dtype == bool else cells.astype(float)
