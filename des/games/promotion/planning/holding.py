"""The chance that some tickets hold what a prize needs, whether or not the prize is still there."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from des.games.promotion.exact.hand_odds import HandOdds, TooLarge
from des.games.promotion.exact.ticket_odds import TicketOdds, is_plain_sample
from des.games.promotion.game import Promotion
from des.games.promotion.spec.parts import Pool
from des.games.promotion.spec.prizes import GrandPrize, Prize
from des.games.promotion.spec.promotion import Needs

_UNFELT = 1e-4  # the share of a pool that a hand may take without changing the odds as they are printed
_PLENTIFUL = 100  # copies
Ways = Sequence[Needs] | None
"""None where pieces do not decide a prize, or not all of several."""


def ways_to_win(game: Promotion, prize: Prize | GrandPrize) -> Ways:
    """Those that cannot be won are left out. A drawing has none, since no ticket wins it by itself."""
    if isinstance(prize, Prize) and (prize.limit == 0 or not any(game.may_win(prize))):
        return []
    if isinstance(prize, Prize) and (prize.rule or prize.moments):
        return None
    printed = list((game.print_order or {}).values())
    return [way for way in game.ways(prize) if not printed or all(way[piece] <= printed[piece] for piece in way)]


def any_of(rows: Sequence[Ways]) -> Ways:
    return None if None in rows else [way for ways in rows for way in ways or ()]


def repeats_a_scarce_piece(ways: Ways, copies: np.ndarray, hand: int) -> bool:
    """If so, the mean copies in the pool do not settle the odds of a hand of so many pieces: their spread matters."""
    fitting = [way for way in ways or () if sum(way.values()) <= hand]
    return any(needed > 1 and 0 < copies[piece] < _PLENTIFUL for way in fitting for piece, needed in way.items())


def from_pool(game: Promotion, weights: np.ndarray, rows: Sequence[Ways], tickets: int = 1) -> list[float]:
    """By row: the chance that so many tickets, from a pool of these copies or ratios, hold one of its ways."""
    size = game.tickets.pieces * tickets
    present = [ways and [way for way in ways if weights[list(way)].all()] for ways in rows]
    if not weights.any():
        return [np.nan if ways is None else 0.0 for ways in rows]
    odds = TicketOdds(_with_pool(game, weights), tickets)
    if game.print_order and not is_plain_sample(game) and tickets > 1:
        present = [ways if ways is None or _is_unfelt(ways, weights, size) else None for ways in present]
    if not is_plain_sample(game) or (tickets > 1 and (not game.print_order or not (weights % 1).any())):
        return [_any_win(odds, ways) for ways in present]
    hand = HandOdds(weights, size, finite=game.print_order is not None)  # unlike a game, it takes mean copies

    def chance(ways: Ways) -> float:
        if ways is not None:
            with suppress(TooLarge, ValueError):
                fitting = [way for way in ways if sum(way.values()) <= size]
                return hand.share(fitting) if size == 1 else float(hand.any_win(fitting)[-1])
        return _any_win(odds, ways)

    return list(map(chance, present))


def _with_pool(game: Promotion, weights: np.ndarray) -> Promotion:
    """The game with these copies, or ratios. A distinct ticket is drawn alike from both, and short if kinds run out."""
    size = min(game.tickets.pieces, int(np.count_nonzero(weights))) if game.tickets.distinct else game.tickets.pieces
    is_printed = game.print_order and is_plain_sample(game) and not (weights % 1).any()
    return game.model_copy(
        update={
            "pieces": dict(zip(game.pieces, weights.tolist(), strict=True)),
            "pool": None if is_printed else Pool(unlimited=True),
            "tickets": game.tickets.model_copy(update={"pieces": size}),
        }
    )


def _is_unfelt(ways: Sequence[Needs], printed: np.ndarray, hand: int) -> bool:
    """Whether it makes no difference that a player's own draws run the pool down."""
    repeats = max(((copies - 1) * copies / printed[piece] for way in ways for piece, copies in way.items()), default=0)
    return not ways or max(hand / (printed.sum() - printed.max() or 1), repeats) < _UNFELT


def _any_win(odds: TicketOdds, ways: Ways) -> float:
    with suppress(TooLarge):
        return np.nan if ways is None else float(odds.any_win(ways)[-1])
    return np.nan
