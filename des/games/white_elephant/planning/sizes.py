"""Seat against party size, as in the charts of Max Ghenis's article on White Elephant."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from des.core.answers import Answer
from des.experiments.sweep import sweep
from des.games.white_elephant.game import WhiteElephant

GAMES_A_SIZE = 5_000
_MOST_SIZES = 20


@dataclass(frozen=True, eq=False)
class SeatsBySize(Answer):
    """The seats table at every size, and the figure, the size and the seat that were asked about."""

    model: WhiteElephant
    seats: pd.DataFrame
    figure: str
    marked_size: int
    followed_seat: int


def sizes_up_to(largest: int, marked: int) -> list[int]:
    """Every size of a small party, and some twenty of a large one."""
    step = math.ceil(largest / _MOST_SIZES)
    return sorted({2, *range(max(2, step), largest, step), largest, marked})


def seats_at_each_size(game: WhiteElephant, sizes: list[int], **options: Any) -> pd.DataFrame:
    """Under the same rules and habits, less whatever is tied to these guests. The options are those of a sweep."""
    tied = ["gifts", "guests", "gift_names", "households", "measures", "strategies.seats", "rules.second_turns"]
    at_any_size = game.vary(dict.fromkeys([*tied, "tastes.values", "tastes.ratings"]))
    return sweep(at_any_size, {"players": sizes}, GAMES_A_SIZE, table="seats", **options)
