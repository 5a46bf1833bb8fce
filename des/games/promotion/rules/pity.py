"""Odds that rise with each draw since a player's last pity piece. A game may keep several such counters."""

from typing import NamedTuple

import numpy as np

from des.core.intrinsics import as_index
from des.core.jit import rule
from des.games.promotion.rules.pool import PiecePool, one_of, take_piece, unlimited_pools
from des.games.promotion.rules.prizes import NOTHING
from des.games.promotion.spec.promotion import PromotionSpec

_NEVER = 2**40
_ALMOST_ONE = 1 - 2**-52
_COUNTER = np.dtype(
    [("share", "f8"), ("step", "f8"), *((name, "i8") for name in ("soft_from", "hard", "guarantee", "start", "owed"))]
)


class Pity(NamedTuple):
    counters: np.ndarray
    """In order. A counter's `share` is that of its pieces in the ratios, or 0 for a ceiling."""
    restarts: np.ndarray
    """[counter, piece]: whether it is one of that counter's."""
    pools: PiecePool
    """The pieces of each counter, and then those of none."""
    misses: np.ndarray
    """[player, counter]: the draws since their last piece of it."""
    owed: np.ndarray
    """[player, counter]: whether their next piece of it is the guaranteed one."""


def new_pity(game: PromotionSpec, players: int) -> Pity:
    ratios, counters = np.array(list(game.pieces.values()), float), []
    restarts = np.zeros((len(game.counters), len(ratios)), bool)
    for number, counter in enumerate(game.counters):
        restarts[number, game.positions(counter.pieces)] = True
        share = 0 if game.is_ceiling(number) else ratios[restarts[number]].sum() / ratios.sum()
        if number + 1 == len(restarts) and restarts.any(axis=0).all():
            share = 1  # No other piece is left to draw, however the shares before it were rounded.
        guarantee = game.positions([counter.guarantee])[0] if counter.guarantee else NOTHING
        waits = counter.soft_from or _NEVER, counter.hard or _NEVER
        counters.append((share, counter.step or 0, *waits, guarantee, counter.start, counter.owed))
    pools = [(ratios * is_in).tolist() for is_in in (*restarts, ~restarts.any(axis=0))]
    return Pity(
        np.array(counters, _COUNTER),
        restarts,
        unlimited_pools(pools, len(ratios)),
        np.zeros((players, len(counters)), np.int32),
        np.zeros((players, len(counters)), bool),
    )


@rule
def start_counters(pity: Pity, players: int) -> None:
    for counter in range(len(pity.counters)):
        for player in range(players):
            pity.misses[player, counter] = pity.counters[counter]["start"]
            pity.owed[player, counter] = pity.counters[counter]["owed"] > 0


@rule
def pity_chance(pity: Pity, counter: int, draw: int) -> float:
    """Of a counter's piece on that draw since its last, counting from 1, if no earlier counter takes any chance."""
    terms = pity.counters[counter]
    if draw >= terms["hard"]:
        return 1.0
    return min(1.0, terms["share"] + terms["step"] * max(0, draw - terms["soft_from"] + 1))


@rule
def draw_with_pity(pity: Pity, player: int, random_number: float) -> int:
    """One number picks a counter, or none. Stretched over that one's chance, it then picks the piece."""
    counter, taken, chance = len(pity.counters), 0.0, 0.0
    for each in range(len(pity.counters)):
        chance = pity_chance(pity, each, pity.misses[player, each] + 1)
        if random_number - taken < chance:
            counter = each
            break
        taken += chance
    if counter < len(pity.counters) and pity.owed[player, as_index(counter)]:
        piece = pity.counters[as_index(counter)]["guarantee"]
    else:
        # A counter takes no more than the earlier ones leave, and the pieces of none take all of that.
        chance = chance if counter < len(pity.counters) and chance < 1 - taken else 1 - taken
        piece = take_piece(one_of(pity.pools, counter), min((random_number - taken) / chance, _ALMOST_ONE))
    count_draw(pity, player, piece)
    return piece


@rule
def count_draw(pity: Pity, player: int, piece: int) -> None:
    """A piece restarts every counter that names it, whichever one gave it."""
    for counter in range(len(pity.counters)):
        pity.misses[player, counter] += 1
        if pity.restarts[counter, as_index(piece)]:
            guarantee = pity.counters[counter]["guarantee"]
            pity.misses[player, counter] = 0
            pity.owed[player, counter] = guarantee != NOTHING and piece != guarantee
