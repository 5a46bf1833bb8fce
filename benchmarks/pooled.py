"""How often the intervals of pooled percentiles hold the exact truth, and memory: python benchmarks/pooled.py [SEEDS]

To play so many runs, the waits come from a plain loop and not from SimPy. They are pooled by the code that pools a
measured model's.
"""

import heapq
import sys
import tempfile
import tracemalloc
import warnings
from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, optimize, stats

import des
from des.metrics.pooled import ALL, Pooled, Sample
from des.metrics.pooled_figures import PERCENTILES, figure

MOST_PRESENT, MOMENTS = 200, 2000


class Queue(NamedTuple):
    """M/M/c from empty. Those who come from `warmup` to `until` count, however late they are served."""

    servers: int
    gap: float
    service: float
    warmup: float
    until: float

    def waits(self, rng: np.random.Generator) -> np.ndarray:
        times = np.sort(rng.uniform(0, self.until, rng.poisson(self.until / self.gap)))
        free, waits = [0.0] * self.servers, []
        for time, service in zip(times.tolist(), rng.exponential(self.service, len(times)).tolist(), strict=True):
            waits.append(max(free[0] - time, 0))
            heapq.heapreplace(free, time + waits[-1] + service)
        return np.array(waits)[times >= self.warmup]

    def percentiles(self) -> dict[str, float]:
        """Kolmogorov's equations give how many a newcomer finds, and the wait behind so many is an Erlang time."""
        present, step = np.arange(MOST_PRESENT), (self.until - self.warmup) / MOMENTS
        flows = np.diag(np.full(MOST_PRESENT - 1, 1 / self.gap), 1)
        flows += np.diag(np.minimum(present[1:], self.servers) / self.service, -1)
        flows -= np.diag(flows.sum(axis=1))
        chances, onward = [linalg.expm(flows * (self.warmup + step / 2))[0]], linalg.expm(flows * step)
        for _ in range(MOMENTS - 1):
            chances.append(chances[-1] @ onward)
        found = np.mean(chances, axis=0)[self.servers :]
        behind = stats.gamma(np.arange(1, len(found) + 1), scale=self.service / self.servers)

        def excess(wait: float, level: float) -> float:
            return found @ behind.sf(wait) - (1 - level)

        levels = {name: level for name, level in PERCENTILES.items() if excess(0, level) > 0}  # the others are 0
        return {name: optimize.brentq(excess, 0, 1e4, (level,)) for name, level in levels.items()}


CASES = {
    "A short day from empty: 3 servers at 83%, 60 patients": (Queue(3, 8, 20, 0, 480), (20, 50, 200)),
    "M/M/10 at 80%, 1,000 calls after a warm-up": (Queue(10, 0.5, 4, 100, 600), (20, 100)),
    "M/M/1 at 60%, 200 jobs after a warm-up": (Queue(1, 1, 0.6, 50, 250), (20, 100)),
}


def coverage(queue: Queue, runs: int, seeds: int) -> dict[str, float]:
    truths = queue.percentiles()
    held = dict.fromkeys(truths, 0)
    for seed in range(seeds):
        rng = np.random.default_rng([seed, runs])
        pooled = Pooled.of({run: {("wait", ALL): Sample.of(queue.waits(rng))} for run in range(runs)})
        for name, truth in truths.items():
            low, high = figure(pooled, "wait", ALL, name).interval()
            held[name] += low <= truth <= high
    return {name: count / seeds for name, count in held.items()}


def day(env: des.Environment, rng: np.random.Generator) -> Generator[Any, Any, None]:
    env.measure(closes=480)
    doctors = env.resource("doctors", 3)

    def patient() -> Generator[Any, Any, None]:
        with env.entity("patient"), doctors.request() as turn:
            yield turn
            yield env.timeout(rng.exponential(20))

    for gap in env.arrivals("patients", 1 / 8):
        yield env.timeout(gap)
        env.process(patient())


def peak(runs: int) -> int:
    """The most bytes, when the runs are saved, and so no metric's values are kept."""
    with tempfile.TemporaryDirectory() as folder:
        tracemalloc.start()
        des.run(day, runs, seed=1, workers=1, out=folder).table("pooled")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return most


def main(seeds: int = 1000) -> None:
    warnings.simplefilter("ignore", des.ResultWarning)
    for title, (queue, counts) in CASES.items():
        print(f"{title}. Exact: {', '.join(f'{name} {x:.4g}' for name, x in queue.percentiles().items())}")
        for runs in counts:
            shares = ", ".join(f"{name} {share:.1%}" for name, share in coverage(queue, runs, seeds).items())
            print(f"  {runs:4} runs: {shares} of {seeds:,} seeds", flush=True)
    peak(10)  # which loads the libraries
    print(f"Peak memory: {peak(500) / 1e6:.1f} MB for 500 days, and {peak(2500) / 1e6:.1f} MB for 2,500")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
