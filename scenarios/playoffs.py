"""A seeded playoff bracket as a SimPy model. Do longer series help the best team?"""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import des

SEASON_WINS = (60, 56, 53, 50, 48, 46, 44, 42)  # made up, best seed first
Process = Generator[Any, Any, Any]


def playoffs(env: Any, rng: np.random.Generator, best_of: int = 7, wins: tuple[int, ...] = SEASON_WINS) -> Process:
    """Time counts days. A series starts as soon as both of its teams are known."""

    def winner(seed: int, field: int) -> Process:
        """Who takes the place that `seed` would have among the last `field` teams, if there were no upsets."""
        if field >= len(wins):
            return seed
        sides = [env.process(winner(side, 2 * field)) for side in (seed, 2 * field - 1 - seed) if side < len(wins)]
        yield env.all_of(sides)
        if len(sides) == 1:  # a bye
            return sides[0].value
        one, other = (side.value for side in sides)
        games = {one: 0, other: 0}
        while max(games.values()) <= best_of // 2:
            yield env.timeout(2)
            victor = one if rng.random() < wins[one] / (wins[one] + wins[other]) else other
            games[victor] += 1
        env.log("series", winner=victor + 1, loser=one + other - victor + 1, games=sum(games.values()))
        return victor

    champion = yield env.process(winner(0, 1))
    return {"top_seed_wins": champion == 0, "days": env.now}


def main(runs: int = 10_000) -> pd.DataFrame:
    frame = des.sweep(playoffs, {"wins": [(60, 42), SEASON_WINS], "best_of": [5, 7, 9]}, runs, seed=1)
    frame["wins"] = frame["wins"].map(len)
    frame = frame.rename(columns={"wins": "teams"})
    print(f"{runs:,} playoffs each, seed 1. With two teams, 60 wins meet 42.")
    print(frame[["teams", "best_of", "metric", "mean", "low", "high"]].to_string(index=False))

    figure = Figure(figsize=(7, 4), layout="constrained")
    des.plots.sweep_curve(frame, "best_of", "top_seed_wins", figure.subplots())
    Path("out").mkdir(exist_ok=True)
    figure.savefig("out/playoffs.png")
    return frame


if __name__ == "__main__":
    main()
