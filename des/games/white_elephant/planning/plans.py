"""A way to run a party, and the figures by which a host would judge it."""

from functools import reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np

from des.core.model import Batch
from des.core.streams import MAX_SEED
from des.experiments.chunks import spans
from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.planning.fairness import between_seats_of
from des.games.white_elephant.planning.house_rules import HouseRules, closers_in, common_rules, kept_keys
from des.games.white_elephant.planning.scales import on_one_scale, seats_to_compare
from des.metrics.intervals import mean_interval
from des.metrics.quantiles import quantiles
from des.metrics.sums import RunningSums

Figures = dict[str, Any]


class Plan(NamedTuple):
    name: str
    house: HouseRules
    circles: tuple[WhiteElephant, ...]
    """The games that are played at once, the largest first. Nearly always there is only one."""

    @property
    def how(self) -> str:
        rules = self.circles[0].rules
        how = self.house.how.format(closers=closers_in(rules))
        return f"{how} All this is subject to your other house rules." if kept_keys(rules) else how

    @property
    def gist(self) -> str:
        return self.house.gist.format(closers=closers_in(self.circles[0].rules))


def plan_of(name: str, house: HouseRules, *circles: WhiteElephant) -> Plan:
    return Plan(name, house, tuple(circle.vary(house.changes) for circle in circles))


def common_plans(*circles: WhiteElephant, suffix: str = "") -> list[Plan]:
    return [plan_of(name + suffix, house, *circles) for name, house in common_rules(circles[0].rules).items()]


class Games(NamedTuple):
    """The first two have a row a game and a column a seat."""

    utility: np.ndarray
    pleased: np.ndarray
    """1 if the gift is in the guest's top third, or its share of a tie for a place there."""
    minutes: np.ndarray


def play(game: WhiteElephant, runs: int, seed: int) -> Games:
    """The same games as `des.run` plays."""
    simulate, parts = game.vary({"measures": ["top_third"]}).simulator(game.engines[0]), []
    for span in spans(runs, game.chunk_runs):
        batch = simulate(seed, span)
        seats = batch.tables["seats"].columns
        parts.append(Games(seats["utility"].T, seats["top_third"].T, batch.metrics["minutes"]))
    return Games._make(map(np.concatenate, zip(*parts, strict=True)))


def figures_of(circles: tuple[WhiteElephant, ...], runs: int, seed: int) -> Figures:
    """Each estimate has `_low` and `_high` too. The party lasts as long as its slowest circle."""
    first = circles[0]
    played = [play(circle, runs, seed_of_circle(seed, number)) for number, circle in enumerate(circles)]
    utility, pleased = np.hstack([games.utility for games in played]), np.hstack([games.pleased for games in played])
    minutes = np.max([games.minutes for games in played], axis=0)
    comparable = [on_one_scale(circle, games.utility) for circle, games in zip(circles, played, strict=True)]
    compared = np.hstack([seats_to_compare(circle) for circle in circles])
    most = 1 if first.tastes.is_blend else np.inf
    fairness = between_seats_of(np.hstack(comparable)[:, compared]).clip(upper=most)
    estimates = {
        **dict(zip(fairness.index, fairness.to_numpy(), strict=True)),
        "utility": mean_interval(utility.mean(axis=1), (0, most)),
        "top_third": mean_interval(pleased.mean(axis=1), (0, 1)),
        "worst_seat_top_third": between_seats_of(pleased[:, compared]).loc["worst_seat"].clip(upper=1),
        "minutes": _mean_as_run(minutes, first.chunk_runs),
    }
    figures: Figures = {}
    for name, bounded in estimates.items():
        figures |= zip([name, f"{name}_low", f"{name}_high"], map(float, bounded), strict=True)
    pace = {"open_seconds": first.timing.open_seconds, "steal_seconds": first.timing.steal_seconds}
    return figures | quantiles([minutes].copy, runs, {"minutes_p95": 0.95}) | pace | {"circles": len(circles)}


def seed_of_circle(seed: int, number: int) -> int:
    return (seed + number) % (MAX_SEED + 1)


def _mean_as_run(minutes: np.ndarray, chunk_runs: int) -> tuple[float, float, float]:
    """Added up in the order of `des.run`, so that the party has one length there and here, to the last digit."""
    chunks = (Batch({"minutes": minutes[span.start : span.stop]}) for span in spans(len(minutes), chunk_runs))
    found = reduce(add, map(RunningSums.of, chunks)).figures(None, "minutes")
    return found["mean"].item(), max(0, found["low"].item()), found["high"].item()
