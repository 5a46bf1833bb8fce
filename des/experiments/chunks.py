"""Chunks: the units in which runs are played, saved and merged."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from des.core.errors import InputError, ModelError, failure
from des.core.model import Simulator
from des.metrics.tally import Tally


@dataclass(frozen=True, eq=False)
class Chunk:
    span: range
    metrics: dict[str, np.ndarray]
    tally: Tally

    @classmethod
    def play(cls, simulator: Simulator, title: str, seed: int, span: range) -> "Chunk":
        try:
            batch = simulator(seed, span)
        except (InputError, ModelError, MemoryError):
            raise
        except Exception as error:
            raise failure(title, seed, _failing_run(simulator, seed, span), error) from error
        for name, values in batch.metrics.items():
            if np.shape(values) != (len(span),):
                raise failure(title, seed, span[0], f"It gave {np.size(values)} values of {name} for {len(span)} runs.")
        return cls(span, batch.metrics, Tally.of(batch))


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
