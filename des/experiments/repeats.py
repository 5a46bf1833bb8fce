"""Playing runs of users' code again. A run that depends on more than the seed and its number gives wrong figures."""

import io
import time
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from des.core.errors import ModelError
from des.core.global_generators import Seedings, add_seedings
from des.core.model import Simulator
from des.core.wording import number
from des.experiments.chunks import Chunk

_MOST_REPEATS = 31
_SHARE_TO_REPEAT, _SECONDS_OF_REPEATS = 0.05, 0.1  # at each end of a job
_TOO_BRIEF_TO_MATTER = 0.005  # seconds

MEND = (
    "Draw only from the generator that the code is given, and carry nothing from one run to the next in a global or "
    "a closure. If it need not repeat, pass repeatable=False to des.run or des.model."
)


def doubling(runs: int) -> Iterator[range]:
    return (range(2**power - 1, min(runs, 2 ** (power + 1) - 1)) for power in range(runs.bit_length()))


def _affordable(runs: int, job_runs: int) -> Iterator[range]:
    """Ever longer spans of `runs`, for as long as playing them adds little to the job."""
    started = time.perf_counter()
    for span in doubling(min(runs, _MOST_REPEATS)):
        yield span
        budget = _SECONDS_OF_REPEATS if 2 * span.stop <= _SHARE_TO_REPEAT * job_runs else _TOO_BRIEF_TO_MATTER
        if time.perf_counter() - started > budget:
            return


def play_quietly(simulator: Simulator, title: str, seed: int, span: range) -> Chunk:
    with redirect_stdout(io.StringIO()):  # whatever the model prints, it prints once
        return Chunk.play(simulator, title, seed, span)


def first_runs(simulator: Simulator, title: str, seed: int, job_runs: int) -> list[Chunk]:
    return [play_quietly(simulator, title, seed, span) for span in _affordable(job_runs, job_runs)]


def difference(span: range, one: Mapping[str, Any], other: Mapping[str, Any]) -> str | None:
    """The first metric on which two playings of these runs disagree, in words."""
    for name, values in one.items():
        ours = np.array(values, float, ndmin=1)
        if name not in other and not np.nan_to_num(ours).any():  # as for an entity that never came in these runs
            continue
        theirs = np.broadcast_to(np.array(other.get(name, np.inf), float), ours.shape)
        differs = ~np.isclose(ours, theirs, rtol=1e-9, atol=1e-12, equal_nan=True)
        if differs.any():
            index = differs.argmax()
            figures = number(ours[index]), number(theirs[index])
            if figures[0] == figures[1]:
                figures = f"{ours[index]:.12g}", f"{theirs[index]:.12g}"
            return f"in run {span[index]}, {name} is {figures[0]} against {figures[1]}"
    return None


def chunk_difference(one: Chunk, other: Chunk) -> str | None:
    in_tables = None if one.sums.repeats(other.sums) else "the tables differ"
    return difference(one.span, one.metrics, other.metrics) or in_tables


class Ends:
    """A job's first and last chunks so far: enough to hold the runs that may be played again."""

    def __init__(self) -> None:
        self.first: list[Chunk] = []
        self.last: list[Chunk] = []
        self.seedings: Seedings = {}
        """The seeds that any of its runs set."""

    def add(self, chunk: Chunk) -> None:
        add_seedings(self.seedings, chunk.seedings)
        if chunk.span.start < _MOST_REPEATS:
            self.first.append(chunk)
        self.last = [kept for kept in self.last if chunk.span.stop - kept.span.stop < _MOST_REPEATS] + [chunk]

    @property
    def runs(self) -> int:
        return self.last[-1].span.stop


class Repeats:
    """A job's first and last runs, played again. The first came before any state built up, and the last after."""

    def __init__(self, simulator: Simulator, title: str, seed: int, ends: Ends) -> None:
        self._simulator, self._title, self._seed, self._runs = simulator, title, seed, ends.runs
        self._seedings = ends.seedings  # saved runs have none until they are played again
        self._seconds_a_run = 0.0
        self.difference = self._first_difference(ends)
        """What came out differently, if anything did."""

    def _first_difference(self, ends: Ends) -> str | None:
        half = (self._runs + 1) // 2
        try:
            for span in _affordable(half, self._runs):
                if found := self._compare(span, ends.first):
                    return found
            for back in _affordable(self._runs - half, self._runs):
                if found := self._compare(range(self._runs - back.stop, self._runs - back.start), ends.last):
                    return found
            # Only the totals of tables are kept, so one run is played twice to compare its own.
            if ends.first[0].sums.tables and self._seconds_a_run < _SECONDS_OF_REPEATS / 2:
                return chunk_difference(self._play(range(1)), self._play(range(1)))
        except ModelError as error:
            return str(error).splitlines()[0].rstrip(".")
        return None

    def _compare(self, span: range, chunks: list[Chunk]) -> str | None:
        start = span.start - chunks[0].span.start
        before = {
            name: np.concatenate([chunk.metrics[name] for chunk in chunks])[start : start + len(span)]
            for name in chunks[0].metrics
            if all(name in chunk.metrics for chunk in chunks)
        }
        return difference(span, before, self._play(span).metrics)

    def _play(self, span: range) -> Chunk:
        started = time.perf_counter()
        chunk = play_quietly(self._simulator, self._title, self._seed, span)
        self._seconds_a_run = (time.perf_counter() - started) / len(span)
        add_seedings(self._seedings, chunk.seedings)
        return chunk
