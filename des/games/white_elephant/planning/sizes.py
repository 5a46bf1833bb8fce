"""Seat against party size, as in the charts of Max Ghenis's article on White Elephant."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from des.core.answers import Answer
from des.experiments.sweep import sweep
from des.games.white_elephant.game import WhiteElephant

GAMES_A_SIZE = 5_000


@dataclass(frozen=True, eq=False)
class SeatsBySize(Answer):
    """The seats table at every size, and the figure, the size and the seat that were asked about."""

    model: WhiteElephant
    seats: pd.DataFrame
    figure: str
    marked_size: int
    followed_seat: int


def seats_at_each_size(game: WhiteElephant, largest: int, **options: Any) -> pd.DataFrame:
    """Under the same rules and habits, less whatever is tied to these guests. The options are those of a sweep."""
    tied = ["gifts", "guests", "gift_names", "households", "measures", "strategies.seats", "rules.second_turns"]
    at_any_size = game.vary(dict.fromkeys([*tied, "tastes.values", "tastes.ratings"]))
    return sweep(at_any_size, {"players": list(range(2, largest + 1))}, GAMES_A_SIZE, table="seats", **options)
