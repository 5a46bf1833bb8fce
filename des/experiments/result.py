"""The outcome of many runs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from des.core.errors import InputError
from des.core.model import Model
from des.core.records import Replay, html_summary, json_rows, pick
from des.experiments.chunks import spans
from des.experiments.precision import whole
from des.metrics.quantiles import LEVELS, quantiles
from des.metrics.tally import Tally


@dataclass(frozen=True, eq=False)
class Result:
    """Runs 0 to `count` - 1 of a model under one seed."""

    model: Model = field(repr=False)
    seed: int
    count: int
    engine: str
    _tally: Tally = field(repr=False)
    _column: Callable[[str], Iterable[np.ndarray]] = field(repr=False)
    precision_met: bool | None = None
    """Whether the precision asked for was reached before the cap on runs. None if none was asked for."""

    @property
    def metrics(self) -> list[str]:
        return list(self._tally.metrics)

    @property
    def chances(self) -> list[str]:
        """The metrics that are yes or no."""
        return list(self._tally.chances)

    @property
    def tables(self) -> list[str]:
        return list(self._tally.tables)

    def summary(self) -> pd.DataFrame:
        """A row a metric: the mean with its 95% interval, sd, the runs that have a value, and quantiles."""
        return self._summary.copy()

    def table(self, name: str) -> pd.DataFrame:
        """Means over runs, with `_low` and `_high` for each column's 95% interval."""
        return pick("table", name, self._tables).copy()

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row a run. A saved result loads it at first use."""
        return pd.DataFrame({"run": np.arange(self.count), **{name: self.values(name) for name in self.metrics}})

    def values(self, metric: str) -> np.ndarray:
        """One metric for every run, without loading the others."""
        pick("metric", metric, self._tally.means)
        return np.concatenate(list(self._column(metric)))

    def rows(self, table: str) -> pd.DataFrame:
        """A table before averaging: a row for each run and, say, seat. The runs are played again to make it."""
        pick("table", table, self._tally.tables)
        simulator, frames = self.model.simulator(self.model.engines[0]), []
        for span in spans(self.count, self.model.chunk_runs):
            cells = simulator(self.seed, span).tables[table]
            labels = {name: np.tile(values, len(span)) for name, values in cells.labels.items()}
            columns = {name: values.T.ravel() for name, values in cells.columns.items()}
            with np.errstate(invalid="ignore"):
                columns |= {name: columns[name] / columns[total] for name, total in cells.per.items()}
            run = np.repeat(np.arange(span.start, span.stop), len(next(iter(cells.labels.values()))))
            frames.append(pd.DataFrame({"run": run, **labels, **columns}))
        return pd.concat(frames, ignore_index=True)

    def replay(self, run: int) -> Replay:
        """One run again on SimPy, with its event log."""
        return self.model.replay(self.seed, whole("run", run, 0, self.count - 1))

    def highest(self, metric: str) -> int:
        """The first run in which `metric` is at its highest."""
        return self._extreme(metric, 1)

    def lowest(self, metric: str) -> int:
        return self._extreme(metric, -1)

    def to_json(self) -> dict[str, Any]:
        stopped = {} if self.precision_met is None else {"precision_met": self.precision_met}
        return {
            "game": self.model.title,
            "runs": self.count,
            "seed": self.seed,
            "engine": self.engine,
            **stopped,
            "metrics": dict(zip(self.metrics, json_rows(self._summary), strict=True)),
            "tables": {name: json_rows(table) for name, table in self._tables.items()},
        }

    def _extreme(self, metric: str, sign: int) -> int:
        if not pick("metric", metric, self._tally.means)["runs"]:
            raise InputError(f"no run has a value of {metric}.")
        best, run, start = -np.inf, 0, 0
        for part in self._column(metric):
            values = np.nan_to_num(sign * part.astype(float), nan=-np.inf)
            if values.max() > best and not np.isnan(part[values.argmax()]):
                best, run = values.max(), start + int(values.argmax())
            start += len(part)
        return run

    @cached_property
    def _tables(self) -> dict[str, pd.DataFrame]:
        return self._tally.frames()

    @cached_property
    def _summary(self) -> pd.DataFrame:
        rows = [
            means | quantiles(partial(self._column, name), int(means["runs"]))
            for name, means in self._tally.means.items()
        ]
        frame = pd.DataFrame(rows, index=pd.Index(self.metrics, name="metric"))
        first = ["mean", "low", "high", "sd", *LEVELS, "runs"]
        return frame[first + [column for column in frame if column not in first]]

    def _repr_html_(self) -> str:
        heading = f"{self.model.title}: {self.count:,} runs, seed {self.seed}"
        return html_summary(heading, self._summary.loc[:, :"p99"], ["low and high bound the mean's 95% interval."])
