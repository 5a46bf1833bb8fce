"""Two workers against one on a long job: python benchmarks/workers.py [PROMOTION_RUNS [FUNCTION_RUNS]]

The aim is at least 1.7 times, start-up included. It needs two idle cores.
"""

import sys
import time

import numpy as np

import des

ROUNDS = 3


def walk(rng: np.random.Generator, steps: int = 1_000) -> dict[str, float]:
    place = furthest = 0
    for _ in range(steps):
        place += 1 if rng.random() < 0.5 else -1
        furthest = max(furthest, abs(place))
    return {"furthest": furthest}


def measure(model: des.Model, runs: int) -> None:
    des.run(model, 1, seed=1, workers=1)  # compiles
    timings, results = [], []
    for workers in (1, 2) * ROUNDS:  # in turn, since a shared machine's speed drifts
        started = time.perf_counter()
        results.append(des.run(model, runs, seed=1, workers=workers))
        timings.append(time.perf_counter() - started)
    seconds = np.median(np.reshape(timings, (ROUNDS, 2)), axis=0)
    print(
        f"{model.title}, {runs:,} runs: {seconds[0]:.1f} s on one worker, {seconds[1]:.1f} s on two, "
        f"{seconds[0] / seconds[1]:.2f} times; identical runs: {results[0].runs.equals(results[1].runs)}"
    )


def main(promotion_runs: int = 50_000, function_runs: int = 80_000) -> None:
    measure(des.load("street-sets"), promotion_runs)
    measure(des.model(walk), function_runs)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
