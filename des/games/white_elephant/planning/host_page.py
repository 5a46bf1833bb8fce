"""The advice as guests want it: each seat's chance of a gift that they really like."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from des.core.answers import Answer
from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.planning.plans import Figures, Plan, blind_chance, play, top_third
from des.metrics.intervals import mean_interval

_MOST_GROUPS = 10  # of seats


@dataclass(frozen=True, eq=False)
class HostPage(Answer):
    """Each seat's chance of a gift among its `top` favourites. Of several circles, that is for the first."""

    model: WhiteElephant
    plan: Plan
    figures: Figures
    minutes: float | None
    """The time there is."""
    runs: int
    seed: int
    top: int
    blind: float
    """The chance for a gift picked blind."""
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
        theirs = pleased[:, group[0] - 1 : group[-1]]
        rows.append([group[0], group, *mean_interval(theirs.mean(axis=1) if len(group) > 1 else theirs[:, 0], (0, 1))])
    chances = pd.DataFrame(rows, columns=["seat", "seats", "chance", "chance_low", "chance_high"])
    return HostPage(game, plan, figures, minutes, runs, seed, top_third(game), blind_chance(game), chances)
