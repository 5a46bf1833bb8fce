"""The first passenger sits at random, as does anyone who finds their seat taken. Does the last get their own?"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import des


def board(rng: np.random.Generator, seats: int = 100) -> dict[str, float]:
    free, displaced = set(range(seats)), 0
    for passenger in range(seats - 1):
        if passenger > 0 and passenger in free:
            free.remove(passenger)
        else:
            free.remove(sorted(free)[rng.integers(len(free))])
            displaced += passenger > 0
    own_seat = seats - 1 in free
    return {"last_gets_own_seat": own_seat, "displaced": displaced + (not own_seat)}


def main(runs: int = 20_000) -> des.Result:
    result = des.run(board, runs, seed=1)
    print(f"{runs:,} flights, seed {result.seed}. The last passenger's chance is 1/2.")
    print(result.summary()[["mean", "low", "high"]])

    figure = Figure(figsize=(7, 4), layout="constrained")
    des.plots.convergence(result, "last_gets_own_seat", figure.subplots(), truth=0.5)
    Path("out").mkdir(exist_ok=True)
    figure.savefig("out/boarding.png")
    return result


if __name__ == "__main__":
    main()
