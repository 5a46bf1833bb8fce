"""The ways in which a promotion's players may not be as forecast."""

from functools import partial

from des.core.keys import quoted
from des.games.promotion.game import Promotion
from des.games.promotion.spec.limits import MAX_SCALE
from des.games.promotion.spec.prizes import GrandPrize, Prize
from des.games.promotion.spec.rate_changes import Changes, claim_rates_changed, open_rates_changed
from des.games.promotion.spec.shares import shares_of_a_ticket
from des.games.promotion.spec.values import RateRange

AS_FORECAST = "As forecast"
RESALE = "Resale of missing pieces"
ALL_CLAIMED, ALL_OPENED, NO_BREAKAGE = "Every prize is claimed", "Every ticket is opened", "All are opened and claimed"
_SCALES = ("20% fewer", 0.8), ("25% more", 1.25)


def cases_of(game: Promotion) -> dict[str, Changes]:
    forecast, cases = game.forecast, dict[str, Changes]({AS_FORECAST: {}})
    earned = "tickets" if game.tickets.pieces > 1 else "pieces"
    for words, scale in _SCALES:
        turnout = {name: min(MAX_SCALE, level * scale) for name, level in forecast.turnout}
        cases[f"{words} players"] = {"forecast.turnout": turnout}
        cases[f"{words} {earned} each"] = {"forecast.intensity": min(MAX_SCALE, forecast.intensity * scale)}
    for words, scale in ("halved", 0.5), ("doubled", 2):
        cases[f"Top tenth {words}"] = {"forecast.top_tenth": min(MAX_SCALE, forecast.top_tenth * scale)}
    for pacing in ("early", "spread", "late") if game.players.earning else ():
        if pacing != game.players.pacing:
            cases[f"{pacing.capitalize()} pacing"] = {"players.pacing": pacing}
    needs_no_hand = (
        game.prizes and not game.grand_prize and not any(game.ways(each) or each.rule for each in game.prizes)
    )
    has_weights = any(prize.drawing and prize.drawing.weights for prize in game.prizes)
    for words, share in ("Nobody trades", 0), ("A quarter trade in pairs", 0.25), ("All trade in pairs", 1):
        is_new = share != game.trading.share or (share and game.trading.group_size != 2)
        if is_new and not (needs_no_hand or game.has_tiers or has_weights):
            cases[words] = {"trading.share": share, "trading.group_size": 2}
    return cases | _resale(game) | _breakage(game)


def _breakage(game: Promotion) -> dict[str, Changes]:
    """Only the rates that are under 1 change, since the others cannot raise the cost."""
    cases = {}
    for what, changed in ("claims", claim_rates_changed), ("tickets opened", open_rates_changed):
        for words, scale in _SCALES:
            cases[f"{words} {what}"] = changed(game, partial(_scaled, scale))
    claimed, opened = claim_rates_changed(game, lambda _: 1), open_rates_changed(game, lambda _: 1)
    cases |= {ALL_CLAIMED: claimed, ALL_OPENED: opened, NO_BREAKAGE: claimed and opened and claimed | opened}
    return {name: changes for name, changes in cases.items() if changes}


def _scaled(scale: float, rate: RateRange) -> float | dict[str, float]:
    levels = {name: min(1, level * scale) for name, level in rate}
    return levels if levels["low"] < levels["high"] else levels["low"]


def _resale(game: Promotion) -> dict[str, Changes]:
    sets: dict[str, Prize | GrandPrize] = {f"prizes.{quoted(each.name)}": each for each in game.prizes if each.needs}
    sets |= {"grand_prize": game.grand_prize} if game.grand_prize else {}
    everyone, nobody = Changes(), Changes()
    for key, prize in sets.items():
        if not prize.buy_missing:
            everyone |= {f"{key}.buy_missing": {"up_to": 1, "of": of}} if (of := _resold(game, prize)) else {}
            continue
        for changes, chance in (everyone, 1), (nobody, 0):
            changes |= {f"{key}.buy_missing.chance": chance} if prize.buy_missing.chance != chance else {}
    return {name: changes for name, changes in ((RESALE, everyone), ("Nobody buys pieces", nobody)) if changes}


def _resold(game: Promotion, prize: Prize | GrandPrize) -> list[str]:
    """The pieces of a set that others would have spare: not its scarcest, nor any that are all held back.

    Bought pieces come from outside the pool, so a set's scarcest piece must be drawn, or nothing would bound its wins.
    """
    names, released = list(game.pieces), game.released_by_day
    ratios = shares_of_a_ticket(game) if game.tickets.slots else list(game.pieces.values())
    supply = {piece: ratios[piece] / needed for piece, needed in game.ways(prize)[0].items()}
    least = min(supply.values())
    spare = [piece for piece in supply if supply[piece] > least] or list(supply)[1:]
    return [names[piece] for piece in spare if released is None or released[0, piece]]
