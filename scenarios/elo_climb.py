"""How many games does a 2847-strength chess player need to climb from a rating of 1000, always meeting equals?"""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import des


def climb(env: Any, rng: np.random.Generator, strength: float = 2847, start: float = 1000) -> Generator[Any, None, Any]:
    """Time counts games."""
    rating, master = start, False
    while rating < strength:
        master = master or rating > 2400
        k = 10 if master else 20 if env.now > 30 else 40
        won = rng.random() < 1 / (1 + 10 ** ((rating - strength) / 400))
        rating += k * (won - 0.5)
        yield env.timeout(1)
        env.log("win" if won else "loss", rating=rating)
    return {"games": env.now}


def main(runs: int = 5_000) -> des.Result:
    result = des.run(climb, runs, seed=1)
    print(f"{runs:,} climbs, seed {result.seed}.")
    print(result.summary()[["mean", "low", "high", "sd"]])

    figure = Figure(figsize=(11, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    des.plots.histogram(result, "games", left)
    des.plots.path(result.replay(0), "rating", right).set_xlabel("Games")
    Path("out").mkdir(exist_ok=True)
    figure.savefig("out/elo-climb.png")
    return result


if __name__ == "__main__":
    main()
