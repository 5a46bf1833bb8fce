"""The pieces that a hand keeps, where tickets stay unopened or win more tickets.

A piece that wins free tickets serves no other prize, so it is not counted as kept.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from des.games.promotion.engines.bulk.counts import binomial, counts
from des.games.promotion.engines.bulk.terms import Terms
from des.games.promotion.exact.hand_odds import TooLarge

_NEVER = 1e-14
_FEWEST_PIECES, _MOST_PIECES = 2**8, 2**15


class Kept:
    """The chances of what a player of one row keeps, given that none of their tickets holds a rare piece."""

    def __init__(self, terms: Terms, row: int, common: float) -> None:
        """`common` is the share of the pool that is neither rare nor wins tickets."""
        chances, rate = _from_an_opened_ticket(terms, row, common), terms.open_rate[row]
        chances *= rate
        chances[0] += (1 - rate) * (common + terms.givers["share"].sum()) ** terms.ticket_size
        self.spared = float(chances.sum())
        """The chance that an earned ticket, and all that it wins, holds no rare piece."""
        self._from_a_ticket = np.trim_zeros(chances / self.spared, "b")

    def by_tickets(self, most: int) -> Iterator[tuple[slice, np.ndarray]]:
        """For each number of tickets earned, from 0: the numbers of pieces that may be kept, and their chances."""
        fewest, chances = 0, np.ones(1)
        for _ in range(most + 1):
            yield slice(fewest, fewest + len(chances)), chances
            chances = np.convolve(chances, self._from_a_ticket)
            first, last = np.flatnonzero(chances > _NEVER**1.5)[[0, -1]]
            fewest, chances = fewest + first, chances[first : last + 1]

    def most(self, tickets: int) -> int:
        """The most pieces that any crowd will see kept from so many tickets."""
        *_, (pieces, chances) = self.by_tickets(tickets)
        return int(pieces.start + np.flatnonzero(chances > _NEVER)[-1])


def _from_an_opened_ticket(terms: Terms, row: int, common: float) -> np.ndarray:
    """Free tickets make a branching process, whose generating function is the fixed point of one ticket's."""
    size, givers, given = terms.ticket_size, terms.givers, terms.tickets_given[row, :, None]
    if not len(givers):
        return np.append(np.zeros(size), common**size)
    pieces, claimed = _FEWEST_PIECES * size, givers["share"] * givers["claim_rate"]
    while pieces <= _MOST_PIECES * size:
        without_tickets = common * np.fft.rfft([0, 1], pieces) + (givers["share"] - claimed).sum()
        before, transform = np.ones(len(without_tickets)), np.zeros(len(without_tickets))
        while abs(transform - before).max() > _NEVER / 10:
            before, transform = transform, (without_tickets + claimed @ transform**given) ** size
        chances = np.fft.irfft(transform, pieces)
        if chances[pieces // 2 :].max() < _NEVER:
            return chances * (chances > _NEVER)
        pieces *= 2
    raise TooLarge


class Opened(NamedTuple):
    """What becomes of the tickets that a group earns in one run."""

    tickets: int
    """Free ones included."""
    free: int
    givers: np.ndarray
    """By kind that wins tickets: the copies on the opened ones."""
    claimed: np.ndarray


def open_tickets(terms: Terms, row: int, earned: int, taken: float, rng: np.random.Generator) -> Opened:
    """By the terms of this row. `taken` is the share of a printed pool that all the players open."""
    first = int(binomial(np.array([earned]), terms.open_rate[[row]], rng.standard_normal(1))[0])
    share, given = terms.givers["share"], terms.tickets_given[row]
    copies, claims = np.zeros((2, len(share)), np.int64)
    waiting = first * bool(len(share))
    while waiting:
        mean, scores = waiting * terms.ticket_size * share, rng.standard_normal((2, len(share)))
        found = counts(mean, mean * (1 - share) * (1 - taken), scores[0])
        claimed = binomial(found * (given > 0), terms.givers["claim_rate"], scores[1])
        copies, claims, waiting = copies + found, claims + claimed, int(claimed @ given)
    free = int(claims @ given)
    return Opened(first + free, free, copies, claims)
