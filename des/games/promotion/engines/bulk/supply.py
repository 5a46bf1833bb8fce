"""The pool as a whole: how many pieces go out each day, and when it runs dry."""

from typing import NamedTuple

import numpy as np

from des.games.promotion.engines.bulk.counts import run_out
from des.games.promotion.spec.promotion import PromotionSpec

SHORT_DAY = 0.25
"""The largest share of a day's demand that can be handed out first come, first served."""
_FEW_VISITS, _BRIEF, _MOST_PIECES = 30, 0.01, 20_000


def weights_of(game: PromotionSpec) -> np.ndarray:
    """The copies printed or, for an unlimited pool, the ratios."""
    printed = game.print_order
    return np.array(list(printed.values()), np.int64) if printed else np.array(list(game.pieces.values()), float)


def released_of(game: PromotionSpec) -> np.ndarray:
    """By day: the pieces that have joined the pool as it begins."""
    released = game.released_by_day
    return np.full(game.days, np.inf) if released is None else released.sum(axis=1)


def copies_issued(game: PromotionSpec, pieces: float) -> np.ndarray:
    """The mean of each kind, if so many pieces are asked for."""
    weights = weights_of(game)
    return weights / weights.sum() * (min(pieces, weights.sum()) if game.print_order else pieces)


def issued_by_day(wanted: np.ndarray, released: np.ndarray) -> np.ndarray:
    """The days are on the last axis."""
    refused = np.maximum.accumulate(np.maximum(wanted.cumsum(axis=-1) - released, 0), axis=-1).astype(wanted.dtype)
    return wanted - np.diff(refused, prepend=0)


class Flow(NamedTuple):
    """One run's pieces, by day.

    Every visit before `dry_at` is served. What the pool holds on a later day is too little to count on, so those
    pieces are handed to that day's first visitors one by one.
    """

    wanted: np.ndarray
    issued: np.ndarray
    stock: np.ndarray
    """The pieces in the pool as the day begins."""
    dry_at: float
    """The close, if no draw is refused."""
    last_pieces: int
    """What a heavy player gets who comes at `dry_at` itself, and so empties the pool."""

    @property
    def first_come(self) -> np.ndarray:
        return np.arange(len(self.wanted)) >= self.dry_at


def flow(
    wanted: np.ndarray,
    visits: np.ndarray,
    together: np.ndarray,
    heavy: tuple[np.ndarray, np.ndarray],
    released: np.ndarray,
    rng: np.random.Generator,
) -> Flow:
    """All the pieces `wanted`, and the counted players' `visits`, are by day.

    So are the pieces that go `together`: the mean size of the visit in which a counted piece is asked for.
    `heavy` has each other visit's time and pieces.
    """
    times, pieces = heavy
    days = times.astype(np.int64)
    counted = wanted - np.bincount(days, pieces, len(wanted)).astype(np.int64)
    issued = issued_by_day(wanted, released)
    stock = released - (issued.cumsum() - issued)
    if (issued == wanted).all():
        return Flow(wanted, issued, stock, float(len(wanted)), 0)
    day = int((issued < wanted).argmax())
    few = max(_FEW_VISITS * counted[day] / max(visits[day], 1), _BRIEF * counted[day])
    if issued[day] <= min(few, _MOST_PIECES, SHORT_DAY * counted[day]):
        return Flow(wanted, issued, stock, float(day), 0)
    today = np.flatnonzero(days == day)
    today = today[times[today].argsort()]
    dry_at, served = run_out(issued[day], (day, day + 1), counted[day], times[today], pieces[today], rng, together[day])
    return Flow(wanted, issued, stock, dry_at, int(served[times[today] == dry_at].sum()))
