"""The mean wins of a player who holds no rare piece, by row and day. They are exact, or interpolated between rates."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.kept import Kept
from des.games.promotion.engines.bulk.terms import Terms, TermsOfGame, weights_at

_NEVER = 1e-30
_BEYOND_THE_KNOTS = 0.25  # in the log of an open rate


def at(curves: np.ndarray, time: np.ndarray | float) -> np.ndarray:
    """Figures whose last axis is the start and each day's end, at a time; or at one for each of the first axis."""
    day = np.minimum(np.asarray(time).astype(int), curves.shape[-1] - 2)
    index = (..., day) if day.ndim == 0 else (np.arange(len(day)), ..., day)
    before, after = curves[index], curves[..., 1:][index]
    return before + ((time - day) * (after - before).T).T


class Curves(NamedTuple):
    """One player's figures so far. The last two axes are the row and the day."""

    pieces: np.ndarray
    """Those kept."""
    winless: np.ndarray
    sets: np.ndarray
    """By prize: what those pieces complete, whether or not the player's tier may win it."""
    wins: np.ndarray


class Means:
    def __init__(self, earners: Earners, terms: TermsOfGame, by_size: np.ndarray, common: float) -> None:
        """`by_size[figure, n]` has the chance of no win and each prize's wins, for n pieces kept.

        `common` is the share of the pool that is neither rare nor wins tickets.
        """
        self._earners, self._terms, self._common = earners, terms, common
        self._by_size = np.vstack([np.arange(by_size.shape[1]), by_size])
        self.kept = [Kept(terms.mean, rows.argmax(), common) for rows in terms.groups]
        """By group, at the mean rates."""
        self.by_tickets = [self._by_tickets(kept) for kept in self.kept]
        self.tickets = np.stack([held @ earners.sizes for held in earners.held()], axis=-1)
        """[row, day]: those earned so far."""
        self.usual = self._curves(self._by_day([self.by_tickets])[0], terms.mean)

    def spared(self, group: int) -> np.ndarray:
        """By tickets earned: the chance of no rare piece."""
        return self.by_tickets[group][0]

    def _by_tickets(self, kept: Kept) -> np.ndarray:
        """[figure, tickets earned]. The first figure is the chance of no rare piece, and the rest are given that."""
        sizes, by_size = self._earners.sizes, self._by_size
        if not self._terms.changes_hands:
            return np.vstack([kept.spared**sizes, by_size[:, :: self._earners.ticket_size]])
        figures = [by_size[:, pieces] @ chances for pieces, chances in self.hands(kept)]
        return np.vstack([kept.spared**sizes, np.transpose(figures)])

    def hands(self, kept: Kept) -> list[tuple[slice, np.ndarray]]:
        """`Kept.by_tickets`, without the hands that are too large to be met."""
        most = self._by_size.shape[1]
        by_tickets = kept.by_tickets(self._earners.sizes[-1])
        return [(pieces, chances[: max(most - pieces.start, 0)]) for pieces, chances in by_tickets]

    def _by_day(self, by_tickets: list[list[np.ndarray]]) -> np.ndarray:
        """From [rates, group, figure, tickets] to [rates, figure, row, day]."""
        earners, figures = self._earners, np.array(by_tickets)
        # Those who hold no rare piece are the lighter players of their segment.
        tilt = figures[:, :, :1].copy() if earners.are_segments else 1.0
        figures[:, :, 0] = 1
        figures *= tilt
        sums = np.empty((len(figures), figures.shape[2], *self.tickets.shape))
        for day, held in enumerate(earners.held()):
            for group, rows in enumerate(self._terms.groups):
                sums[:, :, rows, day] = figures[:, group] @ held[rows].T
        return sums[:, 1:] / np.maximum(sums[:, :1], 1e-300)

    def _curves(self, by_day: np.ndarray, terms: Terms) -> Curves:
        sets = np.maximum.accumulate(by_day[2:], axis=-1)
        wins = sets.copy()
        for giver in terms.givers:
            wins[giver["prize"]] += giver["share"] * terms.ticket_size * terms.opened[:, None] * self.tickets
        return Curves(by_day[0], by_day[1], sets, wins * terms.may_win.T[:, :, None])

    @cached_property
    def _knots(self) -> tuple[list[Terms], np.ndarray]:
        """The terms at each knot, and the logs of their figures, which vary nearly in line with the rates' logs."""
        knots, groups = self._terms.at_knots, self._terms.groups
        by_tickets = [
            [self._by_tickets(Kept(terms, rows.argmax(), self._common)) for rows in groups] for terms in knots
        ]
        return knots, np.log(np.maximum(self._by_day(by_tickets), _NEVER))

    def at_rates(self, terms: Terms) -> Curves:
        claim_knots = len(self._terms.claim_knots)
        if claim_knots * len(self._terms.open_knots) == 1:
            return self.usual
        knots, logs = self._knots
        opens = np.log(np.maximum([each.open_rate for each in (*knots[::claim_knots], terms)], _NEVER))
        opens[-1] = np.maximum(opens[-1], opens[0] - _BEYOND_THE_KNOTS)
        free = np.array([each.free_share for each in (*knots[:claim_knots], terms)])
        weights = [
            np.outer(weights_at(opens[:-1, row], opens[-1, row]), weights_at(free[:-1, row], free[-1, row])).ravel()
            for row in self._terms.groups.argmax(axis=1)
        ]
        found = np.einsum("rk,kfrd->frd", np.array(weights)[self._terms.group_of], logs)
        # A figure that is too small to work out at some knot would send the polynomial anywhere.
        found = np.exp(np.minimum(found, logs[-1] + 1))
        return self._curves(found * (found > 2 * _NEVER), terms)
