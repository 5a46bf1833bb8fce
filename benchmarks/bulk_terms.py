"""Seeded random games for the bulk engine, each awkward in one of its terms. In most, that term makes all the cost."""

from typing import Any

import numpy as np

import des

Keys = dict[str, Any]
UNLIMITED = {"unlimited": True}
NIGHT_AND_DAY = [0.2] * 6 + [2, 5, 9, 9, 6, 6, 9, 9, 5, 5, 5, 4, 3, 2, 1, 1, 0, 0]


def pick(rng: np.random.Generator, *options: Any) -> Any:
    return options[rng.integers(len(options))]


def tiers_of_players(rng: np.random.Generator, scale: int = 1) -> list[Keys]:
    return [
        {"name": "Gold", "count": 4_500 * scale, "visit_chance": 0.15, "pieces_per_visit": 1.3},
        {
            "name": "Platinum",
            "count": 900 * scale,
            "visit_chance": [0.3, 0.3, 0.3, 0.3, 0.5, 0.8, 0.6],
            "pieces_per_visit": 2.5,
        },
        {"name": "Diamond", "count": pick(rng, 12, 400), "visit_chance": 0.7, "pieces_per_visit": 4},
    ]


def any_players(rng: np.random.Generator, scale: int = 1) -> Keys:
    earning = {1: 2_500 * scale, 3: 1_500 * scale, 8: 800 * scale, 20: 200 * scale}
    return pick(rng, {"earning": earning, "daily_limit": 3}, {"segments": tiers_of_players(rng, scale)})


def a_rate(rng: np.random.Generator) -> float | Keys:
    return pick(rng, 0.4, 0.8, {"low": 0.5, "likely": 0.55, "high": 0.6}, {"low": 0.1, "likely": 0.7, "high": 1})


def with_a_pool(rng: np.random.Generator, keys: Keys) -> Keys:
    """Unlimited, ample, just enough, or a fifth short."""
    size = des.Promotion(days=10, pool=UNLIMITED, **keys).forecast_pieces
    pieces = keys.get("tickets", {}).get("pieces", 1)
    pools = [{"size": pieces * round(size * share / pieces)} for share in (1.3, 1, 0.8)]
    return keys | {"pool": pick(rng, UNLIMITED, *pools)}


def sets_and_a_rare_board(rng: np.random.Generator) -> Keys:
    return {
        "tickets": {"pieces": pick(rng, 1, 1, 3)},
        "pieces": {"S": {"kinds": 5, "each": 3_000}, "Instant": 1_500, "Free": 3_000, "Scarce": 70, "Rare": 4},
        "prizes": [
            {"name": "Three", "needs": ["S 1..3"], "value": 3},
            {"name": "Five", "needs": ["S 1..5"], "value": 8, "per_player": 1},
            {"name": "Instant", "needs": ["Instant"], "value": 2, "limit": pick(rng, 600, 10**6)},
            {"name": "Scarce", "needs": ["Scarce", "S 4"], "value": 30},
        ],
        "grand_prize": {"needs": ["Rare", "S 1..2"], "value": 100, "later_value": 50, "guaranteed": False},
    }


def unopened_tickets(rng: np.random.Generator) -> Keys:
    keys: Keys = sets_and_a_rare_board(rng) | {"players": any_players(rng) | {"open_rate": a_rate(rng)}}
    for segment in keys["players"].get("segments", [])[1:]:
        segment["open_rate"] = a_rate(rng)
    keys["prizes"].append({"name": "Moment", "moments": {"count": 300, "window": 40}, "value": 4})
    return with_a_pool(rng, keys)


def free_tickets(rng: np.random.Generator) -> Keys:
    """Up to two thirds of the tickets are free."""
    keys: Keys = sets_and_a_rare_board(rng) | {"players": any_players(rng) | {"open_rate": pick(rng, 1, 1, 0.6)}}
    free = {
        "gives_tickets": pick(rng, 1, 4) if keys["tickets"]["pieces"] == 1 else 1,
        "claim_rate": pick(rng, 1, a_rate(rng)),
    }
    keys["prizes"].append({"name": "Free", "needs": ["Free"], "value": pick(rng, 0, 1)} | free)
    return with_a_pool(rng, keys)


def tiers(rng: np.random.Generator) -> Keys:
    """The upper tiers win far more, and some prizes are theirs alone."""
    keys: Keys = sets_and_a_rare_board(rng) | {"players": {"segments": tiers_of_players(rng)}}
    keys["prizes"].append({"name": "Moment", "moments": {"count": 300, "window": pick(rng, 40, None)}, "value": 4})
    for prize in keys["prizes"]:
        upper = {"Platinum": 2 * prize["value"], "Diamond": 10 * prize["value"]}
        prize["value"] = upper | pick(rng, {}, {"Gold": prize["value"]}, {"Gold": prize["value"]})
    return with_a_pool(rng, keys)


def claims_and_guarantees(rng: np.random.Generator) -> Keys:
    """A board that often goes unclaimed, stocks that are paid for anyway, and a whole budget."""
    keys: Keys = sets_and_a_rare_board(rng) | {"players": any_players(rng)}
    for prize in keys["prizes"]:
        prize["claim_rate"] = a_rate(rng)
    keys["prizes"][3] |= {"limit": 25, "guaranteed": True}
    keys["prizes"].append(
        {"name": "Moment", "moments": {"count": 50}, "value": 9, "claim_rate": 0.5, "guaranteed": True}
    )
    keys["grand_prize"] |= {"value": 1_000, "limit": pick(rng, 1, 3), "claim_rate": a_rate(rng)}
    keys["grand_prize"]["needs"] = pick(rng, ["Rare", "S 1"], ["S 1..5"] * 3)
    keys["tickets"]["print_cost"] = 0.01
    return with_a_pool(rng, keys | {"budget": {"fixed": {"Agency": 500}, "per_claim": 0.5, "contingency": 0.1}})


def drawings(rng: np.random.Generator) -> Keys:
    """Who wins decides the cost, and a small tier may run out of players who can."""
    keys: Keys = sets_and_a_rare_board(rng) | {
        "players": {"segments": tiers_of_players(rng), "open_rate": pick(rng, 1, 0.6)}
    }
    keys["prizes"] = [{"name": "Free", "needs": ["Free"], "value": {"Platinum": 0, "Diamond": 0}}]
    for entries in "tickets", "losing-tickets", "players", ["S 1..2"]:
        many = 15 if entries == "losing-tickets" else 30  # The engine would not count more among so few players.
        drawing = {"on": pick(rng, [10], [2, 5, 8]), "winners": pick(rng, 2, many), "entries": entries}
        drawing |= {"present": pick(rng, False, True), "carry_over": pick(rng, False, True)}
        drawing["weights"] = {"Diamond": pick(rng, 1, 20)}
        value = pick(rng, {"Gold": 10, "Platinum": 30, "Diamond": 100}, {"Platinum": 20, "Diamond": 50})
        prize = {"name": f"Drawing {len(keys['prizes'])}", "value": value, "drawing": drawing}
        keys["prizes"].append(prize | {"per_player": pick(rng, 1, None), "claim_rate": pick(rng, 1, 0.7)})
    return with_a_pool(rng, keys | {"boosts": [{"on": [2], "times": 2}]})


def plentiful_moments(rng: np.random.Generator) -> Keys:
    """Up to half of the tickets win one, at hours of which some are closed, and a few large prizes queue among them."""
    players = any_players(rng, 3) | {"hours": pick(rng, None, NIGHT_AND_DAY), "open_rate": pick(rng, 1, 1, 0.8)}
    window = pick(rng, 3, 15, 120, 3_000, None)
    often = pick(rng, {"count": pick(rng, 6_000, 14_000)}, {"each_day": 700, "hours": [5, 20.5]})
    values = {"Gold": 1, "Platinum": 2, "Diamond": 5} if "segments" in players and pick(rng, True, False) else 1
    prizes = [
        {"name": "Coffee", "moments": often | {"window": window}, "value": values, "claim_rate": pick(rng, 1, 0.7)},
        {"name": "Donut", "moments": {"count": 2_500, "window": 15}, "value": 2, "limit": pick(rng, 600, None)},
        {"name": "Card", "moments": {"count": 15, "window": pick(rng, 15, None)}, "value": 10, "per_player": 1},
        {"name": "Pair", "needs": ["A", "A"], "value": 0},
    ]
    turnout = pick(rng, 1, 1, {"low": 0.9, "likely": 1, "high": 1.6})
    return with_a_pool(
        rng, {"players": players, "pieces": {"A": 1, "B": 9}, "prizes": prizes, "forecast": {"turnout": turnout}}
    )


def huge_hands(rng: np.random.Generator) -> Keys:
    """Some hundreds of players collect over 3,000 pieces each."""
    fanatics = {"count": pick(rng, 450, 600), "visit_chance": 0.7, "pieces_per_visit": pick(rng, 100, 140)}
    players = {"segments": [{"count": 5_000, "visit_chance": 0.2, "pieces_per_visit": 3}, fanatics]}
    keys = {
        "players": players,
        "tickets": {"pieces": 4},
        "pieces": {"S": {"kinds": 6, "each": 500}, "C": {"kinds": 3, "each": 20_000}, "Blank": 2_000_000},
        "prizes": [
            {"name": "Common", "needs": ["C 1..3"], "value": 1},
            {"name": "Scarce", "needs": ["S 1..3"], "value": 50},
        ],
        "grand_prize": {"needs": ["S 1..6"] * 2, "value": 500, "later_value": 100},
    }
    return with_a_pool(rng, keys)


KINDS = unopened_tickets, free_tickets, tiers, claims_and_guarantees, drawings, plentiful_moments, huge_hands


def game_with_terms(number: int) -> des.Promotion:
    kind = KINDS[number % len(KINDS)]
    return des.Promotion(name=kind.__name__.replace("_", " "), days=10, **kind(np.random.default_rng(number)))
