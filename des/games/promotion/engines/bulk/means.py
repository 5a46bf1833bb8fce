"""The mean wins of a hand that has no rare piece, by its size in pieces. They are exact."""

import math

import numpy as np

from des.games.promotion.engines.bulk.earners import LARGEST_HAND, Earners
from des.games.promotion.engines.bulk.kept import Kept
from des.games.promotion.engines.bulk.supply import weights_of
from des.games.promotion.engines.bulk.terms import TermsOfGame
from des.games.promotion.exact.hand_odds import HandOdds, TooLarge
from des.games.promotion.spec.prizes import GrandPrize, Prize
from des.games.promotion.spec.promotion import Needs, PromotionSpec


def prizes_of(game: PromotionSpec) -> list[Prize | GrandPrize]:
    """The board is the last."""
    return [*game.prizes, *filter(None, [game.grand_prize])]


def are_timed(game: PromotionSpec) -> np.ndarray:
    """For each of `prizes_of`: whether it is won at moments."""
    return np.array([isinstance(prize, Prize) and bool(prize.moments) for prize in prizes_of(game)], bool)


def common_ways(game: PromotionSpec, prize: Prize | GrandPrize, weights: np.ndarray) -> list[Needs]:
    """A rare kind has no weight."""
    return [way for way in game.ways(prize) if weights[list(way)].all()]


def kept_pieces(game: PromotionSpec, earners: Earners, terms: TermsOfGame, rare: np.ndarray) -> tuple[np.ndarray, int]:
    """The weights of the kinds that are neither rare nor win tickets, and the most of them that a hand may keep."""
    weights, tickets = weights_of(game) * ~rare, int(earners.sizes[-1])
    weights[terms.mean.givers["piece"]] = 0
    if not game.has_free_tickets:
        return weights, tickets * earners.ticket_size
    most, common = terms.at_quantiles(1, 1), weights.sum() / weights_of(game).sum()
    return weights, max(Kept(most, rows.argmax(), common).most(int(earners.most[rows].max())) for rows in terms.groups)


def check_affordable(game: PromotionSpec, weights: np.ndarray, most: int) -> None:
    """Raise TooLarge if `mean_wins` might, for any prize. It does none of the sums."""
    for prize in prizes_of(game):
        ways, cap = common_ways(game, prize, weights), _most_wins(game, prize, weights, most)
        kinds = sum(map(len, ways))
        if prize.buy_missing:
            kinds = 3 * len(game.ways(prize)[0])
        is_instant = game.is_instant(prize) and cap in (None, 1)
        _odds(game, weights, most).afford(0 if is_instant else kinds, max(min(cap or 1, most), 3))


def _most_wins(game: PromotionSpec, prize: Prize | GrandPrize, weights: np.ndarray, most: int) -> int | None:
    """For one hand. The sums are spared more sets than any hand will hold."""
    ways, cap = common_ways(game, prize, weights), prize.per_player if isinstance(prize, Prize) else 1
    if len(ways) != 1 or len(ways[0]) == 1:
        return cap
    copies = most * weights / weights.sum()
    return min(cap or most, *(1 + int(_at_most(copies[piece]) / need) for piece, need in ways[0].items()))


def _odds(game: PromotionSpec, weights: np.ndarray, most: int) -> HandOdds:
    return HandOdds(weights, most, finite=game.print_order is not None, largest=LARGEST_HAND)


def mean_wins(game: PromotionSpec, prize: Prize | GrandPrize, weights: np.ndarray, most: int) -> np.ndarray:
    """As if no stock ran out, and no buyer surrendered pieces."""
    odds, ways = _odds(game, weights, most), common_ways(game, prize, weights)
    wins = odds.wins(ways, _most_wins(game, prize, weights, most)) if ways else np.zeros(most + 1)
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
    rest = np.delete(odds.weights, list(needs)).sum()
    lacking = np.outer(np.arange(up_to + 1) == 0, np.ones(odds.sizes[-1] + 1))  # [pieces, size], of the kinds so far
    for piece, copies in needs.items():
        if piece not in absent:
            before, lacking = lacking, np.zeros_like(lacking)
            for band in odds.bands(piece, rest, copies):
                earlier, short_by = band.of_rest(before), np.maximum(copies - band.held, 0)
                for short in range(min(copies, up_to) + 1 if piece in for_sale else 1):
                    chance = band.chance * (short_by == short)
                    lacking[short:, band.sizes] += np.einsum("nx,lnx->ln", chance, earlier[: up_to + 1 - short])
            rest += odds.weights[piece]
    return lacking.sum(axis=0)[odds.sizes]


def winless(game: PromotionSpec, weights: np.ndarray, most: int) -> np.ndarray | None:
    """The chance that pieces win nothing while all stock lasts. None if the sums cannot tell."""
    if game.has_buyers:
        return None
    ways = [way for prize in prizes_of(game) for way in common_ways(game, prize, weights)]
    try:
        return 1 - _odds(game, weights, most).any_win(ways)
    except (TooLarge, ValueError):
        return None
