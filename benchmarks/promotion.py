"""The promotion engines on one core, against NumPy shuffling the street-sets pool and a plain SimPy model."""

import random
import time
from collections import Counter
from collections.abc import Callable, Generator

import numpy as np
import simpy

import des

ROUNDS = 9
REAL = {
    "tickets.pieces": 3,
    "boosts": [{"on": [6, 7], "times": 2}],
    "releases": [{"piece": "Rodeo Drive", "copies": 500, "on": [3, 5]}],
}


def plain_simpy(game: des.Promotion, seed: int) -> float:
    """Street-sets as an analyst would write it, with a shuffled list and a Counter a player. Returns the cost."""
    rng, env, limit = random.Random(seed), simpy.Environment(), game.players.daily_limit or 1
    pool = [piece for piece, copies in (game.print_order or {}).items() for _ in range(copies)]
    rng.shuffle(pool)
    paid, finishers = Counter[str](), []

    def player(total: int) -> Generator[simpy.Event, None, None]:
        hand = Counter[str]()
        for day, pieces in sorted(Counter(slot // limit for slot in rng.sample(range(game.slots), total)).items()):
            yield env.timeout(day + rng.random() - env.now)
            for _ in range(pieces):
                hand[piece := pool.pop()] += 1
                for prize in game.prizes:
                    if prize.needs and piece in prize.needs:
                        paid[prize.name] += hand[piece] <= min(hand[other] for other in prize.needs)
                    elif prize.copies and piece in (prize.of or ()):
                        paid[prize.name] += hand[piece] % prize.copies == 0
                if hand[piece] == 1 and len(hand) == len(game.pieces):
                    finishers.append(env.now)

    for total, count in (game.players.earning or {}).items():
        for _ in range(count):
            env.process(player(total))
    env.run()
    grand, later = game.prize_values[-2:]
    prizes = sum(paid[name] * value for name, value in zip(game.prize_names, game.prize_values, strict=True))
    return prizes + grand + later * max(0, len(finishers) - 1)


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def per_run(game: des.Promotion, runs: int, engine: str = "compiled") -> Callable[[], float]:
    des.run(game, 1, seed=1, engine=engine)  # compiles
    return lambda: seconds(lambda: des.run(game, runs, seed=1, engine=engine, workers=1).summary()) / runs


def in_turn(*timers: Callable[[], float], rounds: int = ROUNDS) -> list[float]:
    """Median times, taken in turn so that all meet the same machine."""
    return np.median([[timer() for timer in timers] for _ in range(rounds)], axis=0).tolist()


def with_moments(count: int) -> des.Promotion:
    prizes = [{"name": "Coffee", "value": 1, "moments": {"count": count}}]
    return des.Promotion(days=7, players={"daily_limit": 10, "earning": {50: count // 25}}, prizes=prizes)


def main() -> None:
    game = des.load("street-sets")
    real, pool, rng = game.vary(REAL), np.arange(25_994, dtype=np.int64), np.random.default_rng(1)
    shuffle, compiled, with_extras = in_turn(
        lambda: seconds(lambda: [rng.shuffle(pool) for _ in range(500)]) / 500, per_run(game, 1000), per_run(real, 200)
    )
    plain, ours = in_turn(lambda: seconds(lambda: plain_simpy(game, 1)), per_run(game, 2, "simpy"), rounds=5)
    a_piece = with_extras / real.forecast_pieces / (compiled / game.forecast_pieces)
    print(f"one shuffle    {shuffle * 1e6:10,.0f} us")
    print(f"compiled run   {compiled * 1e6:10,.0f} us   {compiled / shuffle:.2f} shuffles (at most 5)")
    print(f"SimPy run      {ours * 1e6:10,.0f} us   {ours / plain:.2f} x a plain SimPy model (at most 2.5)")
    print(f"with tickets, boosts and releases: {a_piece:.2f} x the time a piece (at most 1.5)")
    few, many = in_turn(per_run(with_moments(100_000), 20), per_run(with_moments(1_000_000), 2), rounds=3)
    print(f"a million moments and 2 million plays: {many / few:.1f} x the time of a tenth as many")
    for scale in 4, 16, 64:
        larger = game.vary({"players.earning": {total: count * scale for total, count in game.players.earning.items()}})
        usual, large = in_turn(per_run(game, 500), per_run(larger, 512 // scale), rounds=3)
        print(f"{scale:2} x the players: {large / scale / usual:.2f} x the time a piece")


if __name__ == "__main__":
    main()
