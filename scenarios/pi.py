"""Estimate pi from random points in a square, and watch the estimate settle."""

import math
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import des


def dart(rng: np.random.Generator) -> dict[str, float]:
    x, y = rng.random(2)
    return {"pi": 4 * (x * x + y * y < 1)}


def main(runs: int = 100_000) -> des.Result:
    result = des.run(dart, runs, seed=1)
    print(f"{runs:,} points, seed {result.seed}. The answer is {math.pi:.5f}.")
    print(result.summary()[["mean", "low", "high"]])

    figure = Figure(figsize=(7, 4), layout="constrained")
    des.plots.convergence(result, "pi", figure.subplots(), truth=math.pi)
    Path("out").mkdir(exist_ok=True)
    figure.savefig("out/pi.png")
    return result


if __name__ == "__main__":
    main()
