"""How often a reforecast's 90% interval holds the final cost, when the players are not as forecast.

Each world has a random pace, from 0.6 to 1.5 times the forecast's, or a trend. It is played here in plain NumPy, apart
from the engines, and reforecast from part way through. The script exits with 1 if the worlds with a table, those with
segments or those with a trend are held outside 85 to 95% of the time, or if any one case clearly is.

    python benchmarks/reforecast_coverage.py [WORLDS] [CASE...]
"""

import sys
import warnings
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

import des
from des.games.promotion.spec.history import Actuals

SEED, RUNS, WORLDS, DAYS = 1, 100, 150, 21
LEAST, MOST = 0.85, 0.95
SLOWEST, FASTEST = 0.6, 1.5
TREND, LEVELS_OFF = 0.03, 12  # the daily change of a rising or falling pace, and the day when it may stop
RATIOS = {"A": 5, "B": 3, "C": 2}
PRIZES = [{"name": "Instant", "needs": ["C"], "value": 1}, {"name": "Set", "needs": ["A", "B", "C"], "value": 3}]
TABLE = {"daily_limit": 4, "earning": {2: 200, 5: 120, 12: 60, 25: 30, 40: 10}}
ONE_SEGMENT = {"segments": [{"count": 300, "visit_chance": 0.45, "pieces_per_visit": 5}]}
TIERS = {
    "segments": [
        {"count": 600, "visit_chance": 0.06, "pieces_per_visit": 1},
        {"count": 120, "visit_chance": [0.1, 0.1, 0.1, 0.2, 0.3, 0.4, 0.3], "pieces_per_visit": 2.5},
        {"count": 20, "visit_chance": 0.45, "pieces_per_visit": 5},
    ]
}
FIRST_POOL, REFILL, REFILL_DAY = 700, 10_000, 8


class Case(NamedTuple):
    players: dict[str, Any]
    differences: str
    """How the world differs from the forecast: words that `tickets_earned` looks for."""
    day: int = 7
    runs_dry: bool = False
    """Whether most of the pool is held back until REFILL_DAY."""
    from_history: bool = False
    """Whether the plan has a past run of these players, in place of their forecast."""
    may_err_wide: bool = False
    """Whether most players have yet to appear. These worlds have exactly the forecast's, which nobody could know."""


CASES = {
    "table": Case(TABLE, "pieces"),
    "table, from day 2": Case(TABLE, "pieces", day=2),
    "table, early pacing": Case(TABLE | {"pacing": "early"}, "pieces", day=4),
    "table, late pacing": Case(TABLE | {"pacing": "late"}, "pieces", day=17, may_err_wide=True),
    "table, another mix": Case(TABLE, "pieces mix"),
    "table, a dry pool": Case(TABLE, "pieces", day=9, runs_dry=True),
    "one segment, visits": Case(ONE_SEGMENT, "visits"),
    "one segment, pieces a visit": Case(ONE_SEGMENT, "pieces"),
    "tiers, visits": Case(TIERS, "visits"),
    "tiers, visits, pieces and turnout": Case(TIERS, "visits pieces turnout"),
    "tiers, each at its own pace": Case(TIERS, "visits apart"),
    "tiers, uneven visits": Case(TIERS, "visits uneven"),
    "tiers, a dry pool": Case(TIERS, "visits", day=9, runs_dry=True),
    "a history of tiers": Case(TIERS, "visits", from_history=True),
    "one segment, rising": Case(ONE_SEGMENT, "rising", day=12),
    "one segment, falling": Case(ONE_SEGMENT, "falling", day=12),
    "one segment, rising until now": Case(ONE_SEGMENT, "rising levels", day=12),
    "table, rising": Case(TABLE, "rising", day=14),
    "table, falling": Case(TABLE, "falling", day=14),
}


def tickets_earned(players: dict[str, Any], differences: str, rng: np.random.Generator) -> np.ndarray:
    """[player, day]."""
    rows = players.get("segments") or [{"count": count} for count in players["earning"].values()]

    def factor(word: str, apart: bool = False) -> np.ndarray:
        """By row. With `apart`, each has its own."""
        drawn = rng.uniform(SLOWEST, FASTEST, len(rows) if apart else 1)
        return np.resize(drawn if word in differences else 1.0, len(rows))

    def rounded(amounts: np.ndarray) -> np.ndarray:
        return (amounts + rng.random(amounts.shape)).astype(int)

    rate = TREND * (("rising" in differences) - ("falling" in differences))
    trend = (1 + rate) ** np.minimum(np.arange(DAYS), LEVELS_OFF - 1 if "levels" in differences else DAYS)
    counts = rounded(np.array([row["count"] for row in rows]) * factor("turnout") * factor("mix", apart=True))
    if "earning" in players:
        totals, limit = rounded(np.repeat(list(players["earning"]) * factor("pieces"), counts)), players["daily_limit"]
        slots = np.arange(DAYS * limit) < totals[:, None]
        in_order = {"early": slots, "late": slots[:, ::-1], "spread": rng.permuted(slots, axis=1)}
        tickets = in_order[players.get("pacing", "spread")].reshape(-1, DAYS, limit).sum(axis=2)
        return rng.binomial(tickets, trend / trend.max()) if rate else tickets
    chance = np.array([np.resize(row["visit_chance"], DAYS) for row in rows]) * trend
    chance = np.repeat(chance * factor("visits", "apart" in differences)[:, None], counts, axis=0)
    size = np.repeat([row["pieces_per_visit"] for row in rows] * factor("pieces"), counts)[:, None] + 0 * chance
    return (rng.random(chance.shape) < chance) * (rng.geometric(1 / size) if "uneven" in differences else rounded(size))


def handed_out(tickets: np.ndarray, runs_dry: bool, rng: np.random.Generator) -> Actuals:
    day, player = (np.repeat(each, tickets.T[tickets.T > 0]) for each in np.nonzero(tickets.T))
    order = np.lexsort((rng.random(tickets.shape)[player, day], day))
    player, day = player[order], day[order] + 1
    if runs_dry:
        served = (np.arange(len(day)) < FIRST_POOL) | (day >= REFILL_DAY)
        player, day = player[served], day[served]
        first, refill = (np.repeat(range(3), list(copies_in(size).values())) for size in (FIRST_POOL, REFILL))
        early, first = np.count_nonzero(day < REFILL_DAY), rng.permutation(first)
        piece = np.append(first[:early], rng.permutation(np.append(first[early:], refill)))[: len(day)]
    else:
        piece = rng.choice(3, len(day), p=np.array(list(RATIOS.values())) / 10)
    return Actuals(np.arange(len(tickets)).astype(str), player, day, piece)


def copies_in(size: int) -> dict[str, int]:
    return {name: size * ratio // 10 for name, ratio in RATIOS.items()}


def cost_of(draws: Actuals) -> int:
    hands = np.bincount(draws.player * 3 + draws.piece, minlength=3 * len(draws.ids)).reshape(-1, 3)
    return int(hands[:, 2].sum() + 3 * hands.min(axis=1).sum())


def plan_of(case: Case, rng: np.random.Generator) -> des.Promotion:
    plan = des.Promotion(days=DAYS, pieces=RATIOS, pool={"unlimited": True}, players=case.players, prizes=PRIZES)
    if case.runs_dry:
        releases = [{"piece": name, "copies": copies, "on": REFILL_DAY} for name, copies in copies_in(REFILL).items()]
        return plan.vary({"pool.size": FIRST_POOL + REFILL, "releases": releases})
    if case.from_history:
        past = tickets_earned(case.players, "", rng)
        past = past[past.any(axis=1)]
        (player, day), ids = np.nonzero(past), np.arange(len(past)).astype(str)
        return plan.vary({"players.history": {"ids": ids, "player": player, "day": day + 1, "pieces": past[past > 0]}})
    return plan


def is_held(name: str, world: int, runs: int = RUNS) -> bool:
    case, rng = CASES[name], np.random.default_rng([SEED, world, *name.encode()])
    draws = handed_out(tickets_earned(case.players, case.differences, rng), case.runs_dry, rng)
    with warnings.catch_warnings(action="ignore", category=des.ResultWarning):
        costs = des.reforecast(plan_of(case, rng), draws, case.day, runs, world, workers=1).result.values("cost")
    low, high = np.quantile(costs, [0.05, 0.95], method="weibull")  # which holds 90% of further runs, however few
    return bool(low <= cost_of(draws) <= high)


def reported(label: str, held: list[bool]) -> tuple[float, float, float]:
    share, low, high = des.mean_interval(held)
    print(f"{label:36} {share:.1%} ({low:.1%} to {high:.1%}) of {len(held):,} worlds", flush=True)
    return share, low, high


def main() -> None:
    worlds, names = int(sys.argv[1]) if len(sys.argv) > 1 else WORLDS, sys.argv[2:] or CASES
    print(f"{RUNS} runs a world, seed {SEED}; 95% intervals")
    pooled, missed = defaultdict[str, list[bool]](list), False
    for name in names:
        case, held = CASES[name], [is_held(name, world) for world in range(worlds)]
        _, low, high = reported(name, held)
        missed |= high < LEAST or (low > MOST and not case.may_err_wide)
        if "rising" in case.differences or "falling" in case.differences:
            pooled["All with a trend"] += held
        elif not case.from_history:
            pooled["All with a table" if "earning" in case.players else "All with segments"] += held
    shares = [reported(label, held)[0] for label, held in pooled.items()]
    sys.exit(int(missed or not all(LEAST <= share <= MOST for share in shares)))


if __name__ == "__main__":
    main()
