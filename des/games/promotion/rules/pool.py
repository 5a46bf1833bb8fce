"""The pool of pieces: counts in a binary tree, so that a draw costs log(kinds) however many are printed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from des.core.intrinsics import as_index
from des.core.jit import rule
from des.core.streams import uniform_from
from des.games.promotion.rules.prizes import NOTHING
from des.games.promotion.spec.promotion import PromotionSpec

_UNLIMITED_WEIGHT = 2**52
_NODES = 2**31 - 1  # masking shows the compiler that an index is not negative


class PiecePool(NamedTuple):
    tree: np.ndarray
    """Entry 0 is the pieces left. Entry n is the pieces left under node n's left child, 2n."""
    full: np.ndarray
    depth: int
    used: int
    """What a draw takes out: 1, or 0 for an unlimited pool."""


def new_pool(game: PromotionSpec) -> PiecePool:
    printed = game.print_order
    return printed_pool(list(printed.values())) if printed else unlimited_pool(list(game.pieces.values()))


def printed_pool(copies: list[int]) -> PiecePool:
    return _filled(copies, used=1)


def unlimited_pool(ratios: Sequence[float]) -> PiecePool:
    total = sum(ratios) or 1
    return _filled([round(ratio / total * _UNLIMITED_WEIGHT) for ratio in ratios], used=0)


def unlimited_pools(rows: Sequence[Sequence[float]], kinds: int) -> PiecePool:
    """A pool for each row of ratios, with their trees end to end. `one_of` takes one out."""
    trees = np.array([unlimited_pool(ratios).tree for ratios in rows], np.int64).ravel()
    return PiecePool(trees, trees, (kinds - 1).bit_length(), 0)


@rule
def one_of(pools: PiecePool, number: int) -> PiecePool:
    first = (number << (pools.depth & 63)) & _NODES
    tree = pools.tree[first : first + (1 << (pools.depth & 63))]
    return PiecePool(tree, tree, pools.depth, pools.used)


def _filled(counts: list[int], used: int) -> PiecePool:
    depth = (len(counts) - 1).bit_length()
    tree = np.zeros(1 << depth, np.int64)
    pool = PiecePool(tree, tree.copy(), depth, used)
    for piece, copies in enumerate(counts):
        add_copies(pool, piece, copies)
    pool.full[:] = tree
    return pool


@rule
def refill(pool: PiecePool) -> None:
    for node in range(len(pool.tree)):
        pool.tree[node] = pool.full[node]


@rule
def fill(pool: PiecePool, running: np.ndarray) -> None:
    """Fill it afresh. `running` has the copies before each leaf of the tree, and then those of all."""
    leaves = len(pool.tree)
    pool.tree[0] = running[leaves]
    for level in range(pool.depth):
        width = leaves >> level
        for node in range(1 << level):
            first = as_index(node * width)
            pool.tree[as_index((1 << level) + node)] = running[as_index(node * width + (width >> 1))] - running[first]


@rule
def add_copies(pool: PiecePool, piece: int, copies: int) -> None:
    pool.tree[0] += copies
    node = len(pool.tree) + piece
    for _ in range(pool.depth):
        pool.tree[node >> 1 & _NODES] += copies * (1 - (node & 1))
        node >>= 1


@rule
def pieces_left(pool: PiecePool) -> int:
    return pool.tree[0]


@rule
def copies_left(pool: PiecePool, piece: int) -> int:
    copies, leaf = pool.tree[0], len(pool.tree) + piece
    for level in range(pool.depth, 0, -1):
        on_left = pool.tree[leaf >> level & _NODES]
        copies = on_left + (copies - 2 * on_left) * (leaf >> (level - 1) & 1)
    return copies


@rule
def take_piece(pool: PiecePool, random_number: float) -> int:
    """Take a piece, uniformly from those left, or NOTHING from an empty pool. `random_number` is in [0, 1)."""
    tree = pool.tree
    if not tree[0]:
        return NOTHING
    node, place = 1, int(random_number * tree[0])
    if pool.used:
        tree[0] -= 1
    for _ in range(pool.depth):
        node, place = _step_down(pool, node, place)
    return node - len(tree)


@rule
def take_pieces(pool: PiecePool, count: int, random_states: np.ndarray, places: np.ndarray, pieces: np.ndarray) -> None:
    """Fill `pieces` as so many calls of `take_piece` would, from a pool that has enough. `places` is scratch.

    All the draws go down one level of the tree before any goes down the next. Each node still meets its draws in
    their order, and the processor need not wait for one draw to reach its leaf before it starts on the next.
    """
    left, nodes = pieces_left(pool), pieces
    for draw in range(count):
        nodes[draw], places[draw] = 1, int(uniform_from(random_states[draw]) * (left - draw * pool.used))
    pool.tree[0] -= count * pool.used
    for _ in range(pool.depth):
        for draw in range(count):
            nodes[draw], places[draw] = _step_down(pool, nodes[draw] & _NODES, places[draw])
    for draw in range(count):
        pieces[draw] = nodes[draw] - len(pool.tree)


@rule
def _step_down(pool: PiecePool, node: int, place: int) -> tuple[int, int]:
    """Take a draw, at some place among a node's pieces, to the child that has that place, and its place there."""
    on_left = pool.tree[node]
    # Arithmetic in place of `if`: the processor cannot guess a random branch.
    right = place >= on_left
    if pool.used:  # Even writing back the same number would make the next draw wait for this one.
        pool.tree[node] = on_left - (1 - right)
    return (2 * node + right) & _NODES, place - on_left * right
