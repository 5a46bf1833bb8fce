"""Which pieces leave the pool in one run, and which of them each group's counted players keep."""

from typing import NamedTuple

import numpy as np

from des.games.promotion.engines.bulk.counts import deal, in_whole_numbers
from des.games.promotion.engines.bulk.kept import Opened, open_tickets
from des.games.promotion.engines.bulk.solo import Played
from des.games.promotion.engines.bulk.supply import Flow, weights_of
from des.games.promotion.engines.bulk.terms import Terms, TermsOfGame
from des.games.promotion.spec.promotion import PromotionSpec


class Dealt(NamedTuple):
    issued: np.ndarray
    """By kind, to anybody."""
    kept: np.ndarray
    """[group, kind]: by the players who are counted."""
    givers: np.ndarray
    """[group, giver]: the pieces that win tickets, which those players open."""
    opened: list[Opened]
    """By group, for all its players. It is empty if every ticket is earned and opened."""


class Dealer:
    def __init__(self, game: PromotionSpec, terms: TermsOfGame, rare: np.ndarray, is_heavy: np.ndarray) -> None:
        weights, self._terms, self._is_printed = weights_of(game), terms, game.print_order is not None
        self._common, self._pool = weights * ~rare, weights.sum() if self._is_printed else np.inf
        self._is_kept = np.ones(len(weights), bool)
        self._is_kept[terms.mean.givers["piece"]] = False
        self._rows, self._has_counted = terms.groups.argmax(axis=1), (terms.groups & ~is_heavy).any(axis=1)

    def open(self, terms: Terms, earned: np.ndarray, rng: np.random.Generator) -> list[Opened]:
        """What becomes of the tickets that each group has `earned`."""
        if not self._terms.changes_hands:
            return []
        taken = min(earned @ terms.opened[self._rows] * terms.ticket_size / self._pool, 1)
        return [open_tickets(terms, row, count, taken, rng) for row, count in zip(self._rows, earned, strict=True)]

    def deal(
        self,
        terms: Terms,
        earned: np.ndarray,
        opened: list[Opened],
        flow: Flow,
        played: Played,
        rows: np.ndarray,
        rng: np.random.Generator,
    ) -> Dealt:
        """Tickets are `earned[group, day]`, and would be `opened` if the pool lasted.

        The followed players, who are of these `rows`, have `played`.
        """
        served, size = earned @ (flow.issued / np.maximum(flow.wanted, 1)), terms.ticket_size
        if opened and flow.dry_at < len(flow.wanted):
            opened = self.open(terms, np.rint(served).astype(np.int64), rng)
        followed = self._terms.groups[:, rows]
        drawn = np.array([played.drawn[members].sum(axis=0) for members in followed])
        issued, givers = drawn.sum(axis=0), np.zeros((len(earned), len(terms.givers)), np.int64)
        if opened:
            pieces = np.array([each.tickets * size - each.givers.sum() for each in opened]) + followed @ played.unopened
        else:
            pieces = in_whole_numbers(served + 1e-200, flow.issued.sum(), rng.random())
        kept, kinds = np.zeros_like(drawn), terms.givers["piece"]
        for group in np.flatnonzero(self._has_counted):
            kept[group] = self._take(pieces[group] - drawn[group] @ self._is_kept, issued, self._is_kept, rng)
            issued += kept[group]
            if len(kinds):
                left = self._common[kinds] - issued[kinds] if self._is_printed else np.inf
                givers[group] = np.minimum(opened[group].givers - drawn[group, kinds], left).clip(0)
                issued[kinds] += givers[group]
        if rest := max(flow.issued.sum() - issued.sum(), 0):
            unopened = self._take(rest, issued, np.ones_like(self._is_kept), rng)
            issued += unopened
            if (terms.open_rate == 1).all():  # Then they are the few that the draw of free tickets fell short by.
                kept[group] += unopened * self._is_kept
                givers[group] += unopened[kinds]
        return Dealt(issued, kept, givers, opened)

    def _take(self, pieces: int, issued: np.ndarray, among: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """By kind: so many pieces from among some of the common kinds, once others have been `issued`."""
        if not self._is_printed:
            return deal(self._common * among, max(pieces, 0), rng, finite=False)
        left = np.maximum(self._common - issued, 0) * among
        return deal(left, min(max(pieces, 0), left.sum()), rng, finite=True)
