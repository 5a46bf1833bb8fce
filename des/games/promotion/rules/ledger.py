"""What a run writes down."""

from typing import NamedTuple

import numpy as np

from des.core.jit import rule
from des.games.promotion.spec.promotion import PromotionSpec

# The entries of Ledger.counts.
PLAYERS, WINLESS, ACTIVE, WINLESS_ACTIVE, VISITS, VISITS_LOST, WANTED, LEFT = range(8)
TICKETS, TICKETS_SOLD, BOUGHT, BUYING_CENTS, OPENED, FREE_TICKETS = range(LEFT + 1, LEFT + 7)
# The rows of Ledger.by_total, and after them those that Ledger.by_segment has too.
HEADS, CENTS, FINISHED, PLAYED, EARNED, NO_WIN, BOARD_CENTS = range(7)


class Ledger(NamedTuple):
    """One run's books or, with the run as a first axis, those of a batch. Money is in cents."""

    wins: np.ndarray
    claimed: np.ndarray
    unpaid: np.ndarray
    """By prize: the wins that came after its stock was gone."""
    sold_out_at: np.ndarray
    first_won_at: np.ndarray
    cents: np.ndarray
    """By prize: what its claims cost. Only a game with fine print keeps it, since its tiers need it."""
    entries: np.ndarray
    """By prize: the entries that could win, summed over its drawings."""
    issued: np.ndarray
    day_cents: np.ndarray
    day_issued: np.ndarray
    day_wins: np.ndarray
    """[prize, day]. It has no rows unless it is asked for."""
    counts: np.ndarray
    won_at: np.ndarray
    """One entry: the time of the first grand prize. A time that never came is infinity."""
    by_total: np.ndarray
    """Sums over the players who earned each number of tickets."""
    by_segment: np.ndarray


def new_ledgers(game: PromotionSpec, runs: int, totals: int, *, with_day_wins: bool = False) -> Ledger:
    """`totals` counts the rows of the players table."""
    prizes = len(game.prize_names)

    def counts(size: int) -> np.ndarray:
        return np.zeros((runs, size), np.int64)

    # Cents are floats: exact up to 90 trillion, and unable to overflow beyond.
    return Ledger(
        wins=counts(prizes),
        claimed=counts(prizes),
        unpaid=counts(prizes),
        sold_out_at=np.full((runs, prizes), np.inf),
        first_won_at=np.full((runs, prizes), np.inf),
        cents=np.zeros((runs, prizes)),
        entries=counts(prizes),
        issued=counts(len(game.pieces)),
        day_cents=np.zeros((runs, game.days)),
        day_issued=counts(game.days),
        day_wins=np.zeros((runs, prizes * with_day_wins, game.days), np.int64),
        counts=counts(FREE_TICKETS + 1),
        won_at=np.full((runs, 1), np.inf),
        by_total=np.zeros((runs, FINISHED + 1, totals)),
        by_segment=np.zeros((runs, BOARD_CENTS + 1, len(game.segment_names))),
    )


@rule
def ledger_of_run(books: Ledger, run: int) -> Ledger:
    return Ledger(
        books.wins[run],
        books.claimed[run],
        books.unpaid[run],
        books.sold_out_at[run],
        books.first_won_at[run],
        books.cents[run],
        books.entries[run],
        books.issued[run],
        books.day_cents[run],
        books.day_issued[run],
        books.day_wins[run],
        books.counts[run],
        books.won_at[run],
        books.by_total[run],
        books.by_segment[run],
    )


@rule
def day_at(time: float, days: int) -> int:
    """From 0. The close belongs to the last day."""
    return max(0, min(int(time), days - 1))
