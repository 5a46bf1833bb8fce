"""The advice as guests want it: each seat's chance of a gift that they really like."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from des.core.answers import Answer
from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.planning.plans import Figures, Plan, play
from des.metrics.intervals import mean_interval

_MOST_GROUPS = 10  # of seats


@dataclass(frozen=True, eq=False)
class HostPage(Answer):
    """Each seat's chance of a gift in its top third. Of several circles, that is for the first."""

    model: WhiteElephant
    plan: Plan
    figures: Figures
    minutes: float | None
    """The time there is."""
    runs: int
    seed: int
    chances: pd.DataFrame
    """A row for each group of `seats`, of which `seat` is the first. Only a large party's middle seats share one."""


def host_page(plan: Plan, figures: Figures, minutes: float | None, runs: int, seed: int) -> HostPage:
    game = plan.circles[0]
    pleased = play(game, runs, seed).pleased
    seats = list(range(1, game.players + 1))
    groups = [[seat] for seat in seats]
    if len(seats) > _MOST_GROUPS + 2:
        groups = [seats[:1], *(part.tolist() for part in np.array_split(seats[1:-1], _MOST_GROUPS - 2)), seats[-1:]]
    rows = []
    for group in groups:
        theirs = pleased[:, group[0] - 1 : group[-1]].mean(axis=1)
        is_yes_or_no = len(group) == 1 and np.isin(theirs, (0, 1)).all()
        rows.append([group[0], group, *mean_interval(theirs == 1 if is_yes_or_no else theirs, (0, 1))])
    chances = pd.DataFrame(rows, columns=["seat", "seats", "chance", "chance_low", "chance_high"])
    return HostPage(game, plan, figures, minutes, runs, seed, chances)
