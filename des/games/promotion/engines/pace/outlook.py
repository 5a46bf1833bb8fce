"""What a reforecast has learnt of its players, whatever their source."""

from abc import ABC, abstractmethod
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from des.core.streams import generator
from des.games.promotion.engines.pace.evidence import Evidence
from des.games.promotion.rules.calendar import LATE, Habits
from des.games.promotion.rules.rows import Rows

_TURNOUT_DOUBT, _DOUBT_IF_FAR_OFF = 0.25, 1.0  # the forecast's turnout is taken as good to this share
MIX_STREAM, RUN_STREAM = 1, 2
_WIDEST_SURGE = 3  # standard deviations


class Fit(Enum):
    """How far the players seen are like the forecast's."""

    AS_FORECAST = auto()
    OTHER_PACE = auto()
    OTHER_MIX = auto()
    MATCHED = auto()
    """With the players of a history, which is never tested."""


class Players(NamedTuple):
    """One run's players: those seen so far, and then those yet to come."""

    habits: Habits
    rows: np.ndarray
    earned_while_dry: float
    """The tickets that they earned on days when the pool ran empty, whether or not they got them."""


class Outlook(ABC):
    evidence: Evidence
    fit: Fit
    busiest: Rows
    """No player of any run earns or visits more than the busiest of these rows."""
    most_players: int
    """Room that a run exceeds too seldom to matter."""
    tickets_forecast: float
    """On the stocked days so far."""
    visits_forecast: float | None = None
    """Likewise, where the forecast speaks of visits."""

    def draw(self, seed: int, run: int) -> Players:
        rng = generator(seed, run, RUN_STREAM)
        evidence = self.evidence
        surge = _surge(evidence, np.clip(rng.normal(), -_WIDEST_SURGE, _WIDEST_SURGE))
        return self._draw(rng, surge * (evidence.trend.draw(rng) if evidence.trend else np.ones(evidence.game.days)))

    @abstractmethod
    def _draw(self, rng: np.random.Generator, surge: np.ndarray) -> Players:
        """`surge` scales each day still to come, for a trend and for days that are busy or quiet as a whole."""


def largest_surge(evidence: Evidence) -> float:
    return max(1.0, _surge(evidence, _WIDEST_SURGE) * (evidence.trend.highest if evidence.trend else 1))


def turnout_prior(evidence: Evidence, due: float) -> float:
    """The shape, and the rate, of the turnout's gamma prior, if the forecast has `due` players seen by now.

    A forecast that is plainly off by half or double must not pull the estimate back. With late pacing, the players
    seen by now go by the pace, and say little of the turnout.
    """
    seen = np.count_nonzero(evidence.tickets)
    is_far_off = not due / 2 <= seen <= 2 * due and abs(seen - due) > 5 * np.sqrt(due + 1)
    return (_DOUBT_IF_FAR_OFF if is_far_off and evidence.source != LATE else _TURNOUT_DOUBT) ** -2


def room_for(mean: float) -> int:
    """A Poisson count with this mean is all but never larger."""
    return int(mean + 10 * np.sqrt(mean) + 20)


def _surge(evidence: Evidence, deviate: float) -> float:
    """Lognormal, with a mean of 1."""
    variance = np.log1p(evidence.day_effects**2)
    return float(np.exp(deviate * np.sqrt(variance) - variance / 2))
