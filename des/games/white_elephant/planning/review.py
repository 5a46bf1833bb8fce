"""What a report tells of a party beyond its result, which takes playing the games again."""

from dataclasses import dataclass

import pandas as pd

from des.core.answers import Answer
from des.core.model import Model
from des.experiments.options import RunOptions
from des.experiments.result import Result
from des.experiments.run import run

_MOST_ROWS = {"compiled": 300_000, "simpy": 12_000}  # games times players


@dataclass(frozen=True, eq=False)
class Review(Answer):
    model: Model
    result: Result
    games: int
    """How many of the result's games were played again."""
    spread: pd.DataFrame
    """A row for each seat, with percentiles of its utility in one game."""


def review(result: Result, options: RunOptions | None = None) -> Review:
    """The games are few enough to play in this process, whatever the options say."""
    game = result.model
    games = min(result.count, max(100, _MOST_ROWS[game.engines[0]] // len(result.table("seats"))))
    sample = result if games == result.count else run(game, games, result.seed, workers=1)
    utility = sample.rows("seats").groupby("seat")["utility"]
    spread = pd.DataFrame({f"p{level:02}": utility.quantile(level / 100) for level in (5, 25, 50, 75, 95)})
    return Review(game, result, games, spread.reset_index())
