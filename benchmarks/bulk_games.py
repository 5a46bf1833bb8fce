"""Seeded random games for the bulk engine: ordinary ones that mix its mechanics, and ones that are awkward to count."""

from typing import Any

import numpy as np

import des

SIZES = 5_000, 5_000, 10_000, 5_000, 20_000, 5_000, 10_000, 50_000, 5_000, 10_000, 5_000, 200_000


def random_game(number: int, players: int | None = None) -> des.Promotion:
    rng = np.random.default_rng(number)
    players = players or SIZES[number % len(SIZES)]

    def pick(*options: Any) -> Any:
        return options[rng.integers(len(options))]

    def maybe(chance: float, /, **keys: Any) -> dict[str, Any]:
        return {key: value for key, value in keys.items() if rng.random() < chance}

    def some(names: list[str], least: int, most: int, replace: bool = False) -> list[str]:
        return rng.choice(names, rng.integers(least, most + 1), replace=replace).tolist()

    days, limit = pick(3, 7, 10, 14), pick(1, 2, 3)
    counts = np.maximum(1, rng.multinomial(players, [0.55, 0.3, 0.12, 0.03])).tolist()
    counts[0] += players - sum(counts)
    if rng.random() < 0.4:
        habits = (0.05, 1), ([0.3, 0.1, 0.1, 0.1, 0.2, 0.4, 0.5], 1), (0.5, 1.5), (0.9, 2)
        segments = [
            {"count": count, "visit_chance": chance, "pieces_per_visit": each}
            for count, (chance, each) in zip(counts, habits, strict=True)
        ]
        crowd: dict[str, Any] = {"segments": segments}
    else:
        totals = [min(total, days * limit) for total in (pick(0, 1), 3, 8, 24)]
        earning = {total: sum(n for n, t in zip(counts, totals, strict=True) if t == total) for total in totals}
        crowd = {"earning": earning, "daily_limit": limit, "pacing": pick("spread", "spread", "early", "late")}
    turnout = pick(1.15, {"low": 0.9, "likely": 1, "high": 1.3})
    keys: dict[str, Any] = {
        "days": days,
        "players": crowd | maybe(0.2, hours=[0] * 6 + [1] * 12 + [4] * 6),
        "tickets": maybe(0.3, pieces=pick(2, 3), price=0.5, print_cost=0.01),
        "forecast": maybe(0.2, turnout=turnout, intensity=pick(0.8, 1.25), top_tenth=1.5),
        **maybe(0.35, boosts=[{"on": [2, days], "times": pick(2, 3)}]),
    }
    demand = des.Promotion(pieces={"A": 1}, **keys).forecast_pieces
    size = demand * pick(1.5, 1.25, 1.05, 1, 0.85, 0.6)
    shares = rng.dirichlet(np.full(12, 3)) + 0.004
    common, rare = list("ABCDEFGHIJKL"), ["X", "Y", "Z"] * (rng.random() < 0.75)
    pieces = dict(zip(common, np.ceil(size * shares / shares.sum()).tolist(), strict=True))
    pieces |= dict(zip(rare, (pick(2, 4, 9), pick(12, 40), pick(60, 150)), strict=False))
    if rng.random() < 0.25:
        keys["pool"] = {"unlimited": True}
    elif rare and rng.random() < 0.5:
        keys["releases"] = [{"piece": pick("X", "Y"), "copies": 1, "on": [2, days]}]

    def buying(needs: list[str]) -> dict[str, Any]:
        if len(needs) < 2:
            return {}
        terms = {"chance": pick(0.02, 0.5, 1), "price": 2, "up_to": min(pick(1, 1, 2), len(needs) - 1)}
        return maybe(0.25, buy_missing=terms | maybe(0.6, of=some(needs, 1, len(needs))))

    own, shared = common[:3], common[3:]
    kinds: list[dict[str, Any]] = [
        {"needs": own, "surrender": True},
        {"needs": some(shared, 1, 1)},
        {"copies": pick(2, 3), "of": some(shared, 1, 4)},
        *({"needs": some(shared, 2, most, replace=True)} for most in (3, 6)),
        *({"needs": [piece, *some(shared, 0, 2)]} for piece in rare[1:]),
        *(
            {"moments": {"count": pick(5, 200), **maybe(0.5, window=pick(5, 600), between=[2, days])}}
            for _ in range(pick(0, 1, 2))
        ),
    ]
    prizes = [
        {"name": f"Prize {position}", "value": 1, **kind}
        | maybe(0.3, per_player=pick(1, 2), claim_rate=pick(0.4, 0.9))
        | buying(kind.get("needs", []))
        for position, kind in enumerate(kinds)
    ]
    needs = pick([*rare[:1], *some(shared, 1, 2)], [*rare[1:], shared[0]], some(shared, 4, 9), shared + shared[:2])
    board = {"needs": needs, "value": pick(2_000, 20_000), "guaranteed": pick(True, False)} | buying(needs)
    game = des.Promotion(pieces=pieces, prizes=prizes, grand_prize=board | maybe(0.3, limit=3), **keys)
    # Values and stocks are set by the wins, so that every prize matters and some sell out.
    *wins, _, later = des.run(game, 20, 0, engine="bulk", workers=1).table("prizes")["wins"]
    for prize, won in zip(prizes, wins, strict=True):
        prize["value"] = round(pick(2_000, 10_000) / max(won, 1), 2)
        prize |= maybe(0.25, limit=round(won * pick(0.5, 1)), cost=round(prize["value"] / 2, 2))
    return game.vary({"prizes": prizes, "grand_prize.later_value": round(pick(0, 5_000) / max(later, 1), 2)})


def heavy_tail(rng: np.random.Generator) -> dict[str, Any]:
    """An earning table that falls off as a power, down to rows of one player, and a board that few can finish."""
    totals = np.minimum(np.ceil(rng.pareto(rng.uniform(1.1, 1.8), 5_000) + 0.01), 600).astype(int)
    earning = dict(zip(*(each.tolist() for each in np.unique(totals, return_counts=True)), strict=True))
    players = {"earning": earning, "daily_limit": 60, "pacing": str(rng.choice(["spread", "spread", "early", "late"]))}
    return {
        "players": players,
        "pieces": {"S": {"kinds": int(rng.integers(8, 30))}},
        "pool": [{"unlimited": True}, {"margin": 0.1}, {"size": int(0.8 * totals.sum())}][rng.integers(3)],
        "prizes": [
            {"name": "Three", "needs": ["S 1..3"], "value": 10, "limit": int(rng.choice([60, 10**6]))},
            {"name": "Alike", "copies": 4, "of": ["S 3..6"], "value": 15},
        ],
        "grand_prize": {"value": 500, "later_value": 50},
    }


def huge_players(rng: np.random.Generator) -> dict[str, Any]:
    """A few players, or a few chance visits, take a large part of the pieces."""
    count, pieces = int(rng.choice([1, 3, 20, 400, 2_000])), int(rng.choice([15, 60, 200]))
    huge = {"count": count, "visit_chance": min(1, rng.choice([0.1, 1, 60]) / count), "pieces_per_visit": pieces}
    crowd = {"count": 5_000, "visit_chance": 0.2, "pieces_per_visit": 1.3}
    return {
        "players": {"segments": [crowd, huge]},
        "pieces": {"S": {"kinds": 12}},
        "pool": [{"unlimited": True}, {"margin": 0.02}][rng.integers(2)],
        "boosts": [{"on": [2], "times": 2}] * (pieces < 200),
        "prizes": [
            {"name": "Four", "needs": ["S 1..4"], "value": 20, "limit": int(rng.choice([150, 10**6]))},
            {"name": "Brief", "moments": {"count": 100, "window": 60}, "value": 5},
        ],
        "grand_prize": {"value": 300, "later_value": 50, "guaranteed": False},
    }


def dry_then_released(rng: np.random.Generator) -> dict[str, Any]:
    """The pool runs dry, and releases refill it for a few visitors a day, who win the moments that have piled up."""
    table = {"earning": {1: 2_500, 3: 1_500, 8: 800, 20: 200}, "daily_limit": 3}
    segments = {"segments": [{"count": 5_000, "visit_chance": 0.2, "pieces_per_visit": 1.7}]}
    size, copies = int(rng.integers(1, 4)), int(rng.choice([1, 3, 12]))
    common = int(rng.uniform(2_500, 5_500)) * size
    return {
        "players": [table, segments][rng.integers(2)],
        "tickets": {"pieces": size},
        "pieces": {"A": common, "B": common, "C": common // 2, "R": 8 * copies},
        "forecast": {"turnout": [1.2, {"low": 1, "likely": 1.1, "high": 1.5}][rng.integers(2)]},
        "releases": [{"piece": "R", "copies": copies, "on": [3, 5, 6, 7, 8, 9, 10]}],
        "prizes": [
            {"name": "Set", "needs": ["A", "B", "C"], "value": 2},
            {"name": "Rare", "needs": ["R", "A"], "value": 50},
            {"name": "Moment", "moments": {"count": 40}, "value": 100, "per_player": int(rng.integers(1, 4))},
        ],
        "grand_prize": {"needs": list("RCCCC"), "value": 500, "later_value": 100, "guaranteed": False},
    }


def nested_sets(rng: np.random.Generator) -> dict[str, Any]:
    """Scarce sets inside each other and inside the board, with no rare piece."""
    table = {"earning": {2: 2_500, 5: 1_500, 8: 1_000}, "daily_limit": 2}
    segments = {"segments": [{"count": 5_000, "visit_chance": 0.35}]}
    sets = {"Four": "S 1..4", "Five": "S 1..5", "Other five": "S 2..6"}
    return {
        "players": [table, segments][rng.integers(2)],
        "pieces": {"S": {"kinds": 6}, "Blank": int(rng.integers(6, 20))},
        "pool": [{"unlimited": True}, {"margin": 0}, {"size": 14_000}][rng.integers(3)],
        "prizes": [{"name": name, "needs": [of], "value": int(rng.choice([10, 500]))} for name, of in sets.items()],
        "grand_prize": {"needs": ["S 1..6"], "value": 2_000, "later_value": 2_000, "guaranteed": False},
    }


def busy_moments(rng: np.random.Generator) -> dict[str, Any]:
    """Up to a fifth of the tickets win a moment, beside what their pieces win."""
    table = {
        "earning": {1: 2_500, 3: 1_500, 8: 800, 20: 200},
        "daily_limit": 3,
        "pacing": str(rng.choice(["spread", "early"])),
    }
    segments = [{"count": 4_000, "visit_chance": 0.1}, {"count": 1_000, "visit_chance": 0.5, "pieces_per_visit": 2.5}]
    moments = {"count": int(rng.choice([1_000, 3_000])), "window": int(rng.choice([30, 600, 10**6]))}
    return {
        "players": [table, {"segments": segments}][rng.integers(2)],
        "pieces": {"A": 1, "B": 1, "Blank": 6},
        "pool": [{"unlimited": True}, {"size": 14_000}][rng.integers(2)],
        "prizes": [
            {"name": "Instant", "needs": ["A"], "value": 1, "limit": int(rng.choice([1_000, 10**6]))},
            {"name": "Moment", "moments": moments, "value": 2, "per_player": int(rng.choice([1, 100]))},
        ],
        "grand_prize": {"needs": list("AAAABBBBB"), "value": 100},
    }


AWKWARD = heavy_tail, huge_players, dry_then_released, nested_sets, busy_moments


def awkward_game(number: int) -> des.Promotion:
    return des.Promotion(days=10, **AWKWARD[number % len(AWKWARD)](np.random.default_rng(number)))
