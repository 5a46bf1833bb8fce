"""The bulk engine against the compiled one, on seeded random games.

    python -m benchmarks.bulk_agreement awkward|mixed|terms [GAMES] [RUNS] [FIRST GAME]

A check fails if its gap passes the bound by over three standard errors. The exit status is then 1.
"""

import sys
import warnings
from typing import NamedTuple

import numpy as np
from scipy import stats

import des
from benchmarks.bulk_games import awkward_game, random_game
from benchmarks.bulk_terms import game_with_terms

BOUNDS = {"mean": 0.005, "sd": 0.05, "P99": 0.01, "by day": 0.01, "winless": 0.005}
ERRORS = 3


class Gap(NamedTuple):
    size: float
    error: float

    @property
    def beyond(self) -> float:
        """What is left of it after sampling error."""
        return max(0.0, abs(self.size) - ERRORS * self.error)


def _of_means(ours: np.ndarray, theirs: np.ndarray) -> Gap:
    return Gap(float(np.mean(ours - theirs)), float(stats.sem(ours - theirs)))


def _p99(costs: np.ndarray) -> Gap:
    ranks = stats.binom.ppf([0.025, 0.975], len(costs), 0.99)
    if ranks[1] >= len(costs):
        raise ValueError(f"{len(costs)} runs cannot bound a 99th percentile from above, so its check could not fail.")
    low, high = np.quantile(costs, ranks / len(costs))
    return Gap(float(np.quantile(costs, 0.99)), (high - low) / 3.92)


def cost_gaps(ours: np.ndarray, theirs: np.ndarray) -> dict[str, Gap]:
    """As shares of `theirs`. The runs are paired, since under one seed the engines meet the same turnouts."""
    our_p99, their_p99 = _p99(ours), _p99(theirs)
    return {
        "mean": _of_means(ours / theirs.mean(), theirs / theirs.mean()),
        "sd": Gap(
            ours.std() / theirs.std() - 1, _of_means(stats.zscore(ours) ** 2, stats.zscore(theirs) ** 2).error / 2
        ),
        "P99": Gap(our_p99.size / their_p99.size - 1, np.hypot(our_p99.error, their_p99.error) / their_p99.size),
    }


def gaps(bulk: des.Result, compiled: des.Result) -> dict[str, Gap]:
    """Of as many runs under one seed."""
    runs, won = bulk.count, [result.table("days")["grand_prize_won"].to_numpy() for result in (bulk, compiled)]
    cost = "total_cost" if "total_cost" in bulk.metrics else "cost"
    both = (runs * (won[0] + won[1]) + 2) / (2 * runs + 4)
    days = map(Gap, won[0] - won[1], np.sqrt(2 * both * (1 - both) / runs))
    return cost_gaps(bulk.values(cost), compiled.values(cost)) | {
        "by day": max(days, key=lambda gap: (gap.beyond, abs(gap.size))),
        "winless": _of_means(bulk.values("winless_share"), compiled.values("winless_share")),
    }


def main(kind: str, games: int = 15, runs: int = 20_000, first: int = 0) -> bool:
    warnings.simplefilter("ignore", des.ResultWarning)
    found = []
    print(f"{'game':>4} {'players':>8} {'runs':>6}", *(f"{name + ' gap, error':>19}" for name in BOUNDS))
    for number in range(first, first + games):
        game = {"awkward": awkward_game, "mixed": random_game, "terms": game_with_terms}[kind](number)
        count = max(400, round(runs * min(1, 10_000 / game.players.count)))
        bulk = des.run(game, count, number, engine="bulk", workers=1)
        if not bulk.approximate:
            print(f"{number:4} {game.players.count:8,}  every player is played, so there is nothing to check")
            continue
        found.append(gaps(bulk, des.run(game, count, number, engine="compiled", workers=1)))
        cells = (f"{gap.size:+11.4f} {gap.error:7.4f}" for gap in found[-1].values())
        print(f"{number:4} {game.players.count:8,} {count:6,}", *cells, flush=True)
    worst = {name: max(each[name].beyond for each in found) for name in BOUNDS}
    for name, bound in BOUNDS.items():
        sizes, errors = np.abs([each[name] for each in found]).T
        print(
            f"{name}: bound {bound}, median gap {np.median(sizes):.4f}, largest {sizes.max():.4f}, "
            f"median error {np.median(errors):.4f}, at most {worst[name]:.4f} beyond sampling error"
        )
    return all(worst[name] <= bound for name, bound in BOUNDS.items())


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1], *map(int, sys.argv[2:])))
