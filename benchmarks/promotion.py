"""The promotion engines on one core, against NumPy shuffling the street-sets pool."""

import time
from collections.abc import Callable

import numpy as np

import des

ROUNDS = 5


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def per_run(game: des.Promotion, runs: int, engine: str = "compiled") -> float:
    return seconds(lambda: des.run(game, runs, seed=1, engine=engine, workers=1).summary()) / runs


def main() -> None:
    game = des.load("street-sets")
    pool, rng = np.arange(25_994, dtype=np.int64), np.random.default_rng(1)
    per_run(game, 2)
    # In turn, so that both meet the same machine.
    rounds = [
        (seconds(lambda: [rng.shuffle(pool) for _ in range(1000)]) / 1000, per_run(game, 2000)) for _ in range(ROUNDS)
    ]
    shuffle, compiled = np.median(rounds, axis=0)
    simpy = per_run(game, 3, "simpy")
    print(f"one shuffle    {shuffle * 1e6:12,.0f} us")
    print(f"compiled run   {compiled * 1e6:12,.0f} us   {compiled / shuffle:8,.2f} shuffles (at most 5)")
    print(f"SimPy run      {simpy * 1e6:12,.0f} us   {simpy / shuffle:8,.0f} shuffles")
    for scale in 4, 16, 64:
        larger = game.vary({"players.earning": {total: count * scale for total, count in game.players.earning.items()}})
        ratio = per_run(larger, 2000 // scale) / scale / compiled
        print(f"{scale:2} x the players: {ratio:.2f} x the time a piece")


if __name__ == "__main__":
    main()
