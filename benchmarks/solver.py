"""The solver on seeded random games whose aims are known to be reachable.

    python benchmarks/solver.py [GAMES] [FIRST GAME]

Every design, the alternatives too, is played again on a fresh seed. It must meet the aims there, and keep its winner.
"""

import sys
import time
from typing import Any

import numpy as np

import des

RUNS = 5_000
FRESH_SEED = 1_000_000


def random_game(rng: np.random.Generator) -> des.Promotion:
    """A board of four to seven pieces, one of them scarce, with a few of the mechanics of real promotions."""
    days, names = int(rng.integers(7, 22)), list("ABCDEFG"[: rng.integers(4, 8)])
    pieces = {name: int(rng.integers(10, 60)) for name in names} | {names[-1]: int(rng.integers(1, 5))}
    keys: dict[str, Any] = {
        "days": days,
        "pieces": pieces | ({"Blank": int(rng.integers(30, 200))} if rng.random() < 0.5 else {}),
        "pool": {"unlimited": True} if rng.random() < 0.2 else {"margin": 0.3},
        "prizes": [
            {"name": "Pair", "needs": names[:2], "value": int(rng.integers(2, 10))},
            {"name": "Run", "needs": names[-3:], "value": int(rng.integers(10, 80)), "per_player": 1},
        ],
        "grand_prize": {"value": 500, "later_value": int(rng.integers(0, 100)), "needs": names},
    }
    if rng.random() < 0.5:
        earning = {1: int(rng.integers(50, 150)), 6: int(rng.integers(20, 60)), 2 * days: int(rng.integers(5, 20))}
        keys["players"] = {"daily_limit": 3, "earning": earning, "pacing": rng.choice(["spread", "early", "late"])}
    else:
        casual = {"count": int(rng.integers(80, 200)), "visit_chance": 0.15}
        keen = {"count": int(rng.integers(10, 30)), "visit_chance": 0.6, "pieces_per_visit": 2.5}
        keys["players"] = {"segments": [casual, keen]}
    extras: dict[str, Any] = {
        "tickets": {"pieces": 2},
        "boosts": [{"on": [3, 6], "times": 2}],
        "forecast": {"turnout": {"low": 0.85, "likely": 1, "high": 1.2}},
        "trading": {"share": 0.3},
    }
    if "margin" in keys["pool"]:
        extras["releases"] = [{"piece": names[-1], "copies": "all", "on": [2, days // 2]}]
    return des.Promotion(**keys, **{key: value for key, value in extras.items() if rng.random() < 0.25})


def figures(game: des.Promotion, runs: int, seed: int) -> dict[str, Any]:
    result = des.run(game, runs, seed, workers=1)
    summary = result.summary()
    return {
        "cost": summary.loc["cost", "p95"],
        "winner": summary.loc["grand_prize_won", "mean"],
        "later": summary.loc["later_finishers", "mean"],
        "stock_out": summary.loc["stock_out", "mean"],
        "won_before": [0, 0, *result.table("days")["grand_prize_won"]],
    }


def missed(aims: dict[str, Any], seen: dict[str, Any], before: dict[str, Any]) -> list[str]:
    """Judged apart from the solver's own code."""
    least, most = aims.get("win_chance", (before["winner"] - 0.05, 1))
    fewest, most_later = aims.get("later_finishers", (0, np.inf))
    holds = {
        "budget": seen["cost"] <= aims.get("budget", np.inf),
        "winner": least <= seen["winner"] <= most,
        "early": seen["won_before"][aims.get("not_before", 0)] <= 0.05,
        "later": fewest <= seen["later"] <= most_later,
    }
    return [name for name, is_met in holds.items() if not is_met]


def random_case(number: int, runs: int = RUNS) -> tuple[des.Promotion, dict[str, Any]]:
    """A game, and aims that it misses. They are reachable, since they lie just outside a variant's own figures."""
    rng = np.random.default_rng(number)
    while True:
        game = random_game(rng)
        assert game.grand_prize
        before, scarce = figures(game, runs, 1), (game.grand_prize.needs or ())[-1]
        changes: dict[str, Any] = {"pieces": {name: x * rng.lognormal(0, 0.4) for name, x in game.pieces.items()}}
        if game.print_order and rng.random() < 0.5:
            changes["releases"] = [{"piece": scarce, "copies": "all", "on": int(rng.integers(3, game.days))}]
        try:
            variant = figures(game.vary(changes), runs, 2)
        except des.InputError:  # a piece rounds to no copy
            continue
        offered = {
            "budget": round(1.04 * variant["cost"]),
            "not_before": int(np.searchsorted(variant["won_before"][: game.days + 1], 0.03)) - 1,
            "later_finishers": (0.75 * variant["later"], 1.25 * variant["later"] + 0.1),
        }
        chances = {"budget": 0.7, "not_before": 0.6, "later_finishers": 0.15}
        aims = {name: aim for name, aim in offered.items() if rng.random() < chances[name]}
        if variant["winner"] < before["winner"] - 0.02 or rng.random() < 0.1:
            aims["win_chance"] = max(0, variant["winner"] - 0.05), min(1, variant["winner"] + 0.05)
        if variant["stock_out"] <= before["stock_out"] + 0.02 and missed(aims, before, before):
            return game, aims


def faults(game: des.Promotion, aims: dict[str, Any], found: Any, runs: int) -> list[str]:
    before = figures(game, runs, FRESH_SEED)
    if not found.designs:
        return [f"no design: {', '.join(found.conflict)}"]
    return [
        f'"{design.name}" misses {name}'
        for design in found.designs
        for name in missed(aims, figures(design.game, runs, FRESH_SEED + 1), before)
    ]


def main(games: int = 30, first: int = 0) -> int:
    failed = designs = 0
    for number in range(first, first + games):
        game, aims = random_case(number)
        began = time.process_time()
        found = des.design(game, **aims, runs=RUNS, seed=number, workers=1)
        seconds, wrong = time.process_time() - began, faults(game, aims, found, 2 * RUNS)
        failed, designs = failed + bool(wrong), designs + len(found.designs)
        names = ", ".join(design.name for design in found.designs)
        print(f"{number:3} {seconds:4.0f} s  {' '.join(aims)}: {names}. {'; '.join(wrong) or 'ok'}", flush=True)
    print(f"{games - failed} of {games} games hold, with {designs} designs")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
