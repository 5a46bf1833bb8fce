"""Finding the position of the levers that meets some aims with the least change."""

from collections.abc import Sequence

import numpy as np
import scipy  # scipy.optimize is slow to load, and loads at its first use

from des.games.promotion.planning.aims import CHANCES, Aim
from des.games.promotion.planning.levers import Levers
from des.games.promotion.planning.predictor import IMPOSSIBLE, Predictor, to_scale

TOLERANCE = 3e-3
_PENALTIES = 2, 10, 100
_NUDGE = 0.02
_YIELDING = 0.05
_ANCHOR = 0.03  # scaling every ratio alike changes no share, so a slight pull keeps them near the user's own


class Search:
    """Least squares on the changes and the shortfalls, with the shortfalls weighed more and more.

    `yielding` names an aim that gives way to the others.
    """

    def __init__(self, predictor: Predictor, levers: Levers, aims: Sequence[Aim], yielding: str = "") -> None:
        self.predictor, self.levers, self.aims, self.yielding = predictor, levers, aims, yielding

    def closest(self, start: np.ndarray) -> np.ndarray | None:
        """The feasible position nearest the user's own game, or None if none is found."""
        position = self.nearest(start)
        return position if self.shortfall(position) < TOLERANCE else None

    def nearest(self, start: np.ndarray) -> np.ndarray:
        """`closest`, or failing that, the position that falls least short."""
        reach = self.levers.reach[self.levers.free]
        # Equal ratios can be a peak with no slope to follow, so start a little off them.
        x = np.clip(start[self.levers.free] + _NUDGE * np.cos(np.arange(len(reach))), -0.999 * reach, 0.999 * reach)
        for penalty in _PENALTIES if len(x) else ():
            # The first step is as long as the start is far from 0, so the levers are measured from -1.
            found = scipy.optimize.least_squares(
                self._residuals, x + 1, bounds=(1 - reach, 1 + reach), args=(penalty,), ftol=1e-3, max_nfev=25
            )
            x = found.x - 1
        return self._with_fixed_levers(x)

    def shortfall(self, position: np.ndarray) -> float:
        return float(self._shortfalls(position).max())

    def _residuals(self, shifted: np.ndarray, penalty: float) -> np.ndarray:
        position = self._with_fixed_levers(shifted - 1)
        return np.hstack([penalty * self._shortfalls(position), self.levers.moves(position), _ANCHOR * position])

    def _with_fixed_levers(self, x: np.ndarray) -> np.ndarray:
        position = self.levers.origin
        position[self.levers.free] = x
        return position

    def _shortfalls(self, position: np.ndarray) -> np.ndarray:
        """How far outside each aim the position is. Every piece also needs a printed copy, and those it releases."""
        trial = self.levers.trial(position)
        figures = self.predictor.figures(trial)
        gaps = [_gap(aim, figures[aim.name]) * (_YIELDING if aim.name == self.yielding else 1) for aim in self.aims]
        too_few = np.log(trial.staging.fewest / trial.copies) if self.levers.printed is not None else 0
        return np.append(gaps, np.maximum(0, too_few))


def _gap(aim: Aim, figure: float) -> float:
    """How far a figure, on the scale of `to_scale`, is outside its aim."""
    if aim.needs_proof:  # rarer pieces never make a win impossible, so there is no slope to follow
        return float(figure > IMPOSSIBLE)
    under = to_scale(aim.name, aim.least) - figure if aim.least else 0
    over = 0 if aim.name in CHANCES and aim.most == 1 else figure - to_scale(aim.name, aim.most)
    return max(0, under, over)
