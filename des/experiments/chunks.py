"""Chunks: the units in which runs are played, saved and merged."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from des.core.model import Simulator
from des.metrics.tally import Tally


@dataclass(frozen=True, eq=False)
class Chunk:
    span: range
    metrics: dict[str, np.ndarray]
    tally: Tally

    @classmethod
    def play(cls, simulator: Simulator, seed: int, span: range) -> "Chunk":
        batch = simulator(seed, span)
        return cls(span, batch.metrics, Tally.of(batch))


def spans(runs: int, largest: int) -> Iterator[range]:
    """The chunks of runs 0 to `runs` - 1. Their starts depend on `largest` alone, so any job can be extended.

    They grow with the runs before them: a short job still spreads over workers, a long one makes few files, and
    a stopping rule overshoots by little.
    """
    start = 0
    while start < runs:
        size = min(largest, max(1, largest // 16 if largest > 1024 else largest // 256, start // 16))
        yield range(start, min(runs, start + size))
        start += size
