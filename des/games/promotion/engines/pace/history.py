"""The players of a history. Each run resamples them, and pairs them by rank with the players seen.

What they went on to do is scaled by the tickets seen over the tickets that they had by then, which is the pace.
"""

import numpy as np

from des.core.errors import InputError
from des.games.promotion.engines.pace.evidence import Evidence
from des.games.promotion.engines.pace.outlook import Fit, Outlook, Players, largest_surge, room_for, turnout_prior
from des.games.promotion.rules.rows import Rows

_WIDEST_PACE = 8  # standard errors above the likeliest


class HistoryOutlook(Outlook):
    fit = Fit.MATCHED

    def __init__(self, evidence: Evidence, forecast: Rows) -> None:
        self.evidence, self._forecast = evidence, forecast
        day, tickets = forecast.habits.visits.T
        self._by_then = forecast.by_player(tickets * evidence.stocked[day])
        self._while_dry = forecast.by_player(tickets * evidence.dry[day])
        self._in_order = np.argsort(evidence.tickets, kind="stable")
        self._with_tickets = int(np.count_nonzero(evidence.tickets))
        self._earlier, self._later = np.flatnonzero(self._by_then), np.flatnonzero(self._by_then == 0)
        if self._with_tickets and not len(self._earlier):
            day = forecast.habits.days_gone
            raise InputError(f"nobody in the history has a piece by day {day}, so nobody can be matched.")
        self.tickets_forecast = float(forecast.expected @ self._by_then * forecast.habits.intensity)
        self._prior = turnout_prior(evidence, forecast.expected[self._earlier].sum())
        self._fastest = self._fastest_pace()
        self.busiest = Rows(
            forecast.expected, forecast.habits._replace(intensity=self._fastest * largest_surge(evidence))
        )
        unseen = forecast.expected[self._later].sum() * self._turnout(forecast.expected)[0]
        doubt = 1 / np.sqrt(max(len(self._later), 1)) + 1 / np.sqrt(self._prior + len(self._earlier))
        self.most_players = evidence.players + room_for(unseen * (1 + 10 * doubt))

    def _draw(self, rng: np.random.Generator, surge: np.ndarray) -> Players:
        evidence, habits = self.evidence, self._forecast.habits
        # A history is itself one sample of players, so each run weighs them afresh (a Bayesian bootstrap).
        weights = self._forecast.expected * rng.exponential(size=len(self._by_then))
        matched = _resample(self._earlier, weights, self._with_tickets, rng)
        matched = matched[np.argsort(self._by_then[matched], kind="stable")]
        pace = evidence.tickets.sum() / self._by_then[matched].sum() if len(matched) else habits.intensity
        pace = min(pace, self._fastest)
        turnout, shape = self._turnout(weights)
        unseen = rng.poisson(weights[self._later].sum() * turnout * rng.gamma(shape) / shape)
        only_while_dry = evidence.players - self._with_tickets
        later = self._later if len(self._later) else self._earlier
        rows = np.empty(evidence.players, np.int64)
        came_while_dry = weights * np.maximum(self._while_dry > 0, 1e-9)
        rows[self._in_order] = np.append(_resample(later, came_while_dry, only_while_dry, rng), matched)
        rows = np.append(rows, _resample(later, weights, max(0, unseen - only_while_dry), rng))[: self.most_players]
        intensity = float(pace * evidence.mean_to_come(surge))
        return Players(habits._replace(intensity=intensity), rows, pace * self._while_dry[rows].sum())

    def _turnout(self, weights: np.ndarray) -> tuple[float, float]:
        """The mean and the shape of its gamma posterior."""
        prior = self._prior
        return (prior + self._with_tickets) / (prior + weights[self._earlier].sum()), prior + self._with_tickets

    def _fastest_pace(self) -> float:
        """Room that a run's pace exceeds too seldom to matter."""
        if not self._with_tickets:
            return self._forecast.habits.intensity
        levels = self._by_then[self._earlier]
        error = levels.std() / levels.mean() * np.sqrt(1 / len(levels) + 1 / self._with_tickets)
        least = max(levels.min(), levels.mean() * np.exp(-_WIDEST_PACE * error))
        return float(self.evidence.tickets.sum() / self._with_tickets / least)


def _resample(rows: np.ndarray, weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    if not count:
        return rows[:0]
    chances = weights[rows] + 1e-100
    return rng.choice(rows, count, p=chances / chances.sum())
