"""All that a report tells of a promotion beyond its own runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from des.core.answers import Answer
from des.core.errors import InputError
from des.experiments.options import RunOptions
from des.experiments.result import Result
from des.experiments.run import run_with
from des.games.promotion.game import Promotion
from des.games.promotion.planning.checks import promotion
from des.games.promotion.planning.odds import Odds, odds
from des.games.promotion.planning.stress import Stress, stress_with
from des.games.promotion.spec.arguments import DEFAULT_STOCK_OUT_RISK

_FURTHER_RUNS, _FURTHER_RUNS_ON_SIMPY = 500, 20

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Review(Answer):
    """A tool that cannot take the game has its refusal here in place of its answer."""

    model: Promotion
    result: Result
    stress: Stress | InputError
    odds: Odds | InputError
    top_tenth: Result | None
    """Runs that also measure the share of the money that the top tenth of players win."""


def review(result: Result, options: RunOptions) -> Review:
    game = promotion(result.model, "This report")
    runs = min(result.count, _FURTHER_RUNS if game.compiles else _FURTHER_RUNS_ON_SIMPY)
    if result.engine == "bulk":
        options = options._replace(engine="bulk")
    elif options.engine == "auto" and game.engines[0] == "bulk":  # The further runs must be like those reported.
        options = options._replace(engine="compiled")
    stress = _unless_refused(lambda: stress_with(game, runs, result.seed, DEFAULT_STOCK_OUT_RISK, options))
    top_tenth = None
    if result.engine != "bulk" and not result.outdated and not game.measures:
        top_tenth = run_with(game.vary({"measures": ["top_tenth_share"]}), runs, result.seed, options)
    return Review(game, result, stress, _unless_refused(lambda: odds(game)), top_tenth)


def _unless_refused(tool: Callable[[], T]) -> T | InputError:
    try:
        return tool()
    except InputError as refusal:
        return refusal
