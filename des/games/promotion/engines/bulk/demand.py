"""The tickets and visits of the players who are counted, day by day.

Each is a sum over many players, none of whom is a large part of it. So they are drawn from a normal distribution, with
their exact means and their exact covariance.
"""

from typing import NamedTuple

import numpy as np

from des.games.promotion.engines.bulk.counts import in_whole_numbers, square_root
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.rules.crowd import round_at_random


class Wanted(NamedTuple):
    tickets: np.ndarray
    """By day, before boosts."""
    visits: np.ndarray
    active: int
    """The players who earn any ticket."""


class Demand:
    def __init__(self, earners: Earners, counted: np.ndarray) -> None:
        self._earners = earners
        self._spread = square_root(_covariance(earners, earners.expected * counted))

    def draw(self, players: np.ndarray, turnout: float, rng: np.random.Generator) -> Wanted:
        """For so many players of each row."""
        earners, days, rounding = self._earners, len(self._earners.boosts), rng.random()
        means = np.concatenate([earners.tickets @ players, earners.visits @ players, [earners.active @ players]])
        drawn = means + np.sqrt(turnout) * self._spread @ rng.standard_normal(len(means))
        drawn *= means > 0
        tickets, visits, active = drawn[:days], drawn[days:-1], drawn[-1]

        def rounded(by_day: np.ndarray, total: float) -> np.ndarray:
            return in_whole_numbers(by_day.clip(0), round_at_random(max(total, 0), rounding), rounding)

        earned = tickets.sum() if earners.are_segments else int(players @ earners.earned[0][:, 0])
        active = round_at_random(np.clip(active, 0, players.sum()), rounding)
        return Wanted(rounded(tickets, earned), rounded(visits, visits.sum()), active)


def _covariance(earners: Earners, players: np.ndarray) -> np.ndarray:
    """Of each day's tickets, then each day's visits, then the active players."""
    tickets, visits, days = earners.tickets, earners.visits, len(earners.boosts)
    squares = np.array([(chances * amounts**2).sum(axis=1) for amounts, chances in zip(*earners.daily, strict=True)])
    of_tickets = np.diag((squares - tickets**2) @ players)
    of_both = np.diag(tickets * (1 - visits) @ players)
    of_visits = np.diag(visits * (1 - visits) @ players)
    if earners.away_twice is not None:
        # The days are alike and the total is fixed, so a ticket that falls on one day is missing from the others.
        other_days = 1 - np.eye(days)
        of_tickets -= other_days * of_tickets[0, 0] / (days - 1)
        of_both -= other_days * of_both[0, 0] / (days - 1)
        of_visits += other_days * ((earners.away_twice - (1 - visits[0]) ** 2) @ players)
    idle = (1 - earners.active) * players
    with_active = np.concatenate([tickets @ idle, visits @ idle, [earners.active @ idle]])
    covariance = np.pad(np.block([[of_tickets, of_both], [of_both, of_visits]]), (0, 1))
    covariance[-1] = covariance[:, -1] = with_active
    return covariance
