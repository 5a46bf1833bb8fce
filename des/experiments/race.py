"""Successive elimination (Even-Dar, Mannor and Mansour, 2006), with conditions, on paired runs.

A wrong choice needs a wrong one-sided bound: one that fails the true best on a condition, or, for each other setting,
one that passes it wrongly or puts it ahead. The risk is split evenly over those bounds and over the rounds.

No bound can allow for an outcome that no run has met. So nothing that such an outcome could overturn is decided until
there are enough runs to have met one that comes once in 100.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from des.experiments.compare import difference
from des.experiments.goals import Condition, Figure, Goal
from des.experiments.points import Point
from des.experiments.precision import Spread
from des.experiments.result import Result
from des.metrics.pooled_figures import PooledFigure

_UNKNOWN = -math.inf, math.inf
_ENOUGH_VALUES = 30
_ROUNDING = 1e-12


@dataclass(eq=False)
class Entrant:
    point: Point
    result: Result = field(init=False)
    doubts: list[Condition] = field(default_factory=list)
    """The conditions that it is not yet shown to meet."""
    out: str = ""
    """Why it has left the race."""
    gap: tuple[float, float] = _UNKNOWN
    """Bounds on how much worse it is than the leader."""


def runs_to_meet(chance: float, confidence: float) -> int:
    """The fewest in which an outcome with that chance comes at least once."""
    return math.ceil(math.log1p(-confidence) / math.log1p(-chance))


def rarest_met(runs: int, confidence: float) -> int:
    """The N of the rarest outcome, at once in N runs, that so many runs would have met."""
    return math.floor(-1 / math.expm1(math.log1p(-confidence) / runs))


class Race:
    def __init__(
        self,
        points: dict[str, Point],
        goal: Goal,
        confidence: float,
        tolerance: float,
        rounds: int,
        patience: int,
        enough: int,
    ) -> None:
        self.entrants = {name: Entrant(point) for name, point in points.items()}
        self.goal, self.tolerance = goal, tolerance
        self.leader: Entrant | None = None
        """The best so far of those shown to qualify."""
        self._risk = (1 - confidence) / rounds / max(len(points), len(points) - 1 + len(goal.conditions))
        self._patience = patience
        self.enough = enough
        """The runs that would have met a rare outcome. None are needed where a model knows its own rare prizes."""

    @property
    def left(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants.values() if not entrant.out]

    @property
    def rivals(self) -> list[Entrant]:
        """Those that may yet prove better than the leader, by more than the tolerance."""
        return [e for e in self.left if e is not self.leader and e.gap[0] < -self.tolerance]

    @property
    def is_leader_untried(self) -> bool:
        return self.leader is not None and self.leader.result.count < self.enough

    def to_play(self) -> list[str]:
        """Nobody, once the race is decided."""
        rivals = self.rivals
        playing = set(rivals if self.goal.aim.is_key or not rivals else self.left)
        if self.leader and self.is_leader_untried:
            playing.add(self.leader)
        return [name for name, entrant in self.entrants.items() if entrant in playing]

    def judge(self, played: list[str]) -> None:
        for name in played:
            self._check(self.entrants[name])
        if self.leader and (self.leader.out or self.leader.doubts):  # as when a rare outcome turns up late
            for entrant in self.entrants.values():
                entrant.out, entrant.gap = "" if entrant.out == "worse" else entrant.out, _UNKNOWN
        qualified = [e for e in self.left if not e.doubts and not math.isnan(self.score(e))]
        self.leader = min(qualified, key=self.score, default=None)
        for entrant in self.left:
            if self.leader and entrant is not self.leader:
                entrant.gap = self._gap(self.leader, entrant)
                entrant.out = "worse" if entrant.gap[0] > 0 else ""

    def score(self, entrant: Entrant) -> float:
        aim = self.goal.aim
        return aim.sign * (entrant.point[aim.name] if aim.is_key else _value(entrant.result, aim.name))

    def _check(self, entrant: Entrant) -> None:
        entrant.doubts = []
        for metric in self.goal.metrics:
            if entrant.result.count >= max(self._patience, self.enough) and math.isnan(_value(entrant.result, metric)):
                entrant.out = f"has no {metric}"
        for condition in self.goal.conditions:
            sign = condition.figure.sign
            low, high = sorted(sign * bound for bound in self._bounds(entrant, condition.figure))
            # A figure that is only a lower bound can fail a ceiling, but can never be shown to keep it.
            if condition.figure.name in entrant.result.estimates.at_least:
                low, high = (low, math.inf) if sign > 0 else (-math.inf, high)
            if high > sign * condition.limit:
                entrant.doubts.append(condition)
            if low > sign * condition.limit and not self._may_be_rescued(entrant, condition.figure):
                entrant.out = f"fails {condition.text}"

    def _may_be_rescued(self, entrant: Entrant, figure: Figure) -> bool:
        """Whether a rare outcome might yet bring a figure back within its limit, as a windfall may a profit.

        One run in 100 can hardly do that for a wait or a share, which can be no better than 0, or 1.
        """
        result = entrant.result
        if figure.is_key or result.count >= self.enough or figure.name in result.chances:
            return False
        if figure.name in result.metrics:
            least, most = result.estimates.limits(None, figure.name)
            return bool(math.isinf(least if figure.sign > 0 else most))
        return figure.name.endswith((".mean", ".count"))  # a pooled percentile or share has no such outcomes

    def _bounds(self, entrant: Entrant, figure: Figure) -> tuple[float, float]:
        if figure.is_key:
            return entrant.point[figure.name], entrant.point[figure.name]
        result = entrant.result
        if figure.name not in result.metrics:
            pooled = result.estimates.pooled(figure.name)
            if pooled.value == (figure.sign < 0) and result.count >= self._patience and self._is_at_end(figure):
                return pooled.value, pooled.value
            return self._pooled_bounds(pooled, result.count)
        values = result.values(figure.name).astype(float)
        values = values[~np.isnan(values)]
        if len(values) < min(_ENOUGH_VALUES, result.count):
            return _UNKNOWN
        if figure.name in result.chances:  # Clopper and Pearson's bounds, which hold far out in the tail
            yes, no = values.sum(), len(values) - values.sum()
            if not (yes and no) and result.count >= self._patience and self._is_at_end(figure):
                return values[0], values[0]
            low = special.betaincinv(yes, no + 1, self._risk) if yes else 0
            return low, 1 - special.betaincinv(no, yes + 1, self._risk) if no else 1
        row = result.estimates.metric(figure.name)
        if _is_flat(values) and row["high"] - row["low"] <= _ROUNDING * abs(values[0]):
            return (values[0], values[0]) if result.count >= self._patience else _UNKNOWN
        return self._stretched(row["mean"], row["low"], row["high"], values, len(values))

    def _pooled_bounds(self, figure: PooledFigure, runs: int) -> tuple[float, float]:
        low, high = figure.bounds(self._risk)
        if math.isnan(high - low) or (low == high and runs < self._patience):
            return _UNKNOWN
        return low, high

    def _is_at_end(self, figure: Figure) -> bool:
        """Whether a condition asks for never or always, which no number of runs could prove."""
        return any(c.figure == figure and c.limit == (figure.sign < 0) for c in self.goal.conditions)

    def _gap(self, leader: Entrant, entrant: Entrant) -> tuple[float, float]:
        aim = self.goal.aim
        if aim.is_key:
            return (gap := self.score(entrant) - self.score(leader)), gap
        if leader.result.count != entrant.result.count:  # one has just come back, and catches up in the next round
            return _UNKNOWN
        if leader.result.count < self.enough:
            return _UNKNOWN
        if aim.name in leader.result.metrics and aim.name in entrant.result.metrics:
            low, high = self._difference_bounds(leader, entrant)
        else:
            first, second = (one.result.estimates.pooled(aim.name) for one in (leader, entrant))
            low, high = self._pooled_bounds(second.less(first), leader.result.count)
        low = -math.inf if aim.name in leader.result.estimates.at_least else low
        high = math.inf if aim.name in entrant.result.estimates.at_least else high
        return (low, high) if aim.sign > 0 else (-high, -low)

    def _difference_bounds(self, leader: Entrant, entrant: Entrant) -> tuple[float, float]:
        """On the entrant's mean of the aim, less the leader's."""
        aim = self.goal.aim
        pair = np.array([one.result.values(aim.name) for one in (leader, entrant)], float)
        count = int((~np.isnan(pair)).sum(axis=1).min())
        if count < min(_ENOUGH_VALUES, pair.shape[1]):
            return _UNKNOWN
        row, size = difference(leader.result, entrant.result, aim.name), np.nanmax(np.abs(pair))
        gap = row["difference"] if abs(row["difference"]) > _ROUNDING * size else 0
        if row["high"] - row["low"] > _ROUNDING * size:
            swings = np.nan_to_num(pair - np.nanmean(pair, axis=1, keepdims=True))
            bounds = self._stretched(gap, row["low"], row["high"], swings[1] - swings[0], count)
        elif pair.shape[1] >= self._patience or (gap and not _is_flat(pair[0])):
            bounds = gap, gap
        else:  # nothing has happened yet that could tell how far they may differ
            bounds = _UNKNOWN
        return bounds

    def _stretched(self, mean: float, low: float, high: float, values: np.ndarray, count: int) -> tuple[float, float]:
        """A 95% interval, with whatever it allows for rare prizes, stretched to this race's risk.

        The degrees of freedom are those that the variance has, given the kurtosis: few, if it rests on a few runs.
        """
        unsteadiness = 1 / Spread().add(values).telling_runs - 1 / len(values)
        freedom = min(count - 1, 2 / unsteadiness if unsteadiness > 0 else math.inf)
        stretch = special.stdtrit(freedom, 1 - self._risk) / special.stdtrit(count - 1, 0.975)
        return mean - stretch * (mean - low), mean + stretch * (high - mean)


def _value(result: Result, name: str) -> float:
    """A metric's mean or a pooled figure. NaN if these runs have none."""
    if name not in result.metrics:
        return result.estimates.pooled(name).value
    values = result.values(name)
    present = values[~np.isnan(values)]
    return present.mean() if len(present) else math.nan


def _is_flat(values: np.ndarray) -> bool:
    return bool(np.nanmax(values) - np.nanmin(values) <= _ROUNDING * np.nanmax(np.abs(values)))
