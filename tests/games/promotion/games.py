"""Small and random promotions for tests."""

from copy import deepcopy
from datetime import date
from functools import partial

from hypothesis import strategies as st

import des


def small(**keys):
    return des.Promotion(
        **{
            "days": 6,
            "pieces": {"Red": 10, "Green": 7, "Blue": 4, "Gold": 0.5},
            "pool": {"margin": 0.1},
            "players": {"daily_limit": 2, "earning": {1: 20, 4: 10, 9: 6, 12: 4, 13: 0}},
            "prizes": [
                {"name": "Colours", "needs": ["Red", "Green", "Blue"], "value": 12.5, "limit": 12},
                {"name": "Pairs", "copies": 2, "of": ["Red", "Green"], "value": 2, "per_player": 3},
            ],
            "grand_prize": {"value": 500, "later_value": 40, "guaranteed": False},
        }
        | keys
    )


def close_to(row, expected, name="mean", errors=4.5):
    """Whether a figure is within so many standard errors of `expected`, going by its own 95% interval."""
    prefix = "" if name == "mean" else f"{name}_"
    half = max(row[f"{prefix}high"] - row[name], row[name] - row[f"{prefix}low"])
    return abs(row[name] - expected) <= errors * half / 1.96 + 1e-9 * max(1, abs(expected))


@st.composite
def promotions(draw, planning=True):
    """Any promotion; without `planning`, only those that the exact engine may answer."""

    def maybe(**keys):
        return {key: draw(values) for key, values in keys.items() if draw(st.booleans())}

    names = list("ABCDE"[: draw(st.integers(1, 5))])
    days, limit = draw(st.integers(1, 5)), draw(st.integers(1, 3))
    needs = st.lists(st.sampled_from(names), min_size=1, max_size=4)
    money, chance = st.integers(0, 10_000).map(lambda cents: cents / 100), st.sampled_from([0, 0.3, 0.5, 1])
    prizes = []
    for number in range(draw(st.integers(0, 3))):
        if draw(st.booleans()):
            kind = {"needs": draw(needs)}
        else:
            kind = {"copies": draw(st.integers(1, 3)), "of": sorted(set(draw(needs)))}
        terms = maybe(per_player=st.integers(1, 3), claim_rate=chance)
        terms |= maybe(limit=st.integers(0, 8), surrender=st.booleans()) if planning else {}
        prizes.append({"name": f"Prize {number}", "value": draw(money), **kind, **terms})
    earning = st.dictionaries(st.integers(0, days * limit), st.integers(1, 6), min_size=1, max_size=3)
    players = {
        "daily_limit": limit,
        "earning": draw(earning),
        "pacing": draw(st.sampled_from(["early", "spread", "late"])),
    }
    keys = {"days": days, "pieces": {name: draw(st.integers(1, 40)) for name in names}, "prizes": prizes}
    keys |= maybe(pool=st.just({"unlimited": True}))
    if draw(st.integers(0, 3)):
        keys["grand_prize"] = {"value": draw(money), **maybe(later_value=money, guaranteed=st.booleans(), needs=needs)}
    if planning:
        scale, source = st.sampled_from([0, 0.5, 1.3]), draw(st.integers(0, 3))
        turnout = scale | st.just({"low": 0.5, "likely": 1, "high": 2})
        keys["forecast"] = maybe(turnout=turnout, intensity=scale, top_tenth=scale)
        keys |= maybe(trading=st.fixed_dictionaries({"share": chance, "group_size": st.integers(1, 3)}))
        keys |= maybe(measures=st.just(["top_tenth_share"]))
        if source == 0:
            segment = {
                "count": st.integers(1, 8),
                "visit_chance": st.lists(chance, min_size=days, max_size=days),
                "pieces_per_visit": st.sampled_from([0.5, 1, 2.5]),
                "quit_chance": chance,
            }
            players = {"segments": draw(st.lists(st.fixed_dictionaries(segment), min_size=1, max_size=2))}
        elif source == 1:
            visit = st.tuples(st.integers(0, 4), st.integers(1, days), st.integers(0, 6))
            columns = zip(*draw(st.lists(visit, min_size=1, max_size=12)), strict=True)
            players = {
                "history": {"ids": list("vwxyz"), **dict(zip(("player", "day", "pieces"), columns, strict=True))}
            }
    keys["players"] = players
    if draw(st.integers(0, 3)):
        keys = draw(_made_real(keys, planning))
    if draw(st.integers(0, 2)):
        keys = draw(_with_more_counters_and_a_budget(keys))
        keys = draw(_with_fine_print(keys)) if planning else keys
    return des.Promotion(**keys)


def _sometimes(draw, **keys):
    return {key: draw(values) for key, values in keys.items() if not draw(st.integers(0, 2))}


def _some_of(names):
    return st.lists(st.sampled_from(sorted(set(names))), min_size=1, max_size=3, unique=True)


@st.composite
def _with_more_counters_and_a_budget(draw, keys):
    maybe, names = partial(_sometimes, draw), list(keys["pieces"])
    terms = {"fixed": st.just({"Agency": 20.5}), "per_claim": st.just(1.5), "contingency": st.just(0.1)}
    keys = keys | maybe(budget=st.fixed_dictionaries({}, optional=terms))
    if "pity" not in keys:
        return keys
    first = keys["pity"] | maybe(start=st.integers(0, 6))
    first |= maybe(owed=st.just(True)) if "guarantee" in first else {}
    counters = [first]
    if draw(st.booleans()):
        counters.insert(0, {"pieces": draw(_some_of(first["pieces"])), "hard": draw(st.integers(1, 6))})
    if (others := set(names) - set(first["pieces"])) and draw(st.booleans()):
        counters.append({"pieces": draw(_some_of(others)), **maybe(hard=st.integers(1, 4))})
    return keys | {"pity": counters}


@st.composite
def _with_fine_print(draw, keys):
    """The same game with some drawings, breakage, slots, tiers, caps and free tickets."""
    maybe, keys = partial(_sometimes, draw), deepcopy(keys)
    names, players, prizes, unlimited = list(keys["pieces"]), keys["players"], keys["prizes"], "pool" in keys
    rate = st.sampled_from([0, 0.6, {"low": 0.1, "likely": 0.5, "high": 1}])
    segments = players.get("segments", [])
    for number, segment in enumerate(segments):
        segment["name"] = f"Tier {number}"
    if segments and draw(st.booleans()):
        keys.pop("trading", None)
    tiers = [segment["name"] for segment in segments if "trading" not in keys]
    if "pity" not in keys:
        for table in players, *segments:
            table |= maybe(open_rate=rate)
        if unlimited and draw(st.booleans()):
            odds = st.dictionaries(st.sampled_from(names), st.integers(1, 9), min_size=1)
            slot = st.fixed_dictionaries({}, optional={"count": st.integers(1, 2), "odds": odds})
            slots = draw(st.lists(slot, min_size=1, max_size=2))
            fits = sum(slot.get("count", 1) for slot in slots) <= len(names)
            keys["tickets"] = {"slots": slots, "distinct": fits and draw(st.booleans())}
    for name in ("Weekly", "Finale")[: draw(st.integers(0, 2))]:
        entries = st.sampled_from(["tickets", "losing-tickets", "players"]) | _some_of(names)
        days = st.lists(st.integers(1, keys["days"]), min_size=1, max_size=3)
        drawing = {"entries": draw(entries), **maybe(on=days, winners=st.integers(1, 4))}
        drawing |= maybe(present=st.just(True), carry_over=st.just(True))
        drawing |= maybe(weights=st.dictionaries(st.sampled_from(tiers), st.integers(0, 3))) if tiers else {}
        terms = maybe(per_player=st.integers(1, 2), limit=st.integers(0, 5))
        prizes.append({"name": name, "value": 50, "drawing": drawing, **terms})
    for prize in prizes:
        prize |= maybe(claim_rate=rate)
        if moments := prize.get("moments"):
            moments |= maybe(hours=st.just([6, 7.5]))
            moments |= {"each_day": moments.pop("count") // 3 + 1} if draw(st.booleans()) else {}
        if "limit" in prize or moments:
            prize |= maybe(guaranteed=st.just(True))
        if tiers and draw(st.booleans()):
            prize["value"] = draw(st.dictionaries(st.sampled_from(tiers), st.integers(0, 99), min_size=1))
            costs = {tier: value / 2 for tier, value in prize["value"].items()}
            prize |= {"cost": 3} if prize.get("guaranteed") else maybe(cost=st.just(costs))
        has_an_end = not unlimited or moments or "limit" in prize or "per_player" in prize
        if has_an_end and "drawing" not in prize and keys.get("trading", {}).get("mode") != "pass-spares":
            prize |= maybe(gives_tickets=st.integers(1, 3))
    if "grand_prize" in keys:
        keys["grand_prize"] |= maybe(claim_rate=rate)
    if prizes:
        cap = {"prizes": _some_of(prize["name"] for prize in prizes), "per_player": st.integers(1, 2)}
        caps = st.fixed_dictionaries(cap, optional={"per": st.sampled_from(["day", "week"])})
        keys |= maybe(caps=st.lists(caps, min_size=1, max_size=2))
    if not unlimited and draw(st.booleans()):
        keys["pool"] = {"size": sum(keys["pieces"].values())}
        keys["pieces"][names[-1]] = "rest"
    return keys


@st.composite
def _made_real(draw, keys, planning):
    """The same game with some of the keys of real promotions."""

    maybe = partial(_sometimes, draw)

    def buying(needs):
        terms = {"up_to": st.integers(1, max(1, len(needs) - 1))}
        optional = {"of": _some_of(needs), "chance": st.sampled_from([0, 0.5, 1]), "price": money}
        return maybe(buy_missing=st.fixed_dictionaries(terms, optional=optional)) if len(needs) > 1 else {}

    names, days, unlimited = list(keys["pieces"]), keys["days"], "pool" in keys
    money, number = st.integers(0, 10_000).map(lambda cents: cents / 100), st.integers(1, days)
    keys = keys | maybe(start=st.just(date(2027, 3, 5)), currency=st.just("EUR"))
    dated = number.map(lambda day: date(2027, 3, 4 + day)) | st.sampled_from(["Sat", "sunday"])
    on = st.lists(number | dated if "start" in keys else number, min_size=1, max_size=3)
    keys |= maybe(boosts=st.lists(st.fixed_dictionaries({"on": on, "times": st.integers(1, 3)}), max_size=2))
    keys["tickets"] = maybe(price=money, print_cost=money, distinct=st.booleans())
    keys["tickets"] |= maybe(pieces=st.integers(1, len(names) if keys["tickets"].get("distinct") else 4))
    keys["players"] = keys["players"] | maybe(hours=st.just([0] * 6 + [1, 5] + [0] * 15 + [2]))
    if not unlimited and draw(st.booleans()):
        held_back = draw(_some_of(names))
        keys["releases"] = [{"piece": name, "copies": draw(st.integers(1, 5)), "on": draw(on)} for name in held_back]
        keys["pieces"] = dict(keys["pieces"])
        for release in keys["releases"]:
            least = release["copies"] * len(release["on"])
            keys["pieces"][release["piece"]] = max(least, keys["pieces"][release["piece"]])
        if draw(st.booleans()):
            keys["releases"][0] |= {"copies": "all", "on": [*keys["releases"][0]["on"], draw(number)]}
    if unlimited and not keys["tickets"].get("distinct") and draw(st.booleans()):
        rare = draw(_some_of(names))
        soft = {"soft_from": draw(st.integers(1, 4)), "step": draw(st.sampled_from([0, 0.1, 0.6]))}
        keys["pity"] = {"pieces": rare, **maybe(hard=st.integers(1, 5), guarantee=st.sampled_from(rare))}
        keys["pity"] |= soft if draw(st.booleans()) else {}
    keys["prizes"] = [prize | maybe(cost=money) | buying(prize.get("needs", ())) for prize in keys["prizes"]]
    for name in ("Early bird", "Night owl")[: draw(st.sampled_from([0, 0, 1, 2]))]:
        between = st.tuples(number, number).map(sorted)
        moments = {"count": draw(st.integers(1, 12)), **maybe(between=between, window=st.sampled_from([600, 40_000]))}
        terms = maybe(per_player=st.integers(1, 2), claim_rate=st.just(0.5), cost=money)
        terms |= maybe(limit=st.integers(0, 4)) if planning else {}
        keys["prizes"].append({"name": name, "value": draw(money), "moments": moments, **terms})
    if board := keys.get("grand_prize"):
        terms = maybe(limit=st.integers(1, 3), cost=money, later_cost=money)
        keys["grand_prize"] = board | terms | buying(board.get("needs", names))
        if planning and not any(prize.get("surrender") for prize in keys["prizes"]):
            keys |= maybe(trading=st.just({"share": 0.9, "group_size": 3, "mode": "pass-spares"}))
    return keys
