"""The mean wins of a hand that has no rare piece, by its size in pieces. They are exact."""

import math

import numpy as np

from des.games.promotion.exact.hand_odds import HandOdds, TooLarge, split
from des.games.promotion.spec.prizes import GrandPrize, Prize
from des.games.promotion.spec.promotion import Needs, PromotionSpec


def prizes_of(game: PromotionSpec) -> list[Prize | GrandPrize]:
    """The board is the last."""
    return [*game.prizes, *filter(None, [game.grand_prize])]


def common_ways(game: PromotionSpec, prize: Prize | GrandPrize, weights: np.ndarray) -> list[Needs]:
    """A rare kind has no weight."""
    return [way for way in game.ways(prize) if weights[list(way)].all()]


def mean_wins(game: PromotionSpec, prize: Prize | GrandPrize, weights: np.ndarray, most: int) -> np.ndarray:
    """As if no stock ran out, and no buyer surrendered pieces."""
    odds, ways = HandOdds(weights, most, finite=game.print_order is not None), common_ways(game, prize, weights)
    cap = prize.per_player if isinstance(prize, Prize) else 1
    if len(ways) == 1 and len(ways[0]) > 1:  # spare the sums more sets than any hand will hold
        copies = most * weights / weights.sum()
        cap = min(cap or most, *(1 + int(_at_most(copies[piece]) / need) for piece, need in ways[0].items()))
    wins = odds.wins(ways, cap) if ways else np.zeros(most + 1)
    if prize.buy_missing:
        nearly = _nearly(odds, game.ways(prize)[0], game.for_sale(prize), prize.buy_missing.up_to)
        wins = wins + prize.buy_missing.chance * (nearly - (odds.any_win(ways) if ways else 0))
    return np.maximum(wins, 0)


def _at_most(mean: float) -> float:
    return mean + 7 * math.sqrt(mean) + 10


def _nearly(odds: HandOdds, needs: Needs, for_sale: set[int], up_to: int) -> np.ndarray:
    """The chance of lacking at most `up_to` of a set's pieces, all of them for sale."""
    absent = [piece for piece in needs if not odds.weights[piece]]
    up_to -= sum(needs[piece] for piece in absent)
    if up_to < 0 or not for_sale.issuperset(absent):
        return np.zeros(odds.most + 1)
    odds.afford(len(needs), 0)
    sizes, rest = np.arange(odds.sizes[-1] + 1), np.delete(odds.weights, list(needs)).sum()
    lacking = np.outer(np.arange(up_to + 1) == 0, np.ones(len(sizes)))  # [pieces, size], of the kinds so far
    for piece, copies in needs.items():
        if piece not in absent:
            earlier = split(rest, odds.weights[piece], sizes, finite=odds.finite)
            before, lacking = lacking, lacking @ np.tril(earlier, -copies).T
            for short in range(1, min(copies, up_to) + 1) if piece in for_sale else ():
                chance = np.diag(earlier, short - copies)
                lacking[short:, copies - short :] += before[:-short, : len(chance)] * chance
            rest += odds.weights[piece]
    return lacking.sum(axis=0)[odds.sizes]


def winless(game: PromotionSpec, weights: np.ndarray, most: int) -> np.ndarray | None:
    """The chance that pieces win nothing while all stock lasts. None if the sums cannot tell."""
    if game.has_buyers:
        return None
    ways = [way for prize in prizes_of(game) for way in common_ways(game, prize, weights)]
    try:
        return 1 - HandOdds(weights, most, finite=game.print_order is not None).any_win(ways)
    except (TooLarge, ValueError):
        return None
