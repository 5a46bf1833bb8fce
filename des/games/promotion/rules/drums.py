"""The entries that wait for each drawing prize. `drawings.py` picks the winners."""

from typing import NamedTuple

import numpy as np

from des.core.jit import rule
from des.games.promotion.rules.calendar import LAST_INSTANT
from des.games.promotion.rules.log import Log
from des.games.promotion.rules.pool import PiecePool
from des.games.promotion.spec.promotion import PromotionSpec

_TICKETS, _LOSING_TICKETS, _PLAYERS, _PIECES = range(4)
_KINDS = {"tickets": _TICKETS, "losing-tickets": _LOSING_TICKETS, "players": _PLAYERS}
_DRUM = np.dtype([(name, "i8") for name in ("prize", "kind", "winners", "present", "carry_over")])
_DRAWING = np.dtype([("time", "f8"), ("drum", "i8")])


class Drums(NamedTuple):
    terms: np.ndarray
    """A drum for each drawing prize."""
    weight: np.ndarray
    """[drum, segment]: the entries that one counts as. It is 0 for a segment that cannot win."""
    is_entry: np.ndarray
    """[drum, piece]."""
    entries: np.ndarray
    """[hand, drum]."""
    last_visit: np.ndarray
    """By hand: the time of it."""
    drawings: np.ndarray
    """In order of time, ending with one that never comes."""
    held: np.ndarray
    """One entry: how many of them have been held."""
    eligible: PiecePool
    """Scratch: the entries that can win the drawing being held, with a kind for each hand."""
    running: np.ndarray
    """Scratch, from which that is filled."""


def new_drums(game: PromotionSpec, players: int) -> Drums:
    terms, weight, drawings = list[tuple[int, ...]](), [], list[tuple[float, int]]()
    segments = game.segment_names or [""]
    is_entry = np.zeros((sum(prize.drawing is not None for prize in game.prizes), len(game.pieces)), bool)
    for row, prize in enumerate(game.prizes):
        if not (drawing := prize.drawing):
            continue
        drum, weights = len(terms), drawing.weights or {}
        if isinstance(drawing.entries, str):
            kind = _KINDS[drawing.entries]
        else:
            kind, is_entry[drum, game.positions(drawing.entries)] = _PIECES, True
        terms.append((row, kind, drawing.winners, drawing.present, drawing.carry_over))
        weight.append([weights.get(name, 1) * may for name, may in zip(segments, game.may_win(prize), strict=True)])
        drawings += [(day - LAST_INSTANT, drum) for day in game.drawing_days(prize)]
    depth = (players - 1).bit_length() if terms else 0
    tree = np.zeros(1 << depth, np.int64)
    return Drums(
        np.array(terms, _DRUM),
        np.array(weight, np.int64).reshape(len(terms), len(segments)),
        is_entry,
        np.zeros((players, len(terms)), np.int64),
        np.zeros(players),
        np.array([*sorted(drawings), (np.inf, 0)], _DRAWING),
        np.zeros(1, np.int64),
        PiecePool(tree, tree, depth, 1),
        np.zeros(len(tree) + 1, np.int64),
    )


@rule
def empty_drums(drums: Drums, players: int) -> None:
    drums.held[0] = 0
    for hand in range(players):
        drums.last_visit[hand] = -1
        for drum in range(len(drums.terms)):
            drums.entries[hand, drum] = 0


@rule
def enter(
    drums: Drums, hand: int, segment: int, pieces: np.ndarray, first: int, stop: int, lost: bool, log: Log | None
) -> None:
    """Put an opened ticket in every drum. It holds `pieces` from `first` to `stop`."""
    for drum in range(len(drums.terms)):
        kind, entries = drums.terms[drum]["kind"], 1
        if kind == _LOSING_TICKETS:
            entries = int(lost)
        elif kind == _PLAYERS:
            entries = int(drums.entries[hand, drum] == 0)
        elif kind == _PIECES:
            entries = 0
            for slot in range(first, stop):
                entries += int(pieces[slot] >= 0 and drums.is_entry[drum, pieces[slot]])
        drums.entries[hand, drum] += entries * drums.weight[drum, segment]
        if log is not None:
            log.entered(drums.terms[drum]["prize"], entries * drums.weight[drum, segment])
