"""What the actuals show of the players' pace."""

from functools import cached_property

import numpy as np
from scipy import special

from des.core.errors import InputError
from des.games.promotion.engines.pace.trend import Trend, find_trend
from des.games.promotion.rules.calendar import EARLY, HISTORY, LATE, SEGMENTS, SPREAD
from des.games.promotion.rules.rows import Rows
from des.games.promotion.spec.promotion import PromotionSpec
from des.games.promotion.spec.so_far import Visits

_OVER_THE_LIMIT = 0.005  # the share of tickets that may pass the daily limit before it is taken not to hold
_OFF_THE_PACING = 0.1  # the share of visits that may break early or late pacing before it is taken not to hold
_BUSY = 25  # a day with so many visits due is five standard errors from empty
_UNEVEN = 0.001  # days are taken to differ if chance would make them so uneven less often than this


class Evidence:
    """A day on which the pool ran empty hides the players who were turned away, so only the other days count.

    Those are the stocked days. Each mask of days is as long as the game.
    """

    def __init__(self, game: PromotionSpec, forecast: Rows) -> None:
        assert game.so_far
        self.game, self.so_far, self._forecast = game, game.so_far, forecast
        self.players, self.players_forecast = len(self.so_far.actuals.ids), float(forecast.expected.sum())
        every_visit = self.so_far.visits(game.tickets.pieces, game.boost_by_day)
        self.earned = self.by_player(every_visit, every_visit.earned)
        if not self.earned.all():
            raise InputError("every player listed in the actuals must have a piece.")
        self.to_come = np.arange(game.days) >= self.so_far.day
        self.dry = self.so_far.dry_days(game.days, game.released_by_day)
        self.stocked = ~self.dry & ~self.to_come
        self.visits = Visits(*(column[self.stocked[every_visit.day - 1]] for column in every_visit))
        self.tickets = self.by_player(self.visits, self.visits.earned)

    def by_player(self, visits: Visits, amounts: np.ndarray | None = None) -> np.ndarray:
        """Each player's sum of a figure over these visits, or else their number."""
        return np.bincount(visits.player, amounts, self.players).astype(np.int64)

    def by_day(self, amounts: np.ndarray) -> np.ndarray:
        """Each day's sum of a figure over the visits of stocked days."""
        return np.bincount(self.visits.day - 1, amounts, self.game.days)

    def pieces_turned_away(self, wanted: float) -> int:
        """The pieces that an empty pool refused, if the players earned `wanted` tickets on the dry days."""
        if not self.dry.any():
            return 0
        refused = max(0, wanted - (self.earned - self.tickets).sum())
        return round(refused * np.array(self.game.boost_by_day)[self.dry].mean()) * self.game.tickets.pieces

    @cached_property
    def daily_limit(self) -> int:
        """The game's, or a higher one if the actuals pass it by more than a few stray tickets."""
        limit, earned = self._forecast.habits.daily_limit, self.visits.earned
        for higher in np.unique(earned[earned > limit]).tolist():
            if np.maximum(earned - limit, 0).sum() <= _OVER_THE_LIMIT * earned.sum():
                break
            limit = higher
        return limit

    @cached_property
    def source(self) -> int:
        """The game's source of visits or, for an earning table, the pacing that the actuals follow."""
        planned = self._forecast.habits.source
        if planned in (SEGMENTS, HISTORY) or not len(self.visits.day):
            return planned
        followed = self._pacings_followed()
        if planned in followed:
            return planned
        daily = self.by_day(self.visits.earned)[self.stocked]
        rise, noise = daily[-1] - daily[0], np.sqrt(self.daily_limit * (daily[-1] + daily[0]))
        trend = LATE if rise > 0 else EARLY
        return trend if trend in followed and abs(rise) > 5 * noise else SPREAD

    def _pacings_followed(self) -> list[int]:
        """With early pacing, a player fills every day before a visit. With late pacing, every day after it."""
        visits, limit = self.visits, self.daily_limit
        full = visits.earned >= limit
        full_in_all = self.by_player(visits, full)
        full_until = np.cumsum(full) - (np.cumsum(full_in_all) - full_in_all)[visits.player]
        days_until = np.cumsum(self.stocked)[visits.day - 1]
        breaks = {
            EARLY: full_until - full < days_until - 1,
            LATE: full_in_all[visits.player] - full_until < self.stocked.sum() - days_until,
        }
        return [pacing for pacing, broken in breaks.items() if broken.mean() <= _OFF_THE_PACING]

    @cached_property
    def calendar(self) -> np.ndarray:
        """By day: the tickets that the forecast expects, up to a factor."""
        rows, habits = self._forecast, self._forecast.habits
        if self.source == SEGMENTS:
            tickets = rows.expected * habits.pieces
            after_quitting = (tickets * (1 - habits.quit_chance)) @ habits.visit_chance
            return np.where(self._after_quitting, after_quitting, tickets @ habits.visit_chance)
        if self.source == HISTORY:
            return np.bincount(habits.visits[:, 0], habits.visits[:, 1], self.game.days)
        return np.ones(self.game.days)

    @cached_property
    def _before_quitting(self) -> np.ndarray:
        return np.arange(self.game.days) + 1 <= (np.inf if self.so_far.gone_at is None else self.so_far.gone_at)

    @cached_property
    def _after_quitting(self) -> np.ndarray:
        return np.arange(self.game.days) >= (np.inf if self.so_far.gone_at is None else self.so_far.gone_at)

    @cached_property
    def trend(self) -> Trend | None:
        """None unless it is clear. Early and late pacing have none, since they settle each player's days."""
        if self.source in (EARLY, LATE) or not self.calendar[self.to_come].any():
            return None
        # A day with no play among busy ones was closed, or is missing from the file, and tells nothing of a trend.
        is_busy = self._shared_out(self.calendar) > _BUSY * self.variance_per_ticket
        is_closed = is_busy & (self.by_day(self.visits.earned) == 0)
        compared = self.stocked & (self.calendar > 0) & ~is_closed
        periods = [compared & self._before_quitting, compared & self._after_quitting]
        return find_trend(self.visits, self.calendar, self.stocked, periods, self._samples)

    def mean_to_come(self, by_day: np.ndarray) -> float:
        """The mean of a figure over the tickets to come. It is 1 if there are none."""
        weights = self.calendar * self.to_come
        return float(np.average(by_day, weights=weights)) if weights.any() else 1.0

    @cached_property
    def tickets_due(self) -> np.ndarray:
        """By day: the tickets so far, shared out by the calendar and any trend. NaN where they have nothing to say.

        They have nothing to say once players have quit, nor of early or late pacing, whose shape changes with the pace.
        """
        return self._shared_out(self.calendar * (self.trend.fitted if self.trend else 1))

    def _shared_out(self, shape: np.ndarray) -> np.ndarray:
        compared = self.stocked & self._before_quitting & (self.source not in (EARLY, LATE))
        scale = self.by_day(self.visits.earned)[compared].sum() / max(shape[compared].sum(), 1e-100)
        return np.where(compared & shape[compared].any(), shape * scale, np.nan)

    @property
    def _samples(self) -> int:
        """The actuals are one sample of days. A history is another, since its own days were left to chance too."""
        return 2 if self.source == HISTORY else 1

    @cached_property
    def variance_per_ticket(self) -> float:
        """A day's tickets vary by chance as a Poisson count does, times at most this, since visits bring several."""
        earned = self.visits.earned.astype(float)
        return self._samples * float(earned @ earned / earned.sum()) if len(earned) else 1.0

    @cached_property
    def day_effects(self) -> float:
        """The relative doubt in the tickets to come that is due to whole days being busy or quiet.

        It is 0 unless the days so far differ from the calendar and any trend by more than chance allows.
        """
        compared = self.tickets_due > 0
        due, seen = self.tickets_due[compared], self.by_day(self.visits.earned)[compared]
        if len(due) < 2 or not self.to_come.any():
            return 0.0
        chi_squared = np.sum((seen - due) ** 2 / due) / self.variance_per_ticket
        if special.chdtrc(len(due) - 1, chi_squared) > _UNEVEN:
            return 0.0
        variance_of_a_day = (chi_squared / (len(due) - 1) - 1) * self.variance_per_ticket / due.mean()
        return float(np.sqrt(variance_of_a_day * (1 / len(due) + 1 / self.to_come.sum())))
