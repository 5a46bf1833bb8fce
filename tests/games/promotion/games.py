"""Small and random promotions for tests."""

from datetime import date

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
    return des.Promotion(**(draw(_made_real(keys, planning)) if draw(st.integers(0, 3)) else keys))


@st.composite
def _made_real(draw, keys, planning):
    """The same game with some of the keys of real promotions."""

    def maybe(**keys):
        return {key: draw(values) for key, values in keys.items() if not draw(st.integers(0, 2))}

    def some_of(names):
        return st.lists(st.sampled_from(sorted(set(names))), min_size=1, max_size=3, unique=True)

    def buying(needs):
        terms = {"up_to": st.integers(1, max(1, len(needs) - 1))}
        optional = {"of": some_of(needs), "chance": st.sampled_from([0, 0.5, 1]), "price": money}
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
        held_back = draw(some_of(names))
        keys["releases"] = [{"piece": name, "copies": draw(st.integers(1, 5)), "on": draw(on)} for name in held_back]
        keys["pieces"] = dict(keys["pieces"])
        for release in keys["releases"]:
            least = release["copies"] * len(release["on"])
            keys["pieces"][release["piece"]] = max(least, keys["pieces"][release["piece"]])
        if draw(st.booleans()):
            keys["releases"][0] |= {"copies": "all", "on": [*keys["releases"][0]["on"], draw(number)]}
    if unlimited and not keys["tickets"].get("distinct") and draw(st.booleans()):
        rare = draw(some_of(names))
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
