"""Odds that rise with each draw since a player's last pity piece."""

from typing import NamedTuple

import numpy as np

from des.core.jit import rule
from des.games.promotion.rules.pool import PiecePool, copies_left, take_piece, unlimited_pool
from des.games.promotion.rules.prizes import NOTHING
from des.games.promotion.spec.promotion import PromotionSpec

_NEVER = 2**40
_ALMOST_ONE = 1 - 2**-52


class Pity(NamedTuple):
    share: float
    """The pity pieces' share of the ratios. It is 0 in a game without pity."""
    soft_from: int
    step: float
    hard: int
    guarantee: int
    rare: PiecePool
    common: PiecePool
    misses: np.ndarray
    """By player: the draws since their last pity piece."""
    owed: np.ndarray
    """By player: whether their next pity piece is the guaranteed one."""


def new_pity(game: PromotionSpec, players: int) -> Pity:
    pity, ratios = game.pity, np.array(list(game.pieces.values()), float)
    is_rare = np.isin(np.arange(len(ratios)), game.positions(pity.pieces) if pity else [])
    return Pity(
        share=float(ratios[is_rare].sum() / ratios.sum()),
        soft_from=(pity and pity.soft_from) or _NEVER,
        step=float((pity and pity.step) or 0),
        hard=(pity and pity.hard) or _NEVER,
        guarantee=game.positions([pity.guarantee])[0] if pity and pity.guarantee else NOTHING,
        rare=unlimited_pool((ratios * is_rare).tolist()),
        common=unlimited_pool((ratios * ~is_rare).tolist()),
        misses=np.zeros(players if pity else 0, np.int32),
        owed=np.zeros(players if pity else 0, bool),
    )


@rule
def forget_misses(pity: Pity) -> None:
    for player in range(len(pity.misses)):
        pity.misses[player], pity.owed[player] = 0, False


@rule
def pity_chance(pity: Pity, draw: int) -> float:
    """Of a pity piece, on that draw since the last one, counting from 1."""
    return 1.0 if draw >= pity.hard else min(1.0, pity.share + pity.step * max(0, draw - pity.soft_from + 1))


@rule
def draw_with_pity(pity: Pity, player: int, random_number: float) -> int:
    """One number picks the side and, stretched over that side, the piece."""
    pity.misses[player] += 1
    chance = pity_chance(pity, pity.misses[player])
    if random_number >= chance:
        return take_piece(pity.common, min((random_number - chance) / (1 - chance), _ALMOST_ONE))
    piece = pity.guarantee if pity.owed[player] else take_piece(pity.rare, min(random_number / chance, _ALMOST_ONE))
    _start_over(pity, player, piece)
    return piece


@rule
def count_draw(pity: Pity, player: int, piece: int) -> None:
    """Keep a player's count through a draw that really happened."""
    pity.misses[player] += 1
    if copies_left(pity.rare, piece):
        _start_over(pity, player, piece)


@rule
def _start_over(pity: Pity, player: int, piece: int) -> None:
    pity.misses[player], pity.owed[player] = 0, pity.guarantee != NOTHING and piece != pity.guarantee
