"""Tables of seats, and which seats stand out in them."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import pandas as pd

from des.core.wording import Quantity, listed, shortened
from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.planning.scales import on_one_scale, seats_to_compare
from des.present.blocks import Column, Fact, Facts, Grid

MOST_BRIEF_SEATS = 24
LONGEST_NAME = 16
_ENDS = 5  # The seat matters most at each end, so a brief table keeps so many seats there.


class Standing(NamedTuple):
    """The best or the worst seat."""

    row: Mapping[Any, Any]
    level: list[int]
    """The seats whose intervals overlap its own, itself among them."""


def best_and_worst(seats: pd.DataFrame, figure: str) -> tuple[Standing, Standing] | None:
    """None unless the runs tell the two apart."""
    rows, low, high = seats.to_dict("records"), f"{figure}_low", f"{figure}_high"
    best, worst = rows[seats[figure].argmax()], rows[seats[figure].argmin()]
    if not best[low] > worst[high]:
        return None
    level_with_best = [row["seat"] for row in rows if row[high] >= best[low]]
    level_with_worst = [row["seat"] for row in rows if row[low] <= worst[high]]
    return Standing(best, level_with_best), Standing(worst, level_with_worst)


def luckiest_and_unluckiest(game: WhiteElephant, seats: pd.DataFrame) -> tuple[Standing, Standing] | None:
    """By utility, with no credit to a seat for a guest who rates everything high."""
    scaled = {f"scaled{end}": on_one_scale(game, seats[f"utility{end}"].to_numpy()) for end in ("", "_low", "_high")}
    return best_and_worst(seats.assign(**scaled)[seats_to_compare(game)], "scaled")


def standing_facts(game: WhiteElephant, seats: pd.DataFrame) -> Facts:
    if (ends := luckiest_and_unluckiest(game, seats)) is None:
        return Facts([Fact("Best seat", "No clear one", headline="Best seat")])
    facts = []
    for label, (row, level) in zip(("Best seat", "Worst seat"), ends, strict=True):
        note = f"utility {Quantity.of(row, 'utility').text(short=True)}"
        if others := [seat for seat in level if seat != row["seat"]]:
            note += f", level with {seat_list(others) if len(others) == 1 else f'{len(others)} more'}"
        guest = f" ({shortened(row['guest'], LONGEST_NAME)})" if "guest" in row else ""
        facts.append(Fact(label, f"Seat {row['seat']}{guest}", note, headline=label))
    return Facts(facts)


def seat_list(seats: Iterable[int]) -> str:
    """Such as "seat 2", "seats 1 and 4" or "seats 3 to 6"."""
    seats = sorted(seats)
    if len(seats) > 2 and seats[-1] - seats[0] == len(seats) - 1:
        return f"seats {seats[0]} to {seats[-1]}"
    return f"seat {seats[0]}" if len(seats) == 1 else f"seats {listed([str(seat) for seat in seats])}"


def declared_columns(game: WhiteElephant, table: str, names: Iterable[str]) -> dict[str, Column]:
    declared = game.declared_metrics()
    return {name: Column(declared[f"{table}.{name}"].label, declared[f"{table}.{name}"].unit) for name in names}


def seats_grid(seats: pd.DataFrame, columns: Mapping[str, Column]) -> Grid:
    count, brief_rows = len(seats), None
    if count > MOST_BRIEF_SEATS:
        stride = math.ceil(count / 60) * 5
        brief_rows = [row for row in range(count) if (row + 1) % stride == 0 or not _ENDS <= row < count - _ENDS]
    if "guest" in seats:
        seats = seats.assign(seat=[f"{row.seat} ({row.guest})" for row in seats.itertuples()])
    return Grid.of(seats, {"seat": Column("Seat"), **columns}, brief_rows=brief_rows)
