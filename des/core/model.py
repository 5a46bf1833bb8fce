"""The Model protocol: all that an experiment knows of a game, and what its engines hand back."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
import pandas as pd

from des.core.answers import Answer
from des.core.errors import InputError
from des.core.records import json_rows, pick


@dataclass(frozen=True)
class Table:
    """One table's cells for each run of a batch."""

    labels: dict[str, list[Any]]
    """Columns that are the same in every run, such as the seat. The first names the rows."""
    columns: dict[str, np.ndarray]
    """Arrays of shape (rows, runs). A boolean one is summarised as a chance."""
    per: dict[str, str] = field(default_factory=dict)
    """Columns that hold totals, each with the column that it is to be divided by."""
    shares: frozenset[str] = frozenset()
    """Columns that count the members of a whole, or wins. One that is only ever 0 or 1 gets a chance's interval."""
    limits: dict[str, tuple[float, float]] = field(default_factory=dict)
    """The least and the most that some columns can be. No interval passes them."""
    period: float | None = None
    """Given if the rows are periods of this length, up to the end of runs that need not end at one time."""
    ending: dict[str, np.ndarray] = field(default_factory=dict)
    """With `period`, two more rows of each column: the last period if it were not cut short, and any later one."""

    def lasting(self, rows: int) -> Self:
        """A table of periods with so many whole ones."""
        assert self.period
        columns = {name: with_full_periods(cells, self.ending[name], rows) for name, cells in self.columns.items()}
        ending = {name: np.stack([cells[-1], self.ending[name][1]]) for name, cells in columns.items()}
        labels = dict.fromkeys(self.labels, period_ends(self.period, rows))
        return replace(self, labels=labels, columns=columns, ending=ending)


def period_ends(period: float, rows: int) -> list[float]:
    return (np.arange(1, rows + 1) * float(period)).tolist()


def with_full_periods(cells: np.ndarray, ending: np.ndarray, rows: int) -> np.ndarray:
    """A column of periods, drawn out to so many rows with those of its `ending`."""
    return np.concatenate([cells[:-1], ending[:1], np.repeat(ending[1:], rows - len(cells), axis=0)])


@dataclass(frozen=True)
class Batch:
    """The figures of consecutive runs."""

    metrics: dict[str, np.ndarray]
    """One value a run, NaN where a run has none."""
    tables: dict[str, Table] = field(default_factory=dict)
    chances: frozenset[str] = frozenset()
    """The metrics that are yes or no."""
    zero_or_one: frozenset[str] = frozenset()
    """Plain numbers that were only 0 or 1. One that stays so is a chance, unless it is always 1."""
    limits: dict[str, tuple[float, float]] = field(default_factory=dict)
    """The least and the most that some metrics can be. No interval passes them."""
    measurements: Any = None
    """A `des.metrics.measurements.Measurements`, for runs that measured people."""


Simulator = Callable[[int, range], Batch]
"""Plays the given run numbers under a seed. A run's figures depend on the seed and its number alone."""


@runtime_checkable
class Model(Protocol):
    """A description of something to simulate. It must be immutable and survive cloudpickle.

    It may also have any of these:
    - `document(answer)`: the `des.Document` of a Result, an Exact or a Replay, or None for the general one.
    - `declared_metrics()`: a `des.Metric` for each metric and `table.column`, which gives its label and unit.
    - `warnings(result)`: sentences that the result's figures should be read with.
    - `typical_metrics(result)`: those by which a typical run is picked for a report. None of them, if it has none.
    - `extremes()`: a `des.metrics.estimates.Extremes`, which tells its figures' limits and its rare prizes.
    - `in_miniature()`: a copy small enough to play on SimPy, in which to check users' compiled rules.
    - `engines_apart`: those of its `engines` whose runs are not the others' runs. A saved result never mixes them.
    - `replay_on(engine, seed, run)`: the Replay of a run that one of those engines played.
    - `why_not(engine)`: the InputError that tells why an engine is not among its `engines`. Or None.
    - `caveats_on(engine)`: the figures that an engine only approximates, and sentences that say why.
    - `means_only_on(engine)`: the figures of which an engine gets the mean right, but not the spread over runs.
    - `edition_of(engine)`: a number from 1, which rises when a correction changes that engine's seeded runs.
    - `chunk_runs_on(engine)`: in place of `chunk_runs`, if that depends on the engine.
    - `repeatable`: False if its runs need not come out the same when they are played again.
    """

    @property
    def title(self) -> str: ...

    @property
    def engines(self) -> tuple[str, ...]:
        """The engines that can play it. "auto" takes the first."""

    @property
    def chunk_runs(self) -> int:
        """The most runs to play at a go: a fraction of a second's work, in a few tens of megabytes."""

    def simulator(self, engine: str) -> Simulator: ...

    def replay(self, seed: int, run: int) -> "Replay":
        """One run again, with its event log."""

    def vary(self, changes: Mapping[str, Any]) -> Self:
        """A copy with some dotted keys set. Raises InputError for a wrong key or value."""

    def describe(self) -> dict[str, Any]:
        """Everything that decides its figures, as JSON data."""


def is_apart(model: Model, engine: str) -> bool:
    return engine in getattr(model, "engines_apart", ())


def edition_of(model: Model, engine: str) -> int:
    return model.edition_of(engine) if hasattr(model, "edition_of") else 1


def chunk_runs_on(model: Model, engine: str = "auto") -> int:
    if not hasattr(model, "chunk_runs_on"):
        return model.chunk_runs
    return model.chunk_runs_on(chosen_engine(model, engine))


def chosen_engine(model: Model, engine: str) -> str:
    """The engine asked for, which for "auto" is the model's first."""
    if engine == "auto":
        return model.engines[0]
    if engine not in model.engines:
        if hasattr(model, "why_not") and (refusal := model.why_not(engine)):
            raise refusal
        why = " Only rules marked @des.rule compile, and no SimPy process does." if engine == "compiled" else ""
        choices = ", ".join(["auto", *model.engines])
        raise InputError(f'{model.title} cannot run on "{engine}".{why} Choose from: {choices}.', "engine")
    return engine


def engines_of_study(models: Collection[Model], engine: str) -> list[str]:
    """`chosen_engine` for each of some models that are set against each other.

    Their differences should not be those of two engines. So "auto" takes an engine that is apart for all of them, if
    any would take it and all can. Otherwise it takes one only for a model that has no other.
    """
    if engine != "auto":
        return [chosen_engine(model, engine) for model in models]
    offered = [(model, model.engines) for model in models]
    for model, (first, *_) in offered:
        if is_apart(model, first) and all(first in engines for _, engines in offered):
            return [first] * len(offered)
    return [min(engines, key=partial(is_apart, model)) for model, engines in offered]


@dataclass(frozen=True, eq=False)
class Replay(Answer):
    """One run, played again on SimPy."""

    model: Model = field(repr=False)
    seed: int
    run: int
    metrics: dict[str, Any]
    events: pd.DataFrame = field(repr=False)
    """A row an event, in order. It always has `time` and `event`."""

    def to_json(self) -> dict[str, Any]:
        metrics = json_rows(pd.DataFrame([self.metrics]))[0]
        return {"seed": self.seed, "run": self.run, "metrics": metrics, "events": json_rows(self.events)}


Solved = tuple[dict[str, float | None], dict[str, pd.DataFrame], tuple[str, ...], tuple[str, ...]]
"""The fields of an Exact after its model."""


@dataclass(frozen=True, eq=False)
class Exact(Answer):
    """Means found without sampling. A figure that the engine cannot stand behind is None, or NaN in a table."""

    model: Model = field(repr=False)
    metrics: dict[str, float | None]
    tables: dict[str, pd.DataFrame] = field(repr=False)
    approximate: tuple[str, ...] = ()
    """The metrics and `table.column`s that are not exact."""
    notes: tuple[str, ...] = ()
    """Why figures are missing or approximate, in sentences."""

    def table(self, name: str) -> pd.DataFrame:
        return pick("table", name, self.tables).copy()

    def summary(self) -> pd.DataFrame:
        means = pd.Series(self.metrics, dtype=float).rename_axis("metric")
        return pd.DataFrame({"mean": means, "approximate": means.index.isin(self.approximate)})

    def to_json(self) -> dict[str, Any]:
        return {
            "engine": "exact",
            "metrics": {name: {"mean": mean} for name, mean in self.metrics.items()},
            "tables": {name: json_rows(table) for name, table in self.tables.items()},
            "approximate": list(self.approximate),
            "notes": list(self.notes),
        }
