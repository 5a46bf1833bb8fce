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
COUNTERS = [
    {"pieces": ["Rodeo Drive"], "hard": 18},
    {"pieces": ["Rodeo Drive", "Broadway"], "soft_from": 6, "step": 0.1, "hard": 12},
    {"pieces": ["Michigan Ave"], "hard": 15},
]


def with_fine_print(game: des.Promotion, ticket_size: int) -> des.Promotion:
    """With tiers, caps, drawings, daily moments, free tickets, breakage, a guaranteed stock and a budget.

    Slots and pity need an unlimited pool, and go neither with each other nor with unopened tickets.
    """
    rate, names = {"low": 0.6, "likely": 0.8, "high": 0.95}, [prize.name for prize in game.prizes]
    segments = [
        {"name": "Gold", "count": 3_000, "visit_chance": 0.25, "pieces_per_visit": 1.5},
        {"name": "Diamond", "count": 950, "visit_chance": 0.8, "pieces_per_visit": 2.4},
    ]
    prizes = [prize | {"claim_rate": rate} for prize in game.describe()["prizes"]]
    prizes[0] |= {"value": {"Gold": 50, "Diamond": 100}}
    prizes[1] |= {"limit": 500, "guaranteed": True}
    weekly = {"on": [3, 7], "winners": 5, "entries": "losing-tickets", "present": True, "weights": {"Diamond": 3}}
    prizes += [
        {"name": "Cash", "value": 500, "drawing": weekly},
        {"name": "Finale", "value": 5_000, "drawing": {"entries": "players"}},
        {"name": "Card", "value": 10, "moments": {"each_day": 50, "hours": [9, 21]}},
        {"name": "Play again", "value": 0, "gives_tickets": 1, "needs": ["Rodeo Drive"], "claim_rate": 0.5},
    ]
    return game.vary(
        {
            "players": {"segments": segments, "open_rate": rate},
            "prizes": prizes,
            "tickets.pieces": ticket_size,
            "grand_prize.claim_rate": 0.9,
            "caps": [{"prizes": names[:3], "per_player": 2, "per": "day"}],
            "budget": {"fixed": {"Agency": 20_000}, "per_claim": 1.5, "contingency": 0.1},
        }
    )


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
    unlimited = game.vary({"pool.unlimited": True})
    others = {
        "fine print, 3 pieces a ticket": with_fine_print(game, 3),
        "fine print, 1 piece a ticket": with_fine_print(game, 1),
        "slots": unlimited.vary({"tickets.slots": [{"count": 2}, {"odds": {"Broadway": 9, "Rodeo Drive": 1}}]}),
        "three pity counters": unlimited.vary({"pity": COUNTERS}),
    }
    for name, other in others.items():
        usual, theirs = in_turn(per_run(game, 500), per_run(other, 200))
        pieces = des.run(other, 200, seed=1, workers=1).summary()["mean"]["pieces_issued"]
        print(f"with {name}: {theirs / pieces / (usual / game.forecast_pieces):.2f} x the time a piece (at most 1.5)")
    few, many = in_turn(per_run(with_moments(100_000), 20), per_run(with_moments(1_000_000), 2), rounds=3)
    print(f"a million moments and 2 million plays: {many / few:.1f} x the time of a tenth as many")
    for scale in 4, 16, 64:
        larger = game.vary({"players.earning": {total: count * scale for total, count in game.players.earning.items()}})
        usual, large = in_turn(per_run(game, 500), per_run(larger, 512 // scale), rounds=3)
        print(f"{scale:2} x the players: {large / scale / usual:.2f} x the time a piece")


if __name__ == "__main__":
    main()
