"""Which kinds and which rows of players are followed one by one. Only the rest may be counted.

No choice here looks at money, so designs that differ only in what they pay have the same wins.
"""

import numpy as np

from des.games.promotion.engines.bulk import supply
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.terms import TermsOfGame, givers_of
from des.games.promotion.spec.promotion import PromotionSpec

FEWEST_COPIES = 50
"""Issued. A kind with fewer cannot be counted."""
MOST_HEAVY_PLAYERS = 50_000
# A kind is followed if, by any one line, it has at most so many copies issued, and the holders of it and of all rarer
# kinds draw at most so many pieces, and such a share of the counted rows' pieces.
_RARE = (700, 20_000, 0.05), (150, 200_000, 0.1), (FEWEST_COPIES, 5_000_000, 0.15)
# A normal curve for a sum misses its 99th percentile by about three quarters of one player's share of it. A Poisson
# count of finishers misses the chance of any by about a quarter of that share.
_LARGEST_SHARE = 0.003


def heavy_drawers(earners: Earners) -> np.ndarray:
    """The rows in which one player may draw too large a share of all the pieces to be counted."""
    sizes = earners.sizes.astype(float)
    mean, square, cube = (earners.final @ sizes**power for power in (1, 2, 3))
    return (cube > _LARGEST_SHARE * square * (earners.usual @ mean)) & (earners.usual > 0)


def heavy_winners(game: PromotionSpec, earners: Earners, groups: np.ndarray, wins: np.ndarray) -> np.ndarray:
    """The rows in which one player may have too large a share of their group's `wins[prize, row, day]` to be counted.

    The board matters on every day, since it goes to the first finisher, and so does a prize whose first win is
    followed. Other prizes matter whenever play may end.
    """
    shares = wins / np.maximum(groups.T @ (groups * earners.usual @ wins), 1)
    untimed = [index for index, prize in enumerate(game.prizes) if prize.name != game.followed_prize]
    shares[untimed, :, : min(first_dry_day(game, earners) + 1, game.days)] = 0
    is_heavy = shares.max(axis=(0, 2), initial=0) > _LARGEST_SHARE * earners.active
    # In a row as large as this the winners come as a Poisson count, however much each wins.
    return is_heavy & (earners.usual > 0) & (earners.usual < MOST_HEAVY_PLAYERS)


def first_dry_day(game: PromotionSpec, earners: Earners) -> int:
    """The earliest, from 0, on which the pool could run dry. The number of days if it cannot."""
    most = TermsOfGame(game, len(earners.expected)).at_quantiles(1, 1).issued
    wanted = (earners.pieces * most @ earners.expected).cumsum() * game.forecast.turnout.high
    largest = earners.sizes[-1] * earners.ticket_size
    dry = wanted + 6 * np.sqrt(wanted * largest) > supply.released_of(game)
    return int(dry.argmax()) if dry.any() else game.days


def is_refilled(game: PromotionSpec, earners: Earners) -> bool:
    """Whether pieces may be released into a pool that has run dry."""
    return any(day - 1 > first_dry_day(game, earners) for day, _, _ in game.release_schedule[-1:])


def usual_copies(game: PromotionSpec, earners: Earners) -> np.ndarray:
    """Issued, by kind. A mild [forecast] leaves them alone, so that stress cases follow the same kinds."""
    issued = TermsOfGame(game, len(earners.expected)).mean.issued
    pieces, written = (earners.pieces * issued @ earners.usual).sum(), game.forecast_pieces
    return supply.copies_issued(game, written if written / 2 <= pieces <= 2 * written else pieces)


def rare_kinds(game: PromotionSpec, earners: Earners) -> np.ndarray:
    """Which kinds to follow copy by copy: those that are released, and the scarcest of the others."""
    copies, weights = usual_copies(game, earners), supply.weights_of(game)
    released, scarce = np.zeros(len(copies), bool), np.zeros(len(copies), bool)
    released[[piece for _, piece, _ in game.release_schedule]] = True
    pieces, may_follow = _counted_pieces(earners), ~released
    may_follow[givers_of(game)["piece"]] = False  # They are counted with the free tickets that they win.
    for weight in np.unique(weights[may_follow] if game.has_free_tickets else weights)[:-1]:
        more = (weights <= weight) & may_follow
        issued, held = copies[weights == weight][0], pieces @ _holds_any(earners, weights, more)
        if not any(issued <= most and held <= min(drawn, share * pieces.sum()) for most, drawn, share in _RARE):
            break
        scarce = more
    return released | scarce


def holders_share(game: PromotionSpec, earners: Earners, rare: np.ndarray) -> float:
    """The share of the counted rows' pieces that goes to holders of a rare piece."""
    pieces = _counted_pieces(earners)
    return float(pieces @ _holds_any(earners, supply.weights_of(game), rare) / pieces.sum())


def _counted_pieces(earners: Earners) -> np.ndarray:
    """By tickets held: the pieces in all such hands, outside the heavy rows."""
    return (earners.usual * ~heavy_drawers(earners)) @ earners.final * earners.sizes * earners.ticket_size


def _holds_any(earners: Earners, weights: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """By tickets held: the chance of a piece of these kinds."""
    return 1 - (1 - weights[kinds].sum() / weights.sum()) ** (earners.sizes * earners.ticket_size)
