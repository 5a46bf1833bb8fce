"""The claims that the totals show, beside those that the tickets issued would bring."""

import numpy as np
from scipy import special

from des.games.promotion.planning.totals.reading import Totals
from des.games.promotion.planning.totals.terms import Terms
from des.games.promotion.planning.totals.yields import Yields
from des.games.promotion.spec.promotion import LATER_FINISHERS


class Claims:
    """Arrays by prize are as in `Terms`."""

    def __init__(self, terms: Terms, yields: Yields, totals: Totals, wanted: np.ndarray, issued: np.ndarray) -> None:
        """`wanted` and `issued` are the mean tickets by day."""
        self.terms, self._yields, self.today = terms, yields, totals.today
        self.days = totals.claim_days
        self.is_listed = np.array([name in totals.claims for name in terms.names], bool)
        by_row = [totals.claims.get(name, [0] * len(totals.days)) for name in terms.names]
        self.by_row = np.array(by_row, np.int64).reshape(len(by_row), len(totals.days))
        self.limits = np.where(terms.limits < terms.copies, terms.limits, np.inf)
        """The stocks that can stop the wins which the totals count."""
        if terms.game.grand_prize and LATER_FINISHERS in totals.claims:
            # A later finisher shows that every grand prize is won, even if a claim for one is still on its way.
            later = np.cumsum(totals.claims[LATER_FINISHERS])
            finishers = np.where(later > 0, terms.limits[-1] + later, self.by_row[-1].cumsum())
            self.by_row[-1], self.limits[-1] = np.diff(finishers, prepend=0), np.inf
        self.seen = self.by_row.sum(axis=1)

        has_come = np.array([terms.claimed_by(day) for day in (0, *self.days)]) * self.is_listed[:, None]
        self.has_come = has_come[-1]
        """[prize, day of the win]: the chance that its claim is in the totals, if it ever comes."""
        self._comes_in_row = np.diff(has_come, axis=0)

        steps = len(yields.per_ticket)
        wins = yields.mean_wins(terms, np.tile(wanted, (steps, 1)), np.tile(issued, (steps, 1)), np.eye(steps))
        paid = self._within_stock(wins)
        self.due, self.due_with_no_stock = (
            np.einsum("spd,rpd->spr", each, self._comes_in_row) for each in (paid, wins)
        )
        """[step of the open rate, prize, row]: the mean claims if every win were claimed."""
        self.wins_by_day = paid[steps // 2] + 1e-9 * wins[steps // 2] + 1e-20 * issued + 1e-40
        """[prize, day]: the mean that are paid. None is quite 0, since a win that the sample never met needs a day."""
        past, crowding = wins[steps // 2, :, : self.today].sum(axis=1), self.crowding_of(wins)[0][steps // 2]
        self.crowding = np.where(past >= self.limits, 1 / np.maximum(self.limits, 1), crowding)
        """By prize: as from `crowding_of`, for the wins that are paid so far."""

    def _within_stock(self, wins: np.ndarray) -> np.ndarray:
        """The mean wins that find a prize left, if the wins come as a Poisson count."""
        paid = wins.copy()
        for row in np.flatnonzero(np.isfinite(self.limits)):
            # Only a finisher who claims takes a grand prize, where any other win takes stock.
            share = max(self.terms.prizes[row].claims.mean, 1e-9) if self.terms.is_board[row] else 1
            mean, stock = share * wins[:, row].cumsum(axis=1), self.limits[row]
            taken = np.minimum(mean, stock)
            if stock and not self.terms.is_timed[row]:
                taken = mean * special.gammaincc(stock, mean) + stock * special.gammainc(stock + 1, mean)
            paid[:, row] = np.maximum(np.diff(taken, prepend=0), 0) / share
        return paid

    def crowding_of(self, wins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[run, prize]: 1/N, for wins that vary as if each of N copies were won or not by itself.

        It is 0 for a Poisson count, and negative where wins come in clusters. The first array is for the copies
        on offer so far, and the second for those that are offered later.
        """
        terms, mean = self.terms, np.maximum(wins.sum(axis=2), 1e-12)
        dispersion, a_copy = self._yields.dispersion, 1 / np.maximum(terms.copies, 1)
        shared = (1 - dispersion) / np.maximum(mean, 1) + dispersion * a_copy
        past, to_come = (
            np.where(terms.offered.any(axis=1), 1 / np.maximum(offered.sum(axis=1), 1), shared)
            for offered in np.split(terms.offered, [self.today], axis=1)
        )
        return past, to_come

    def days_won(self, runs: int, rng: np.random.Generator) -> np.ndarray:
        """[run, prize, day]: when the wins came whose claims are in the totals."""
        found = np.zeros((runs, *self.has_come.shape), np.int64)
        for row, prize in np.argwhere(self.by_row.T):
            weights = self._comes_in_row[row, prize] * self.wins_by_day[prize]
            if len(days := np.flatnonzero(weights > 1e-12 * weights.max())):
                shares = weights[days] / weights[days].sum()
                found[:, prize, days] += rng.multinomial(self.by_row[prize, row], shares, runs)
            else:  # A drawing's prize was claimed on the evening of the drawing, sooner than any delay allows.
                found[:, prize, self.terms.offered[prize, : self.today].nonzero()[0][-1]] += self.by_row[prize, row]
        return found
