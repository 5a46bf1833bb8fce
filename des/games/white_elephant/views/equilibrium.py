"""The document of what rational guests would do."""

import math

from des.games.white_elephant.planning.equilibrium import Equilibrium
from des.games.white_elephant.views.seats import declared_columns, seats_grid, standing_facts
from des.present.blocks import Block, Bullets, Column, Document, Section, Summary
from des.present.general.results import INTERVALS


def document(found: Equilibrium) -> Document:
    seats = found.table("seats")
    columns = declared_columns(found.game, "seats", [name for name in ("utility", "best_play") if name in seats])
    # A gain is shown to a hundredth of the tolerance. Any more figures would be noise.
    decimals = max(0, 2 - math.floor(math.log10(found.tolerance or 1)))
    in_places = f"{{:z,.{decimals}f}}".format
    columns["look_ahead_gain"] = Column("Gain by looking ahead", in_places)
    columns["practice_gain"] = Column("By more practice", in_places)
    blocks: list[Block] = [
        Summary(found.answer),
        Bullets(found.strategies),
        Section("Each seat", [standing_facts(found.game, seats), seats_grid(seats, columns)]),
        Section("Assumptions", found.assumptions),
    ]
    basis = f"{found.runs:,} games, seed {found.seed}"
    return Document(found.game.title, blocks, basis, found.warnings, notes=[INTERVALS])
