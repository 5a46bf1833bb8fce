"""Collecting pieces. A hand counts what it lacks for each way, so most draws cost a subtraction and no search."""

from typing import NamedTuple

import numpy as np

from des.core.intrinsics import as_index, prefetch
from des.core.jit import rule
from des.games.promotion.rules.prizes import BOARD_COUNTER, USUAL_USES, Prizes

LATER_FINISHER, WON_GRAND_PRIZE, PASSED_OVER = range(1, 4)  # a finished hand's counter of the board


class Hands(NamedTuple):
    held: np.ndarray
    lacking: np.ndarray
    """By way: the pieces still to be drawn before it is looked at again."""
    counted: np.ndarray
    """By way: the complete sets that have had their turn and were not surrendered."""
    counters: np.ndarray
    """Wins of the board, and of each prize with a cap per player."""
    wins: np.ndarray
    cents: np.ndarray
    """The value won. Board prizes are left out."""


def new_hands(prizes: Prizes, players: int, dtype: type[np.integer]) -> Hands:
    widths = len(prizes.uses), len(prizes.ways), len(prizes.ways)
    held, lacking, counted = (np.zeros((players, width), dtype) for width in widths)
    counters = np.zeros((players, prizes.terms["counter"].max(initial=BOARD_COUNTER) + 1), np.int32)
    return Hands(held, lacking, counted, counters, np.zeros(players, np.int64), np.zeros(players))


@rule
def empty_hands(prizes: Prizes, hands: Hands, players: int) -> None:
    _zero(hands.held, players)
    _zero(hands.counted, players)
    _zero(hands.counters, players)
    _zero(hands.wins, players)
    _zero(hands.cents, players)
    # One row, then twice as many at each step: long plain copies are the fastest.
    cells, done, size = hands.lacking.flat, len(prizes.ways), players * len(prizes.ways)
    for way in range(done if players else 0):
        cells[way] = prizes.ways[way]["size"]
    while done < size:
        for cell in range(min(done, size - done)):
            cells[as_index(done + cell)] = cells[cell]
        done *= 2


@rule
def _zero(by_hand: np.ndarray, players: int) -> None:
    cells = by_hand.flat
    for cell in range(players * by_hand.size // max(1, len(by_hand))):
        cells[cell] = 0


@rule
def fetch_hand(hands: Hands, hand: int) -> None:
    """Ask early for what `collect` will read. Players come in a random order, which no processor foresees."""
    prefetch(hands.held, hand)
    prefetch(hands.lacking, hand)
    prefetch(hands.counted, hand)


@rule
def collect(prizes: Prizes, hands: Hands, hand: int, piece: int) -> tuple[int, int]:
    """Add a piece to a hand. Returns the range of the piece's `uses` that holds every way now complete."""
    width = prizes.uses.shape[1]
    held, first, stop = hands.held[hand, piece] + 1, width, 0
    hands.held[hand, piece] = held
    if not prizes.uses[piece, 0, 1]:  # It counts towards nothing, as most pieces do in some games.
        return first, stop
    # The first few uses have a loop of their own, since its fixed length makes it straight code.
    for use in range(USUAL_USES):
        stop = use + 1 if _completes(prizes, hands, hand, piece, use, held) else stop
        first -= stop > 0
    for use in range(USUAL_USES, width):
        stop = use + 1 if _completes(prizes, hands, hand, piece, use, held) else stop
        first -= stop > 0
    return first, stop


@rule
def _completes(prizes: Prizes, hands: Hands, hand: int, piece: int, use: int, held: int) -> bool:
    """Count a piece, of which so many are now held, towards one of its ways. Returns whether that lacks no more."""
    way, copies = prizes.uses[piece, as_index(use), 0], prizes.uses[piece, as_index(use), 1]
    lacking = hands.lacking[hand, way] - (held <= copies * (hands.counted[hand, way] + 1))
    hands.lacking[hand, way] = lacking
    return lacking <= 0


@rule
def recount(prizes: Prizes, hands: Hands, hand: int, way: int) -> None:
    lacking, sets = 0, hands.counted[hand, way] + 1
    for need in range(prizes.ways[way]["first"], prizes.ways[way]["stop"]):
        lacking += max(0, prizes.needs[need, 1] * sets - hands.held[hand, prizes.needs[need, 0]])
    hands.lacking[hand, way] = lacking


@rule
def short_of(prizes: Prizes, hands: Hands, hand: int, need: int) -> int:
    """The copies that a hand lacks of one row of `needs`, for a first set."""
    return max(0, prizes.needs[need, 1] - hands.held[hand, prizes.needs[need, 0]])


@rule
def surrender(prizes: Prizes, hands: Hands, hand: int, way: int) -> None:
    """Hand in a set, or as much of it as a buyer holds."""
    for need in range(prizes.ways[way]["first"], prizes.ways[way]["stop"]):
        piece = prizes.needs[need, 0]
        hands.held[hand, piece] = max(0, hands.held[hand, piece] - prizes.needs[need, 1])
    for other in range(len(prizes.ways) - 1):
        if prizes.ways[other]["size"] == 1:  # every fresh copy is an instant win, whatever became of the earlier ones
            held = hands.held[hand, prizes.needs[prizes.ways[other]["first"], 0]]
            hands.counted[hand, other] = min(hands.counted[hand, other], held)
        recount(prizes, hands, hand, other)


@rule
def has_finished(hands: Hands, hand: int) -> bool:
    return hands.counters[hand, BOARD_COUNTER] > 0


@rule
def has_board_prize(hands: Hands, hand: int) -> bool:
    """A finisher who does not claim is passed over."""
    return 0 < hands.counters[hand, BOARD_COUNTER] < PASSED_OVER


@rule
def has_grand_prize(hands: Hands, hand: int) -> bool:
    return hands.counters[hand, BOARD_COUNTER] == WON_GRAND_PRIZE
