"""The players of segments. A type has a chance of visiting on each day, and a mean number of tickets a visit.

The pace has a factor for each, so the rate of visits is learnt apart from the tickets a visit.
"""

import numpy as np
from scipy import special

from des.games.promotion.engines.pace.evidence import Evidence
from des.games.promotion.engines.pace.outlook import Players, largest_surge
from des.games.promotion.engines.pace.player_types import TypeFamily, Types
from des.games.promotion.rules.calendar import Habits
from des.games.promotion.rules.rows import Rows

_OTHER_CALENDARS, _OTHER_CHANCES, _OTHER_SIZES = 3, 16, 10
_ODD_VISITS = 1e-9  # what is left of a record's chance if a type's steady visits cannot add up to it


class SegmentTypes(TypeFamily):
    """Once the grand prize is gone, each type is two: those who stayed, and those who quit."""

    factors, grid_points = 2, 21

    def __init__(self, evidence: Evidence, forecast: Rows) -> None:
        visits, gone_at, days = evidence.visits, evidence.so_far.gone_at, np.arange(forecast.habits.days)
        self._quitting = gone_at is not None
        # The share of each day that came before the grand prize went.
        self._before = np.ones(len(days)) if gone_at is None else np.clip(gone_at - days, 0, 1)
        came_back = evidence.by_player(visits, self._before[visits.day - 1] == 0) > 0
        super().__init__(evidence, forecast, evidence.by_player(visits), came_back)
        self._dispersion = _dispersion(evidence)

    def at(self, paces: np.ndarray) -> Types:
        chance, size = self._scaled(paces)
        quits, forecast = (np.tile(each, len(paces)) for each in (self.habits.quit_chance, self.forecast.expected))
        return self._types(chance, size, quits, forecast)

    def with_others(self, pace: np.ndarray) -> Types:
        chance, size = self._scaled(pace[None])
        quits, forecast = self.habits.quit_chance, self.forecast.expected
        calendars, sizes = self._other_calendars(chance), self._other_sizes()
        others = len(calendars) * len(sizes)
        return self._types(
            np.vstack([chance, np.repeat(calendars, len(sizes), axis=0)]),
            np.append(size, np.tile(sizes, len(calendars))),
            np.append(quits, np.full(others, np.average(quits, weights=forecast))),
            np.append(forecast, np.zeros(others)),
        )

    def busiest(self, types: Types) -> Rows:
        size = np.array([self._largest_size(types) * largest_surge(self.evidence)])
        every_day = self.evidence.to_come[None].astype(float)
        return Rows(np.ones(1), self.habits._replace(pieces=size, visit_chance=every_day))

    def players(self, types: Types, kinds: np.ndarray, surge: np.ndarray, rng: np.random.Generator) -> Players:
        habits, evidence = types.habits, self.evidence
        heads, size = np.bincount(kinds, minlength=len(habits.pieces)), habits.pieces
        while_dry = 0.0
        if evidence.dry.any():
            while_dry = float(size @ rng.binomial(heads[:, None], self._past(habits)[:, evidence.dry]).sum(axis=1))
        if self._dispersion:
            # The engine's visits are steady, so each type's size is drawn as the mean of the uneven visits to come.
            visits = np.maximum(heads * habits.visit_chance[:, evidence.to_come].sum(axis=1), 1)
            extra = rng.gamma((size - 1) * visits / self._dispersion, self._dispersion / visits)
            size = np.minimum(1 + extra, self._largest_size(types))
        wanted = habits.visit_chance * np.where(evidence.to_come, surge, 1)
        chance = np.minimum(wanted, 1)
        # Nobody visits twice a day, so a rise past daily visits goes into the tickets a visit.
        overflow = (wanted - chance) @ evidence.to_come / np.maximum(chance @ evidence.to_come, 1e-100)
        size = np.minimum(size * (1 + overflow), np.maximum(size, habits.daily_limit))
        return Players(habits._replace(pieces=size, visit_chance=chance), kinds, while_dry)

    def visits_so_far(self, types: Types) -> float:
        return float(types.forecast @ (types.tickets / types.habits.pieces))

    def _largest_size(self, types: Types) -> float:
        """With room for uneven visits to come out above their mean."""
        return float(types.habits.pieces.max()) * (2 if self._dispersion else 1)

    def _scaled(self, paces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each pace and then segment: [type, day] the chance of a visit that earns, and its mean tickets."""
        habits = self.forecast.habits
        planned = habits.pieces * habits.intensity
        size = np.minimum(planned * paces[:, 1:], self.habits.daily_limit)
        # A visit that earns nothing is never seen, so a size under 1 looks like fewer visits. The first factor is of
        # the visits that are seen, or else the two could be traded against each other.
        earns, visits = np.minimum(size, 1), self.forecast.expected * habits.visit_chance.sum(axis=1) + 1e-100
        scale = paces[:, 0] * (np.minimum(planned, 1) @ visits) / (earns @ visits)
        chance = np.minimum(scale[:, None, None] * habits.visit_chance, 1) * earns[:, :, None]
        return chance.reshape(-1, habits.days), np.maximum(size, 1).ravel()

    def _other_calendars(self, chance: np.ndarray) -> np.ndarray:
        """[calendar, day]: the main shapes of the forecast's calendars, and an even one, each from rare to daily."""
        visits = self.forecast.expected * chance.sum(axis=1)
        main = chance[np.argsort(-visits)[: min(_OTHER_CALENDARS, np.count_nonzero(visits))]]
        shapes = np.vstack([main / main.max(axis=1, keepdims=True), np.ones(chance.shape[1])])
        rarest = min(0.3 / self.evidence.stocked.sum(), 0.1)
        levels = special.expit(np.linspace(special.logit(rarest), special.logit(0.98), _OTHER_CHANCES))
        return np.vstack([levels[:, None] * shape for shape in np.unique(shapes.round(6), axis=0)])

    def _other_sizes(self) -> np.ndarray:
        """An even spread of sizes, and those that are commonest among the players seen."""
        own = np.minimum(self.records[:, 0] / self.records[:, 1], self.habits.daily_limit)
        sizes, size_of_record = np.unique(np.rint(own), return_inverse=True)
        commonest = sizes[np.argsort(-np.bincount(size_of_record, self.counts))[:_OTHER_SIZES]]
        return np.unique(np.append(np.geomspace(1, own.max(), _OTHER_SIZES).round(1), commonest))

    def _past(self, habits: Habits) -> np.ndarray:
        """[type, day]: the chance of a visit, given who has quit."""
        has_quit = self._quitting & (habits.quit_chance == 1)
        return habits.visit_chance * np.where(has_quit[:, None], self._before, 1)

    def _types(self, chance: np.ndarray, size: np.ndarray, quits: np.ndarray, forecast: np.ndarray) -> Types:
        if self._quitting:
            forecast = np.column_stack([forecast * (1 - quits), forecast * quits]).ravel()
            chance, size, quits = np.repeat(chance, 2, axis=0), np.repeat(size, 2), np.tile([0.0, 1.0], len(size))
        habits = self.habits._replace(pieces=size, visit_chance=chance, quit_chance=quits)
        past, stocked = self._past(habits), self.evidence.stocked
        tickets, visits, came_back = self.records.T
        most, after = int(visits.max(initial=0)), stocked & (self._before == 0)
        in_all = stayed_away = _chance_of_visits(past[:, stocked], most)
        if after.any():
            stayed_away = _chance_of_visits(past[:, stocked & ~after], most) * np.prod(1 - past[:, after], axis=1)
        visiting = np.where(came_back[:, None], np.maximum(in_all - stayed_away, 0)[visits], stayed_away[visits])
        sizes, size_of_type = np.unique(size, return_inverse=True)
        earning = self._chance_of_tickets(tickets[:, None], visits[:, None], sizes)[:, size_of_type]
        came_while_dry = 1 - np.prod(1 - past[:, self.evidence.dry], axis=1)
        mean_tickets = size * past[:, stocked].sum(axis=1)
        return Types(habits, forecast, visiting * earning, mean_tickets, in_all[0], in_all[0] * came_while_dry)

    def _chance_of_tickets(self, tickets: np.ndarray, visits: np.ndarray, size: np.ndarray) -> np.ndarray:
        """[record, size]: the chance that so many visits earn so many tickets.

        Every type is judged by the same law. A steadier law for some would win them players whatever their visits.
        """
        extra, mean = tickets - visits, visits * np.maximum(size - 1, 1e-9)
        dispersion = max(self._dispersion, 1.001)  # a negative binomial, which is then all but Poisson
        shape = mean / (dispersion - 1)
        ways = special.gammaln(extra + shape) - special.gammaln(shape) - special.gammaln(extra + 1)
        uneven = np.exp(ways - shape * np.log(dispersion) + extra * np.log(1 - 1 / dispersion))
        if self._dispersion:
            return uneven
        ups, fraction = tickets - visits * np.floor(size), size % 1
        possible, ups = (ups >= 0) & (ups <= visits), np.clip(ups, 0, visits)
        steady = possible * special.binom(visits, ups) * fraction**ups * (1 - fraction) ** (visits - ups)
        return steady + _ODD_VISITS * uneven


def _dispersion(evidence: Evidence) -> float:
    """The variance of one player's tickets from visit to visit, over the mean of those beyond a visit's first.

    It is 0 if visits are steady, as a segment's are: each earns its mean, rounded up or down.
    """
    visits = evidence.visits
    made = evidence.by_player(visits)[visits.player]
    own_mean = evidence.tickets[visits.player] / made
    gaps = visits.earned - own_mean
    if (abs(gaps) < 1).all():
        return 0.0
    return float(gaps @ gaps / ((own_mean - 1) @ (1 - 1 / made)))


def _chance_of_visits(chance: np.ndarray, most: int) -> np.ndarray:
    """[n, type]: the chance of n visits, up to `most`, from chance[type, day]."""
    by_visits = np.zeros((most + 1, len(chance)))
    by_visits[0] = 1
    for today in chance.T:
        came = by_visits * today
        by_visits -= came
        by_visits[1:] += came[:-1]
    return by_visits
