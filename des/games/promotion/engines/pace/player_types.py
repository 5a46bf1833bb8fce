"""The types that a player seen so far might be, and how likely each makes what was seen."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from des.games.promotion.engines.pace.evidence import Evidence
from des.games.promotion.engines.pace.outlook import Players, turnout_prior
from des.games.promotion.rules.calendar import Habits
from des.games.promotion.rules.rows import Rows


@dataclass(frozen=True)
class Types:
    habits: Habits
    """A row a type."""
    forecast: np.ndarray
    """The players of each type that the forecast expects. It is 0 for types added in case the forecast is wrong."""
    likelihood: np.ndarray
    """[record, type]."""
    tickets: np.ndarray
    """By type: the mean earned on the stocked days so far."""
    unseen: np.ndarray
    """By type: the chance of earning nothing on the stocked days so far."""
    seen_while_dry: np.ndarray
    """By type: the chance of that, and of coming on a day when the pool ran empty."""


class TypeFamily(ABC):
    """The types of one source of players, at any pace.

    A record is what a player did on the stocked days. Players who did the same share one.
    """

    factors: ClassVar[int]
    """How many numbers make a pace. Each multiplies something in the forecast, so a pace of ones is the forecast's."""
    grid_points: int
    """How many values of each factor to try at once."""

    def __init__(self, evidence: Evidence, forecast: Rows, *details: np.ndarray) -> None:
        """A record holds a player's tickets, and then their entry in each of `details`."""
        self.evidence, self.forecast = evidence, forecast
        self.habits = forecast.habits._replace(intensity=1.0, daily_limit=evidence.daily_limit, source=evidence.source)
        self.has_record = evidence.tickets > 0
        by_player = np.column_stack([evidence.tickets, *details])[self.has_record]
        self.records, record, self.counts = np.unique(by_player, axis=0, return_inverse=True, return_counts=True)
        # Those who came only while the pool ran empty have no record, and are numbered after the last.
        self.record = np.full(evidence.players, len(self.records))
        self.record[self.has_record] = record.ravel()

    @cached_property
    def turnout_prior(self) -> float:
        planned = self.at(np.ones((1, self.factors)))
        return turnout_prior(self.evidence, planned.forecast @ (1 - planned.unseen))

    @abstractmethod
    def at(self, paces: np.ndarray) -> Types:
        """The forecast's types at each row of `paces` in turn. Each pace has as many types."""

    @abstractmethod
    def with_others(self, pace: np.ndarray) -> Types:
        """The forecast's types at one pace, and enough others to explain any record."""

    @abstractmethod
    def busiest(self, types: Types) -> Rows:
        """Rows that earn and visit at least as much as any that `players` gives for these types."""

    @abstractmethod
    def players(self, types: Types, kinds: np.ndarray, surge: np.ndarray, rng: np.random.Generator) -> Players:
        """One run's players, given the type of each."""

    def visits_so_far(self, types: Types) -> float | None:
        """The visits that these types are forecast to have made on stocked days, if the forecast speaks of visits."""
        return None
