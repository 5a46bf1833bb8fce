"""The ways in which a promotion's players may not be as forecast."""

from typing import Any

from des.core.keys import quoted
from des.games.promotion.game import Promotion
from des.games.promotion.spec.limits import MAX_SCALE
from des.games.promotion.spec.prizes import GrandPrize, Prize

AS_FORECAST = "As forecast"
RESALE = "Resale of missing pieces"
Changes = dict[str, Any]


def cases_of(game: Promotion) -> dict[str, Changes]:
    forecast, cases = game.forecast, dict[str, Changes]({AS_FORECAST: {}})
    earned = "tickets" if game.tickets.pieces > 1 else "pieces"
    for words, scale in ("20% fewer", 0.8), ("25% more", 1.25):
        turnout = {name: min(MAX_SCALE, level * scale) for name, level in forecast.turnout}
        cases[f"{words} players"] = {"forecast.turnout": turnout}
        cases[f"{words} {earned} each"] = {"forecast.intensity": min(MAX_SCALE, forecast.intensity * scale)}
    for words, scale in ("halved", 0.5), ("doubled", 2):
        cases[f"Top tenth {words}"] = {"forecast.top_tenth": min(MAX_SCALE, forecast.top_tenth * scale)}
    for pacing in ("early", "spread", "late") if game.players.earning else ():
        if pacing != game.players.pacing:
            cases[f"{pacing.capitalize()} pacing"] = {"players.pacing": pacing}
    moments_alone = game.prizes and not game.grand_prize and all(prize.moments for prize in game.prizes)
    for words, share in ("Nobody trades", 0), ("A quarter trade in pairs", 0.25), ("All trade in pairs", 1):
        if not moments_alone and (share != game.trading.share or (share and game.trading.group_size != 2)):
            cases[words] = {"trading.share": share, "trading.group_size": 2}
    return cases | _resale(game)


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
    supply = {piece: game.pieces[names[piece]] / needed for piece, needed in game.ways(prize)[0].items()}
    least = min(supply.values())
    spare = [piece for piece in supply if supply[piece] > least] or list(supply)[1:]
    return [names[piece] for piece in spare if released is None or released[0, piece]]
