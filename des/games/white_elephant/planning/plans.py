"""A way to run a party, and the figures by which a host would judge it."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from des.core.streams import MAX_SEED
from des.experiments.options import RunOptions
from des.experiments.result import Result
from des.experiments.run import run_with
from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.planning.fairness import between_seats_of
from des.games.white_elephant.planning.house_rules import HouseRules, closers_in, common_rules
from des.metrics.intervals import mean_interval
from des.metrics.quantiles import quantiles

Figures = dict[str, Any]


class Plan(NamedTuple):
    name: str
    house: HouseRules
    circles: tuple[WhiteElephant, ...]
    """The games that are played at once, the largest first. Nearly always there is only one."""

    @property
    def how(self) -> str:
        return self.house.how.format(closers=closers_in(self.circles[0].rules))

    @property
    def gist(self) -> str:
        return self.house.gist.format(closers=closers_in(self.circles[0].rules))


def plan_of(name: str, house: HouseRules, *circles: WhiteElephant) -> Plan:
    return Plan(name, house, tuple(circle.vary(house.changes) for circle in circles))


def common_plans(*circles: WhiteElephant, suffix: str = "") -> list[Plan]:
    return [plan_of(name + suffix, house, *circles) for name, house in common_rules(circles[0].rules).items()]


def top_third(game: WhiteElephant) -> int:
    """How many gifts that is."""
    return math.ceil(game.gift_count / 3)


def blind_chance(game: WhiteElephant) -> float:
    """That a gift picked blind is in a guest's top third. Gifts that tie for a place in it are all in it."""
    top = top_third(game)
    if fixed := game.tastes.fixed_worths(game.players):
        worths = np.array(fixed)
        return float((worths >= np.sort(worths)[:, -top, None]).mean())
    tastes = game.tastes
    if tastes.is_blend and not (tastes.hits is not None and tastes.shared == 1):
        return top / game.gift_count
    never = run_with(game.vary(game.all_playing("never")), 2_000, 0, RunOptions(workers=1))
    return float((never.rows("seats")["rank"] <= top).mean())


def by_game(rows: pd.DataFrame, column: str) -> np.ndarray:
    """A column of `result.rows("seats")`, with a row a game and a column a seat."""
    return rows[column].to_numpy().reshape(-1, rows["seat"].iloc[-1])


def figures_of(circles: tuple[WhiteElephant, ...], runs: int, seed: int) -> Figures:
    """Each has `_low` and `_high` too. The party lasts as long as its slowest circle."""
    first = circles[0]
    results = [
        run_with(circle, runs, (seed + number) % (MAX_SEED + 1), RunOptions(workers=1))
        for number, circle in enumerate(circles)
    ]
    seats = [result.rows("seats") for result in results]
    utility = np.hstack([by_game(rows, "utility") for rows in seats])
    pleased = np.hstack([by_game(rows, "rank") <= top_third(game) for rows, game in zip(seats, circles, strict=True)])
    most = 1 if first.tastes.is_blend else np.inf
    fairness = between_seats_of(utility).clip(upper=most)
    estimates = {
        **dict(zip(fairness.index, fairness.to_numpy(), strict=True)),
        "utility": mean_interval(utility.mean(axis=1), (0, most)),
        "top_third": mean_interval(pleased.mean(axis=1), (0, 1)),
        "worst_seat_top_third": mean_interval(pleased[:, utility.mean(axis=0).argmin()]),
    }
    figures: Figures = {}
    for name, bounded in estimates.items():
        figures |= zip([name, f"{name}_low", f"{name}_high"], map(float, bounded), strict=True)
    pace = {"open_seconds": first.timing.open_seconds, "steal_seconds": first.timing.steal_seconds}
    return figures | _length(results) | pace | {"circles": len(circles)}


def _length(results: list[Result]) -> Figures:
    minutes = np.max([result.values("minutes") for result in results], axis=0)
    mean = results[0].summary().loc["minutes", :"high"] if len(results) == 1 else mean_interval(minutes, (0, np.inf))
    nearly_all = quantiles([minutes].copy, len(minutes), {"minutes_p95": 0.95})
    return dict(zip(["minutes", "minutes_low", "minutes_high"], mean, strict=True)) | nearly_all
