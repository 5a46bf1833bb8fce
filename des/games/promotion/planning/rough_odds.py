"""A hand's odds if its copies of each piece were independent Poisson counts: rough, but quick for any game."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from scipy.special import betainc, gammainc

from des.games.promotion.spec.prizes import BuyMissing
from des.games.promotion.spec.promotion import Needs

_SETS_HELD = np.unique(np.rint(np.append(np.arange(1, 8), np.geomspace(8, 1e8, 74))))


def beyond(mean: Any, most: int) -> Any:
    """The mean by which a Poisson count passes `most`."""
    return mean * gammainc(most, mean) - most * gammainc(most + 1, mean)


class Wanted:
    """What a prize needs: a whole set, or else so many copies of any one of its pieces."""

    def __init__(self, ways: Sequence[Needs], buying: BuyMissing | None, for_sale: Collection[int]) -> None:
        self.pieces, self.copies = np.array([need for way in ways for need in way.items()]).T
        self.is_set, self.is_instant, self.buying = len(ways) == 1, sum(ways[0].values()) == 1, buying
        self.for_sale = np.isin(self.pieces, list(for_sale))


class RoughOdds:
    """Each method gives a figure for each hand."""

    def __init__(self, drawn: np.ndarray, shares: np.ndarray) -> None:
        """drawn[hand, period] pieces, at shares[period, piece]."""
        # Pieces with the same odds are worked out once, so that an album costs no more than a board.
        mark = np.sqrt(np.arange(2, len(shares) + 2)) @ shares
        _, first, self._like = np.unique(mark, return_index=True, return_inverse=True)
        self._means = drawn @ shares[:, first]

    def wins(self, wanted: Wanted, cap: int | None) -> np.ndarray:
        means, copies, count = self._needs(wanted, slice(None))
        if wanted.is_instant:
            wins = means @ count
            return wins - beyond(wins, cap) if cap else wins
        most = np.max(((means + 4 * np.sqrt(means) + 4) / copies).min(axis=1) if wanted.is_set else 2 * means + 4)
        sets = np.unique(np.minimum(_SETS_HELD[: _SETS_HELD.searchsorted(most) + 1], cap or np.inf))
        enough = gammainc(sets[:, None, None] * copies, means)
        held = (enough**count).prod(axis=2) if wanted.is_set else enough @ count
        wins = np.diff(sets) @ (held[1:] + held[:-1]) / 2 + (held[0] + held[-1]) / 2
        if wanted.buying:
            return wins + wanted.buying.chance * np.maximum(self._within_reach(wanted) - held[0], 0)
        return wins if wanted.is_set or not cap else wins - beyond(wins, cap)

    def _within_reach(self, wanted: Wanted) -> np.ndarray:
        """The chance that a buyer lacks few enough. The number missing is taken as binomial, by its two moments."""
        assert wanted.buying
        means, copies, count = self._needs(wanted, ~wanted.for_sale)
        has_the_rest = (gammainc(copies, means) ** count).prod(axis=1)
        means, copies, count = self._needs(wanted, wanted.for_sale)
        nth = np.arange(1, copies.max() + 1)[:, None, None]
        lacks = (1 - gammainc(nth, means)) * (nth <= copies)
        missing = np.maximum(lacks.sum(axis=0) @ count, 1e-100)
        chance = np.clip((lacks**2).sum(axis=0) @ count / missing, 1e-100, 1)
        spare = missing / chance - wanted.buying.up_to
        return has_the_rest * np.where(
            spare > 0, betainc(np.maximum(spare, 1e-9), wanted.buying.up_to + 1, 1 - chance), 1
        )

    def _needs(self, wanted: Wanted, some: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of each different need: [hand, need] the mean held, the copies needed, and how many pieces have it."""
        kinds = self._means.shape[1]
        needs, count = np.unique(wanted.copies[some] * kinds + self._like[wanted.pieces[some]], return_counts=True)
        return self._means[:, needs % kinds], needs // kinds, count
