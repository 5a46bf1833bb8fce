"""Chunks: the units in which runs are played, saved and merged."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from des.core.errors import InputError, ModelError, failure
from des.core.global_generators import Seedings, hearing_seeds
from des.core.model import Model, Simulator, is_apart
from des.experiments.opened_files import Opened, recording
from des.experiments.user_globals import has_own_code
from des.metrics.sums import RunningSums


@dataclass(frozen=True)
class Job:
    """The runs of one model that are to be played."""

    model: Model
    engine: str
    seed: int
    runs: int
    explain_engine: bool
    """Whether to tell the user that the fast engine was out of reach."""
    must_repeat: bool = True

    @property
    def compiles(self) -> bool:
        return self.engine == "compiled" or is_apart(self.model, self.engine)

    @cached_property
    def has_own_code(self) -> bool:
        return has_own_code(self.model)

    def simulator(self) -> Simulator:
        with recording(self.model.title):
            return self.model.simulator(self.engine)


@dataclass(frozen=True, eq=False)
class Chunk:
    span: range
    metrics: dict[str, np.ndarray]
    sums: RunningSums
    files: Opened = field(default_factory=Opened)
    """Those that the model opened as it played these runs."""
    seedings: Seedings = field(default_factory=dict)

    @classmethod
    def play(cls, simulator: Simulator, title: str, seed: int, span: range) -> "Chunk":
        try:
            with recording(title) as files, hearing_seeds() as seedings:
                batch = simulator(seed, span)
        except (InputError, ModelError, MemoryError):
            raise
        except Exception as error:
            raise failure(title, seed, _failing_run(simulator, seed, span), error) from error
        for name, values in batch.metrics.items():
            if np.shape(values) != (len(span),):
                raise failure(title, seed, span[0], f"It gave {np.size(values)} values of {name} for {len(span)} runs.")
        return cls(span, batch.metrics, RunningSums.of(batch), files, seedings)


def column_of(metrics: dict[str, np.ndarray], name: str) -> np.ndarray:
    """One of a chunk's metrics. It lacks those of an entity that never came in its runs."""
    return metrics[name] if name in metrics else np.full(len(next(iter(metrics.values()))), np.nan)


def _failing_run(simulator: Simulator, seed: int, span: range) -> int:
    """The first run that fails, by halving, for a model that plays its runs all at once."""
    while len(span) > 1:
        half = len(span) // 2
        try:
            simulator(seed, span[:half])
            span = span[half:]
        except Exception:
            span = span[:half]
    return span[0]


def spans(runs: int, largest: int) -> Iterator[range]:
    """The chunks of runs 0 to `runs` - 1. Their starts depend on `largest` alone, so any job can be extended.

    They grow with the runs before them: a short job still spreads over workers, a long one makes few files, and
    a stopping rule overshoots by little.
    """
    start, smallest = 0, largest // 16 if largest > 1024 else min(8, largest // 48)
    while start < runs:
        size = min(largest, max(1, smallest, start // 16))
        yield range(start, min(runs, start + size))
        start += size
