"""The players of an earning table. A type is a final total, and the pace scales every total."""

import numpy as np
from scipy import special

from des.games.promotion.engines.pace.evidence import Evidence
from des.games.promotion.engines.pace.outlook import Players, largest_surge
from des.games.promotion.engines.pace.player_types import TypeFamily, Types
from des.games.promotion.rules.calendar import LATE, SPREAD
from des.games.promotion.rules.rows import Rows

_OTHER_TOTALS = 100
_FEWEST_POINTS, _MOST_POINTS = 61, 2_001


class TotalTypes(TypeFamily):
    factors = 1

    def __init__(self, evidence: Evidence, forecast: Rows) -> None:
        super().__init__(evidence, forecast)
        self._limit = self.habits.daily_limit
        self._held = np.minimum(self.records[:, 0], self._slots(evidence.stocked))
        self._all_slots = self.habits.days * self._limit
        # Early or late pacing shows a total to the ticket, so only a fine grid finds the paces that give it.
        finest = 0 if self.habits.source == SPREAD else 5 * forecast.most_pieces().max()
        self.grid_points = int(np.clip(finest, _FEWEST_POINTS, _MOST_POINTS))

    def at(self, paces: np.ndarray) -> Types:
        habits = self.forecast.habits
        scaled = np.minimum(paces * habits.intensity * habits.pieces, self._all_slots)
        # A total with a fraction is rounded up with the chance of that fraction.
        totals = np.hstack([np.floor(scaled), np.ceil(scaled)])
        forecast = np.hstack([self.forecast.expected * (1 - scaled % 1), self.forecast.expected * (scaled % 1)])
        return self._types(totals.ravel(), forecast.ravel())

    def with_others(self, pace: np.ndarray) -> Types:
        planned, at_own_pace = self.at(pace[None]), self._totals_at_own_pace()
        most = min(self._all_slots, 2 * max(at_own_pace.max(), planned.habits.pieces.max()))
        others = np.concatenate([at_own_pace, np.rint(np.linspace(1, most, _OTHER_TOTALS))])
        totals, place = np.unique(np.append(planned.habits.pieces, others), return_inverse=True)
        return self._types(totals, np.bincount(place[: len(planned.forecast)], planned.forecast, len(totals)))

    def busiest(self, types: Types) -> Rows:
        most = types.habits.pieces.max() * largest_surge(self.evidence)
        return Rows(np.ones(1), self.habits._replace(pieces=np.array([most])))

    def players(self, types: Types, kinds: np.ndarray, surge: np.ndarray, rng: np.random.Generator) -> Players:
        evidence, totals = self.evidence, types.habits.pieces[kinds].astype(np.int64)
        earned, stocked = (np.pad(each, (0, len(kinds) - len(each))) for each in (evidence.earned, evidence.tickets))
        dry_slots, slots_to_come = self._slots(evidence.dry), self._slots(evidence.to_come)
        unseen = np.clip(totals - stocked, 0, dry_slots + slots_to_come)
        if not dry_slots:
            to_come = unseen
        elif self.habits.source == SPREAD:
            to_come = rng.hypergeometric(slots_to_come, dry_slots, unseen) if slots_to_come else 0 * unseen
        else:
            to_come = self._in_order(totals, evidence.to_come)
        # Tickets that an empty pool refused are lost, so they are no part of the total that the engine plays out.
        to_come = np.clip(totals - earned, 0, to_come)
        habits = self.habits._replace(pieces=earned + to_come * evidence.mean_to_come(surge))
        return Players(habits, np.arange(len(kinds)), float((unseen - to_come).sum()))

    def _types(self, totals: np.ndarray, forecast: np.ndarray) -> Types:
        stocked = self.evidence.stocked
        distinct, place = np.unique(totals.astype(np.int64), return_inverse=True)
        likelihood = self._chance_of(self._held[:, None], distinct, stocked)
        unseen = self._chance_of(np.zeros(1), distinct, stocked)
        never_came = self._chance_of(np.zeros(1), distinct, ~self.evidence.to_come)
        tickets = totals * stocked.mean() if self.habits.source == SPREAD else self._in_order(totals, stocked)
        habits, seen_while_dry = self.habits._replace(pieces=totals), np.maximum(unseen - never_came, 0)
        return Types(habits, forecast, likelihood[:, place], tickets, unseen[place], seen_while_dry[place])

    def _slots(self, days: np.ndarray) -> int:
        return int(days.sum()) * self._limit

    def _chance_of(self, held: np.ndarray, totals: np.ndarray, days: np.ndarray) -> np.ndarray:
        """The chance that a player of each total earns `held` tickets on these days."""
        if self.habits.source != SPREAD:
            return (held == self._in_order(totals, days)).astype(float)
        ways = _log_choose(self._slots(days), held) + _log_choose(self._slots(~days), totals - held)
        return np.minimum(np.exp(ways - _log_choose(self._all_slots, totals)), 1)

    def _days_in_order(self, days: np.ndarray) -> np.ndarray:
        """A mask of days, in the order in which early or late pacing fills them."""
        return days[::-1] if self.habits.source == LATE else days

    def _in_order(self, totals: np.ndarray, days: np.ndarray) -> np.ndarray:
        """The tickets of each total that early or late pacing puts on these days."""
        slots_until = np.append(0, np.cumsum(self._days_in_order(days))) * self._limit
        return np.rint(np.interp(totals, np.arange(len(slots_until)) * self._limit, slots_until)).astype(np.int64)

    def _totals_at_own_pace(self) -> np.ndarray:
        """For each record, a total that would lead to it."""
        stocked = self.evidence.stocked
        if self.habits.source == SPREAD:
            return self._held * self.habits.days // stocked.sum()
        full_days, rest = np.divmod(self._held - 1, self._limit)
        return np.flatnonzero(self._days_in_order(stocked))[full_days] * self._limit + rest + 1


def _log_choose(count: int, chosen: np.ndarray) -> np.ndarray:
    within = np.clip(chosen, 0, count)
    ways = special.gammaln(count + 1) - special.gammaln(within + 1) - special.gammaln(count - within + 1)
    return np.where(chosen == within, ways, -np.inf)
