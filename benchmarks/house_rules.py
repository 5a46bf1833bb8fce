"""How fast users' own White Elephant rules are, on one core: python -m benchmarks.house_rules"""

import numpy as np

import des
from benchmarks.white_elephant import cpu_seconds
from scenarios import quigley

TIMES_FASTER = 100
PLAYERS = quigley.CORRELATED.players


def one_game_at_a_time(games: int) -> None:
    """Quigley's party with no mix, tastes function or peeking: new ratings and strategies for each game, on SimPy."""
    rng = np.random.default_rng(1)
    for seed in range(games):
        ratings = np.minimum(1, 0.7 * rng.random(PLAYERS) + 0.51**0.5 * rng.random((PLAYERS, PLAYERS)))

        def beat_the_pile(turn: des.Turn, ratings: np.ndarray = ratings) -> int:
            pile = (ratings[turn.seat - 1].sum() - turn.values.sum()) / turn.wrapped
            return turn.favourite if turn.values[turn.favourite] > pile else des.OPEN

        mix = [
            "never",
            "always",
            quigley.coin_toss,
            "above-average",
            {"name": "threshold", "above": 0.6},
            beat_the_pile,
        ]
        seats = {seat: mix[row] for seat, row in enumerate(rng.integers(len(mix), size=PLAYERS), 1)}
        plays = {"seats": seats, "ties": "earliest-seat"}
        game = quigley.CORRELATED.vary({"tastes.ratings": ratings, "strategies": plays})
        game.simulator("simpy")(seed, range(1))


def main(runs: int = 100_000) -> bool:
    """Prints the speeds, and says whether they meet their target. Compiling is left out."""
    des.run(quigley.CORRELATED, 2, 1, workers=1)
    fast = runs / cpu_seconds(lambda: des.run(quigley.CORRELATED, runs, 1, workers=1))
    slow = 50 / cpu_seconds(lambda: one_game_at_a_time(50))
    print(f"Quigley's party: {fast:,.0f} games a second, {fast / slow:,.0f} times the {slow:,.0f} of one at a time")
    return fast > TIMES_FASTER * slow


if __name__ == "__main__":
    raise SystemExit(not main())
