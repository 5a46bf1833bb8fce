"""The print order, as a table."""

from itertools import groupby
from typing import Any

from des.core.units import COUNT
from des.games.promotion.planning.odds import Odds
from des.games.promotion.views.one_in import one_in
from des.games.promotion.views.units import Units
from des.present.blocks import Column, Grid, Section, first_and_last

_BRIEF_ROWS, _FEW_KINDS, _FEW_ALIKE = 20, 20, 3

Alike = list[dict[Any, Any]]
"""The rows of some pieces that have the same odds and releases."""


def print_order_sections(odds: Odds) -> list[Section]:
    """With many kinds there is also a short form, in which like pieces that stand together share a row."""
    if not odds.game.has_pieces:
        return []
    pieces, held_back = odds.print_order.to_dict("records"), Units(odds.game).held_back()
    groups: list[Alike] = []
    for _, group in groupby(pieces, lambda row: (row["one_in"], held_back.get(row["piece"]))):
        alike = list(group)
        groups += [alike] if len(alike) > _FEW_ALIKE else [[row] for row in alike]
    every_piece = _grid(odds, [[row] for row in pieces])
    if len(pieces) <= _FEW_KINDS or len(groups) == len(pieces):
        return [Section("Print order", [every_piece])]
    return [
        Section("Print order, in short", [_grid(odds, groups)]),
        Section("Print order", [every_piece], brief=False, folded=True),
    ]


def _grid(odds: Odds, groups: list[Alike]) -> Grid:
    printed, held_back = odds.game.print_order, Units(odds.game).held_back()
    rows: list[list[object]] = []
    for first, *rest in groups:
        name, copies, chance = first["piece"], first["printed"] or "unlimited", one_in(1 / first["one_in"])
        if rest:
            name, chance = f"{name} to {rest[-1]['piece']} ({len(rest) + 1:,} kinds)", f"{chance} each"
            copies = f"{copies:,} each" if printed else copies
        rows.append([name, copies, chance, held_back.get(first["piece"])])
    if printed:
        rows.append(["Total", sum(printed.values()), None, None])
    headings: list[str | Column] = ["Piece", Column("Copies", COUNT), "Odds, one piece"]
    if held_back:
        headings.append("Release")
    return Grid(headings, [row[: len(headings)] for row in rows], brief_rows=first_and_last(len(rows), _BRIEF_ROWS))
