"""The document of what rational guests would do."""

from des.core.units import NUMBER
from des.games.white_elephant.planning.equilibrium import Equilibrium
from des.games.white_elephant.views.seats import declared_columns, seats_grid, standing_facts
from des.present.blocks import Block, Bullets, Column, Document, Section, Summary
from des.present.general.results import INTERVALS


def document(found: Equilibrium) -> Document:
    seats = found.table("seats")
    columns = declared_columns(found.game, "seats", [name for name in ("utility", "best_play") if name in seats])
    columns["gain"] = Column("Could still gain", NUMBER)
    blocks: list[Block] = [
        Summary(found.answer),
        Bullets(found.strategies),
        Section("Each seat", [standing_facts(seats), seats_grid(seats, columns)]),
        Section("Assumptions", found.assumptions),
    ]
    basis = f"{found.runs:,} games for each response, seed {found.seed}"
    return Document(found.game.title, blocks, basis, found.warnings, notes=[INTERVALS])
