"""Scarce prizes that are won together.

Whoever finishes a board has also won each set inside it, and one large hand may win a prize ten times. No curve fitted
to each prize's count keeps that. So a scarce prize is counted by its *winners*: the hands for which it is the scarcest
thing that they win. Each such hand then brings all the scarce wins of a like hand from the sample.
"""

from dataclasses import dataclass

import numpy as np

from des.games.promotion.engines.bulk.counts import scaled

_SCARCE = 100  # hands that win it, each counting by the size of its win


@dataclass(frozen=True)
class Together:
    outcomes: dict[int, tuple[np.ndarray, np.ndarray]]
    """By scarce prize: what one of its winners may win of every prize, and the chance of each outcome."""
    to_counts: np.ndarray
    """Turns mean wins into mean counts: of winners for a scarce prize, and of wins for any other."""

    def wins(self, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        wins = counts.copy()
        wins[list(self.outcomes)] = 0
        for prize, (outcomes, chances) in self.outcomes.items():
            if counts[prize]:
                wins += rng.multinomial(counts[prize], chances) @ outcomes
        return wins


def group(wins: np.ndarray, weight: np.ndarray, is_instant: np.ndarray) -> tuple[Together, np.ndarray]:
    """From a sample of hands, each standing for `weight` players. Also gives what each hand adds to each count.

    An instant win is left alone, since the pieces issued settle it.
    """
    total, squares = weight @ wins, weight @ np.square(wins, dtype=float)
    is_scarce = (total**2 < _SCARCE * squares) & ~is_instant
    scarcest_first = [prize for prize in np.argsort(weight @ (wins > 0), kind="stable").tolist() if is_scarce[prize]]
    counts, to_wins, outcomes = wins * ~is_scarce, np.eye(len(total)), {}
    is_placed = np.zeros(len(wins), bool)
    for prize in scarcest_first:
        winners = (wins[:, prize] > 0) & ~is_placed
        is_placed |= winners
        counts[winners, prize] = 1
        if winners.any():
            found, outcome = np.unique(wins[winners] * is_scarce, axis=0, return_inverse=True)
            chances = scaled(np.bincount(outcome.ravel(), weight[winners]), np.ones(()))
        else:  # every hand of the sample that wins it wins a scarcer prize too
            found, chances = np.eye(len(total), dtype=np.int64)[[prize]], np.ones(1)
        outcomes[prize], to_wins[:, prize] = (found, chances), chances @ found
    return Together(outcomes, np.linalg.inv(to_wins)), counts
